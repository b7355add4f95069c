// SPDX-License-Identifier: Apache-2.0
// For every x of 25 bits the result is below 3329, and differs from x by a multiple of 3329.
// Solvers are slow at division, so that is shown link by link, with the multiple named.
module prove_reduce_3329 #(
  parameter bit Deep = 1'b1
) (
  input logic        clk_i,
  input logic [24:0] x_i
);
  logic [2:0] age_q = '0;
  logic [11:0] result_o;
  logic [24:0] x_q;
  logic [26:0] estimate, multiple, floor;
  logic [12:0] quotient_q, low_q, remainder_q;

  kumiko_reduce_3329 #(.Deep(Deep)) u_dut (.clk_i, .x_i, .result_o);

  logic [26:0] raised;

  assign raised   = 27'(x_q[24:9]) + 27'(x_q[24:11]) + 27'd1;
  assign estimate = (raised - (raised >> 6)) >> 3;
  assign multiple = estimate * 27'd3329;
  assign floor    = {x_q[24:9], 9'b0};

  always_ff @(posedge clk_i) begin
    age_q       <= age_q + 3'd1;
    x_q         <= x_i;
    quotient_q  <= u_dut.lowered[15:3];
    low_q       <= u_dut.x_q;
    remainder_q <= u_dut.low - u_dut.quotient * 13'd3329;
  end

  always_comb begin
    if (age_q == 3'd1) begin
      // x - multiple lies in [-3329, 3329), so its low 13 bits are all of it.
      assert (multiple <= floor + 3329 && floor + 511 < multiple + 3329);
      assert (u_dut.lowered[15:3] == estimate[12:0] && u_dut.x_q == x_q[12:0]);
      if (!Deep) assert (u_dut.quotient == u_dut.lowered[15:3] && u_dut.low == u_dut.x_q);
    end
    if (Deep && age_q == 3'd2) assert (u_dut.quotient == quotient_q && u_dut.low == low_q);
    if (age_q == 3'd2 + 3'(Deep)) begin
      // The remainder is those bits, and the result is its residue.
      assert (u_dut.remainder_q == remainder_q);
      if (signed'(u_dut.remainder_q) >= -3329 && signed'(u_dut.remainder_q) < 3329) begin
        assert (result_o < 3329);
        assert (result_o == u_dut.remainder_q || result_o == u_dut.remainder_q + 13'd3329);
      end
    end
  end
endmodule
