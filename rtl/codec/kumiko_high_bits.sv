// The first half of Decompose (FIPS 204, algorithm 36), for x < q: HighBits, and the base that
// leaves LowBits when taken from x. Latency: 1 enabled cycle.
module kumiko_high_bits
  import kumiko_codec_pkg::*;
(
  input  logic        clk_i,
  input  logic        flush_i,
  input  logic        enable_i,
  input  logic        fine_i,  // gamma2 = (q - 1) / 88, not (q - 1) / 32; stays put
  input  logic [22:0] x_i,
  output logic [5:0]  high_o,
  output logic [22:0] base_o
);
  localparam int unsigned CoarseGamma = (DsaQ - 1) / 32;  // half of 1023 << 9
  localparam int unsigned FineGamma = (DsaQ - 1) / 88;  // half of 93 << 11

  // floor((x + gamma2 - 1) / (2 gamma2)), by a shift and a reciprocal: 1/1023 is about
  // 1025 / 2^20, and 1/93 about 2819 / 2^18.
  logic [15:0] coarse;
  logic [23:0] fine;
  logic [5:0] quotient_d, quotient_q;
  logic wraps;

  assign coarse = 16'((24'(x_i) + 24'(CoarseGamma - 1)) >> 9);
  assign fine = (24'(x_i) + 24'(FineGamma - 1)) >> 11;
  assign quotient_d =
      fine_i ? 6'(((fine << 11) + (fine << 9) + (fine << 8) + (fine << 1) + fine) >> 18)
             : 6'((coarse + (coarse >> 10) + 16'd1) >> 10);

  always_ff @(posedge clk_i) begin
    if (flush_i) quotient_q <= '0;
    else if (enable_i) quotient_q <= quotient_d;
  end

  // At the top of the range HighBits wraps to 0, and the base is q instead of q - 1.
  assign wraps  = quotient_q == (fine_i ? 44 : 16);
  assign high_o = wraps ? '0 : quotient_q;

  always_comb begin
    base_o = 23'(wraps);
    for (int high = 1; high <= 44; high++) begin
      if (quotient_q == 6'(high) && fine_i) base_o |= 23'(2 * FineGamma * high);
      if (quotient_q == 6'(high) && !fine_i && high <= 16) base_o |= 23'(2 * CoarseGamma * high);
    end
  end
endmodule
