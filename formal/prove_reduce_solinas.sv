// SPDX-License-Identifier: Apache-2.0
// For every x of 2K + 1 bits the result is below q = 2^K - 2^J + 1, and differs from x by a multiple
// of q. Solvers are slow at division, so that is shown link by link, with each multiple named:
// x, the three folds, the result. The arithmetic here is too wide to wrap.
module prove_reduce_solinas #(
  parameter int unsigned K    = 23,
  parameter int unsigned J    = 13,
  parameter bit          Deep = 1'b1,
  parameter bit          Flat = 1'b0
) (
  input logic         clk_i,
  input logic [2*K:0] x_i,
  input logic [2*K:0] y_i
);
  localparam int unsigned Q = (1 << K) - (1 << J) + 1;

  typedef logic [2*K+2:0] wide_t;

  logic [2:0] age_q = '0;
  logic [K-1:0] result_o;
  wide_t once_q, twice_q, thrice_q;

  kumiko_reduce_solinas #(.K(K), .J(J), .Deep(Deep), .Flat(Flat)) u_dut (.*);

  // value - (value >> K) * q
  function automatic wide_t less_a_multiple(wide_t value);
    wide_t times = value >> K;
    return value - (times << K) + (times << J) - times;
  endfunction

  always_ff @(posedge clk_i) begin
    age_q    <= age_q + 3'd1;
    once_q   <= u_dut.once_d;
    twice_q  <= u_dut.twice_d;
    thrice_q <= u_dut.thrice_d;
  end

  always_comb begin
    if (age_q == 3'd0 && !Flat) assert (u_dut.once_d == less_a_multiple(x_i));
    if (age_q == 3'd0 && Flat && wide_t'(x_i >> K) + (y_i >> K) < 2 ** (K + 1)) begin
      assert (u_dut.once_d == less_a_multiple(x_i) + less_a_multiple(y_i));
    end
    if (age_q == 3'd1) assert (u_dut.twice_d == less_a_multiple(once_q));
    if (age_q == 3'd1 + 3'(Deep)) begin
      assert (u_dut.thrice_d == less_a_multiple(Deep ? twice_q : u_dut.twice_d));
    end
    if (age_q == 3'd2 + 3'(Deep)) begin
      assert (result_o < Q && (result_o == thrice_q || result_o + Q == thrice_q));
    end
  end
endmodule
