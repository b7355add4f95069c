// A queue in a two-port RAM of Depth words; the RAM's output register holds one word more.
// Latency: 2 cycles. Throughput: 1 word per cycle. in_ready_o and out_valid_o come from registers.
module kumiko_ram_fifo #(
  parameter int unsigned Width = 8,
  parameter int unsigned Depth = 16
) (
  input  logic              clk_i,
  input  logic              flush_i,
  input  kumiko_pkg::wipe_t wipe_i,
  input  logic              in_valid_i,
  output logic              in_ready_o,
  input  logic [Width-1:0]  in_data_i,
  output logic              out_valid_o,
  input  logic              out_ready_i,
  output logic [Width-1:0]  out_data_o
);
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1;

  logic [AddrWidth-1:0] tail, head;
  logic push, fetch, full, empty, output_free;

  assign in_ready_o  = !full;
  assign push        = in_valid_i && in_ready_o;
  assign output_free = !out_valid_o || out_ready_i;
  assign fetch       = output_free && !empty;

  kumiko_fifo_pointers #(.Depth(Depth)) u_pointers (
    .clk_i,
    .flush_i,
    .push_i (push),
    .pop_i  (fetch),
    .tail_o (tail),
    .head_o (head),
    .full_o (full),
    .empty_o(empty)
  );

  kumiko_ram #(.Width(Width), .Depth(Depth)) u_ram (
    .clk_i,
    .wipe_i,
    .we_i   (push),
    .waddr_i(tail),
    .wdata_i(in_data_i),
    .re_i   (fetch),
    .raddr_i(head),
    .rdata_o(out_data_o)
  );

  always_ff @(posedge clk_i) begin
    if (flush_i) out_valid_o <= 1'b0;
    else if (output_free) out_valid_o <= !empty;
  end
endmodule
