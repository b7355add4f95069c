// Every format that DECODE reads equals its definition, for every field: Decompress, the
// samplers' values and rejections, the modulus check and the offsets.
module prove_decode_lane
  import kumiko_isa_pkg::*;
#(
  parameter int unsigned SaberPrime = 23
) (
  input logic [5:0]  code_i,
  input logic        reduce_i,
  input logic [23:0] field_i
);
  localparam int SaberQ = SaberPrime == 23 ? 8380417 : SaberPrime == 24 ? 16760833 : 33538049;

  unpack_format_t format_i;
  logic [SaberPrime-1:0] value_o, fixed, sampled;
  logic keep_o, fail_o, keep, rejecting;
  int v, q, half, expected;

  assign format_i = unpack_format(code_i);

  kumiko_decode_lane #(.Width(SaberPrime), .SaberPrime(SaberPrime)) u_fixed (
    .*,
    .value_o(fixed)
  );

  kumiko_reject_lane #(.Width(SaberPrime)) u_sampled (
    .*,
    .judged_i(field_i[22:0]),
    .field_i (field_i[22:0]),
    .value_o (sampled)
  );

  assign rejecting = format_i.kind inside {UnpackUniform, UnpackBounded};
  assign value_o   = rejecting ? sampled : fixed;

  always_comb begin
    v = field_i;
    q = format_i.ring == RingKem ? 3329 : format_i.ring == RingDsa ? 8380417 : SaberQ;
    half = format_i.bits / 2;
    keep = 1'b1;
    expected = 0;
    case (format_i.kind)
      UnpackPlain: expected = v;
      UnpackSigned: expected = v[format_i.bits-1] ? v - (1 << format_i.bits) : v;
      UnpackBinomial: for (int i = 0; i < 5; i++) if (i < half) expected += v[i] - v[half+i];
      UnpackModq: expected = v[11:0] % 12'd3329;
      UnpackDecompress: expected = (2 * 3329 * v[10:0] + (1 << format_i.bits)) >> format_i.bits + 1;
      UnpackOffset: expected = (1 << format_i.level) - v;
      UnpackShifted: expected = v << 13;
      UnpackUniform: {expected, keep} = {int'(v[22:0]), v[22:0] < q};
      UnpackBounded: begin
        expected = format_i.level == 1 ? 2 - v[3:0] % 4'd5 : 4 - v;
        keep = v < (format_i.level == 1 ? 15 : 9);
      end
      default: expected = signed'(v[1:0]);
    endcase

    if (format_i.known && v >> format_i.bits == 0) begin
      if (rejecting) assert (keep_o == keep);
      assert (fail_o == (format_i.kind == UnpackModq && format_i.level == 1 && v >= 3329));
      if (keep && reduce_i) assert (value_o == (expected < 0 ? expected + q : expected));
      if (keep && !reduce_i) assert (value_o[12:0] == expected[12:0]);
    end
  end
endmodule
