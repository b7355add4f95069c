// The Toom-Cook back end of kumiko_polymul (Ghosh et al.): striding Toom-Cook-4 with lazy
// interpolation. Operands are evaluated as they arrive, four coefficients per cycle. The seven
// points accumulate a whole sum of products, which is interpolated once, on its way out.
// A product takes 64 cycles for its secret, then about Macs + 4096 / Macs. A finished sum waits
// in the points: one more secret and factor are taken, but their product waits until it has left.
module kumiko_toom #(
  parameter int unsigned Macs = 4,  // in each point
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
  kumiko_toom_pkg::control_t control;
  kumiko_toom_pkg::points_t values, sums;
  logic [3:0][3:0] secret;
  logic [3:0][12:0] factor, product;
  logic [3:0][15:0] operand;
  logic secret_valid, secret_ready, factor_valid, factor_ready, product_valid, product_ready;
  logic sums_valid, sums_ready, sums_wrapped;

  assign active_o = control.accumulate || (sums_valid && sums_ready);

  // One evaluator serves both operands, and rests at zero between them.
  always_comb begin
    for (int i = 0; i < 4; i++) begin
      operand[i] = (control.store_secret ? 16'($signed(secret[i])) : '0) |
                   (control.store_factor ? 16'(factor[i]) : '0);
    end
  end

  assign values = kumiko_toom_pkg::evaluate(operand);

  kumiko_narrow #(.Width(4 * 4), .Parts(N / 4)) u_secret (
    .clk_i,
    .rst_ni,
    .in_valid_i (secret_valid_i),
    .in_ready_o (secret_ready_o),
    .in_data_i  (secret_data_i),
    .out_valid_o(secret_valid),
    .out_ready_i(secret_ready),
    .out_data_o (secret)
  );

  kumiko_narrow #(.Width(4 * 13), .Parts(N / 4)) u_factor (
    .clk_i,
    .rst_ni,
    .in_valid_i (factor_valid_i),
    .in_ready_o (factor_ready_o),
    .in_data_i  (factor_data_i),
    .out_valid_o(factor_valid),
    .out_ready_i(factor_ready),
    .out_data_o (factor)
  );

  kumiko_toom_control #(.Macs(Macs)) u_control (
    .clk_i,
    .rst_ni,
    .secret_valid_i(secret_valid),
    .secret_ready_o(secret_ready),
    .factor_valid_i(factor_valid),
    .factor_ready_o(factor_ready),
    .factor_last_i,
    .sums_valid_o  (sums_valid),
    .sums_ready_i  (sums_ready),
    .sums_wrapped_o(sums_wrapped),
    .control_o     (control)
  );

  // An evaluated secret is within +-5 at 0 and infinity, +-20 at +-1, and +-75 elsewhere.
  kumiko_toom_point #(.Macs(Macs), .Width(14), .SecretWidth(4)) u_zero (
    .clk_i, .rst_ni, .wipe_i, .control_i(control), .value_i(values.zero), .sum_o(sums.zero)
  );
  kumiko_toom_point #(.Macs(Macs), .Width(14), .SecretWidth(6)) u_one (
    .clk_i, .rst_ni, .wipe_i, .control_i(control), .value_i(values.one), .sum_o(sums.one)
  );
  kumiko_toom_point #(.Macs(Macs), .Width(14), .SecretWidth(6)) u_minus_one (
    .clk_i, .rst_ni, .wipe_i, .control_i(control),
    .value_i(values.minus_one), .sum_o(sums.minus_one)
  );
  kumiko_toom_point #(.Macs(Macs), .Width(16), .SecretWidth(8)) u_half (
    .clk_i, .rst_ni, .wipe_i, .control_i(control), .value_i(values.half), .sum_o(sums.half)
  );
  kumiko_toom_point #(.Macs(Macs), .Width(16), .SecretWidth(8)) u_minus_half (
    .clk_i, .rst_ni, .wipe_i, .control_i(control),
    .value_i(values.minus_half), .sum_o(sums.minus_half)
  );
  kumiko_toom_point #(.Macs(Macs), .Width(14), .SecretWidth(8)) u_two (
    .clk_i, .rst_ni, .wipe_i, .control_i(control), .value_i(values.two), .sum_o(sums.two)
  );
  kumiko_toom_point #(.Macs(Macs), .Width(15), .SecretWidth(4)) u_infinity (
    .clk_i, .rst_ni, .wipe_i, .control_i(control),
    .value_i(values.infinity), .sum_o(sums.infinity)
  );

  kumiko_toom_interpolate u_interpolate (
    .clk_i,
    .rst_ni,
    .in_valid_i  (sums_valid),
    .in_ready_o  (sums_ready),
    .in_wrapped_i(sums_wrapped),
    .in_data_i   (sums),
    .out_valid_o (product_valid),
    .out_ready_i (product_ready),
    .out_data_o  (product)
  );

  kumiko_widen #(.Width(4 * 13), .Parts(N / 4)) u_product (
    .clk_i,
    .rst_ni,
    .in_valid_i (product_valid),
    .in_ready_o (product_ready),
    .in_data_i  (product),
    .out_valid_o(product_valid_o),
    .out_ready_i(product_ready_i),
    .out_data_o (product_data_o)
  );
endmodule
