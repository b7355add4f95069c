// For every x of 25 bits the result is below 3329, and differs from x by a multiple of 3329.
// Solvers are slow at division, so that is shown link by link, with the multiple named.
module prove_reduce_3329 (
  input logic        clk_i,
  input logic [24:0] x_i
);
  logic [1:0] age_q = '0;
  logic [24:0] x_q;
  logic [11:0] result_o;
  logic [26:0] estimate_q, multiple, floor;

  kumiko_reduce_3329 u_dut (.*, .flush_i(!age_q[0]), .valid_i(1'b1));

  always_ff @(posedge clk_i) begin
    age_q      <= {age_q[0], 1'b1};
    x_q        <= x_i;
    estimate_q <= (x_i[24:9] + 27'd1) * 27'd315 >> 11;
  end

  assign multiple = estimate_q * 27'd3329;
  assign floor    = {x_q[24:9], 9'b0};

  always_comb begin
    if (age_q[1]) begin
      // x - multiple lies in [-3329, 3329), so its low 13 bits are all of it.
      assert (multiple <= floor + 3329 && floor + 511 < multiple + 3329);
      // The remainder is those bits.
      assert (u_dut.quotient_q == estimate_q[12:0] && u_dut.x_q == x_q[12:0]);
      assert (u_dut.remainder == u_dut.x_q - u_dut.quotient_q * 13'd3329);
      // The result is its residue.
      if (signed'(u_dut.remainder) >= -3329 && signed'(u_dut.remainder) < 3329) begin
        assert (result_o < 3329);
        assert (result_o == u_dut.remainder || result_o == u_dut.remainder + 13'd3329);
      end
    end
  end
endmodule
