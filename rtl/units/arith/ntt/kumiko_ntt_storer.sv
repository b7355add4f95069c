// SPDX-License-Identifier: Apache-2.0
// Reads a slot word by word, whenever the next word's bank is free, and gives it as a stream.
// A beat has one coefficient for each lane, so a paired word makes two beats.
// The first beat comes four cycles after start_i at best, and valid_o and data_o are registers.
// The next start_i may come as soon as idle_o is high, before the last beats have left.
module kumiko_ntt_storer
  import kumiko_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter  build_t      Build = DefaultBuild,
  localparam int unsigned Lanes = Build.lanes,
  localparam int unsigned Width = stored_width(Build)
) (
  input  logic                        clk_i,
  input  logic                        flush_i,
  input  logic                        paired_i,

  input  logic                        start_i,
  input  slot_t                       slot_i,
  output logic                        idle_o,
  output logic                        has_room_o, // only a witness: `owed_q` keeps a place

  output access_t                     read_o,
  input  logic                        granted_i,
  input  logic [Lanes-1:0][Width-1:0] word_i,     // a cycle after the grant

  output logic                        valid_o,
  input  logic                        ready_i,
  output logic [Lanes-1:0][Width-1:0] data_o
);
  localparam word_t LastWord = word_t'(256 / Lanes - 1);

  slot_t slot_q;
  word_t word_q, word_after, last_word;
  banks_t bank_q;      // of that word; empty while idle
  logic [1:0] owed_q;  // words that were read and have not left the buffer
  logic half_q;        // the first beat of a paired word has left it
  logic full, reads, arrives_q, buffered, moves, pops;
  logic [Lanes-1:0][Width-1:0] head, beat;
  logic [1:0][Lanes-1:0][KemBits-1:0] halves;

  assign last_word  = paired_i ? LastWord >> 1 : LastWord;
  assign word_after = (word_q + word_t'(1)) & last_word;

  // The RAM is read whenever there may be room for the word, which keeps ready_i away from it.
  assign full   = owed_q[1] && paired_i && !half_q;
  assign read_o = '{bank: full ? '0 : bank_q, slot: slot_q, row: word_q >> bank_bits(Build)};
  assign moves  = !valid_o || ready_i;
  assign pops   = buffered && moves && (half_q || !paired_i);
  assign reads  = granted_i && (!owed_q[1] || pops);

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      idle_o    <= 1'b1;
      word_q    <= '0;
      bank_q    <= '0;
      owed_q    <= '0;
      half_q    <= 1'b0;
      arrives_q <= 1'b0;
      valid_o   <= 1'b0;
    end else begin
      if (start_i) begin
        idle_o <= 1'b0;
        bank_q <= bank_of(Build, '0);
      end else if (reads) begin
        idle_o <= word_q == last_word;
        bank_q <= word_q == last_word ? '0 : bank_of(Build, word_after);
      end
      if (reads) word_q <= word_after;
      arrives_q <= reads;
      owed_q    <= owed_q + 2'(reads) - 2'(pops);
      half_q    <= paired_i && (half_q ^ (buffered && moves));
      if (moves) valid_o <= buffered;
    end
    if (moves) data_o <= beat;
  end

  // The two shares of a masked build load the same value here, and must not share the register.
  (* keep *) always_ff @(posedge clk_i) begin
    if (flush_i) slot_q <= '0;
    else if (start_i) slot_q <= slot_i;
  end

  kumiko_fifo #(.Width($bits(head)), .Depth(2)) u_buffer (
    .clk_i,
    .flush_i,
    .in_valid_i (arrives_q),
    .in_ready_o (has_room_o),
    .in_data_i  (word_i),
    .out_valid_o(buffered),
    .out_ready_i(pops),
    .out_data_o (head)
  );

  always_comb begin
    for (int n = 0; n < 2 * Lanes; n++) begin
      halves[n/Lanes][n%Lanes] = KemBits'(n[0] ? head[n/2] : head[n/2] >> KemBits);
    end
    for (int lane = 0; lane < Lanes; lane++) begin
      beat[lane] = paired_i ? Width'(halves[half_q][lane]) : head[lane];
    end
  end

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    starts_when_idle: assert (!start_i || idle_o);
    a_word_finds_room: assert (!arrives_q || has_room_o);
  end

  kumiko_handshake_check #(.Width($bits(data_o))) u_out_check (
    .clk_i,
    .flush_i,
    .valid_i(valid_o),
    .ready_i,
    .data_i (data_o)
  );
`endif
endmodule
