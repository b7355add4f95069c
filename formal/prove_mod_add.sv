// SPDX-License-Identifier: Apache-2.0
// Modular addition, subtraction and halving, for every modulus and all operands of Width bits.
module prove_mod_add #(
  parameter int unsigned Width = 25
) (
  input logic             clk_i,
  input logic [Width-1:0] q_i,
  input logic [Width:0]   a_i,
  input logic [Width-1:0] b_i,
  input logic [Width:0]   whole_i
);
  logic [Width-1:0] sum, difference;
  logic [Width:0] half;
  logic [Width+1:0] q, a, b, whole;  // wide enough that nothing below wraps

  assign {q, a, b, whole} = {2'b0, q_i, 1'b0, a_i, 2'b0, b_i, 1'b0, whole_i};

  kumiko_mod_add #(.Width(Width), .Subtract(1'b0)) u_add (.*, .result_o(sum));
  kumiko_mod_add #(.Width(Width), .Subtract(1'b1)) u_subtract (.*, .result_o(difference));
  kumiko_mod_half #(.Width(Width)) u_half (.q_i, .a_i(whole_i), .result_o(half));

  always_ff @(posedge clk_i) begin
    if (a + b < q << 1) assert (sum < q && (a + b == sum || a + b == sum + q));
    if (a < q && b < q) assert (difference < q && (difference + b == a || difference + b == a + q));
    if (q[0]) assert ({half, 1'b0} == (whole[0] ? whole + q : whole));
  end
endmodule
