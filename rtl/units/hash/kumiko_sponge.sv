// SPDX-License-Identifier: Apache-2.0
// The state between a writer and a reader: it permutes when either needs it, and hands the state
// from one hash to the next. Orders come a cycle before they act, as for kumiko_keccak.
//
// Without Buffer, the reader takes each block from the state. With it, a block is copied as soon as
// there is room, the next permutation starts in the same cycle, and the next hash may have the
// state once the reader's last block is sure to be copied.
//
// A rejection sampler does not know its last block. With Ahead, the next hash may have the state
// after the likely last one, and the buffer keeps the capacity too. If the reader does want more,
// there is a detour: state and buffer change places, are permuted once, and change back.
module kumiko_sponge
  import kumiko_pkg::*;
  import kumiko_guest_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes       = 1,
  parameter int unsigned Latency     = 2,
  parameter int unsigned Rounds      = 1,
  parameter int unsigned Fold        = 1,
  parameter bit          Buffer      = 1'b1,
  parameter bit          Ahead       = 1'b0,
  parameter bit          Loads       = 1'b0,  // see kumiko_keccak
  parameter bit          Prefetch    = 1'b0,  // with Loads and Buffer: old lanes are picked early
  parameter bit          ControlOnly = 1'b0,
  parameter bit          Guest       = 1'b0
) (
  input  logic              clk_i,
  input  logic              flush_i,
  output logic              busy_o,
  output logic [83:0]       witness_o,

  // The writer: see kumiko_absorber and kumiko_absorb_path.
  output logic              spare_o,
  output logic              notice_o,
  input  logic              clear_i,
  input  write_t            write_i,
  input  logic              writing_i,
  input  position_t         write_row_i,
  input  logic              coming_i,
  input  position_t         next_row_i,
  input  lane_t [Lanes-1:0] data_i,
  input  ending_t           ending_i,
  input  logic              writer_idle_i,

  // The reader: see kumiko_squeezer.
  output logic              rewind_o,
  output logic              readable_o,
  input  position_t         position_i,
  output lane_t [Lanes-1:0] row_o,
  input  logic              used_up_i,
  input  logic              reader_idle_i,
  input  logic              last_block_i,
  input  logic              endless_i,
  input  logic              wanted_i,      // the stream's consumer is ready

  output logic              hold_writer_o,  // start no command, since a detour is due or under way
  output logic              hold_reader_o,

  input  keccak_request_t   guest_i,
  output keccak_reply_t     guest_o
);
  // A consumer also asks for words that it turns out not to need. So a detour waits until it has
  // asked in vain for this many cycles.
  localparam int unsigned Patience = 32;

  // Unless the state adds the data itself, the writer picks the old lanes and gives it the sum.
  localparam bit Adds = (Buffer && !Loads) || Fold > 1;

  localparam lane_t Readable = '1 >> (64 - 64 / Fold);

  lane_t state[StateLanes], saved[StateLanes], block[RateLanes];
  logic  start, swap, closing, last, gathered;

  // ---- Whose the state is

  logic padded_q;  // the state holds output, or will when it has been permuted
  logic fresh_q;   // it holds a block that the reader has not had
  logic held_q;    // the buffer holds the reader's block
  logic behind_q;  // the reader is still on an earlier hash than the state
  logic away_q;    // on a detour
  logic made, copy, copy_q;

  assign made       = padded_q && (fresh_q || (last && !away_q));
  assign rewind_o   = behind_q && reader_idle_i && !away_q;
  assign copy       = Buffer && made && (behind_q ? rewind_o : !held_q);
  assign readable_o = Buffer ? held_q : fresh_q && gathered;

  logic wants_no_other, gets_this;  // of the reader and its current block

  assign wants_no_other = last_block_i && (Ahead || !endless_i);
  assign gets_this      = held_q || (padded_q && closing);
  assign spare_o        = reader_idle_i || (Buffer && (behind_q || (wants_no_other && gets_this)));

  always_ff @(posedge clk_i) begin
    padded_q <= !clear_i && (padded_q || write_i.pads);
    fresh_q  <= made && !clear_i && !(Buffer ? copy : used_up_i);
    held_q   <= copy || (away_q && last) || (held_q && !used_up_i && !rewind_o);
    behind_q <= clear_i || (behind_q && !rewind_o);
    if (flush_i) {padded_q, fresh_q, held_q, behind_q} <= '0;

    copy_q <= copy || swap || flush_i;  // in a flush, the state's zeros wipe the buffer
  end

  generate
    if (Ahead) begin : gen_detour
      logic [$clog2(Patience):0] waited_q;
      logic starved, leave, left_q;

      assign starved = waited_q[$clog2(Patience)];
      assign leave   = starved && behind_q && !reader_idle_i && writer_idle_i && !busy_o && !away_q;
      assign swap    = leave || (away_q && last);
      assign start   = copy || left_q;

      assign hold_writer_o = starved || away_q;
      assign hold_reader_o = away_q;

      always_ff @(posedge clk_i) begin
        left_q <= leave && !flush_i;
        away_q <= (leave || (away_q && !last)) && !flush_i;
        if (flush_i || reader_idle_i || !endless_i || held_q || away_q) waited_q <= '0;
        else if (wanted_i && !starved) waited_q <= waited_q + 1'b1;
      end
    end else begin : gen_no_detour
      logic unused_detour;

      assign unused_detour = writer_idle_i ^ wanted_i;
      assign start         = Buffer ? copy : used_up_i;
      assign {swap, away_q, hold_writer_o, hold_reader_o} = '0;
    end

    // ---- The state, the buffer and the way out

    for (genvar i = 0; i < StateLanes; i++) begin : gen_lane
      if (Buffer && (Ahead || i < RateLanes)) begin : gen_copy
        lane_t lane_q;

        always_ff @(posedge clk_i) if (copy_q) lane_q <= state[i];
        assign saved[i] = lane_q;
      end else begin : gen_no_copy
        assign saved[i] = '0;
      end

      // The first row can be read while it is copied. A folded lane is read at its bottom.
      if (i < RateLanes) begin : gen_rate
        assign block[i] = (!Buffer || (i < Lanes && copy_q) ? state[i] : saved[i]) & Readable;
      end
    end
  endgenerate

  localparam bit Shares = Guest && !Buffer && Lanes == 1;  // the picker, with the Merkle unit

  lane_t [Lanes-1:0] picked, sum;
  lane_t             state_lane;  // for the Merkle unit, and for the writer behind a buffer
  position_t         position, writer_row;
  logic              unused_early;

  assign position      = Buffer || Adds ? position_i : position_i | write_row_i;
  assign unused_early  = ^{coming_i, writer_row};
  assign writer_row    = Prefetch ? next_row_i : write_row_i;
  assign witness_o[83] = Buffer && copy_q;

  // The buffer is cheap on an FPGA, so a whole state without it is taken to be for silicon.
  kumiko_lane_picker #(.Lanes(Lanes), .OneHot(!Buffer && !Loads && Fold == 1)) u_picker (
    .block_i   (block),
    .position_i(Shares && guest_i.present ? guest_i.position : position),
    .data_o    (picked)
  );

  // ---- The Merkle unit's orders and data, which come only while the sponge has none of its own

  lane_t  preset[StateLanes], guest_data;
  write_t guest_write;

  assign guest_o.busy = Guest && busy_o;
  assign guest_o.last = Guest && last;
  assign guest_o.lane = Guest ? state_lane : '0;
  assign guest_data   = Guest && guest_i.writing ? (Adds ? '0 : state_lane) ^ guest_i.data : '0;

  generate
    if (Guest) begin : gen_guest
      kumiko_keccak_guest u_guest (
        .request_i(guest_i),
        .digest_i ({state[1], state[0]}),
        .write_o  (guest_write),
        .preset_o (preset)
      );
    end else begin : gen_no_guest
      logic unused_guest;

      assign unused_guest = ^guest_i;
      assign guest_write  = '0;
      always_comb for (int i = 0; i < StateLanes; i++) preset[i] = '0;
    end

    if ((Guest && !Shares) || (Buffer && Loads)) begin : gen_state_picker
      lane_t rate[RateLanes];

      always_comb begin
        for (int i = 0; i < RateLanes; i++) rate[i] = state[i];
        if (Prefetch) rate[0] = state[1];  // any lane will do
      end

      kumiko_lane_picker u_picker (
        .block_i   (rate),
        .position_i(Guest && guest_i.present ? guest_i.position : writer_row),
        .data_o    (state_lane)
      );
    end else begin : gen_shared_picker
      assign state_lane = picked[0];
    end

    // The picker and the round together would be the longest path on an FPGA. Lane 0 is not picked
    // early, since its write may come right after a permutation or a clear.
    if (Prefetch) begin : gen_prefetch
      lane_t old_q;
      logic  first_q;

      always_ff @(posedge clk_i) begin
        first_q <= coming_i && next_row_i == '0;
        old_q   <= next_row_i != '0 ? state_lane : '0;
      end

      assign sum = (first_q ? state[0] : '0) ^ old_q ^ data_i;
    end else begin : gen_direct
      assign sum = writing_i ? (Buffer ? {Lanes{state_lane}} : picked) ^ data_i : '0;
    end
  endgenerate

  generate
    if (Fold == 1) begin : gen_whole
      assign {gathered, row_o} = {1'b1, picked};

      kumiko_keccak #(
        .Lanes      (Lanes),
        .Rounds     (Rounds),
        .Notice     (Latency),
        .Adds       (Adds),
        .Loads      (Loads),
        .PadsSeeds  (Buffer),
        .ControlOnly(ControlOnly)
      ) u_keccak (
        .clk_i,
        .flush_i,
        .clear_i  (clear_i || (Guest && guest_i.clear)),
        .write_i  (write_i | guest_write),
        .data_i   ((Adds ? data_i : sum) | {Lanes{guest_data}}),
        .ending_i,
        .start_i  (start),
        .restore_i(swap),
        .saved_i  (saved),
        .preset_i (preset),
        .busy_o,
        .notice_o,
        .closing_o(closing),
        .last_o   (last),
        .state_o  (state),
        .witness_o(witness_o[82:0])
      );
    end else begin : gen_folded
      logic unused_whole;

      assign unused_whole    = ^{sum, ending_i, guest_write, guest_data, preset[0]};
      assign witness_o[82:0] = '0;

      kumiko_keccak_folded #(.Fold(Fold), .Notice(Latency + 1)) u_keccak (
        .clk_i,
        .flush_i,
        .clear_i,
        .write_i,
        .data_i     (data_i[0]),
        .start_i    (start),
        .busy_o,
        .notice_o,
        .closing_o  (closing),
        .last_o     (last),
        .state_o    (state),
        .reading_i  (fresh_q),
        .position_i (position),
        .picked_i   (picked[0][64/Fold-1:0]),
        .pass_ends_o(gathered),
        .gathered_o (row_o[0])
      );
    end
  endgenerate

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    no_write_after_the_padding: assert (!(write_i.valid && padded_q));
    only_a_readable_block_is_used: assert (!used_up_i || readable_o);
    the_writer_has_the_picker_alone: assert (Buffer || Adds || !writing_i || position_i == '0);
    the_writer_rests_during_a_detour: assert (!away_q || writer_idle_i);
    a_counted_output_keeps_its_blocks: assert (
        !behind_q || reader_idle_i || (Buffer && (held_q || (Ahead && endless_i))));
  end
`endif
endmodule
