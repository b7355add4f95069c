// a + b, or a - b with Subtract, modulo q. Needs a, b < q; gives a result < q. Combinational.
module kumiko_mod_add #(
  parameter int unsigned Width    = 23,
  parameter bit          Subtract = 1'b0
) (
  input  logic [Width-1:0] q_i,
  input  logic [Width-1:0] a_i,
  input  logic [Width-1:0] b_i,
  output logic [Width-1:0] result_o
);
  if (Subtract) begin : gen_subtract
    logic [Width:0] difference;  // in (-q, q)
    assign difference = {1'b0, a_i} - {1'b0, b_i};
    assign result_o   = difference[Width-1:0] + (difference[Width] ? q_i : '0);
  end else begin : gen_add
    logic [Width:0] sum, excess;  // in [0, 2q) and [-q, q)
    assign sum      = {1'b0, a_i} + {1'b0, b_i};
    assign excess   = sum - {1'b0, q_i};
    assign result_o = excess[Width] ? sum[Width-1:0] : excess[Width-1:0];
  end
endmodule
