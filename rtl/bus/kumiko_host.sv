// Everything between a bus and the core: registers, windows and key protection.
//
// The port is the same for every bus. A request is taken when req_valid_i and req_ready_o, and may
// change until then. Each gets one response, in order, which cannot be stalled: in the same cycle
// for writes and registers, 2 + Cfg.ram_register cycles later for reads of windows. Those reads go
// one per cycle; any other request waits until they are answered. req_ready_o, and the response
// in the same cycle, follow the request combinationally. Error and data are 0 between responses.
module kumiko_host
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter config_t     Cfg         = DefaultConfig,
  parameter int unsigned BusWidth    = 32,
  parameter bit          DebugMemory = 1'b0
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  req_valid_i,
  output logic                  req_ready_o,
  input  logic                  req_write_i,
  input  bus_addr_t             req_addr_i,
  input  logic [BusWidth-1:0]   req_wdata_i,
  input  logic [BusWidth/8-1:0] req_strb_i,
  output logic                  rsp_valid_o,
  output logic                  rsp_error_o,
  output logic [BusWidth-1:0]   rsp_rdata_o,
  output logic                  irq_o,
  input  logic                  again_i,       // repeats a command without pieces, to measure power
  // The ports of kumiko_core
  output logic                  start_o,
  output algorithm_e            algorithm_o,
  output entry_e                entry_o,
  output origin_e               origin_o,
  output arguments_t            arguments_o,
  input  logic                  waiting_i,
  output logic                  resume_o,
  input  logic                  done_i,
  input  status_e               status_i,
  output logic                  abort_o,
  output logic                  zeroize_o,
  input  logic                  clearing_i,
  output logic                  host_we_o,
  output logic                  host_re_o,
  output logic                  program_we_o,  // shares the address and data
  output addr_t                 host_addr_o,
  output lane_t                 host_wdata_o,
  input  lane_t                 host_rdata_i,
  output logic                  issue_valid_o,
  input  logic                  issue_ready_i,
  output lane_t                 issue_instr_o
);
  localparam algorithms_t Built = built(Cfg.schemes);

  kumiko_regs_pkg::kumiko_regs__in_t  report;
  kumiko_regs_pkg::kumiko_regs__out_t regs;

  logic busy, running, waiting, input_wanted, resuming, clearing, done, valid, attention, succeeded;
  logic reading, issue_free;

  // Requests
  logic to_window, taken, register_open, register_req, register_write;
  logic [6:0] offset;

  assign to_window   = req_addr_i[17:13] != '0;
  assign req_ready_o = !reading || (to_window && !req_write_i);
  assign taken       = req_valid_i && req_ready_o;
  assign offset      = {req_addr_i[6:3], BusWidth == 32 && req_addr_i[2], 2'b00};

  always_comb begin
    case (offset)
      RegisterControl: register_open = waiting || req_wdata_i[2:0] != 3'b001;  // a lone resume
      RegisterEvents, RegisterIrqEnable: register_open = 1'b1;
      RegisterPiece: register_open = !busy || waiting;
      RegisterLock: register_open = !busy && !regs.lock.locked;
      default: register_open = !busy;
    endcase
    if (req_strb_i[3:0] != '1) register_open = 1'b0;
    if (!(req_strb_i[BusWidth/8-1-:4] inside {4'h0, 4'hf})) register_open = 1'b0;
  end

  assign register_req   = taken && req_addr_i[17:7] == '0 && (!req_write_i || register_open);
  assign register_write = register_req && req_write_i;

  logic command_write, piece_write, control_write, command_stray_q, piece_stray_q;

  assign command_write = register_write && offset == RegisterCommand;
  assign piece_write   = register_write && offset == RegisterPiece;
  assign control_write = register_write && offset == RegisterControl && req_wdata_i[2:0] != '0;

  // A length or code too large for its field must not pass for a smaller one.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      command_stray_q <= 1'b0;
      piece_stray_q   <= 1'b0;
    end else begin
      if (command_write) command_stray_q <= |(req_wdata_i[31:0] & ~CommandFields);
      if (piece_write) piece_stray_q <= |(req_wdata_i[31:0] & ~PieceFields);
    end
  end

  // Responses
  logic [31:0] register_data;
  logic [BusWidth-1:0] window_data;
  logic register_error, written, window_valid, window_error, immediate;
  logic [4:0] unused_handshake;

  kumiko_regs u_regs (
    .clk_i,
    .rst_ni,
    .req_i         (register_req),
    .req_is_wr_i   (req_write_i),
    .addr_i        (offset),
    .wr_data_i     (req_wdata_i[31:0]),
    .wr_biten_i    ('1),
    .req_stall_wr_o(unused_handshake[0]),
    .req_stall_rd_o(unused_handshake[1]),
    .rd_ack_o      (unused_handshake[2]),
    .rd_err_o      (register_error),  // of writes too
    .rd_data_o     (register_data),
    .wr_ack_o      (unused_handshake[3]),
    .wr_err_o      (unused_handshake[4]),
    .hwif_i        (report),
    .hwif_o        (regs)
  );

  assign immediate   = taken && (req_write_i || !to_window);
  assign rsp_valid_o = immediate || window_valid;
  assign rsp_error_o = window_error || (immediate && !written && (!register_req || register_error));
  assign rsp_rdata_o = window_data | (register_req && !req_write_i ? BusWidth'(register_data) : '0);

  // The operation
  plan_t plan;
  error_e check, error;
  window_e window;
  fill_t words;
  fill_t [Windows-1:0] fill;
  logic [4:0] kem_key, sign_key;
  logic [31:0] cycles;

  assign algorithm_o = algorithm_e'(regs.command.algorithm);
  assign origin_o    = Cfg.programmable ? origin_e'(regs.command.origin) : FromRom;

  kumiko_host_check #(.Built(Built), .Programmable(Cfg.programmable)) u_check (
    .command_i       (regs.command),
    .command_stray_i (command_stray_q),
    .piece_i         (regs.piece),
    .piece_stray_i   (piece_stray_q),
    .locked_i        (regs.lock.locked),
    .lock_algorithm_i(regs.lock.algorithm),
    .fill_i          (fill),
    .resuming_i      (resuming),
    .input_wanted_i  (input_wanted),
    .error_o         (check),
    .plan_o          (plan),
    .entry_o,
    .arguments_o
  );

  kumiko_host_control u_control (
    .clk_i,
    .rst_ni,
    .command_i      (command_write),
    .resume_i       (regs.control.resume),
    .abort_i        (regs.control.abort_op),
    .zeroize_i      (regs.control.zeroize),
    .touched_i      (written || piece_write),
    .check_i        (check),
    .more_input_i   (arguments_o.flags[FlagMoreInput]),
    .more_output_i  (arguments_o.flags[FlagMoreOutput]),
    .again_i,
    .busy_o         (busy),
    .running_o      (running),
    .waiting_o      (waiting),
    .input_wanted_o (input_wanted),
    .resuming_o     (resuming),
    .clearing_o     (clearing),
    .done_o         (done),
    .valid_o        (valid),
    .error_o        (error),
    .cycles_o       (cycles),
    .attention_o    (attention),
    .succeeded_o    (succeeded),
    .core_start_o   (start_o),
    .core_resume_o  (resume_o),
    .core_abort_o   (abort_o),
    .core_zeroize_o (zeroize_o),
    .core_waiting_i (waiting_i),
    .core_done_i    (done_i),
    .core_status_i  (status_i),
    .core_clearing_i(clearing_i)
  );

  kumiko_host_fills #(.Built(Built)) u_fills (
    .clk_i,
    .rst_ni,
    .write_i    (host_we_o),
    .window_i   (window),
    .words_i    (words),
    .algorithm_i(regs.command.algorithm),
    .inputs_i   (plan.inputs),
    .replaced_i (plan.replaced),
    .launch_i   (start_o || resume_o),
    .made_key_i (succeeded && regs.command.operation == DoKeygen),
    .clearing_i (clearing),
    .zeroize_i  (zeroize_o),
    .fill_o     (fill),
    .kem_key_o  (kem_key),
    .sign_key_o (sign_key)
  );

  kumiko_host_windows #(
    .Built       (Built),
    .BusWidth    (BusWidth),
    .Latency     (Cfg.ram_register ? 3 : 2),
    .Programmable(Cfg.programmable),
    .DebugMemory (DebugMemory)
  ) u_windows (
    .clk_i,
    .rst_ni,
    .write_i        (taken && to_window && req_write_i),
    .read_i         (taken && to_window && !req_write_i),
    .addr_i         (req_addr_i),
    .wdata_i        (req_wdata_i),
    .strb_i         (req_strb_i),
    .written_o      (written),
    .window_o       (window),
    .words_o        (words),
    .reading_o      (reading),
    .rvalid_o       (window_valid),
    .rerror_o       (window_error),
    .rdata_o        (window_data),
    .busy_i         (busy),
    .waiting_i      (waiting),
    .input_wanted_i (input_wanted),
    .issuing_i      (running && origin_o == FromHost),
    .locked_i       (regs.lock.locked),
    .close_i        (command_write || regs.control.resume || clearing),
    .results_i      (valid ? plan.results : '0),
    .algorithm_i    (regs.command.algorithm),
    .output_length_i(regs.piece.output_length),
    .issue_free_o   (issue_free),
    .host_we_o,
    .host_re_o,
    .program_we_o,
    .host_addr_o,
    .host_wdata_o,
    .host_rdata_i,
    .issue_valid_o,
    .issue_ready_i,
    .issue_instr_o
  );

  always_comb begin
    report.version.instructions      = 8'(IsaVersion);
    report.capabilities.algorithms   = Built;
    report.capabilities.programmable = Cfg.programmable;
    report.capabilities.debug_memory = DebugMemory;
    report.capabilities.wide_bus     = BusWidth == 64;
    report.build.multiplier          = Cfg.multiplier;
    report.build.keccak_rounds       = 2'(Cfg.keccak_rounds);
    report.build.butterflies         = 4'(Cfg.butterflies);
    report.build.lanes               = 3'(Cfg.data_width / 64);
    report.build.macs                = 11'(Cfg.macs);
    report.status.busy               = busy;
    report.status.waiting            = waiting;
    report.status.done               = done;
    report.status.valid              = valid;
    report.status.clearing           = clearing;
    report.status.issue_ready        = issue_free;
    report.status.error              = error;
    report.cycles.count              = cycles;
    report.events.attention.hwset    = attention && !control_write;
    report.events.attention.hwclr    = command_write || control_write;
    report.events.refused.hwset      = rsp_error_o;
    {report.keys.kem_held, report.keys.kem_algorithm}   = kem_key;
    {report.keys.sign_held, report.keys.sign_algorithm} = sign_key;
  end

  // From a register, so that it cannot glitch.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) irq_o <= 1'b0;
    else irq_o <= |(regs.events & regs.irq_enable);
  end
endmodule
