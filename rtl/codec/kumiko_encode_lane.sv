// Turns one coefficient into one field, for every format of ENCODE.
// With the NTT, x is in [0, modulus) and passes two registers, which divide and then subtract;
// without it, x is mod 2^13 and the lane is combinational.
// Bits of field_o above the format's width do not count.
module kumiko_encode_lane
  import kumiko_isa_pkg::*;
  import kumiko_codec_pkg::*;
#(
  parameter rings_t      Rings      = 4'b0111,
  parameter bit          Ntt        = 1'b1,
  parameter int unsigned CoeffWidth = 24,
  parameter int unsigned SaberPrime = 23
) (
  input  logic                  clk_i,
  input  logic                  flush_i,
  input  logic [1:0]            enable_i,  // of each register
  input  pack_format_t          format_i,
  input  logic [18:0]           limit_i,  // the bound less 1; all ones checks nothing
  input  logic [CoeffWidth-1:0] x_i,
  input  logic [SaberBits-1:0]  y_i,
  output logic [19:0]           field_o,
  output logic                  fail_o
);
  localparam bit Saber = Rings[RingSaber];
  localparam bit Kem = Rings[RingKem];
  localparam bit Dsa = Rings[RingDsa];

  logic [23:0] value;  // two's complement; for Saber, 13 bits count
  logic [5:0] y, high;
  logic saber, dsa, through;

  assign saber = Saber && (!(Kem || Dsa) || format_i.ring == RingSaber);
  assign dsa   = Dsa && (!(Saber || Kem) || format_i.ring == RingDsa);

  assign through = Saber && format_i.kind == PackThrough;

  if (Ntt) begin : gen_pipeline
    localparam int unsigned SaberHalf = saber_modulus(SaberPrime) / 2;

    logic [22:0] x_d, x_q, base, high_base;
    logic [10:0] compressed;
    logic [5:0] y_q, high_d;
    logic upper_d, upper_q;  // x stands for x - modulus
    logic decomposes, compresses;

    assign compresses = Kem && format_i.kind == PackCompress;
    assign decomposes = Dsa && format_i.kind inside {PackHigh, PackLow, PackMakeHint, PackUseHint};
    assign x_d = {x_i[22:SaberBits], through ? y_i : x_i[SaberBits-1:0]};
    assign upper_d = saber ? !through && 25'(x_i) > 25'(SaberHalf) :
        dsa && format_i.kind inside {PackOffset, PackNorm} && x_i[22:0] > 23'(DsaQ / 2);

    if (Kem) begin : gen_compress
      kumiko_compress u_compress (
        .clk_i,
        .flush_i,
        .enable_i(enable_i[0] && compresses),
        .bits_i  (format_i.bits),
        .x_i     (x_i[11:0]),
        .field_o (compressed)
      );
    end else begin : gen_no_compress
      assign compressed = '0;
    end

    if (Dsa) begin : gen_high_bits
      kumiko_high_bits u_high_bits (
        .clk_i,
        .flush_i,
        .enable_i(enable_i[0] && decomposes),
        .fine_i  (format_i.level == 88),
        .x_i     (x_i[22:0]),
        .high_o  (high_d),
        .base_o  (high_base)
      );
    end else begin : gen_no_high_bits
      assign {high_d, high_base} = '0;
    end

    // Saber's primes are 1 mod 2^13, as is ML-DSA's, so that one serves to centre both.
    assign base = decomposes ? high_base : upper_q ? 23'(DsaQ) : '0;

    always_ff @(posedge clk_i) begin
      if (flush_i) begin
        {x_q, y_q, upper_q} <= '0;
        {value, y, high}    <= '0;
      end else begin
        if (enable_i[0]) {x_q, y_q, upper_q} <= {x_d, y_i[5:0], upper_d};
        if (enable_i[1]) begin
          value <= 24'(x_q) - 24'(base);
          if (compresses) value[10:0] <= compressed;
          y    <= y_q;
          high <= high_d;
        end
      end
    end
  end else begin : gen_direct
    logic unused_pipeline;

    assign unused_pipeline = ^{clk_i, flush_i, enable_i};
    assign {value, y, high} = {24'(x_i), y_i[5:0], 6'b0};
  end

  logic [12:0] saber_field;
  logic [19:0] dsa_field;

  if (Saber) begin : gen_saber
    kumiko_saber_round u_round (
      .format_i,
      .x_i    (value[12:0]),
      .y_i    (y),
      .field_o(saber_field)
    );
  end else begin : gen_no_saber
    assign saber_field = '0;
  end

  if (Dsa) begin : gen_dsa
    kumiko_dsa_round u_round (
      .format_i,
      .limit_i,
      .value_i(value),
      .high_i (high),
      .y_i    (y),
      .field_o(dsa_field),
      .fail_o
    );
  end else begin : gen_no_dsa
    logic unused_dsa;

    assign unused_dsa = ^{format_i, limit_i, value, high, y};
    assign {dsa_field, fail_o} = '0;
  end

  assign field_o[19:13] = dsa_field[19:13];
  assign field_o[12:0] =
      !Ntt && through ? y_i : dsa ? dsa_field[12:0] : saber ? saber_field : value[12:0];
endmodule
