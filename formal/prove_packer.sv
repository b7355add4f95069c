// Under any stalls, and widths that change between words, the packer's words hold the fields' bits
// in order, and a word is offered exactly when it is full. The reference is a queue of single bits.
module prove_packer
  import kumiko_codec_pkg::*;
#(
  parameter int unsigned Width = 64,
  parameter int unsigned N     = 4,
  parameter int unsigned Rings = 1,
  localparam widths_t     Widths = pack_widths(rings_t'(Rings)),
  localparam int unsigned Field  = widest(Widths)
) (
  input logic                    clk_i,
  input logic [4:0]              bits_i,
  input logic                    in_valid_i,
  input logic [N-1:0][Field-1:0] in_data_i,
  input logic                    out_ready_i
);
  logic rst_ni = 1'b0;
  logic in_ready_o, out_valid_o, full;
  logic [Width-1:0] out_data_o, beat;
  logic [Width-1:0] queue_q = '0;
  logic [2*Width-1:0] queue;
  logic [$clog2(Width)-1:0] count_d, count_q = '0;
  logic [4:0] bits_q;

  kumiko_packer #(.Width(Width), .N(N), .Widths(Widths)) u_dut (.*, .flush_i(!rst_ni));

  always_comb begin
    beat = '0;
    for (int w = 1; w <= Field; w++) begin
      for (int b = 0; b < N * w; b++) if (bits_i == w) beat[b] = in_data_i[b/w][b%w];
    end
    queue = queue_q | (2 * Width)'(beat) << count_q;
    {full, count_d} = count_q + N * bits_i;
  end

  always_ff @(posedge clk_i) begin
    rst_ni <= 1'b1;
    bits_q <= bits_i;
    if (rst_ni && in_valid_i && in_ready_o) begin
      queue_q <= full ? queue >> Width : queue;
      count_q <= count_d;
    end
  end

  always_comb begin
    assume (bits_i == 0 || (bits_i <= Field && Widths[bits_i]));
    assume (count_q == 0 || bits_i == bits_q);
    assert (out_valid_o == (in_valid_i && full));
    assert (in_ready_o == (out_ready_i || !full));
    if (full) assert (out_data_o == queue[Width-1:0]);

    // What makes the claims above inductive.
    assert (count_q == N * u_dut.fill_q && u_dut.fills_word_q == full);
    assert (queue_q == (out_data_o & ~({Width{1'b1}} << count_q)));
  end
endmodule
