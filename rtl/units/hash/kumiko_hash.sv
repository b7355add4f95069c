// SPDX-License-Identifier: Apache-2.0
// HASH: the sponge of SHA3-256, SHA3-512, SHAKE128 and SHAKE256 (FIPS 202).
//
//   HashStart    start function func, then absorb len lanes at addr
//   HashAbsorb   absorb len lanes at addr; of the last, only tail_bytes bytes unless that is 0
//   HashFinish   append nonce_bytes bytes of nonce (none after a partial lane) and pad
//   HashSqueeze  write len lanes to addr
//   HashSkip     drop len lanes
//   HashSample   stream len lanes, a multiple of Lanes; with len = 0, until a pulse of stop_i
//
//   memory -> absorber, absorb path -> sponge: state [-> buffer] -> squeezer -> memory or stream
//
// It moves Lanes lanes in Fold cycles, and permutes in 24 / Rounds cycles, or 25 * Fold if folded.
// With SqueezeBuffer a permutation runs while a block is read, be it the next hash's; see
// kumiko_sponge for Ahead. Timing depends on lengths and on the consumer, never on data.
//
// A command can be taken in every second cycle, and is done when it needs the memory no more. Input
// after HashFinish is ignored, and output before it implies it, so every order of commands ends.
module kumiko_hash
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_command_pkg::*;
  import kumiko_guest_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes         = 1,
  parameter int unsigned Latency       = 2,
  parameter int unsigned Rounds        = 1,
  parameter int unsigned Fold          = 1,
  parameter bit          SqueezeBuffer = 1'b1,
  parameter bit          Ahead         = 1'b0,
  parameter bit          Lean          = 1'b0,  // fewer LUTs and more gates
  parameter bit          ControlOnly   = 1'b0,  // a shadow for witness_o, without a state
  parameter bit          Guest         = 1'b0   // the Merkle unit borrows the state
) (
  input  logic              clk_i,
  input  logic              flush_i,

  input  logic              cmd_valid_i,
  input  hash_cmd_t         cmd_i,
  output logic              cmd_ready_o,
  output logic              done_o,
  output logic              active_o,
  output logic              idle_o,    // nothing is left of the commands that are done
  output witness_t          witness_o,

  output logic              rd_req_o,
  output addr_t             rd_addr_o,
  input  logic              rd_gnt_i,
  input  logic              rd_valid_i,
  input  lane_t [Lanes-1:0] rd_data_i,

  output logic              wr_req_o,
  output addr_t             wr_addr_o,
  output logic [Lanes-1:0]  wr_mask_o,
  output lane_t [Lanes-1:0] wr_data_o,
  input  logic              wr_gnt_i,

  output logic              out_valid_o,
  input  logic              out_ready_i,
  output lane_t [Lanes-1:0] out_data_o,
  input  logic              stop_i,

  input  keccak_request_t   guest_i,
  output keccak_reply_t     guest_o
);
  localparam bit Loads = Lean && Lanes == 1 && Rounds == 1 && Fold == 1 && !Ahead;
  localparam bit Prefetch = Loads && SqueezeBuffer && !Guest;

