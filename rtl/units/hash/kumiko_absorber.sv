// SPDX-License-Identifier: Apache-2.0
// The sponge's input side: it cuts a message and its padding into beats, one for each row of Lanes
// lanes of the state, and asks the memory for their data. One beat can go in each cycle.
//
// It needs neither a buffer nor a rotator. A beat goes only if the state will be free when its data
// arrive, and its address is moved back to the start of the row, so that the memory does the
// rotation. Timing depends on lengths alone.
module kumiko_absorber
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes     = 1,
  parameter bit          PadsSeeds = 1'b1,  // a seed's last beat can bring the padding along
  parameter bit          SlowState = 1'b0,  // every beat must wait for the last one's notice
  parameter bit          Settles   = 1'b0   // a lane cannot be written in two cycles running
) (
  input  logic       clk_i,
  input  logic       flush_i,

  // Read len_i lanes at addr_i; of the last, only tail_bytes_i bytes unless that is 0. Only while
  // idle_o. With first_i they begin a hash, which needs aligned_o and rewind_i as well.
  input  logic       read_i,
  input  logic       first_i,
  input  addr_t      addr_i,
  input  len_t       len_i,
  input  logic [2:0] tail_bytes_i,
  input  logic       rewind_i,   // forget the position
  input  logic       pad_i,      // pad, once the reading is over
  input  function_e  function_i,
  output logic       idle_o,
  output logic       aligned_o,  // the position is the start of a row
  output logic       reading_o,
  output logic       read_o,     // the reading ends in this cycle
  output len_t       span_o,     // it covers no more lanes than this from rd_addr_o on

  input  logic       safe_i,     // the unit is not still writing what is to be read
  output logic       rd_req_o,
  output addr_t      rd_addr_o,
  input  logic       rd_gnt_i,

  input  logic       spare_i,    // the last hash can do without the state two cycles from now
  input  logic       notice_i,   // a beat that goes in the next cycle finds the state free
  output logic       clear_o,
  output beat_t      beat_o
);
  localparam position_t Columns = position_t'(Lanes - 1);
  typedef logic [$bits(len_t):0] span_t;

  // The position in the block is row_q + column_q. A block's last lane has a row to itself.
  position_t  row_q, column_q;
  logic       last_row_q;
  span_t      span_q;  // the lanes that are left, counted from the start of the row
  logic [2:0] tail_bytes_q;
  logic       empty_q, opening_d, opening_q, reading_d, pad_q, blocked_d, blocked_q, go_q;
  logic       settling_q;  // a partial lane has just gone, and the padding is for the same one

  // ---- The next beat

  position_t width, covered, complete;
  logic      last, partial, fills_row, ends_seed, moved, padding;

  assign width     = last_row_q ? 5'd1 : position_t'(Lanes);
  assign last      = last_row_q ? span_q <= span_t'(1) : span_q <= span_t'(Lanes);
  assign partial   = tail_bytes_q != '0;  // the last lane is; it stays the current one
  assign covered   = Lanes > 1 && last ? position_t'(span_q[2:0]) : width;
  assign complete  = covered - position_t'(partial);
  assign fills_row = !last || (span_q[2:0] == width[2:0] && !partial);
  assign ends_seed = PadsSeeds && pad_q && last && fills_row && follows_seed(32'(row_q) + Lanes) &&
      !last_row_q;

  assign rd_req_o = go_q && !empty_q;
  assign moved    = go_q && (empty_q || rd_gnt_i);
  assign read_o   = moved && (last || empty_q);
  assign padding  = pad_q && !reading_o && !blocked_q && !settling_q;
  assign clear_o  = go_q && opening_q;

  always_comb begin
    beat_o.valid = moved || padding;
    beat_o.row   = row_q;
    beat_o.reads = reading_o;
    if (reading_o) begin
      beat_o.lanes      = empty_q ? '0 : ~(4'hf << covered) & 4'hf << column_q;
      beat_o.tail_bytes = last ? tail_bytes_q : '0;
      beat_o.pads       = ends_seed;
      beat_o.permute    = ends_seed || (last_row_q && fills_row);
    end else begin
      beat_o.lanes      = 4'h1 << column_q;
      beat_o.tail_bytes = tail_bytes_q;
      beat_o.pads       = 1'b1;
      beat_o.permute    = 1'b1;
    end
  end

  // ---- Progress

  assign reading_d = read_i || (reading_o && !read_o);
  assign opening_d = (read_i && first_i) || (opening_q && !moved);
  assign blocked_d = (beat_o.valid && (SlowState || beat_o.permute)) || (blocked_q && !notice_i);
  assign idle_o    = !reading_o && !pad_q;
  assign aligned_o = column_q == '0;
  assign span_o    = span_q[$bits(len_t)] ? '1 : len_t'(span_q);

  always_ff @(posedge clk_i) begin
    reading_o <= reading_d;
    opening_q <= opening_d;
    blocked_q <= blocked_d;
    pad_q     <= pad_i || (pad_q && !(beat_o.valid && beat_o.pads));
    go_q      <= (go_q && !moved) || (reading_d && !blocked_d && safe_i && (spare_i || !opening_d));

    settling_q <= Settles && moved && !fills_row && !flush_i;

    // While idle these follow the command on offer, which keeps read_i off their enables.
    if (!reading_o) begin
      rd_addr_o <= addr_i - addr_t'(column_q);
      span_q    <= span_t'(len_i) + span_t'(column_q);
      empty_q   <= len_i == '0;
    end else if (moved) begin
      rd_addr_o <= rd_addr_o + addr_t'(width);
      span_q    <= span_q - span_t'(width);
    end
    if (read_i && (first_i || len_i != '0)) tail_bytes_q <= first_i ? '0 : tail_bytes_i;

    if (moved && !empty_q) column_q <= fills_row ? '0 : complete & Columns;
    if (moved && fills_row) begin
      row_q      <= last_row_q ? '0 : (row_q + position_t'(Lanes)) & ~Columns;
      last_row_q <= row_q == rate_of(function_i) - position_t'(Lanes + 1);
    end
    if (rewind_i || padding || flush_i) {row_q, column_q, last_row_q} <= '0;

    if (flush_i) {reading_o, opening_q, blocked_q, pad_q, go_q, tail_bytes_q} <= '0;
  end

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    commands_come_when_idle: assert (idle_o || !(read_i || rewind_i));
    a_hash_begins_at_lane_0: assert (!(read_i && first_i) || (aligned_o && rewind_i));
    one_padding_at_a_time: assert (!(pad_i && pad_q));
    position_is_in_the_block: assert (row_q + column_q < rate_of(function_i));
  end

  kumiko_handshake_check #(.Width($bits(addr_t))) u_read_check (
    .clk_i,
    .flush_i,
    .valid_i(rd_req_o),
    .ready_i(rd_gnt_i),
    .data_i (rd_addr_o)
  );
`endif
endmodule
