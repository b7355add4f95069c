// SPDX-License-Identifier: Apache-2.0
// The bookkeeping of a circular buffer of Depth entries, Depth being any number from 1.
// The caller never pushes when it is full, nor pops when it is empty.
module kumiko_fifo_pointers #(
  parameter  int unsigned Depth     = 2,
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1
) (
  input  logic                 clk_i,
  input  logic                 flush_i,
  input  logic                 push_i,
  input  logic                 pop_i,
  output logic [AddrWidth-1:0] tail_o,  // where the next push goes
  output logic [AddrWidth-1:0] head_o,  // the oldest entry
  output logic                 full_o,
  output logic                 empty_o
);
  function automatic logic [AddrWidth-1:0] after(logic [AddrWidth-1:0] pointer);
    return Depth == 1 || pointer == AddrWidth'(Depth - 1) ? '0 : pointer + 1'b1;
  endfunction

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      tail_o  <= '0;
      head_o  <= '0;
      full_o  <= 1'b0;
      empty_o <= 1'b1;
    end else begin
      if (push_i) tail_o <= after(tail_o);
      if (pop_i) head_o <= after(head_o);
      if (push_i != pop_i) begin
        full_o  <= push_i && after(tail_o) == head_o;
        empty_o <= pop_i && after(head_o) == tail_o;
      end
    end
  end

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    no_push_when_full: assert (!(push_i && full_o));
    no_pop_when_empty: assert (!(pop_i && empty_o));
  end
`endif
endmodule
