// ML-DSA's fields and norm checks. Combinational.
// value_i is LowBits in the formats that decompose, x itself for Power2Round, and else x centred.
// Bits of field_o above the format's width do not count.
module kumiko_dsa_round
  import kumiko_isa_pkg::*;
(
  input  pack_format_t       format_i,
  input  logic [18:0]        limit_i,  // the bound less 1; all ones checks nothing
  input  logic signed [23:0] value_i,
  input  logic [5:0]         high_i,
  input  logic [5:0]         y_i,
  output logic [19:0]        field_o,
  output logic               fail_o
);
  logic [19:0] offset;
  logic [5:0] top, hinted;
  logic unused_format;

  assign unused_format = ^{format_i.known, format_i.ring, format_i.bits};

  // Power2Round (FIPS 204, algorithm 35) stores 2^12 - t0, which is 2^12 - x mod 2^13.
  assign offset = format_i.kind == PackPowerLow ? 20'd4096 : 20'd1 << format_i.level[4:0];

  // UseHint (FIPS 204, algorithm 40).
  assign top = format_i.level == 88 ? 43 : 15;
  assign hinted = value_i > 0 ? (high_i == top ? '0 : high_i + 1'b1)
                              : (high_i == '0 ? top : high_i - 1'b1);

  always_comb begin
    field_o = offset - value_i[19:0];
    unique case (format_i.kind)
      PackPowerHigh: field_o[9:0] = value_i[22:13] + 10'(value_i[12:0] > 4096);
      PackHigh:      field_o[5:0] = high_i;
      PackMakeHint:  field_o[0] = high_i != y_i;
      PackUseHint:   field_o[5:0] = y_i[0] ? hinted : high_i;
      default:       ;
    endcase
  end

  // The magnitude of a negative value is ~value + 1; the sign, as an extra low bit, adds that 1.
  assign fail_o = format_i.kind inside {PackOffset, PackNorm, PackLow} && limit_i != '1 &&
                  {value_i[22:0] ^ {23{value_i[23]}}, value_i[23]} > 24'({limit_i, 1'b0});
endmodule
