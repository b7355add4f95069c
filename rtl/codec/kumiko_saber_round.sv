// Saber's roundings, all on one adder: x is mod 2^13, y comes from DECODE. Combinational.
// Bits of field_o above the format's width do not count.
module kumiko_saber_round
  import kumiko_isa_pkg::*;
(
  input  pack_format_t format_i,
  input  logic [12:0]  x_i,
  input  logic [5:0]   y_i,
  output logic [12:0]  field_o
);
  localparam logic [9:0] H1 = 4;

  // h2 - (sealed << (10 - level)), mod 2^10.
  function automatic logic [9:0] opening(int unsigned level, logic [5:0] sealed);
    return H1 + 10'd256 - (10'd1 << (9 - level)) - (10'(sealed) << (10 - level));
  endfunction

  logic [9:0] addend;
  logic [12:0] sum;
  logic unused_format;

  assign unused_format = ^{format_i.known, format_i.ring};

  always_comb begin
    unique case (format_i.kind)
      PackRound: addend = H1;
      PackSeal: addend = H1 | {y_i[0], 9'b0};
      PackOpen: begin
        addend = format_i.level == 3 ? opening(3, y_i) :
                 format_i.level == 4 ? opening(4, y_i) : opening(6, y_i);
      end
      default: addend = '0;
    endcase
  end

  assign sum = x_i + 13'(addend);

  always_comb begin
    field_o = sum;
    unique case (format_i.bits)
      10:      field_o[9:0] = sum[12:3];
      6:       field_o[5:0] = sum[9:4];
      4:       field_o[3:0] = sum[9:6];
      3:       field_o[2:0] = sum[9:7];
      1:       field_o[0] = sum[9];
      default: ;
    endcase
  end
endmodule
