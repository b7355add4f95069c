// One point of Toom-Cook: a multiply-accumulator modulo (y^64 + 1, 2^Width) with three local RAMs,
// for the secret, the factor and the sum. Macs coefficients of the factor stay in their RAMs' output
// registers for 64 cycles, while the secret slides past them and one coefficient of the sum is
// updated in each cycle. kumiko_toom_control gives the schedule.
module kumiko_toom_point #(
  parameter int unsigned Macs        = 4,
  parameter int unsigned Width       = 16,
  parameter int unsigned SecretWidth = 8    // holds the evaluated secret and its negative
) (
  input  logic                      clk_i,
  input  logic                      rst_ni,
  input  kumiko_pkg::wipe_t         wipe_i,
  input  kumiko_toom_pkg::control_t control_i,
  input  logic [Width-1:0]          value_i,  // an evaluated coefficient, to store
  output logic [Width-1:0]          sum_o     // the coefficient that was fetched last
);
  localparam int unsigned Depth = Macs > 4 ? 16 : 64 / Macs;  // no RAM has under 16 words

  typedef logic [$clog2(Depth)-1:0] row_t;

  logic [SecretWidth-1:0] secret;
  logic [Macs-1:0][SecretWidth-1:0] window_q;  // element k lags k coefficients behind
  logic [Macs-1:0][Width-1:0] factors;
  logic [Macs-1:0] store_bank;
  logic [Width-1:0] total, invert;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      window_q <= '0;
    end else if (control_i.shift) begin
      window_q <= $bits(window_q)'({window_q, control_i.negate_secret ? -secret : secret});
    end
  end

  // All partial products form one sum, which synthesis builds as one carry-save tree.
  // To subtract them, the sum is inverted before and after.
  function automatic logic [Width-1:0] dot(
      logic [Width-1:0] sum, logic [Macs-1:0][Width-1:0] a, logic [Macs-1:0][SecretWidth-1:0] s);
    for (int k = 0; k < Macs; k++) begin
      for (int b = 0; b < SecretWidth - 1; b++) sum += (a[k] & {Width{s[k][b]}}) << b;
      sum -= (a[k] & {Width{s[k][SecretWidth-1]}}) << (SecretWidth - 1);
    end
    return sum;
  endfunction

  assign invert     = {Width{control_i.subtract}};
  assign total      = dot((control_i.from_zero ? '0 : sum_o) ^ invert, factors, window_q) ^ invert;
  assign store_bank = Macs'(control_i.store_factor) << (32'(control_i.store_index) % Macs);

  kumiko_ram #(.Width(SecretWidth), .Depth(64)) u_secret (
    .clk_i,
    .wipe_i,
    .we_i   (control_i.store_secret),
    .waddr_i(control_i.store_index),
    .wdata_i(value_i[SecretWidth-1:0]),
    .re_i   (control_i.fetch_secret),
    .raddr_i(control_i.secret_index),
    .rdata_o(secret)
  );

  kumiko_ram_banks #(.Count(Macs), .Width(Width), .Depth(Depth)) u_factor (
    .clk_i,
    .wipe_i,
    .we_i   (store_bank),
    .waddr_i({Macs{row_t'(control_i.store_index >> $clog2(Macs))}}),
    .wdata_i({Macs{value_i}}),
    .re_i   ({Macs{control_i.fetch_factors}}),
    .raddr_i({Macs{row_t'(control_i.factor_index >> $clog2(Macs))}}),
    .rdata_o(factors)
  );

  kumiko_ram #(.Width(Width), .Depth(64)) u_sum (
    .clk_i,
    .wipe_i,
    .we_i   (control_i.accumulate),
    .waddr_i(control_i.sum_index),
    .wdata_i(total),
    .re_i   (control_i.fetch_sum),
    .raddr_i(control_i.fetch_index),
    .rdata_o(sum_o)
  );
endmodule
