// a / 2 modulo an odd q if halve_i is set, else a. Needs a < q; gives a result < q. Combinational.
module kumiko_mod_half #(
  parameter int unsigned Width = 23
) (
  input  logic             halve_i,
  input  logic [Width-1:0] q_i,
  input  logic [Width-1:0] a_i,
  output logic [Width-1:0] result_o
);
  logic [Width:0] even;  // below 2q

  assign even     = {1'b0, a_i} + {1'b0, halve_i && a_i[0] ? q_i : Width'(0)};
  assign result_o = halve_i ? even[Width:1] : even[Width-1:0];
endmodule
