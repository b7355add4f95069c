// SPDX-License-Identifier: Apache-2.0
// Reduces any x of 25 bits modulo 3329, in shifts and additions.
// The estimate ((x >> 9) + 1) * 315 >> 11 is the quotient or one more, because 315 / 2^20 is a
// little above 1 / 3329. So the remainder lies in [-3329, 3329) and 13 bits of it are enough.
// Latency: 2 cycles, or 3 with Deep; result_o is one addition after a register.
module kumiko_reduce_3329 #(
  parameter bit Deep = 1'b1
) (
  input  logic        clk_i,
  input  logic [24:0] x_i,
  output logic [11:0] result_o
);
  logic [18:0] times5_q;
  logic [23:0] times315;
  logic [12:0] x_q, low, quotient, multiple, remainder_q;
  logic [4:0] times13;
  logic unused_fraction;

  always_ff @(posedge clk_i) begin
    times5_q <= {1'b0, x_i[24:9], 2'b01} + {3'b0, x_i[24:9]} + 19'd4;
    x_q      <= x_i[12:0];
  end

  assign times315        = {times5_q[17:0], 6'b0} - {5'b0, times5_q};
  assign unused_fraction = ^times315[10:0];

  kumiko_ntt_delay #(.Width(26), .Cycles(32'(Deep))) u_estimated (
    .clk_i,
    .data_i({times315[23:11], x_q}),
    .data_o({quotient, low})
  );

  // 3329 = 13 * 2^8 + 1
  assign times13  = quotient[4:0] + (quotient[4:0] << 2) + (quotient[4:0] << 3);
  assign multiple = {quotient[12:8] + times13, quotient[7:0]};

  always_ff @(posedge clk_i) remainder_q <= low - multiple;

  assign result_o = remainder_q[11:0] + (remainder_q[12] ? 12'd3329 : 12'd0);
endmodule
