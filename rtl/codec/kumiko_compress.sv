// Compress (FIPS 203, equation 4.7) of x < 3329 to 1, 4, 5, 10 or 11 bits.
// Latency: 1 enabled cycle. Bits of field_o above that width do not count.
module kumiko_compress
  import kumiko_codec_pkg::*;
(
  input  logic        clk_i,
  input  logic        flush_i,
  input  logic        enable_i,
  input  logic [4:0]  bits_i,
  input  logic [11:0] x_i,
  output logic [10:0] field_o
);
  localparam int unsigned Shift = 21;  // the least that is exact for every x
  localparam logic [32:0] Reciprocal = 33'((64'd1 << (12 + Shift)) / 64'(KemQ) + 1);

  logic [11:0] fraction_q, halves;  // x / q in units of 2^-12, and of 2^-(bits + 1)

  always_ff @(posedge clk_i) begin
    if (flush_i) fraction_q <= '0;
    else if (enable_i) fraction_q <= 12'((33'(x_i) * Reciprocal) >> Shift);
  end

  always_comb begin
    unique case (bits_i)
      1:       halves = fraction_q >> 10;
      4:       halves = fraction_q >> 7;
      5:       halves = fraction_q >> 6;
      10:      halves = fraction_q >> 1;
      default: halves = fraction_q;
    endcase
  end

  assign field_o = halves[11:1] + 11'(halves[0]);
endmodule
