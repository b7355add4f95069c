// One candidate of a rejection sampler: whether it is kept, and its coefficient. Combinational.
// The two halves are independent, so that the caller can judge a candidate a cycle ahead. They
// stand apart from kumiko_decode_lane so that no adder lies in front of the compactor.
// Fields are zero above the format's width. A negative value gets q added if reduce_i.
module kumiko_reject_lane
  import kumiko_isa_pkg::*;
  import kumiko_codec_pkg::*;
#(
  parameter rings_t      Rings = 4'b0111,
  parameter int unsigned Width = 23
) (
  input  unpack_format_t   format_i,
  input  logic [22:0]      judged_i,
  output logic             keep_o,
  input  logic             reduce_i,
  input  logic [22:0]      field_i,
  output logic [Width-1:0] value_o
);
  logic [3:0] half_byte, bounded;  // bounded: -4 to 4
  logic kem, halves, eta_two, unused_bits;

  assign unused_bits = ^{format_i.known, format_i.bits, format_i.level, field_i};

  assign kem     = !Rings[RingDsa] || (Rings[RingKem] && format_i.ring == RingKem);
  assign halves  = Rings[RingDsa] && format_i.kind == UnpackBounded;
  assign eta_two = format_i.level[0];

  always_comb begin
    if (kem) keep_o = judged_i[11:0] < 12'(KemQ);
    else if (halves) keep_o = judged_i[3:0] < (eta_two ? 15 : 9);
    else keep_o = !(&judged_i[22:13]) || judged_i[12:0] == '0;  // below q = 2^23 - 2^13 + 1
  end

  // CoeffFromHalfByte (FIPS 204, algorithm 15).
  assign half_byte = field_i[3:0];
  assign bounded = !eta_two ? 4 - half_byte : half_byte < 5 ? 2 - half_byte :
                   half_byte < 10 ? 7 - half_byte : 12 - half_byte;

  always_comb begin
    value_o = halves ? Width'(signed'(bounded)) : Width'(field_i);
    for (int below = 1; below <= 4; below++) begin
      if (halves && reduce_i && bounded == 4'(-below)) value_o = Width'(DsaQ - below);
    end
  end
endmodule
