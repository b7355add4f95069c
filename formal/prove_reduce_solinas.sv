// For every x of 2K bits the result is below q = 2^K - 2^J + 1, and differs from x by a multiple
// of q. Solvers are slow at division, so that is shown link by link, with each multiple named:
// x, the three folds, the result. The arithmetic here is too wide to wrap.
module prove_reduce_solinas #(
  parameter int unsigned K = 23,
  parameter int unsigned J = 13
) (
  input logic           clk_i,
  input logic [2*K-1:0] x_i
);
  localparam int unsigned Q = (1 << K) - (1 << J) + 1;

  typedef logic [2*K+1:0] wide_t;

  logic [1:0] age_q = '0;
  logic [K-1:0] result_o;
  wide_t twice_q;

  kumiko_reduce_solinas #(.K(K), .J(J)) u_dut (.*, .flush_i(!age_q[0]), .valid_i(1'b1));

  // value - (value >> K) * q
  function automatic wide_t less_a_multiple(wide_t value);
    wide_t times = value >> K;
    return value - (times << K) + (times << J) - times;
  endfunction

  always_ff @(posedge clk_i) begin
    age_q   <= {age_q[0], 1'b1};
    twice_q <= u_dut.twice_d;
  end

  always_comb begin
    if (age_q == 2'b01) begin
      assert (u_dut.once == less_a_multiple(x_i));
      assert (u_dut.twice_d == less_a_multiple(u_dut.once));
    end
    if (age_q[1]) begin
      assert (u_dut.thrice == less_a_multiple(twice_q));
      assert (result_o < Q && (result_o == u_dut.thrice || result_o + Q == u_dut.thrice));
    end
  end
endmodule
