// SPDX-License-Identifier: Apache-2.0
// Streams words_i words of Lanes lanes from the byte memory, starting at addr_i.
//
// A read is requested only when there is room for its word, so the memory's latency may be
// anything. The first request comes in the cycle after start_i, and a word is on offer in the cycle
// after it arrives. Throughput: Depth words in the memory's latency plus 2 cycles.
// The next range may start as soon as all of this one's reads are granted.
//
// With Depth = 0 there is no buffer: a read is requested when out_ready_i is high, which must then
// stay high until the word has arrived.
//
// other_i shows other_data_i instead, so that a caller with a second source needs no multiplexer of
// its own: on an FPGA, three words and that one share a LUT for each bit.
module kumiko_reader
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes      = 1,
  parameter int unsigned Depth      = 3,
  parameter int unsigned CountWidth = 7
) (
  input  logic                  clk_i,
  input  logic                  flush_i,

  input  logic                  start_i,
  output logic                  busy_o,
  input  addr_t                 addr_i,
  input  logic [CountWidth-1:0] words_i,  // at least 1

  output logic                  rd_req_o,
  output addr_t                 rd_addr_o,
  input  logic                  rd_gnt_i,
  input  logic                  rd_valid_i,
  input  lane_t [Lanes-1:0]     rd_data_i,

  output logic                  out_valid_o,
  input  logic                  out_ready_i,
  output lane_t [Lanes-1:0]     out_data_o,

  input  logic                  other_i,
  input  lane_t [Lanes-1:0]     other_data_i
);
  localparam int unsigned Room = Depth > 0 ? Depth : 1;

  logic [CountWidth-1:0] left_q;  // reads not yet granted
  logic [Room-1:0] owed_q;  // bit i: more than i words have been asked for and not yet taken
  logic granted, goes_on, has_room, asks, taken;

  assign granted  = rd_req_o && rd_gnt_i;
  assign taken    = out_valid_o && out_ready_i;
  assign goes_on  = start_i || (busy_o && !(granted && left_q == CountWidth'(1)));
  assign has_room = Depth > 0 ? !owed_q[Room-1] || taken : !owed_q[0] && out_ready_i;
  assign asks     = goes_on && has_room && (!rd_req_o || rd_gnt_i);

  always_ff @(posedge clk_i) begin
    busy_o   <= goes_on;
    rd_req_o <= asks || (rd_req_o && !rd_gnt_i);
    if (asks != taken) owed_q <= asks ? Room'({owed_q, 1'b1}) : owed_q >> 1;

    if (start_i) begin
      rd_addr_o <= addr_i;
      left_q    <= words_i;
    end else if (granted) begin
      rd_addr_o <= rd_addr_o + addr_t'(Lanes);
      left_q    <= left_q - 1'b1;
    end

    if (flush_i) {busy_o, rd_req_o, owed_q, rd_addr_o, left_q} <= '0;
  end

  generate
    if (Depth > 0) begin : gen_buffer
      localparam int unsigned PointerWidth = Depth > 1 ? $clog2(Depth) : 1;

      lane_t [Depth:0][Lanes-1:0] words;
      logic [PointerWidth-1:0] tail, head;
      logic [$clog2(Depth+1)-1:0] shown;
      logic empty, unused_full;

      kumiko_fifo_pointers #(.Depth(Depth)) u_pointers (
        .clk_i,
        .flush_i,
        .push_i (rd_valid_i),
        .pop_i  (taken),
        .tail_o (tail),
        .head_o (head),
        .full_o (unused_full),
        .empty_o(empty)
      );

      for (genvar i = 0; i < Depth; i++) begin : gen_word
        lane_t [Lanes-1:0] word_q;

        assign words[i] = word_q;

        always_ff @(posedge clk_i) begin
          if ((rd_valid_i && tail == PointerWidth'(i)) || flush_i) word_q <= rd_data_i;
        end
      end

      assign words[Depth] = other_data_i;
      assign shown        = other_i ? $bits(shown)'(Depth) : $bits(shown)'(head);
      assign out_valid_o  = !empty;
      assign out_data_o   = words[shown];
    end else begin : gen_direct
      assign out_valid_o = rd_valid_i;
      assign out_data_o  = other_i ? other_data_i : rd_data_i;
    end
  endgenerate

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    starts_when_idle: assert (!start_i || (!busy_o && words_i != '0));
    only_owed_words_arrive: assert (!rd_valid_i || owed_q[0]);
    unbuffered_word_is_taken: assert (Depth > 0 || !rd_valid_i || out_ready_i);
    other_is_never_taken: assert (!(other_i && taken));
  end

  kumiko_handshake_check #(.Width($bits(addr_t))) u_read_check (
    .clk_i,
    .flush_i,
    .valid_i(rd_req_o),
    .ready_i(rd_gnt_i),
    .data_i (rd_addr_o)
  );

  kumiko_handshake_check #(.Width(64 * Lanes)) u_out_check (
    .clk_i,
    .flush_i(flush_i || other_i),
    .valid_i(out_valid_o && !other_i),
    .ready_i(out_ready_i),
    .data_i (out_data_o)
  );
`endif
endmodule
