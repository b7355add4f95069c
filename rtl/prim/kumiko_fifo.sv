// SPDX-License-Identifier: Apache-2.0
// A queue of Depth words in flip-flops; a flush clears the words too.
// Latency: 1 cycle. Throughput: 1 word per cycle, or 1 per 2 cycles with Depth = 1.
// in_ready_o and out_valid_o come from registers.
module kumiko_fifo #(
  parameter int unsigned Width = 8,
  parameter int unsigned Depth = 2
) (
  input  logic             clk_i,
  input  logic             flush_i,

  input  logic             in_valid_i,
  output logic             in_ready_o,
  input  logic [Width-1:0] in_data_i,

  output logic             out_valid_o,
  input  logic             out_ready_i,
  output logic [Width-1:0] out_data_o
);
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1;

  logic [Width-1:0] words[Depth];
  logic [AddrWidth-1:0] tail, head;
  logic push, full, empty;

  assign in_ready_o  = !full;
  assign out_valid_o = !empty;
  assign out_data_o  = words[head];
  assign push        = in_valid_i && in_ready_o;

  kumiko_fifo_pointers #(.Depth(Depth)) u_pointers (
    .clk_i,
    .flush_i,
    .push_i (push),
    .pop_i  (out_valid_o && out_ready_i),
    .tail_o (tail),
    .head_o (head),
    .full_o (full),
    .empty_o(empty)
  );

  generate
    for (genvar i = 0; i < Depth; i++) begin : gen_word
      logic [Width-1:0] word_q;
      assign words[i] = word_q;

      always_ff @(posedge clk_i) begin
        if (flush_i) word_q <= '0;
        else if (push && tail == AddrWidth'(i)) word_q <= in_data_i;
      end
    end
  endgenerate

`ifndef SYNTHESIS
  kumiko_handshake_check #(.Width(Width)) u_out_check (
    .clk_i, .flush_i, .valid_i(out_valid_o), .ready_i(out_ready_i), .data_i(out_data_o)
  );
`endif
endmodule
