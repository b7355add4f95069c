// Sums of products of polynomials modulo (x^256 + 1, 2^13), by the chosen back end.
//
// Each product takes a whole secret (-5..5, two's complement) and then a whole factor, in 256 / N
// beats each, from the constant coefficient up. factor_last_i is constant over a factor, and says
// that this product ends the sum: the sum then comes out, and the next one starts from zero.
// No timing depends on the data. To erase everything, hold rst_ni low while wipe_i sweeps the RAMs;
// tie wipe_i to zero if that is not needed. active_o is high while the multipliers work.
module kumiko_polymul #(
  parameter kumiko_config_pkg::multiplier_e Multiplier = kumiko_config_pkg::MulSchoolbook,
  parameter int unsigned Macs = 256,
  parameter int unsigned ToomMacs = 4,
  parameter int unsigned N = 4
) (
  input  logic               clk_i,
  input  logic               rst_ni,
  input  kumiko_pkg::wipe_t  wipe_i,
  output logic               active_o,
  input  logic               secret_valid_i,
  output logic               secret_ready_o,
  input  logic [N-1:0][ 3:0] secret_data_i,
  input  logic               factor_valid_i,
  output logic               factor_ready_o,
  input  logic [N-1:0][12:0] factor_data_i,
  input  logic               factor_last_i,
  output logic               product_valid_o,
  input  logic               product_ready_i,
  output logic [N-1:0][12:0] product_data_o
);
  if (N != 4 && N != 8 && N != 16) begin : gen_refuse_width
    $error("kumiko_polymul: N must be 4, 8 or 16");
  end

  if (Macs % 256 != 0 || Macs < 256 || Macs > 1024) begin : gen_refuse_macs
    $error("kumiko_polymul: Macs must be 256, 512, 768 or 1024");
  end

  if (ToomMacs != 1 && ToomMacs != 2 && ToomMacs != 4 && ToomMacs != 8) begin : gen_refuse_toom
    $error("kumiko_polymul: ToomMacs must be 1, 2, 4 or 8");
  end

  if (Multiplier == kumiko_config_pkg::MulSchoolbook) begin : gen_schoolbook
    kumiko_schoolbook #(.Macs(Macs), .N(N)) u_back_end (.*);
  end else if (Multiplier == kumiko_config_pkg::MulCrop) begin : gen_crop
    kumiko_crop_stream #(.N(N)) u_back_end (.*);
  end else if (Multiplier == kumiko_config_pkg::MulToom) begin : gen_toom
    kumiko_toom #(.Macs(ToomMacs), .N(N)) u_back_end (.*);
  end else begin : gen_refuse_multiplier
    $error("kumiko_polymul: Multiplier must be MulSchoolbook, MulCrop or MulToom");
  end
endmodule
