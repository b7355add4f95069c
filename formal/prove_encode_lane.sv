// Every format of one ring that ENCODE writes equals its definition, for every x, y and bound:
// Saber's roundings, Compress, Power2Round, Decompose, the hints and the norm checks.
// The inputs are held while they pass the lane's two registers.
module prove_encode_lane
  import kumiko_isa_pkg::*;
  import kumiko_codec_pkg::*;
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

  logic [2:0] age_q = '0;
  pack_format_t format;
  int x, y, bound;
  logic [19:0] field;
  logic fail;

  always_ff @(posedge clk_i) begin
    age_q <= {age_q[1:0], 1'b1};
    if (age_q == '0) begin
      format <= pack_format(code_i);
      x      <= int'(x_i[$clog2(Q)-1:0]);
      y      <= int'(y_i);
      bound  <= int'(bound_i);
    end
  end

  kumiko_encode_lane #(
    .Rings     (Ntt ? 4'b0111 : 4'b0001),
    .Ntt       (Ntt),
    .CoeffWidth(Ntt ? 25 : 13),
    .SaberPrime(Ntt ? SaberPrime : 23)
  ) u_dut (
    .clk_i,
    .flush_i(!age_q[0]),
    .enable_i('1),
    .format_i(format),
    .limit_i (bound[18:0] - 1'b1),
    .x_i     (x),
    .y_i     (y[12:0]),
    .field_o (field),
    .fail_o  (fail)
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

    if (age_q == '1 && format.known && format.ring == Ring && x < Q) begin
      assert (((field ^ expected) & (1 << format.bits) - 1) == 0);
      assert (fail == (bound != 0 && (checked < 0 ? -checked : checked) >= bound));
    end
  end
endmodule
