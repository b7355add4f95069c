// SPDX-License-Identifier: Apache-2.0
// Every format of one ring that ENCODE writes equals its definition, for every x, y and bound:
// Saber's roundings, Compress, Power2Round, Decompose, the hints and the norm checks.
// Each step sees the inputs and the format's recipe only in its own cycle, and others in the rest.
module prove_encode_lane
  import kumiko_isa_pkg::*;
  import kumiko_codec_pkg::*;
  import kumiko_encode_pkg::*;
#(
  parameter int unsigned Ring       = 0,
  parameter int unsigned SaberPrime = 23  // 0: a build for Saber alone, without the NTT
) (
  input logic        clk_i,
  input logic [5:0]  code_i,
  input logic [24:0] x_i,
  input logic [12:0] y_i,
  input logic [18:0] bound_i
);
  localparam bit Ntt = SaberPrime != 0;
  localparam int Q = Ring == RingKem ? 3329 : Ring == RingDsa ? 8380417 :
      SaberPrime == 23 ? 8380417 : SaberPrime == 24 ? 16760833 : Ntt ? 33538049 : 8192;
  localparam formats_t Formats = pack_formats(Ntt ? 4'b0111 : 4'b0001);
  localparam recipes_t Recipes = recipes(Formats, SaberPrime);
  localparam int unsigned Field = field_bits(Formats);

  logic [4:0] age_q = 5'd1;  // one-hot: choose, look, split, add, place
  code_t code_q;
  pack_format_t format;
  recipe_t ours, other;
  int x, y, bound;
  logic [2*Field-1:0] beat;
  logic beyond, looks;

  assign format = pack_format(code_q);
  assign ours   = Recipes[code_q];
  assign other  = Recipes[code_i];
  assign looks  = age_q[1] || !Ntt;

  always_ff @(posedge clk_i) begin
    age_q <= age_q << 1;
    if (age_q[0]) begin
      code_q <= code_i;
      x      <= int'(x_i[$clog2(Q)-1:0]);
      y      <= int'(y_i);
      bound  <= int'(bound_i);
    end
  end

  kumiko_encode_lane #(
    .Formats   (Formats),
    .SaberPrime(SaberPrime),
    .CoeffWidth(Ntt ? 25 : 13),
    .N         (2),
    .Index     (1)
  ) u_dut (
    .clk_i,
    .enable_i(1'b1),
    .x_i     (looks ? x : x_i),
    .y_i     (looks ? y[12:0] : y_i),
    .look_i  (looks ? ours.look : other.look),
    .split_i (age_q[2] || !Ntt ? ours.split : other.split),
    .add_i   (age_q[3] || !Ntt ? ours.add : other.add),
    .place_i (ours.place),
    .limit_i (bound[18:0] - 1'b1),
    .beat_o  (beat),
    .beyond_o(beyond)
  );

  int centred, t0, high, low, steps, expected, checked;

  // FIPS 204, algorithm 36, by a search for the multiple of 2 gamma2 that leaves r mod± 2 gamma2.
  function automatic logic [63:0] decompose(logic [22:0] r, int gamma2);
    int r1 = 0, multiple = 0;
    for (int k = 1; 2 * gamma2 * k < DsaQ; k++) begin
      if (r > 23'(2 * gamma2 * k - gamma2)) {r1, multiple} = {k, 2 * gamma2 * k};
    end
    return multiple == DsaQ - 1 ? {0, r - multiple - 1} : {r1, r - multiple};
  endfunction

  always_comb begin
    centred = x > Q / 2 ? x - Q : x;
    t0 = x[12:0] > 4096 ? x[12:0] - 8192 : x[12:0];
    steps = format.level / 2;
    {high, low} = format.level == 88 ? decompose(x[22:0], (DsaQ - 1) / 88)
                                     : decompose(x[22:0], (DsaQ - 1) / 32);
    expected = 0;
    checked = 0;
    if (Ring == RingSaber) begin
      case (format.kind)
        PackThrough: expected = y;
        PackLift: expected = centred;
        PackRound: expected = (centred + 4) >>> 3;
        PackSeal: expected = (centred + 4 - 512 * y & 1023) >> 10 - format.bits;
        default: begin
          expected = centred + 260 - (1 << 9 - format.level) - (y << 10 - format.level);
          expected = (expected & 1023) >> 9;
        end
      endcase
    end else if (Ring == RingKem) begin
      expected = x;
      if (format.kind == PackCompress) expected = ((24'(x) << format.bits) + 24'd1664) / 24'(Q);
    end else begin
      case (format.kind)
        PackOffset, PackNorm: {expected, checked} = {(1 << format.level) - centred, centred};
        PackPowerHigh: expected = (x - t0) >> 13;
        PackPowerLow: expected = 4096 - t0;
        PackHigh: expected = high;
        PackLow: checked = low;
        PackMakeHint: expected = high != y[5:0];
        default: begin
          expected = !y[0] ? high : low > 0 ? high + 1 : high - 1;
          expected = expected == steps ? 0 : expected < 0 ? steps - 1 : expected;
        end
      endcase
    end

    if (age_q[4] && format.known && format.ring == Ring && x < Q) begin
      assert (beat == (2 * Field)'(expected & (1 << format.bits) - 1) << format.bits);
      if (bound != 0) assert (beyond == ((checked < 0 ? -checked : checked) >= bound));
    end
  end
endmodule
