// Runs a program: fetch, execute (control instructions end here), issue to the units' queues.
// One instruction per cycle, in order. It starts when reset ends, and is reset after `done_o`.
// No branch can depend on anything but index registers, the host's flags and the fail flag.
module kumiko_sequencer #(
  parameter kumiko_config_pkg::config_t Cfg      = kumiko_config_pkg::DefaultConfig,
  parameter int unsigned         AddrBits = 12
) (
  input  logic                       clk_i,
  input  logic                       flush_i,
  input  kumiko_pkg::wipe_t          wipe_i,

  input  kumiko_isa_pkg::algorithm_e algorithm_i,
  input  kumiko_isa_pkg::entry_e     entry_i,
  input  kumiko_pkg::origin_e        origin_i,
  input  kumiko_pkg::arguments_t     arguments_i,
  output logic                       waiting_o,
  input  logic                       resume_i,
  output logic                       done_o,
  output kumiko_isa_pkg::status_e    status_o,

  input  logic                       program_we_i,
  input  logic [7:0]                 program_addr_i,
  input  kumiko_pkg::lane_t          program_wdata_i,
  input  logic                       issue_valid_i,
  output logic                       issue_ready_o,
  input  kumiko_pkg::lane_t          issue_instr_i,

  output kumiko_pkg::units_t         cmd_valid_o,
  output kumiko_pkg::command_t [4:0] cmd_o,
  input  kumiko_pkg::units_t         cmd_ready_i,
  input  kumiko_pkg::units_t         done_i,
  input  logic                       fail_i,
  output kumiko_pkg::units_t         occupied_o
);
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_issue_pkg::*;

  localparam int unsigned CallDepth = 3;

  instr_t         instr;
  opcode_e        opcode;
  logic           valid, ready, fire, taken;
  logic [7:0]     next_pc;
  logic [6:1][4:0] registers_q;
  logic [7:0][4:0] registers;
  logic [4:0]     tested;
  logic [5:0]     stepped;
  logic [15:0]    nonce_q;
  logic [CallDepth-1:0][7:0] stack_q;
  logic [1:0]     depth_q;
  logic           fail_q, waiting_q;
  units_t         units, units_q, pending;
  entry_t         entry, entry_q;
  logic           queue_ready, legal, illegal, ends;

  kumiko_fetch #(.Cfg(Cfg)) u_fetch (
    .clk_i,
    .flush_i,
    .wipe_i,
    .algorithm_i,
    .entry_i,
    .origin_i,
    .program_we_i,
    .program_addr_i,
    .program_wdata_i,
    .issue_valid_i,
    .issue_ready_o,
    .issue_instr_i,
    .valid_o  (valid),
    .ready_i  (ready),
    .instr_o  (instr),
    .next_pc_o(next_pc),
    .branch_i (fire && taken),
    .target_i (opcode == OpRet ? stack_q[0] : instr.imm[7:0])
  );

  kumiko_operands #(.AddrBits(AddrBits)) u_operands (
    .instr_i        (instr),
    .registers_i    (registers),
    .nonce_i        (signs(Cfg.schemes) || Cfg.programmable ? nonce_q : '0),
    .input_length_i (arguments_i.input_length),
    .output_length_i(arguments_i.output_length),
    .units_o        (units),
    .entry_o        (entry)
  );

  if (Cfg.programmable) begin : gen_legality
    kumiko_legality #(.Cfg(Cfg)) u_legality (
      .cmd_i    (entry_q.cmd),
      .touches_i(entry_q.touches),
      .legal_o  (legal)
    );
  end else begin : gen_trusted
    assign legal = 1'b1;
  end

  kumiko_scoreboard #(.Ntt(Cfg.multiplier == MulNtt)) u_scoreboard (
    .clk_i,
    .flush_i,
    .units_i(legal ? units_q : '0),
    .entry_i(entry_q),
    .ready_o(queue_ready),
    .occupied_o,
    .cmd_valid_o,
    .cmd_o,
    .cmd_ready_i,
    .done_i
  );

  assign opcode    = opcode_e'(instr.opcode);
  assign registers = {5'd0, registers_q, 5'd0};
  assign tested    = registers[instr.mode[2:0]];
  assign stepped   = 6'(tested) + 6'd1;
  assign pending   = occupied_o | units_q;
  assign ends      = opcode == OpStop || opcode == OpRet && depth_q == '0;
  assign fire      = valid && ready;
  assign waiting_o = waiting_q;

  always_comb begin
    case (opcode)
      OpJump, OpCall, OpRet: taken = 1'b1;
      OpLoop:  taken = stepped < 6'(instr.len[4:0]);
      OpBeq:   taken = tested == instr.len[4:0];
      OpBflag: taken = 1'(arguments_i.flags >> instr.mode[2:0]);
      OpBfail: taken = fail_q;
      default: taken = 1'b0;
    endcase

    if (ends || opcode == OpBarrier) ready = pending == '0;
    else if (opcode == OpBfail) ready = !(pending.decode || pending.encode || pending.bytes);
    else if (opcode == OpYield) ready = waiting_q && resume_i;
    else ready = units == '0 || queue_ready;
  end

  assign illegal = units_q != '0 && !legal
      || valid && (opcode == OpIllegal || opcode > OpBytes
                   || opcode == OpCall && depth_q == 2'(CallDepth));
  assign done_o = illegal || fire && ends;

  always_comb begin
    status_o = opcode == OpStop ? status_e'(instr.mode[2:0]) : StatusOk;
    if (status_o == StatusOk && fail_q) status_o = StatusRejected;
    if (illegal) status_o = StatusIllegalInstruction;
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      registers_q <= '0;
      nonce_q     <= '0;
      stack_q     <= '0;
      depth_q     <= '0;
      fail_q      <= 1'b0;
      waiting_q   <= 1'b0;
      units_q     <= '0;
      entry_q     <= '0;
    end else begin
      fail_q    <= fail_i || fail_q && !(fire && opcode == OpBfail);
      waiting_q <= valid && opcode == OpYield && pending == '0 && !fire;

      if (queue_ready) units_q <= valid ? units : '0;
      if (queue_ready && valid) entry_q <= entry;

      if (fire) begin
        for (int n = 1; n <= 6; n++) begin
          if (instr.mode[2:0] == 3'(n)) begin
            if (opcode == OpLoop) registers_q[n] <= taken ? stepped[4:0] : '0;
            if (opcode == OpSet) registers_q[n] <= entry.cmd.d[4:0];
          end
        end
        if (opcode == OpFinish && &instr.mode[1:0]) nonce_q <= nonce_q + 1'b1;
        if (opcode == OpCall) begin
          stack_q <= {stack_q[CallDepth-2:0], next_pc};
          depth_q <= depth_q + 1'b1;
        end
        if (opcode == OpRet) begin
          stack_q <= {stack_q[CallDepth-1], stack_q[CallDepth-1:1]};
          depth_q <= depth_q - 1'b1;
        end
      end
    end
  end
endmodule
