// The unpacking gearbox: cuts a stream of words into beats of N fields, lowest bit first.
// start_i sets the field width, one of Widths, and begins at the bottom of the next word.
// Latency: none. Throughput: 1 beat per cycle. A word is taken with the last beat that ends in it.
//
// Every beat starts at a multiple of N bits, so the shifter moves in grains of that size. It
// aligns the end of the beat, which always lies in the word on offer; the start may lie in the
// top of the word before, and that is all that is stored.
module kumiko_unpacker
  import kumiko_codec_pkg::*;
#(
  parameter  int unsigned Width  = 64,
  parameter  int unsigned N      = 4,
  parameter  widths_t     Widths = unpack_widths(4'b0001),
  localparam int unsigned Field  = widest(Widths)
) (
  input  logic                    clk_i,
  input  logic                    flush_i,
  input  logic                    start_i,
  input  logic [4:0]              bits_i,
  input  logic                    in_valid_i,
  output logic                    in_ready_o,
  input  logic [Width-1:0]        in_data_i,
  output logic                    out_valid_o,
  input  logic                    out_ready_i,
  output logic [N-1:0][Field-1:0] out_data_o
);
  localparam int unsigned Grains = Width / N;
  localparam int unsigned Index = $clog2(Grains);
  localparam int unsigned Beat = N * Field;
  localparam int unsigned Tail = Beat - N;

  if (Field >= Grains) begin : gen_refuse
    $error("kumiko_unpacker: a beat of the widest fields must be shorter than a word");
  end

  logic [4:0] bits_q;
  logic [Index-1:0] end_d, end_q;  // the beat's last grain in the word on offer
  logic [Tail-1:0] tail_q;
  logic [Width+Tail-1:0] window;
  logic last_in_word;

  assign {last_in_word, end_d} = {1'b0, end_q} + (Index + 1)'(bits_q);
  assign out_valid_o = in_valid_i;
  assign in_ready_o = out_ready_i && last_in_word;

  always_comb begin
    window = {in_data_i, tail_q};
    for (int step = Index - 1; step >= 0; step--) begin  // long steps first: the rest get narrow
      if (end_q[step]) window >>= N << step;
    end
  end

  for (genvar i = 0; i < N; i++) begin : gen_field
    logic [Field:1][Field-1:0] choices;

    for (genvar w = 1; w <= Field; w++) begin : gen_width
      assign choices[w] = Widths[w] && bits_q == w ? Field'(window[Beat-(N-i)*w+:w]) : '0;
    end

    always_comb begin
      out_data_o[i] = '0;
      for (int w = 1; w <= Field; w++) out_data_o[i] |= choices[w];
    end
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      bits_q <= '0;
      end_q  <= '0;
      tail_q <= '0;
    end else begin
      if (start_i) begin
        bits_q <= bits_i;
        end_q  <= Index'(bits_i) - 1'b1;
      end else if (out_valid_o && out_ready_i) begin
        end_q <= end_d;
      end
      if (in_valid_i && in_ready_o) tail_q <= in_data_i[Width-1-:Tail];
    end
  end
endmodule
