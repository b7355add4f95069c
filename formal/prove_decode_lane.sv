// SPDX-License-Identifier: Apache-2.0
// Every format that DECODE reads equals its definition, for every field: Decompress, the
// samplers' values and rejections, the modulus check and the offsets. Each step sees the format's
// recipe only in its own cycle, and any other format's in the rest.
module prove_decode_lane
  import kumiko_isa_pkg::*;
  import kumiko_codec_pkg::*;
  import kumiko_decode_pkg::*;
#(
  parameter  int unsigned SaberPrime = 23,  // 0: a build for Saber alone, without the NTT
  parameter  int unsigned Index      = 0,
  localparam formats_t    Formats    = unpack_formats(SaberPrime != 0 ? 4'b0111 : 4'b0001),
  localparam int unsigned Field      = field_bits(Formats)
) (
  input logic               clk_i,
  input code_t              code_i,
  input logic               reduce_i,
  input logic [2*Field-1:0] beat_i,
  input logic [1:0]         ball_i
);
  localparam bit Ntt = SaberPrime != 0;
  localparam int SaberQ = SaberPrime == 23 ? 8380417 : SaberPrime == 24 ? 16760833 : 33538049;
  localparam recipes_t Recipes = recipes(Formats, SaberPrime);

  logic [2:0] age_q = 3'b001;  // one-hot: cut, sign, add
  code_t code_q;
  unpack_format_t format, offered;
  recipe_t now, ours;
  logic [value_bits(Formats, SaberPrime)-1:0] value_o;
  logic [23:0] v;
  logic reduce, over_o, keep_o, keep;
  int q, half, expected;

  assign offered = unpack_format(code_i);
  assign format  = unpack_format(code_q);
  assign now     = Recipes[code_i];
  assign ours    = Recipes[code_q];
  assign reduce  = Ntt && reduce_i;

  always_ff @(posedge clk_i) begin
    age_q <= age_q << 1;
    if (age_q[0]) begin
      code_q <= code_i;
      for (int w = 1; w <= Field; w++) begin
        if (offered.bits == w) v <= (beat_i >> 2 * Field - (2 - Index) * w) & (1 << w) - 1;
      end
      if (offered.kind == UnpackBall) v <= ball_i;
    end
  end

  kumiko_decode_lane #(
    .Formats   (Formats),
    .SaberPrime(SaberPrime),
    .N         (2),
    .Index     (Index)
  ) u_dut (
    .*,
    .enable_i (1'b1),
    .cut_i    (now.cut),
    .sign_i   (age_q[1] ? ours.sign : now.sign),
    .addends_i(reduce ? ours.reduced : ours.unreduced)
  );

  always_comb begin
    q = format.ring == RingKem ? 3329 : format.ring == RingDsa ? 8380417 : SaberQ;
    half = format.bits / 2;
    keep = 1'b1;
    expected = 0;
    case (format.kind)
      UnpackPlain: expected = v;
      UnpackSigned: expected = v[format.bits-1] ? v - (1 << format.bits) : v;
      UnpackBinomial: for (int i = 0; i < 5; i++) if (i < half) expected += v[i] - v[half+i];
      UnpackModq: expected = v[11:0] % 12'd3329;
      UnpackDecompress: expected = (2 * 3329 * v[10:0] + (1 << format.bits)) >> format.bits + 1;
      UnpackOffset: expected = (1 << format.level) - v;
      UnpackShifted: expected = v << 13;
      UnpackUniform: {expected, keep} = {int'(v[22:0]), v[22:0] < q};
      UnpackBounded: begin
        expected = format.level == 1 ? 2 - v[3:0] % 4'd5 : 4 - v;
        keep = v < (format.level == 1 ? 15 : 9);
      end
      default: expected = signed'(v[1:0]);
    endcase

    if (age_q[1] && Formats[code_q]) begin
      assert (keep_o == keep);
      assert ((over_o && ours.sign.checks)
              == (format.kind == UnpackModq && format.level == 1 && v >= 3329));
    end
    if (age_q[1+Ntt] && Formats[code_q] && keep) begin
      if (reduce) assert (value_o == (expected < 0 ? expected + q : expected));
      else assert (value_o[12:0] == expected[12:0]);
    end
  end
endmodule
