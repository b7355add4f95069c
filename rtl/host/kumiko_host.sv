// SPDX-License-Identifier: Apache-2.0
// The host interface: everything between a bus and the core. This module connects its parts.
//
// The port is the same for every bus. A request is taken when req_valid_i and req_ready_o, and may
// change until then. Each gets one response, in order, which cannot be stalled: in the same cycle
// for writes and registers, read_latency cycles later for reads of windows. Those reads go one per
// cycle; any other request waits until they are answered. req_ready_o, and the response in the same
// cycle, follow the request combinationally. Error and data are 0 between responses.
module kumiko_host
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
  import kumiko_masked_pkg::masks_in_t, kumiko_masked_pkg::masks_out_t;
#(
  parameter  config_t     Cfg       = DefaultConfig,
  parameter  bit          SidePorts = 1'b0,
  parameter  bit          SeedRams  = 1'b1,  // a shadow does without the vault's RAMs
  localparam int unsigned BusWidth  = Cfg.bus_width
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

  // These count only with SidePorts; kumiko_subsystem describes them.
  input  logic                  random_valid_i,
  output logic                  random_ready_o,
  input  logic [31:0]           random_data_i,
  input  logic                  key_valid_i,
  output logic                  key_ready_o,
  input  logic [31:0]           key_data_i,
  input  logic                  tamper_i,
  output logic                  alarm_o,
  input  logic                  key_given_i,   // KEM_PUBLIC counts as filled
  output status_reg_t           status_o,
  output kinds_t                held_o,
  output logic [31:0]           cycles_o,
  output witness_t              witness_o,     // for kumiko_shadow_host

  // The ports of kumiko_core
  output logic                  wake_o,
  output logic                  start_o,
  output algorithm_e            algorithm_o,
  output entry_e                entry_o,
  output origin_e               origin_o,
  output arguments_t            arguments_o,
  input  logic                  waiting_i,
  output logic                  resume_o,
  input  logic                  done_i,
  input  status_e               status_i,
  input  logic                  unblemished_i,
  output logic                  abort_o,
  output logic                  zeroize_o,
  input  logic                  clearing_i,
  input  wipe_t                 wipe_i,
  output wipe_t                 scrub_o,
  output logic                  host_we_o,
  output logic                  host_wide_o,
  output logic                  host_re_o,
  output logic                  program_we_o,  // shares the address and data
  output addr_t                 host_addr_o,
  output lane_t                 host_wdata_o,
  input  logic                  host_rvalid_i,
  input  lane_t                 host_rdata_i,
  output masks_in_t             masks_o,
  input  masks_out_t            masks_i,
  output logic                  issue_valid_o,
  input  logic                  issue_ready_i,
  output lane_t                 issue_instr_o
);
  // The command's state, the verdict and the alarm are always clocked. The other parts sleep.

  logic parts_clk, parts_busy, resting;

  assign wake_o = !resting;

  kumiko_sleep #(.Linger(7)) u_sleep (.clk_i, .busy_i(parts_busy), .clk_o(parts_clk));

  // The port and the registers

  register_access_t    register_access;
  register_answer_t    register_answer, masks_answer;
  logic                window_write, window_read, written, reading, window_valid, window_error;
  logic [BusWidth-1:0] window_data;

  kumiko_host_port #(.BusWidth(BusWidth)) u_port (
    .req_valid_i,
    .req_ready_o,
    .req_write_i,
    .req_addr_i,
    .req_wdata_i   (req_wdata_i[31:0]),
    .req_strb_i,
    .rsp_valid_o,
    .rsp_error_o,
    .rsp_rdata_o,
    .register_o    (register_access),
    .register_i    (register_answer | masks_answer),
    .window_write_o(window_write),
    .written_i     (written),
    .window_read_o (window_read),
    .reading_i     (reading),
    .window_valid_i(window_valid),
    .window_error_i(window_error),
    .window_data_i (window_data)
  );

  command_reg_t  command;
  piece_reg_t    piece;
  control_reg_t  control;
  lock_reg_t     lock;
  status_reg_t   status;
  keys_reg_t     keys;
  vault_report_t vault;
  logic [31:0]   verdict;
  logic          command_write, command_stray, piece_write, piece_stray;
  logic          resume, abort_op, zeroize, tamper_q, attention;
  logic          masks_zeroize, masks_alarm, verdict_alarm, control_fault, seed_damaged;
  logic          tags_witness, reads_witness, withholds;

  assign {resume, abort_op, zeroize} = {control.resume, control.abort_op, control.zeroize};

  kumiko_host_registers #(.Cfg(Cfg), .Dma(SidePorts)) u_registers (
    .clk_i          (parts_clk),
    .rst_ni,
    .access_i       (register_access),
    .answer_o       (register_answer),
    .command_write_o(command_write),
    .command_o      (command),
    .command_stray_o(command_stray),
    .piece_write_o  (piece_write),
    .piece_o        (piece),
    .piece_stray_o  (piece_stray),
    .control_o      (control),
    .lock_o         (lock),
    .status_i       (status),
    .cycles_i       (cycles_o),
    .verdict_i      (verdict),
    .keys_i         (keys),
    .vault_i        (vault),
    .attention_i    (attention),
    .refused_i      (rsp_error_o),
    .irq_o,
    .witness_o      (tags_witness)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) tamper_q <= 1'b0;
    else tamper_q <= SidePorts && tamper_i;
  end

  // The command

  plan_t    plan;
  error_e   check, error;
  windows_t filled, given;
  fill_t    message_words;
  kinds_t   key_fits;
  logic     passes, secret, seed_filled;
  logic     busy, running, waiting, input_wanted, resuming, expanding, clearing, wiping;
  logic     done, valid, begun, succeeded, failed, issue_free;
  logic     move, moving, second_share, seeds, draws;
  logic     scrub, foreseen, scrub_busy, uncounted, scrubbing, scrubbed, bus_access;

  slot_state_t slot;

  assign parts_busy  = wake_o || req_valid_i || reading || scrubbing || issue_valid_o;
  assign given       = windows_t'(SidePorts && key_given_i) << WindowKemPublic;
  assign algorithm_o = algorithm_e'(command.algorithm);
  assign origin_o    = Cfg.programmable ? origin_e'(command.origin) : FromRom;
  assign entry_o     = expanding ? EntryExpand : plan.entry;

  kumiko_host_check #(.Cfg(Cfg), .SidePorts(SidePorts)) u_check (
    .clk_i          (parts_clk),
    .command_i      (command),
    .command_stray_i(command_stray),
    .piece_i        (piece),
    .piece_stray_i  (piece_stray),
    .lock_i         (lock),
    .resuming_i     (resuming),
    .input_wanted_i (input_wanted),
    .filled_i       (filled | given),
    .seed_filled_i  (seed_filled),
    .message_words_i(message_words),
    .key_fits_i     (key_fits),
    .slot_i         (slot),
    .vault_i        (vault),
    .unseeded_i     (Cfg.masked && (SidePorts ? masks_alarm : !masks_i.seeded)),
    .secret_o       (secret),
    .passes_o       (passes),
    .error_o        (check),
    .plan_o         (plan)
  );

  kumiko_host_control #(.AlwaysScrub(Cfg.scrub), .Coded(Cfg.masked)) u_control (
    .clk_i,
    .rst_ni,
    .fault_o        (control_fault),
    .command_i      (command_write),
    .resume_i       (resume),
    .abort_i        (abort_op),
    .zeroize_i      (zeroize || tamper_q || masks_zeroize),
    .touched_i      (written || piece_write),
    .passes_i       (passes),
    .check_i        (check),
    .plan_i         (plan),
    .resident_i     (slot.resident),
    .more_input_i   (arguments_o.flags[FlagMoreInput]),
    .more_output_i  (arguments_o.flags[FlagMoreOutput]),
    .unseeded_i     (Cfg.masked && secret && !masks_i.seeded),
    .again_i,
    .busy_o         (busy),
    .resting_o      (resting),
    .running_o      (running),
    .waiting_o      (waiting),
    .input_wanted_o (input_wanted),
    .resuming_o     (resuming),
    .expanding_o    (expanding),
    .clearing_o     (clearing),
    .wiping_o       (wiping),
    .done_o         (done),
    .valid_o        (valid),
    .error_o        (error),
    .cycles_o,
    .attention_o    (attention),
    .begun_o        (begun),
    .succeeded_o    (succeeded),
    .failed_o       (failed),
    .move_o         (move),
    .moving_i       (moving),
    .scrub_o        (scrub),
    .foreseen_o     (foreseen),
    .scrubbing_i    (scrub_busy),
    .uncounted_i    (uncounted),
    .core_start_o   (start_o),
    .core_resume_o  (resume_o),
    .core_abort_o   (abort_o),
    .core_zeroize_o (zeroize_o),
    .core_waiting_i (waiting_i),
    .core_done_i    (done_i),
    .core_status_i  (status_i),
    .core_clearing_i(clearing_i)
  );

  assign status = '{
    busy: busy, waiting: waiting, done: done, valid: valid, clearing: clearing,
    issue_ready: issue_free, scrubbing: scrubbing, error: error
  };
  assign status_o = status;

  // A program of the host's may clear the fail flag and go on.
  kumiko_host_verdict u_verdict (
    .clk_i,
    .rst_ni,
    .verifies_i   (plan.verifies),
    .succeeded_i  (succeeded),
    .unblemished_i(unblemished_i || origin_o != FromRom),
    .withdrawn_i  (command_write || piece_write || written || clearing),
    .valid_i      (valid),
    .done_i       (done),
    .error_i      (error),
    .verdict_o    (verdict),
    .alarm_o      (verdict_alarm)
  );

  assign alarm_o = verdict_alarm || masks_alarm;

  generate
    if (Cfg.masked) begin : gen_masks
      kumiko_host_masks u_masks (
        .clk_i,
        .rst_ni,
        .access_i      (register_access),
        .answer_o      (masks_answer),
        .fault_i       (control_fault || seed_damaged),
        .commanded_i   (command_write),
        .resumed_i     (resume),
        .spend_i       (start_o && secret),
        .attention_i   (attention),
        .status_i      (status),
        .wiping_i      (wiping),
        .scrubbing_i   (scrubbing && !bus_access),
        .second_i      (second_share),
        .draw_i        (draws),
        .patient_i     (random_ready_o || key_ready_o),
        .port_valid_i  (seeds),
        .port_data_i   (random_data_i),
        .core_o        (masks_o),
        .core_i        (masks_i),
        .withholds_o   (withholds),
        .zeroize_o     (masks_zeroize),
        .alarm_o       (masks_alarm)
      );
    end else begin : gen_no_masks
      logic unused_masks;

      assign unused_masks = ^{masks_i, second_share, seeds, draws, control_fault, seed_damaged};
      assign {masks_answer, masks_o, withholds, masks_zeroize, masks_alarm} = '0;
    end
  endgenerate

  // Inputs, held keys and results

  algorithm_e kem_algorithm, sign_algorithm;
  kinds_t     held, key_made, expansion_lost;
  window_e    window;
  fill_t      words, counted;
  access_t    mover_access, scrub_access;
  logic       window_filled, debug, read_allowed;

  assign counted    = masks_o.share ? '0 : words;  // only share 0 counts, and it comes last
  assign bus_access = written || read_allowed;
  assign held_o     = held;
  assign keys = '{
    kem_algorithm: kem_algorithm, kem_held: held.kem,
    sign_algorithm: sign_algorithm, sign_held: held.sign,
    vault_used: vault.used, partial_seed: vault.partial_seed
  };

  kumiko_host_fills #(.Cfg(Cfg)) u_fills (
    .clk_i          (parts_clk),
    .write_i        (window_filled),
    .window_i       (window),
    .words_i        (counted),
    .algorithm_i    (algorithm_o),
    .inputs_i       (plan.inputs),
    .used_i         (begun),
    .clearing_i     (clearing || scrubbed),
    .filled_o       (filled),
    .seed_filled_o  (seed_filled),
    .message_words_o(message_words)
  );

  kumiko_held_keys #(.Cfg(Cfg)) u_keys (
    .clk_i           (parts_clk),
    .wiping_i        (wiping),
    .write_i         (window_filled),
    .window_i        (window),
    .words_i         (counted),
    .algorithm_i     (algorithm_o),
    .plan_i          (plan),
    .expanding_i     (expanding),
    .begun_i         (begun),
    .succeeded_i     (succeeded),
    .failed_i        (failed),
    .expansion_lost_i(expansion_lost),
    .made_o          (key_made),
    .fits_o          (key_fits),
    .held_o          (held),
    .kem_algorithm_o (kem_algorithm),
    .sign_algorithm_o(sign_algorithm)
  );

  kumiko_host_windows #(.Cfg(Cfg)) u_windows (
    .clk_i         (parts_clk),
    .rst_ni,
    .write_i       (window_write),
    .read_i        (read_allowed),
    .addr_i        (req_addr_i),
    .wdata_i       (req_wdata_i),
    .strb_i        (req_strb_i),
    .written_o     (written),
    .debug_o       (debug),
    .filled_o      (window_filled),
    .window_o      (window),
    .words_o       (words),
    .busy_i        (busy),
    .waiting_i     (waiting),
    .input_wanted_i(input_wanted),
    .issuing_i     (running && !scrub_busy && origin_o == FromHost),
    .locked_i      (lock.locked),
    .vault_used_i  (vault.used),
    .close_i       (command_write || resume || clearing || start_o),
    .issue_free_o  (issue_free),
    .access_i      (mover_access | scrub_access),
    .host_we_o,
    .host_wide_o,
    .host_re_o,
    .program_we_o,
    .host_addr_o,
    .host_wdata_o,
    .issue_valid_o,
    .issue_ready_i,
    .issue_instr_o
  );

  kumiko_host_results #(.Cfg(Cfg)) u_results (
    .clk_i          (parts_clk),
    .rst_ni,
    .read_i         (window_read),
    .addr_i         (req_addr_i),
    .debug_i        (debug),
    .allowed_o      (read_allowed),
    .reading_o      (reading),
    .rvalid_o       (window_valid),
    .rerror_o       (window_error),
    .rdata_o        (window_data),
    .withhold_i     (withholds),
    .witness_o      (reads_witness),
    .valid_i        (valid),
    .results_i      (plan.results),
    .algorithm_i    (algorithm_o),
    .output_length_i(piece.output_length),
    .memory_data_i  (host_rdata_i)
  );

  kumiko_host_scrub #(.Cfg(Cfg), .SidePorts(SidePorts)) u_scrub (
    .clk_i           (parts_clk),
    .wiping_i        (wiping),
    .start_i         (scrub),
    .foreseen_i      (foreseen),
    .abort_i         (abort_o),
    .busy_o          (scrub_busy),
    .uncounted_o     (uncounted),
    .scrubbed_o      (scrubbed),
    .withdraw_i      (piece_write && valid && done),
    .bus_access_i    (bus_access),
    .written_i       (written),
    .commanded_i     (command_write),
    .begun_i         (begun),
    .scrubbing_o     (scrubbing),
    .algorithm_i     (algorithm_o),
    .plan_i          (plan),
    .pairwise_i      (command.pairwise),
    .own_program_i   (origin_o != FromRom),
    .key_given_i,
    .held_i          (held),
    .kem_algorithm_i (kem_algorithm),
    .sign_algorithm_i(sign_algorithm),
    .access_o        (scrub_access),
    .wipe_o          (scrub_o)
  );

  kumiko_host_arguments #(.Cfg(Cfg)) u_arguments (
    .clk_i        (parts_clk),
    .busy_i       (busy),
    .key_written_i(window_filled && window == WindowSignSecret),
    .command_i    (command),
    .piece_i      (piece),
    .plan_i       (plan),
    .arguments_o
  );

  // The vault and the side ports

  refresh_t refresh;
  logic     unused_mask;

  assign unused_mask = ^refresh.mask;

  kumiko_vault #(.Cfg(Cfg), .SidePorts(SidePorts), .SeedRams(SeedRams)) u_vault (
    .clk_i         (parts_clk),
    .rst_ni,
    .wipe_i,
    .wiping_i      (wiping),
    .command_i     (command),
    .control_i     (control),
    .plan_i        (plan),
    .expanding_i   (expanding),
    .begun_i       (begun),
    .start_i       (move),
    .busy_o        (moving),
    .slot_o        (slot),
    .report_o      (vault),
    .scrubbed_i    (scrubbed),
    .held_i        (held),
    .key_made_i    (key_made),
    .key_lost_o    (expansion_lost),
    .random_valid_i,
    .random_ready_o,
    .random_data_i,
    .key_valid_i,
    .key_ready_o,
    .key_data_i,
    .access_o      (mover_access),
    .memory_valid_i(host_rvalid_i),
    .memory_data_i (host_rdata_i),
    .second_o      (second_share),
    .seeds_o       (seeds),
    .draws_o       (draws),
    .mask_i        (masks_i.random),
    .refresh_o     (refresh),
    .damaged_o     (seed_damaged)
  );

  // All that it decides, and the state that decides who gets a key. It has no bit of a secret.
  assign witness_o = witness_t'({
    req_ready_o, rsp_valid_o, rsp_error_o, irq_o, random_ready_o, key_ready_o,
    start_o, entry_o, resume_o, abort_o, zeroize_o, scrub_o,
    host_we_o, host_wide_o, host_re_o, host_addr_o,
    masks_o.share, masks_o.everywhere, masks_o.draw, masks_o.seed_valid, masks_o.spend,
    refresh.read, refresh.write, refresh.index, mover_access.high,
    status, ^command, ^piece, ^plan, ^keys, ^vault.slots, tags_witness, reads_witness
  });

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = !rst_ni;

  always_ff @(posedge clk_i) if (!in_reset) begin
    one_response_at_a_time: assert (!(window_valid && (window_write || register_access.read)));
    silent_between_responses: assert (rsp_valid_o || (!rsp_error_o && rsp_rdata_o == '0));
    no_data_with_an_error: assert (!rsp_error_o || rsp_rdata_o == '0);
  end
`endif
endmodule
