// The packing gearbox: joins beats of N fields into words, lowest bit first.
// bits_i, the field width, is one of Widths or 0, and may change only between whole words.
// Bits of a field above that width are ignored.
// Latency: none; a word is offered with the beat that fills it. Throughput: 1 beat per cycle.
//
// The beat is rotated to its place in grains of N bits, so what does not fit wraps around to
// the bottom, where the next word needs it.
module kumiko_packer
  import kumiko_codec_pkg::*;
#(
  parameter  int unsigned Width  = 64,
  parameter  int unsigned N      = 4,
  parameter  widths_t     Widths = pack_widths(4'b0001),
  localparam int unsigned Field  = widest(Widths)
) (
  input  logic                    clk_i,
  input  logic                    flush_i,
  input  logic [4:0]              bits_i,
  input  logic                    in_valid_i,
  output logic                    in_ready_o,
  input  logic [N-1:0][Field-1:0] in_data_i,
  output logic                    out_valid_o,
  input  logic                    out_ready_i,
  output logic [Width-1:0]        out_data_o
);
  localparam int unsigned Grains = Width / N;
  localparam int unsigned Index = $clog2(Grains);

  if (Field >= Grains) begin : gen_refuse
    $error("kumiko_packer: a beat of the widest fields must be shorter than a word");
  end

  logic [Index-1:0] fill_d, fill_q;  // grains held
  logic [N*Field-1:0] beat;
  logic [Width-1:0] rotated;
  logic fills_word_q, take;

  assign fill_d = fill_q + Index'(bits_i);
  assign out_valid_o = in_valid_i && fills_word_q;
  assign in_ready_o = out_ready_i || !fills_word_q;
  assign take = in_valid_i && in_ready_o;

  // What lies above a beat is overwritten before it counts, so narrow beats leave it as it is.
  always_comb begin
    beat = in_data_i;
    for (int w = 1; w < Field; w++) begin
      if (Widths[w] && bits_i == 5'(w)) begin
        for (int b = 0; b < N * w; b++) beat[b] = in_data_i[b/w][b%w];
      end
    end
    rotated = Width'(beat);
    for (int step = 0; step < Index; step++) begin  // short steps first, while the beat is narrow
      if (fill_q[step]) rotated = rotated << (N << step) | rotated >> (Width - (N << step));
    end
  end

  for (genvar g = 0; g < Grains - 1; g++) begin : gen_grain
    logic [N-1:0] grain_q;
    logic held;

    assign held = Index'(g) < fill_q;
    assign out_data_o[N*g+:N] = held ? grain_q : rotated[N*g+:N];

    always_ff @(posedge clk_i) begin
      if (flush_i) grain_q <= '0;
      else if (take && (fills_word_q || !held)) grain_q <= rotated[N*g+:N];
    end
  end
  assign out_data_o[Width-1-:N] = rotated[Width-1-:N];

  // Known a beat ahead, to start the write request from a register. No first beat fills a word.
  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      fill_q       <= '0;
      fills_word_q <= 1'b0;
    end else if (take) begin
      fill_q       <= fill_d;
      fills_word_q <= 32'(fill_d) + 32'(bits_i) >= Grains;
    end
  end
endmodule
