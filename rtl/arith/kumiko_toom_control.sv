// The schedule of kumiko_toom's point multipliers.
//
// A product is 64 / Macs passes of 64 cycles. In cycle T, counted over all passes, pass p takes
// coefficient Macs * p + k of the factor times T - k of the secret, for each k < Macs, and adds to
// coefficient Macs * p + T of the sum. Indices wrap at 64, and their next bit is the sign of
// y^64 = -1. So the secret slides on from pass to pass, and only Macs cycles at T < 0 are extra.
// A pass starts as soon as its part of the factor is stored.
//
// After a sum's last product, the sums are read out: coefficient 63, then 0 to 63.
// The next secret and factor are stored meanwhile.
module kumiko_toom_control #(
  parameter int unsigned Macs = 4
) (
  input  logic                      clk_i,
  input  logic                      rst_ni,
  input  logic                      secret_valid_i,
  output logic                      secret_ready_o,
  input  logic                      factor_valid_i,
  output logic                      factor_ready_o,
  input  logic                      factor_last_i,
  output logic                      sums_valid_o,    // the points' sum_o count
  input  logic                      sums_ready_i,
  output logic                      sums_wrapped_o,  // they are the early copy of coefficient 63
  output kumiko_toom_pkg::control_t control_o
);
  import kumiko_toom_pkg::*;

  localparam int unsigned PassWidth = 6 - $clog2(Macs);
  localparam logic [PassWidth+6:0] Start = -(PassWidth + 7)'(Macs);

  typedef struct packed {
    logic       from_zero;
    logic [6:0] index;
  } target_t;

  logic [7:0] stored_q;  // beats: 0..63 are the secret's, 64..127 the factor's
  logic [PassWidth+6:0] time_q;  // T, in two's complement
  logic [6:0] read_q;  // coefficients of the sums that have been fetched
  logic last_q, fresh_q;  // this product ends its sum; it starts one
  logic finished_q, reading_q;  // the sums must be read out; their last write is done
  logic shift_q, negate_q, multiply_q, accumulate_q, new_pass_q;
  index_t pass_index_q;
  target_t fetched_q, written_q;

  index_t pass_index;
  logic store_secret, store_factor, priming, factors_stored, step, multiply, ends, read, read_ends;

  assign secret_ready_o = stored_q[7:6] == 2'd0;
  assign factor_ready_o = stored_q[6];
  assign store_secret   = secret_valid_i && secret_ready_o;
  assign store_factor   = factor_valid_i && factor_ready_o;

  assign priming        = time_q[PassWidth+6];
  assign pass_index     = 6'(time_q[6+:PassWidth]) << $clog2(Macs);
  assign factors_stored = stored_q[7] || stored_q[5-:PassWidth] > time_q[6+:PassWidth];
  assign multiply       = !priming && factors_stored && !finished_q;
  assign step           = multiply || (priming && !secret_ready_o);
  assign ends           = multiply && &time_q[PassWidth+5:0];

  assign read_ends      = read_q == 7'd65 && sums_ready_i;
  assign read           = reading_q && read_q != 7'd65 && (!sums_valid_o || sums_ready_i);
  assign sums_valid_o   = read_q != '0;
  assign sums_wrapped_o = read_q == 7'd1;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      stored_q <= '0;
      time_q   <= Start;
      read_q   <= '0;
      fresh_q  <= 1'b1;
      {last_q, finished_q, reading_q} <= '0;
    end else begin
      if (ends) stored_q <= '0;
      else if (store_secret || store_factor) stored_q <= stored_q + 1'b1;
      if (store_factor) last_q <= factor_last_i;
      if (step) time_q <= ends ? Start : time_q + 1'b1;
      if (multiply && &time_q[5:0]) fresh_q <= ends && last_q;

      finished_q <= (ends && last_q) || (finished_q && !read_ends);
      reading_q  <= finished_q && !multiply_q && !read_ends;
      if (read_ends) read_q <= '0;
      else if (read) read_q <= read_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {shift_q, negate_q, multiply_q, accumulate_q, new_pass_q} <= '0;
      {pass_index_q, fetched_q, written_q} <= '0;
    end else begin
      shift_q      <= step;
      multiply_q   <= multiply;
      new_pass_q   <= multiply && time_q[5:0] == '0;
      accumulate_q <= multiply_q;
      if (step) negate_q <= time_q[6];
      if (multiply) pass_index_q <= pass_index;
      if (multiply) fetched_q <= '{from_zero: fresh_q, index: time_q[6:0] + 7'(pass_index)};
      if (multiply_q) written_q <= fetched_q;
    end
  end

  // The window carries the sign of the sum's index too, so that the points only ever add.
  assign control_o = '{
          store_secret: store_secret,
          store_factor: store_factor,
          store_index: stored_q[5:0],
          fetch_secret: step,
          secret_index: time_q[5:0],
          shift: shift_q,
          negate_secret: negate_q ^ fetched_q.index[6],
          negate_window: written_q.index[6] ^ fetched_q.index[6],
          fetch_factors: new_pass_q,
          factor_index: pass_index_q,
          fetch_sum: read || (multiply_q && !fetched_q.from_zero),
          fetch_index: reading_q ? read_q[5:0] - 1'b1 : fetched_q.index[5:0],
          accumulate: accumulate_q,
          from_zero: written_q.from_zero,
          sum_index: written_q.index[5:0]
      };
endmodule
