// SPDX-License-Identifier: Apache-2.0
// Reads a slot row by row, whenever both banks are free, and gives each row as four beats.
// The first beat comes four cycles after start_i at best. valid_o and data_o are registers.
// The next start_i may come as soon as idle_o is high.
module kumiko_kem_storer
  import kumiko_pkg::*;
  import kumiko_kem_pkg::*;
(
  input  logic   clk_i,
  input  logic   flush_i,

  input  logic   start_i,
  input  slot_t  slot_i,
  output logic   idle_o,

  input  logic   busy_i,   // a bank is taken
  output logic   read_o,
  output slot_t  slot_o,
  output row_t   row_o,
  input  words_t words_i,  // by bank, a cycle after the read

  output logic   valid_o,
  input  logic   ready_i,
  output beat_t  data_o
);
  words_t held_q;
  residue_t [1:0][1:0] halves;  // what each bank's word has of the beat
  logic [1:0] beat_q;
  beat_t beat;
  logic arrives_q, holds_q, swaps_q, moves, empties, keeps;

  assign moves   = !valid_o || ready_i;
  assign empties = moves && beat_q == '1;

  // A row is read in time to follow the one before. If that one stalls, it is read again later.
  assign read_o = !idle_o && !busy_i && !arrives_q && (!holds_q || beat_q[1]);
  assign keeps  = arrives_q && (!holds_q || empties);

  always_ff @(posedge clk_i) begin
    arrives_q <= read_o;
    holds_q   <= keeps || (holds_q && !empties);
    if (moves) {valid_o, data_o} <= {holds_q, beat};
    if (holds_q && moves) beat_q <= beat_q + 1'b1;
    if (keeps) {idle_o, row_o, swaps_q} <= {row_o == '1, row_o + 1'b1, ^row_o};
    if (start_i) {idle_o, slot_o} <= {1'b0, slot_i};
    if (flush_i) {slot_o, row_o, beat_q, arrives_q, holds_q, swaps_q, valid_o} <= '0;
    if (flush_i) idle_o <= 1'b1;

    if (keeps || flush_i) held_q <= flush_i ? '0 : words_i;
  end

  always_comb begin
    for (int bank = 0; bank < 2; bank++) halves[bank] = held_q[bank][2*beat_q+:2];
    for (int n = 0; n < 4; n++) beat[n] = halves[n[0]^swaps_q][n/2];
  end

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) starts_when_idle: assert (!start_i || idle_o);

  kumiko_handshake_check #(.Width($bits(data_o))) u_out_check (
    .clk_i,
    .flush_i,
    .valid_i(valid_o),
    .ready_i,
    .data_i (data_o)
  );
`endif
endmodule
