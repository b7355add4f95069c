// SPDX-License-Identifier: Apache-2.0
// A monitor for one bit of a channel: what comes out is what went in, in order, and at most
// Depth items are on the way. An item may be shown for some cycles before it is popped.
module prove_order #(
  parameter int unsigned Depth = 2
) (
  input  logic       clk_i,
  input  logic       push_i,
  input  logic       pushed_i,
  input  logic       show_i,
  input  logic       shown_i,
  input  logic       pop_i,
  output logic [2:0] count_o
);
  logic [2:0] count_q = '0;
  logic [Depth-1:0] queue_q = '0;

  assign count_o = count_q;

  always_ff @(posedge clk_i) begin
    count_q <= count_q + push_i - pop_i;
    if (pop_i) queue_q <= queue_q >> 1;
    if (push_i) queue_q[count_q-pop_i] <= pushed_i;
  end

  always_comb begin
    assert (count_q <= Depth);
    if (show_i || pop_i) assert (count_q != 0 && shown_i == queue_q[0]);
  end
endmodule
