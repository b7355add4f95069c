// Under any stalls, restarts and widths, the unpacker gives the stream's bits in order, and takes
// a word exactly when no later beat ends in it. The reference counts single bits.
module prove_unpacker
  import kumiko_codec_pkg::*;
#(
  parameter int unsigned Width = 64,
  parameter int unsigned N     = 4,
  parameter int unsigned Rings = 1
) (
  input logic             clk_i,
  input logic             start_i,
  input logic [4:0]       bits_i,
  input logic             in_valid_i,
  input logic [Width-1:0] in_data_i,
  input logic             out_ready_i
);
  localparam widths_t Widths = unpack_widths(rings_t'(Rings));
  localparam int unsigned Field = widest(Widths);

  logic rst_ni = 1'b0;
  logic running_q = 1'b0;
  logic in_ready_o, out_valid_o, leaves_word;
  logic [N-1:0][Field-1:0] out_data_o;
  logic [Width-1:0] previous_q = '0;
  logic [$clog2(Width)+1:0] at_q, next;  // the beat's first bit in {in_data_i, previous_q}
  logic [4:0] bits_q;
  logic [2*Width-1:0] stream;

  kumiko_unpacker #(.Width(Width), .N(N), .Widths(Widths)) u_dut (.*, .flush_i(!rst_ni));

  assign next        = at_q + N * bits_q;
  assign leaves_word = next + N * bits_q > 2 * Width;
  assign stream      = {in_data_i, previous_q} >> at_q;

  always_ff @(posedge clk_i) begin
    rst_ni <= 1'b1;
    if (rst_ni && in_valid_i && in_ready_o) previous_q <= in_data_i;
    if (in_valid_i && out_ready_i) at_q <= leaves_word ? next - Width : next;
    if (rst_ni && start_i) begin
      running_q <= bits_i <= Field && Widths[bits_i];
      bits_q    <= bits_i;
      at_q      <= Width;
    end
  end

  always_comb begin
    if (running_q) begin
      assert (out_valid_o == in_valid_i);
      assert (in_ready_o == (out_ready_i && leaves_word));
      for (int w = 1; w <= Field; w++) begin
        for (int i = 0; i < N; i++) begin
          if (bits_q == w) assert (out_data_o[i] == (Field'(stream >> w * i) & (1 << w) - 1));
        end
      end
    end

    // What makes the claims above inductive.
    if (!rst_ni) assert (!running_q && previous_q == '0);
    assert (u_dut.tail_q == previous_q[Width-1-:N*(Field-1)]);
    if (running_q) begin
      assert (bits_q <= Field && Widths[bits_q] && u_dut.bits_q == bits_q);
      assert (at_q < 2 * Width && next == Width + N * (u_dut.end_q + 1));
    end
  end
endmodule
