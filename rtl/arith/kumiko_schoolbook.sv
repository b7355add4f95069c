// The schoolbook back end of kumiko_polymul: Macs / 256 coefficients of the factor meet the whole
// secret in each cycle, so a product takes 256, 128, 86 or 64 cycles, and the next one follows
// at once. It buffers the next secret, a whole factor and a whole result. Ending a sum stops the
// array for 16 cycles (8 with 768 MACs or more); the result starts 3 cycles after the last step.
module kumiko_schoolbook #(
  parameter int unsigned Macs = 256,
  parameter int unsigned N    = 4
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
  localparam int unsigned Rows = Macs / 256;
  localparam int unsigned Group = Rows > 2 ? 32 : 16;  // coefficients drained in one cycle

  logic [$clog2(256/N):0] pushed_q;  // beats of the next secret; the top bit says that it is whole
  logic [$clog2(256/Group)-1:0] drained_q;
  logic closing_q, draining_q;  // the array does a sum's last step; it gives up the sum

  logic [N-1:0][12:0] beat;
  logic [Rows-1:0][12:0] coefficients;
  logic [Group-1:0][12:0] lowest, result;
  logic beat_valid, beat_ready, ends_sum, result_room, result_valid, result_ready;
  logic push, first, last, switch_secret, step, drain, drain_ends, array_free;

  assign secret_ready_o = !pushed_q[$clog2(256/N)];
  assign push           = secret_valid_i && secret_ready_o;
  assign switch_secret  = first && !secret_ready_o;
  assign drain          = draining_q && result_room;
  assign drain_ends     = drain && &drained_q;
  assign array_free     = !closing_q && (!draining_q || drain_ends);
  assign step           = beat_valid && array_free && (!first || switch_secret);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      pushed_q   <= '0;
      drained_q  <= '0;
      closing_q  <= 1'b0;
      draining_q <= 1'b0;
    end else begin
      if (push) pushed_q <= pushed_q + 1'b1;
      else if (step && first) pushed_q <= '0;
      if (drain) drained_q <= drained_q + 1'b1;
      closing_q  <= step && last && ends_sum;
      draining_q <= closing_q || (draining_q && !drain_ends);
    end
  end

  kumiko_wide_fifo #(.Width(N * 13 + 1), .Depth(256 / N)) u_factors (
    .clk_i,
    .rst_ni,
    .wipe_i,
    .in_valid_i (factor_valid_i),
    .in_ready_o (factor_ready_o),
    .in_data_i  ({factor_last_i, factor_data_i}),
    .out_valid_o(beat_valid),
    .out_ready_i(beat_ready),
    .out_data_o ({ends_sum, beat})
  );

  kumiko_schoolbook_feed #(.Rows(Rows), .N(N)) u_feed (
    .clk_i,
    .rst_ni,
    .in_ready_o(beat_ready),
    .in_data_i (beat),
    .step_i    (step),
    .data_o    (coefficients),
    .first_o   (first),
    .last_o    (last)
  );

  kumiko_schoolbook_array #(.Rows(Rows), .N(N), .Group(Group)) u_array (
    .clk_i,
    .rst_ni,
    .push_i  (push),
    .secret_i(secret_data_i),
    .switch_i(switch_secret),
    .step_i  (step),
    .factor_i(coefficients),
    .drain_i (drain),
    .sum_o   (lowest),
    .active_o
  );

  kumiko_wide_fifo #(.Width(Group * 13), .Depth(16)) u_results (
    .clk_i,
    .rst_ni,
    .wipe_i,
    .in_valid_i (draining_q),
    .in_ready_o (result_room),
    .in_data_i  (lowest),
    .out_valid_o(result_valid),
    .out_ready_i(result_ready),
    .out_data_o (result)
  );

  kumiko_narrow #(.Width(N * 13), .Parts(Group / N)) u_narrow (
    .clk_i,
    .rst_ni,
    .in_valid_i (result_valid),
    .in_ready_o (result_ready),
    .in_data_i  (result),
    .out_valid_o(product_valid_o),
    .out_ready_i(product_ready_i),
    .out_data_o (product_data_o)
  );
endmodule
