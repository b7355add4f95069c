// HASH: the sponge of SHA3-256, SHA3-512, SHAKE128 and SHAKE256 (FIPS 202).
//
// It moves Lanes lanes in a cycle and permutes in 24 / Rounds cycles. With SqueezeBuffer the next
// permutation runs while a block is read. Timing depends on lengths alone.
//
//   OpHash     start function mode[1:0], then absorb len lanes at addr
//   OpAbsorb   absorb len lanes at addr; of the last, only imm[2:0] bytes unless that is 0
//   OpFinish   append mode[1:0] bytes of imm (none after a partial lane) and pad
//   OpSqueeze  write len lanes to addr
//   OpSkip     drop len lanes
//   OpSample   stream len lanes, a multiple of Lanes; with len = 0, until stop_i
//
// Absorbing is done when the memory has granted its last read. Output before OpFinish and input
// after it give meaningless data, but they end.
module kumiko_hash
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes         = 1,
  parameter int unsigned Latency       = 1,
  parameter int unsigned Rounds        = 1,
  parameter bit          SqueezeBuffer = 1'b1
) (
  input  logic                 clk_i,
  input  logic                 flush_i,
  input  logic                 cmd_valid_i,
  input  command_t             cmd_i,
  output logic                 done_o,
  output logic                 active_o,
  output logic                 rd_req_o,
  output addr_t                rd_addr_o,
  input  logic                 rd_gnt_i,
  input  logic                 rd_valid_i,
  input  lane_t    [Lanes-1:0] rd_data_i,
  output logic                 wr_req_o,
  output addr_t                wr_addr_o,
  output logic     [Lanes-1:0] wr_mask_o,
  output lane_t    [Lanes-1:0] wr_data_o,
  input  logic                 wr_gnt_i,
  output logic                 out_valid_o,
  input  logic                 out_ready_i,
  output lane_t    [Lanes-1:0] out_data_o,
  input  logic                 stop_i
);
  if (Lanes != 1 && Lanes != 2 && Lanes != 4) begin : gen_refuse
    $error("kumiko_hash: Lanes must be 1, 2 or 4");
  end

  // The command and its progress. Absorbing and sampling begin in the command's first cycle.
  // Squeezing and skipping, which nearly always wait for a permutation, begin from registers.
  logic started_q, squeeze_q, skip_q, padded_q;
  function_e function_q;
  position_t position_q;
  addr_t addr, addr_q;
  len_t left, left_q;
  logic clear, absorb, finish, sample, emit, unused_command;

  assign addr = started_q ? addr_q : cmd_i.addr;
  assign left = started_q ? left_q : cmd_i.len;

  assign clear = cmd_valid_i && cmd_i.opcode == OpHash && !started_q;
  assign absorb = cmd_valid_i && (cmd_i.opcode == OpHash || cmd_i.opcode == OpAbsorb);
  assign finish = cmd_valid_i && cmd_i.opcode == OpFinish;
  assign sample = cmd_valid_i && cmd_i.opcode == OpSample;
  assign emit = sample || squeeze_q || skip_q;
  assign unused_command = ^cmd_i;

  // The state.
  lane_t state[RateLanes];
  lane_t [Lanes-1:0] row, row_sum;
  logic [RateLanes-1:0] write, pad;
  position_t row_position;
  logic busy, ending, in_start_next, out_start_next, out_start_now;

  kumiko_keccak #(.Lanes(Lanes), .Rounds(Rounds), .Notice(Latency)) u_keccak (
    .clk_i,
    .flush_i,
    .clear_i     (clear),
    .write_i     (write),
    .data_i      (row_sum),
    .pad_i       (pad),
    .start_next_i(in_start_next || out_start_next),
    .start_now_i (out_start_now),
    .busy_o      (busy),
    .ending_o    (ending),
    .rate_o      (state)
  );

  kumiko_lane_picker #(.Lanes(Lanes)) u_picker (
    .block_i   (state),
    .position_i(row_position),
    .data_o    (row)
  );

  // Input.
  position_t in_step, in_position;
  logic in_moved, in_last, finished;

  kumiko_absorber #(.Lanes(Lanes), .Latency(Latency)) u_absorber (
    .clk_i,
    .flush_i,
    .clear_i        (clear),
    .function_i     (function_q),
    .position_i     (position_q),
    .absorb_i       (absorb),
    .addr_i         (addr),
    .left_i         (left),
    .tail_bytes_i   (cmd_i.opcode == OpAbsorb ? cmd_i.imm[2:0] : 3'd0),
    .moved_o        (in_moved),
    .step_o         (in_step),
    .last_o         (in_last),
    .next_position_o(in_position),
    .finish_i       (finish),
    .nonce_bytes_i  (cmd_i.mode[1:0]),
    .nonce_i        (cmd_i.imm[15:0]),
    .finished_o     (finished),
    .rd_req_o,
    .rd_addr_o,
    .rd_gnt_i,
    .rd_valid_i,
    .rd_data_i,
    .row_position_o (row_position),
    .row_i          (row),
    .busy_i         (busy),
    .ending_i       (ending),
    .write_o        (write),
    .data_o         (row_sum),
    .pad_o          (pad),
    .start_next_o   (in_start_next)
  );

  // Output.
  position_t out_step, out_position;
  logic out_moved, out_last;

  assign wr_addr_o = addr_q;
  assign wr_mask_o = Lanes > 1 ? ~({Lanes{1'b1}} << out_step) : '1;
  assign wr_data_o = out_data_o;

  kumiko_squeezer #(.Lanes(Lanes), .Buffer(SqueezeBuffer)) u_squeezer (
    .clk_i,
    .flush_i,
    .clear_i        (clear),
    .rate_i         (rate_of(function_q)),
    .position_i     (position_q),
    .stream_i       (sample),
    .squeeze_i      (squeeze_q),
    .skip_i         (skip_q),
    .left_i         (left_q),
    .data_o         (out_data_o),
    .stream_valid_o (out_valid_o),
    .stream_ready_i (out_ready_i),
    .wr_req_o,
    .wr_gnt_i,
    .moved_o        (out_moved),
    .step_o         (out_step),
    .last_o         (out_last),
    .next_position_o(out_position),
    .fresh_i        (padded_q && !busy),
    .state_i        (state),
    .row_i          (row),
    .start_now_o    (out_start_now),
    .start_next_o   (out_start_next)
  );

  position_t step;
  logic moved, going_on;

  assign step     = absorb ? in_step : out_step;
  assign moved    = in_moved || out_moved;
  assign going_on = cmd_valid_i && !done_o;
  assign active_o = busy || out_start_now || moved || finished;

  always_comb begin
    if (finish) done_o = finished;
    else if (cmd_i.len == '0) done_o = sample ? stop_i : cmd_valid_i;
    else if (absorb) done_o = in_moved && in_last;
    else done_o = out_moved && (sample ? left <= len_t'(Lanes) : out_last);
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      {started_q, squeeze_q, skip_q, padded_q} <= '0;
      function_q <= FuncSha3256;
      position_q <= '0;
      addr_q     <= '0;
      left_q     <= '0;
    end else begin
      started_q <= going_on;
      squeeze_q <= going_on && cmd_i.opcode == OpSqueeze;
      skip_q    <= going_on && cmd_i.opcode == OpSkip;
      padded_q  <= !absorb && (padded_q || finished || emit);
      if (clear) function_q <= function_e'(cmd_i.mode[1:0]);

      if (moved) position_q <= absorb ? in_position : out_position;
      else if (clear || finished) position_q <= '0;

      if (moved) begin
        addr_q <= addr + addr_t'(step);
        left_q <= left - len_t'(step);
      end else if (cmd_valid_i && !started_q) begin
        addr_q <= addr;
        left_q <= left;
      end
    end
  end
endmodule
