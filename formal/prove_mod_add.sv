// Modular addition, subtraction and halving, for every modulus and all residues of Width bits.
module prove_mod_add #(
  parameter int unsigned Width = 25
) (
  input logic             clk_i,
  input logic             halve_i,
  input logic [Width-1:0] q_i,
  input logic [Width-1:0] a_i,
  input logic [Width-1:0] b_i
);
  logic [Width-1:0] sum, difference, half;
  logic [Width:0] q, a, b;  // wide enough that no sum below wraps

  assign {q, a, b} = {1'b0, q_i, 1'b0, a_i, 1'b0, b_i};

  kumiko_mod_add #(.Width(Width), .Subtract(1'b0)) u_add (.*, .result_o(sum));
  kumiko_mod_add #(.Width(Width), .Subtract(1'b1)) u_subtract (.*, .result_o(difference));
  kumiko_mod_half #(.Width(Width)) u_half (.*, .result_o(half));

  always_ff @(posedge clk_i) begin
    if (a < q && b < q) begin
      assert (sum < q && (a + b == sum || a + b == sum + q));
      assert (difference < q && (difference + b == a || difference + b == a + q));
      if (!halve_i) assert (half == a);
      else if (q[0]) assert (half < q && ({half, 1'b0} == a || {half, 1'b0} == a + q));
    end
  end
endmodule
