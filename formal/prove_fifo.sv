// SPDX-License-Identifier: Apache-2.0
// Under any stalls, a FIFO loses, invents and reorders nothing, has room for Depth words, and
// offers its oldest word within its latency. The RAM starts with any contents.
module prove_fifo #(
  parameter int unsigned Width      = 2,
  parameter int unsigned Depth      = 2,
  parameter int unsigned Ram        = 0,
  parameter int unsigned Ports      = 2,
  parameter int unsigned ReadsFirst = 0
) (
  input logic             clk_i,
  input logic             in_valid_i,
  input logic [Width-1:0] in_data_i,
  input logic             out_ready_i
);
  localparam int unsigned Capacity = Depth + Ram + 2 * ReadsFirst;
  localparam int unsigned Patience = Ram + 2 * ReadsFirst;  // cycles with a word, but none on offer

  logic flush_i = 1'b1;
  logic in_ready_o, out_valid_o, push, pop, waits;
  logic [Width-1:0] out_data_o;
  logic [Capacity-1:0][Width-1:0] queue_q;
  logic [$clog2(Capacity+2)-1:0] count_q = '0;
  logic [2:0] waited_q = '0;
  logic refused_q = 1'b0;

  if (Ram != 0) begin : gen_ram
    kumiko_ram_fifo #(
      .Width(Width), .Depth(Depth), .Ports(Ports), .ReadsFirst(ReadsFirst != 0)
    ) u_dut (.*, .wipe_i('0));
  end else begin : gen_flip_flops
    kumiko_fifo #(.Width(Width), .Depth(Depth)) u_dut (.*);
  end

  assign push  = !flush_i && in_valid_i && in_ready_o;
  assign pop   = !flush_i && out_valid_o && out_ready_i;
  assign waits = count_q != '0 && !out_valid_o;

  always_ff @(posedge clk_i) begin
    flush_i   <= 1'b0;
    refused_q <= !flush_i && !in_ready_o && count_q < Depth;
    count_q   <= count_q + push - pop;
    // Where a write holds up the reads, the latency counts from the last write.
    waited_q  <= waits && !(push && Ports == 1 && ReadsFirst == 0) ? waited_q + 1'b1 : '0;
    if (pop) queue_q <= queue_q >> Width;
    if (push) queue_q[count_q-pop] <= in_data_i;
  end

  always_comb begin
    if (!flush_i) begin
      assert (count_q <= Capacity);
      if (count_q < Depth) assert (in_ready_o || (ReadsFirst != 0 && !refused_q));
      if (waits) assert (waited_q < Patience + (Ports == 1 && ReadsFirst == 0));
      if (out_valid_o) assert (count_q != '0 && out_data_o == queue_q[0]);
    end
  end
endmodule