`ifndef SYNTHESIS
  generate
    if ((Lanes != 1 && Lanes != 2 && Lanes != 4) || (Latency != 2 && Latency != 3) ||
        (Rounds != 1 && Rounds != 2) || (Fold != 1 && Fold != 8)) begin : gen_refuse_value
      $error("kumiko_hash: Lanes is 1, 2 or 4, Latency 2 or 3, Rounds 1 or 2, and Fold 1 or 8");
    end
    if (SqueezeBuffer ? Fold > 1 : Ahead || (Fold > 1 && Rounds * Lanes > 1)) begin : gen_refuse_mix
      $error("kumiko_hash: Ahead needs SqueezeBuffer; Fold needs none, one round and one lane");
    end
  endgenerate
`endif

  function_e function_q;
  ending_t   ending_q;

  logic start, absorb, finish, emit, rewind_input, finished, safe;
  logic absorber_idle, aligned, reading, read, flying, squeezer_idle, writing, written, last_block;
  logic hold_writer, hold_reader;
  len_t span;

  kumiko_hash_order #(.Overlaps(SqueezeBuffer)) u_order (
    .clk_i,
    .flush_i,
    .cmd_valid_i,
    .op_i           (cmd_i.op),
    .cmd_ready_o,
    .done_o,
    .start_o        (start),
    .absorb_o       (absorb),
    .finish_o       (finish),
    .emit_o         (emit),
    .rewind_o       (rewind_input),
    .finished_o     (finished),
    .absorber_idle_i(absorber_idle),
    .aligned_i      (aligned),
    .flying_i       (flying),
    .reading_i      (reading),
    .read_i         (read),
    .squeezer_idle_i(squeezer_idle),
    .writing_i      (writing),
    .written_i      (written),
    .hold_writer_i  (hold_writer),
    .hold_reader_i  (hold_reader)
  );

  always_ff @(posedge clk_i) begin
    if (flush_i) function_q <= FuncSha3256;
    else if (start) function_q <= cmd_i.func;

    // It follows the command on offer, which keeps `finish` off its enable.
    if (!finished) begin
      case (cmd_i.nonce_bytes)
        2'd0:    ending_q <= {16'h0, suffix_of(function_q)};
        2'd1:    ending_q <= {8'h0, suffix_of(function_q), cmd_i.nonce[7:0]};
        default: ending_q <= {suffix_of(function_q), cmd_i.nonce};
      endcase
    end
  end

  // ---- Input

  beat_t             beat;
  write_t            write;
  position_t         write_row, next_row;
  lane_t [Lanes-1:0] write_data;
  logic [39:0]       path_witness;
  logic              spare, notice, clear, write_now, write_next;

  kumiko_absorber #(
    .Lanes    (Lanes),
    .PadsSeeds(SqueezeBuffer),
    .SlowState(Fold > 1),
    .Settles  (Prefetch)
  ) u_absorber (
    .clk_i,
    .flush_i,
    .read_i      (start || absorb),
    .first_i     (cmd_i.op == HashStart),
    .addr_i      (cmd_i.addr),
    .len_i       (cmd_i.len),
    .tail_bytes_i(cmd_i.tail_bytes),
    .rewind_i    (rewind_input),
    .pad_i       (finish),
    .function_i  (function_q),
    .idle_o      (absorber_idle),
    .aligned_o   (aligned),
    .reading_o   (reading),
    .read_o      (read),
    .span_o      (span),
    .safe_i      (safe),
    .rd_req_o,
    .rd_addr_o,
    .rd_gnt_i,
    .spare_i     (spare),
    .notice_i    (notice),
    .clear_o     (clear),
    .beat_o      (beat)
  );

  kumiko_absorb_path #(.Lanes(Lanes), .Latency(Latency), .Together(Fold > 1)) u_path (
    .clk_i,
    .flush_i,
    .beat_i    (beat),
    .function_i(function_q),
    .ending_i  (ending_q),
    .busy_o    (flying),
    .rd_valid_i,
    .rd_data_i,
    .write_o   (write),
    .writing_o (write_now),
    .row_o     (write_row),
    .coming_o  (write_next),
    .next_row_o(next_row),
    .data_o    (write_data),
    .witness_o (path_witness)
  );

  // The scoreboard leaves a unit to keep its own commands apart. So a read waits for the squeeze
  // before it, unless it misses all that is left of that: less than Reach lanes from wr_addr_o on.
  localparam int unsigned Reach = 32;

  addr_t lead_q;  // how far the writes are ahead of the reads
  logic  known_q, apart_q;

  assign safe = !writing || (SqueezeBuffer && reading && apart_q);

  always_ff @(posedge clk_i) begin
    lead_q  <= wr_addr_o - rd_addr_o;
    known_q <= reading && !flush_i;
    apart_q <= reading && known_q &&
        (apart_q || (last_block && lead_q >= addr_t'(span) && lead_q < -addr_t'(Reach)));
  end

  // ---- The state

  position_t         position;
  lane_t [Lanes-1:0] row;
  logic [83:0]       sponge_witness;
  logic              busy, rewind_output, readable, used_up, endless;

  kumiko_sponge #(
    .Lanes      (Lanes),
    .Latency    (Latency),
    .Rounds     (Rounds),
    .Fold       (Fold),
    .Buffer     (SqueezeBuffer),
    .Ahead      (Ahead),
    .Loads      (Loads),
    .Prefetch   (Prefetch),
    .ControlOnly(ControlOnly),
    .Guest      (Guest)
  ) u_sponge (
    .clk_i,
    .flush_i,
    .busy_o       (busy),
    .witness_o    (sponge_witness),
    .spare_o      (spare),
    .notice_o     (notice),
    .clear_i      (clear),
    .write_i      (write),
    .writing_i    (write_now),
    .write_row_i  (write_row),
    .coming_i     (write_next),
    .next_row_i   (next_row),
    .data_i       (write_data),
    .ending_i     (ending_q),
    .writer_idle_i(absorber_idle && !flying),
    .rewind_o     (rewind_output),
    .readable_o   (readable),
    .position_i   (position),
    .row_o        (row),
    .used_up_i    (used_up),
    .reader_idle_i(squeezer_idle),
    .last_block_i (last_block),
    .endless_i    (endless),
    .wanted_i     (out_ready_i),
    .hold_writer_o(hold_writer),
    .hold_reader_o(hold_reader),
    .guest_i,
    .guest_o
  );

  // ---- Output

  // The lanes that a rejection sampler nearly always makes do with. Only the speed depends on it.
  function automatic len_t likely_lanes(unpack_format_t sampler);
    logic unused_format;
    unused_format = ^sampler;
    if (sampler.kind == UnpackUniform) return sampler.ring == RingKem ? 10'd60 : 10'd100;
    return sampler.kind == UnpackBounded ? 10'd32 : 10'd16;
  endfunction

  unpack_format_t format;
  logic           until_stopped, kem_matrix;

  assign format        = unpack_format(cmd_i.format);
  assign until_stopped = cmd_i.op == HashSample && cmd_i.len == '0;
  assign kem_matrix    = until_stopped && format.kind == UnpackUniform && format.ring == RingKem;

  kumiko_squeezer #(.Lanes(Lanes)) u_squeezer (
    .clk_i,
    .flush_i,
    .start_i     (emit),
    .to_memory_i (cmd_i.op == HashSqueeze),
    .to_stream_i (cmd_i.op == HashSample),
    .endless_i   (until_stopped),
    .gap_i       (Ahead && kem_matrix),
    .addr_i      (cmd_i.addr),
    .len_i       (Ahead && until_stopped ? likely_lanes(format) : cmd_i.len),
    .idle_o      (squeezer_idle),
    .writing_o   (writing),
    .written_o   (written),
    .last_block_o(last_block),
    .endless_o   (endless),
    .rewind_i    (rewind_output),
    .function_i  (function_q),
    .readable_i  (readable),
    .position_o  (position),
    .row_i       (row),
    .used_up_o   (used_up),
    .data_o      (out_data_o),
    .wr_req_o,
    .wr_addr_o,
    .wr_mask_o,
    .wr_gnt_i,
    .out_valid_o,
    .out_ready_i,
    .stop_i
  );

  assign wr_data_o = out_data_o;
  assign active_o  = busy || write_now || wr_req_o || (out_valid_o && out_ready_i);
  assign idle_o    = absorber_idle && !flying && !busy && squeezer_idle;
  assign witness_o = witness_t'({
    sponge_witness, path_witness, ending_q, write_now, write_row, position
  });

`ifndef SYNTHESIS
  kumiko_handshake_check #(.Width($bits(hash_cmd_t))) u_command_check (
    .clk_i,
    .flush_i,
    .valid_i(cmd_valid_i),
    .ready_i(cmd_ready_o),
    .data_i (cmd_i)
  );
`endif
endmodule
