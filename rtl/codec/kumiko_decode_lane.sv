// Turns one field into one coefficient, for the formats that reject nothing. Combinational.
// field_i is zero above the format's width; for SampleInBall it holds the 2-bit coefficient.
// A negative value gets its ring's modulus added if reduce_i, and is two's complement otherwise.
module kumiko_decode_lane
  import kumiko_isa_pkg::*;
  import kumiko_codec_pkg::*;
#(
  parameter rings_t      Rings      = 4'b0111,
  parameter int unsigned Width      = 23,
  parameter int unsigned SaberPrime = 23
) (
  input  unpack_format_t      format_i,
  input  logic                reduce_i,
  input  logic [MaxField-1:0] field_i,
  output logic [Width-1:0]    value_o,
  output logic                fail_o
);
  localparam bit Saber = Rings[RingSaber];
  localparam bit Kem = Rings[RingKem];
  localparam bit Dsa = Rings[RingDsa];

  logic unused_bits;
  assign unused_bits = ^{format_i.known, format_i.level[6:1], field_i[23:20]};

  // The centred binomial distribution.
  logic [4:0] plus, minus;
  logic [3:0] binomial;  // -5 to 5

  always_comb begin
    if (Saber && format_i.bits == 10) {minus, plus} = field_i[9:0];
    else if (Saber && format_i.bits == 8) {minus, plus} = {1'b0, field_i[7:4], 1'b0, field_i[3:0]};
    else if (Kem && format_i.bits == 4) {minus, plus} = {3'b0, field_i[3:2], 3'b0, field_i[1:0]};
    else {minus, plus} = {2'b0, field_i[5:3], 2'b0, field_i[2:0]};
  end

  // Written as gates: an adder cell for so few bits is larger and slower.
  function automatic logic [2:0] ones(logic [4:0] bits);
    logic [2:0] count = '0;
    for (int i = 0; i < 5; i++) count ^= {&count[1:0], count[0], 1'b1} & {3{bits[i]}};
    return count;
  endfunction

  assign binomial = {1'b0, ones(plus)} - {1'b0, ones(minus)};

  // Decompress (FIPS 203, equation 4.8). With the field aligned to 11 bits, one formula serves
  // every width; 3329 = 2^11 + 2^10 + 2^8 + 1.
  logic [22:0] aligned;
  logic [11:0] decompressed;
  logic above_kem_q;

  always_comb begin
    unique case (format_i.bits)
      1:       aligned = 23'(field_i[0]) << 10;
      4:       aligned = 23'(field_i[3:0]) << 7;
      5:       aligned = 23'(field_i[4:0]) << 6;
      10:      aligned = 23'(field_i[9:0]) << 1;
      default: aligned = 23'(field_i[10:0]);
    endcase
  end

  assign decompressed =
      12'(((aligned << 11 | aligned) + (aligned << 10) + (aligned << 8) + 23'd1024) >> 11);
  assign above_kem_q = field_i[11:0] >= 12'(KemQ);

  // 2^level - field is ~field plus a constant; that includes the modulus for a negative result.
  function automatic logic [Width-1:0] offset_for(int unsigned level, logic [19:0] field);
    if (reduce_i && field > 20'(1 << level)) return Width'((1 << level) + 1 + DsaQ);
    return Width'((1 << level) + 1);
  endfunction

  logic [Width-1:0] offset;

  always_comb begin
    unique case (format_i.bits)
      3:       offset = offset_for(1, 20'(field_i[2:0]));
      4:       offset = offset_for(2, 20'(field_i[3:0]));
      13:      offset = offset_for(12, 20'(field_i[12:0]));
      18:      offset = offset_for(17, 20'(field_i[17:0]));
      default: offset = offset_for(19, field_i[19:0]);
    endcase
  end

  // Values that may be negative pass one adder; the others bypass it.
  logic signed [12:0] narrow;
  logic [Width-1:0] positive, modulus, augend, addend;

  always_comb begin
    narrow   = '0;
    positive = '0;
    fail_o   = 1'b0;
    unique case (format_i.kind)
      UnpackPlain: positive = Width'(field_i[5:0]);
      UnpackSigned: if (Saber) begin
        narrow = format_i.bits == 10 ? 13'(signed'(field_i[9:0])) : field_i[12:0];
      end
      UnpackBinomial: if (Saber || Kem) narrow = 13'(signed'(binomial));
      UnpackModq: if (Kem) begin
        positive[11:0] = above_kem_q ? field_i[11:0] - 12'(KemQ) : field_i[11:0];
        fail_o = above_kem_q && format_i.level[0];
      end
      UnpackDecompress: if (Kem) positive = Width'(decompressed);
      UnpackShifted: if (Dsa) positive = Width'(field_i[9:0]) << 13;
      UnpackBall: if (Dsa) narrow = 13'(signed'(field_i[1:0]));
      default: ;
    endcase

    if (Dsa && format_i.ring == RingDsa) modulus = Width'(DsaQ);
    else if (!Saber || (Kem && format_i.ring == RingKem)) modulus = Width'(Kem ? KemQ : DsaQ);
    else modulus = Width'(saber_modulus(SaberPrime));

    if (Dsa && format_i.kind == UnpackOffset) begin
      augend = ~Width'(field_i[19:0]);
      addend = offset;
    end else begin
      augend = Width'(narrow);
      addend = reduce_i && narrow < 0 ? modulus : '0;
    end
  end

  assign value_o = positive | (augend + addend);
endmodule
