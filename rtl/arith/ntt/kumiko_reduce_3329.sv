// Reduces any x of 25 bits modulo 3329, in shifts and additions.
// The estimate ((x >> 9) + 1) * 315 >> 11 is the quotient or one more, because 315 / 2^20 is a
// little above 1 / 3329. So the remainder lies in [-3329, 3329) and 13 bits of it are enough.
// Latency: result_o belongs to the x_i of the last cycle with valid_i, and is combinational from
// a register.
module kumiko_reduce_3329 (
  input  logic        clk_i,
  input  logic        flush_i,
  input  logic        valid_i,
  input  logic [24:0] x_i,
  output logic [11:0] result_o
);
  logic [18:0] times5;
  logic [23:0] times315;
  logic [12:0] quotient_q, x_q, remainder;
  logic unused_fraction;

  assign times5          = {1'b0, x_i[24:9], 2'b0} + {3'b0, x_i[24:9]} + 19'd5;
  assign times315        = {times5[17:0], 6'b0} - {5'b0, times5};
  assign unused_fraction = ^times315[10:0];

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      quotient_q <= '0;
      x_q        <= '0;
    end else if (valid_i) begin
      quotient_q <= times315[23:11];
      x_q        <= x_i[12:0];
    end
  end

  // 3329 = 2^11 + 2^10 + 2^8 + 1
  assign remainder = x_q - quotient_q - (quotient_q << 8) - (quotient_q << 10) - (quotient_q << 11);
  assign result_o  = remainder[11:0] + (remainder[12] ? 12'd3329 : 12'd0);
endmodule
