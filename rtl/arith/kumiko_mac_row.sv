// A row of multiply-accumulate cells that share one operand. The caller computes that operand's
// multiples once; each cell picks one by its own digit, and adds or subtracts it modulo 2^Width.
// Combinational. A digit's top bit means "subtract", and the bits below it index multiples_i.
module kumiko_mac_row #(
  parameter int unsigned Length     = 256,
  parameter int unsigned Width      = 13,
  parameter int unsigned IndexWidth = 3
) (
  input  logic [   Width-1:0] multiples_i[2**IndexWidth],
  input  logic [IndexWidth:0] digits_i   [Length],
  input  logic [   Width-1:0] sums_i     [Length],
  output logic [   Width-1:0] sums_o     [Length]
);
  // Subtraction is inversion with a carry into the cell's one adder.
  function automatic logic [Width-1:0] add(logic [Width-1:0] sum, term, logic subtract);
    return sum + (term ^ {Width{subtract}}) + Width'(subtract);
  endfunction

  always_comb begin
    for (int i = 0; i < Length; i++) begin
      sums_o[i] = add(sums_i[i], multiples_i[digits_i[i][IndexWidth-1:0]], digits_i[i][IndexWidth]);
    end
  end
endmodule
