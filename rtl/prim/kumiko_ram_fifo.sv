// SPDX-License-Identifier: Apache-2.0
// A queue in a RAM of Depth words, with an output register. A word enters whole, and leaves in
// Parts beats, the lowest first. The oldest word is read again until it has left, so the RAM need
// not hold its output.
//
// Latency: 1 cycle through an empty queue, where a word's first part goes round the RAM; else 3.
// Throughput: 1 beat per cycle, with two ports. With one, a write holds up the reads; or, with
// ReadsFirst, a read holds up the writes, the latency is a cycle more, and a beat comes out of the
// RAM every other cycle. No output depends on an input of the same cycle.
module kumiko_ram_fifo
  import kumiko_pkg::*;
#(
  parameter int unsigned Width      = 8,  // of one part
  parameter int unsigned Depth      = 16,
  parameter int unsigned Parts      = 1,  // a power of two
  parameter int unsigned Ports      = 2,
  parameter bit          ReadsFirst = 1'b0
) (
  input  logic                        clk_i,
  input  logic                        flush_i,
  input  wipe_t                       wipe_i,

  input  logic                        in_valid_i,
  output logic                        in_ready_o,
  input  logic [Parts-1:0][Width-1:0] in_data_i,

  output logic                        out_valid_o,
  input  logic                        out_ready_i,
  output logic [Width-1:0]            out_data_o
);
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1;
  localparam int unsigned PartWidth = Parts > 1 ? $clog2(Parts) : 1;
  localparam bit Sparing = Ports == 1 && ReadsFirst;  // read only what can move on at once

  // One write enable for hundreds of bits would set the clock period. So a wide word lies in
  // several banks, and each makes its enable from a copy of room_q that only it keeps up.
  localparam int unsigned Banks = 2 ** $clog2((Parts * Width + 63) / 64);
  localparam int unsigned BankWidth = (Parts * Width + Banks - 1) / Banks;

  typedef logic [AddrWidth-1:0] pointer_t;
  typedef logic [$clog2(Depth+1)-1:0] count_t;

  function automatic pointer_t after(pointer_t pointer);
    return pointer == pointer_t'(Depth - 1) ? '0 : pointer + 1'b1;
  endfunction

  pointer_t                    tail_q, head_q, head_d;
  count_t                      count_q, count_d;  // of the words in the RAM
  logic [PartWidth-1:0]        part_q;            // of the oldest word: the next to leave
  logic                        fetched_q;         // the RAM gives the oldest word in this cycle
  logic [Parts-1:0][Width-1:0] oldest;
  logic [Width-1:0]            beat_q;
  logic [Banks*BankWidth-1:0]  padded;
  logic [Banks-1:0]            room_q, write;
  logic                        valid_q, taken, yields, unused_padding;
  logic                        push, bypass, output_free, load, pop, more, fetch;

  assign yields      = Sparing && fetch;
  assign in_ready_o  = room_q[0] && !yields;
  assign write       = room_q & {Banks{in_valid_i && !yields}};
  assign push        = write[0];
  assign bypass      = in_valid_i && count_q == '0;
  assign output_free = !valid_q || taken;
  assign load        = output_free && (fetched_q || bypass);
  assign pop         = load && part_q == PartWidth'(Parts - 1);
  assign head_d      = pop ? after(head_q) : head_q;
  assign count_d     = push == pop ? count_q : push ? count_q + 1'b1 : count_q - 1'b1;
  assign more        = count_q > count_t'(pop);  // a word stays that is already in the RAM

  generate
    if (Sparing) begin : gen_reads_first
      assign fetch = count_q != '0 && output_free && !fetched_q;

      // The consumer lives on this while the next word is on its way.
      kumiko_fifo #(.Width(Width), .Depth(2)) u_ahead (
        .clk_i,
        .flush_i,
        .in_valid_i(valid_q),
        .in_ready_o(taken),
        .in_data_i (beat_q),
        .out_valid_o,
        .out_ready_i,
        .out_data_o
      );
    end else begin : gen_reads_ahead
      assign fetch       = more && !(Ports == 1 && push);
      assign out_valid_o = valid_q;
      assign out_data_o  = beat_q;
      assign taken       = out_ready_i;
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      tail_q    <= '0;
      head_q    <= '0;
      count_q   <= '0;
      part_q    <= '0;
      fetched_q <= 1'b0;
      room_q    <= '1;
      valid_q   <= 1'b0;
      beat_q    <= '0;
    end else begin
      head_q    <= head_d;
      count_q   <= count_d;
      fetched_q <= fetch;
      if (push) tail_q <= after(tail_q);
      for (int b = 0; b < Banks; b++) begin
        if (write[b] != pop) room_q[b] <= pop || count_q != count_t'(Depth - 1);
      end
      if (output_free) valid_q <= load;
      if (load) begin
        part_q <= pop ? '0 : part_q + 1'b1;
        beat_q <= fetched_q ? oldest[Parts>1 ? part_q : '0] : in_data_i[0];
      end
    end
  end

  kumiko_ram_banks #(.Count(Banks), .Width(BankWidth), .Depth(Depth), .Ports(Ports)) u_banks (
    .clk_i,
    .wipe_i,
    .we_i   (write),
    .waddr_i({Banks{tail_q}}),
    .wdata_i((Banks * BankWidth)'(in_data_i)),
    .re_i   ({Banks{fetch}}),
    .raddr_i({Banks{head_d}}),
    .rdata_o(padded)
  );

  assign oldest         = padded[Parts*Width-1:0];
  assign unused_padding = ^padded;

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    room_unless_full: assert (room_q == {Banks{count_q != count_t'(Depth)}});
    bypass_overtakes_nothing: assert (!(bypass && (fetched_q || part_q != '0)));
    fetches_a_stored_word: assert (more || !fetch);
    one_access_per_port: assert (!(Ports == 1 && push && fetch));
    no_read_of_the_word_being_written: assert (!(push && fetch && tail_q == head_d));
  end

  kumiko_handshake_check #(.Width(Width)) u_out_check (
    .clk_i, .flush_i, .valid_i(out_valid_o), .ready_i(out_ready_i), .data_i(out_data_o)
  );
`endif
endmodule
