// SPDX-License-Identifier: Apache-2.0
// The core and its host interface, with every port that a top can bring out.
// The parameters are the options of docs/reference/profiles.md.
//
// The side ports and the DMA link count only with SidePorts; without it, tie their inputs to 0. All
// are synchronous to clk_i. docs/guide/vault.md and kumiko_door_pkg describe them.
module kumiko_subsystem
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_door_pkg::*;
#(
  parameter bit SidePorts = 1'b0,
  // generated: parameters
  parameter int unsigned Schemes = 15,
  parameter int unsigned Multiplier = 3,
  parameter int unsigned Macs = 256,
  parameter int unsigned ToomMacs = 4,
  parameter int unsigned Butterflies = 2,
  parameter int unsigned SaberPrime = 23,
  parameter int unsigned KeccakRounds = 1,
  parameter int unsigned SqueezeBuffer = 1,
  parameter int unsigned DataWidth = 64,
  parameter int unsigned RamPorts = 2,
  parameter int unsigned RamWidth = 64,
  parameter int unsigned RamSplit = 1,
  parameter int unsigned RamRegister = 0,
  parameter int unsigned StoreMatrix = 0,
  parameter int unsigned Programmable = 0,
  parameter int unsigned BusWidth = 32,
  parameter int unsigned DebugMemory = 0,
  parameter int unsigned Operations = 31,
  parameter int unsigned QueueDepth = 4,
  parameter int unsigned KeccakFold = 1,
  parameter int unsigned HashAhead = 0,
  parameter int unsigned Paired = 1,
  parameter int unsigned KeySlots = 0,
  parameter int unsigned Scrub = 1,
  parameter int unsigned LutRam = 0,
  parameter int unsigned Masked = 0,
  parameter int unsigned VerifierTest = 0,
  parameter int unsigned EightBanks = 0,
  parameter int unsigned Recompute = Masked,
  parameter int unsigned LeanKeccak = 0
  // end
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

  input  logic                  again_i,         // see kumiko_host; 0 in a product
  output logic                  irq_o,
  output logic [9:0]            activity_o,      // {occupied, active}, each a units_t

  input  logic                  random_valid_i,  // coins, with byte 0 in bits 7:0
  output logic                  random_ready_o,
  input  logic [31:0]           random_data_i,
  input  logic                  key_valid_i,     // a seed for the vault
  output logic                  key_ready_o,
  input  logic [31:0]           key_data_i,
  input  logic                  zeroize_i,       // acts as CONTROL.zeroize in every cycle
  output logic                  alarm_o,

  input  link_in_t              link_i,
  output link_out_t             link_o
);
  // generated: options
  localparam options_t Options = '{
    schemes: unsigned'(Schemes),
    multiplier: unsigned'(Multiplier),
    macs: unsigned'(Macs),
    toom_macs: unsigned'(ToomMacs),
    butterflies: unsigned'(Butterflies),
    saber_prime: unsigned'(SaberPrime),
    keccak_rounds: unsigned'(KeccakRounds),
    squeeze_buffer: unsigned'(SqueezeBuffer),
    data_width: unsigned'(DataWidth),
    ram_ports: unsigned'(RamPorts),
    ram_width: unsigned'(RamWidth),
    ram_split: unsigned'(RamSplit),
    ram_register: unsigned'(RamRegister),
    store_matrix: unsigned'(StoreMatrix),
    programmable: unsigned'(Programmable),
    bus_width: unsigned'(BusWidth),
    debug_memory: unsigned'(DebugMemory),
    operations: unsigned'(Operations),
    queue_depth: unsigned'(QueueDepth),
    keccak_fold: unsigned'(KeccakFold),
    hash_ahead: unsigned'(HashAhead),
    paired: unsigned'(Paired),
    key_slots: unsigned'(KeySlots),
    scrub: unsigned'(Scrub),
    lut_ram: unsigned'(LutRam),
    masked: unsigned'(Masked),
    verifier_test: unsigned'(VerifierTest),
    eight_banks: unsigned'(EightBanks),
    recompute: unsigned'(Recompute),
    lean_keccak: unsigned'(LeanKeccak)
  };
  // end
  localparam config_t Cfg = configure(Options);

  kumiko_option_rules #(.Kept(rules_kept(Options))) u_rules ();

  algorithm_e algorithm;
  entry_e     entry;
  origin_e    origin;
  arguments_t host_arguments, arguments;
  status_e    status;
  wipe_t      wipe, scrub;
  addr_t      addr;
  lane_t      wdata, rdata, issue_instr;
  logic       wake, start, waiting, resume, done, unblemished, abort_op, zeroize, clearing;
  logic       we, wide, re, rvalid, program_we, issue_valid, issue_ready;
  logic       unused_busy;  // kumiko_host keeps track of it

  kumiko_masked_pkg::masks_in_t  to_masks;
  kumiko_masked_pkg::masks_out_t from_masks, from_core;
  witness_t                      witness;
  logic                          shadow_fault;

  always_comb begin
    from_masks        = from_core;
    from_masks.fault |= shadow_fault;
  end

  // Through the DMA memory port, the DMA engine gives the core pieces that kumiko_host never sees.
  kumiko_host_pkg::kinds_t held;
  status_reg_t reported;
  link_in_t    link;
  logic        unused_link;

  assign link        = SidePorts ? link_i : '0;
  assign unused_link = ^reported;

  always_comb begin
    arguments = host_arguments;
    arguments.flags[FlagMoreInput] |= link.piece.more_input;
    arguments.input_length         |= link.piece.input_length;
  end

  assign link_o.core_waiting = waiting;
  assign link_o.busy         = reported.busy;
  assign link_o.waiting      = reported.waiting;
  assign link_o.clearing     = reported.clearing;
  assign link_o.error        = 6'(reported.error);
  assign link_o.kem_held     = held.kem;
  assign link_o.sign_held    = held.sign;

  kumiko_host #(.Cfg(Cfg), .SidePorts(SidePorts)) u_host (
    .clk_i,
    .rst_ni,
    .req_valid_i,
    .req_ready_o,
    .req_write_i,
    .req_addr_i,
    .req_wdata_i,
    .req_strb_i,
    .rsp_valid_o,
    .rsp_error_o,
    .rsp_rdata_o,
    .irq_o,
    .again_i,
    .random_valid_i,
    .random_ready_o,
    .random_data_i,
    .key_valid_i,
    .key_ready_o,
    .key_data_i,
    .tamper_i     (zeroize_i),
    .alarm_o,
    .key_given_i  (link.key_given),
    .status_o     (reported),
    .held_o       (held),
    .cycles_o     (link_o.cycles),
    .witness_o    (witness),
    .wake_o       (wake),
    .start_o      (start),
    .algorithm_o  (algorithm),
    .entry_o      (entry),
    .origin_o     (origin),
    .arguments_o  (host_arguments),
    .waiting_i    (waiting && !link.piece.holding),
    .resume_o     (resume),
    .done_i       (done),
    .status_i     (status),
    .unblemished_i(unblemished),
    .abort_o      (abort_op),
    .zeroize_o    (zeroize),
    .clearing_i   (clearing),
    .wipe_i       (wipe),
    .scrub_o      (scrub),
    .host_we_o    (we),
    .host_wide_o  (wide),
    .host_re_o    (re),
    .program_we_o (program_we),
    .host_addr_o  (addr),
    .host_wdata_o (wdata),
    .host_rvalid_i(rvalid),
    .host_rdata_i (rdata),
    .masks_o      (to_masks),
    .masks_i      (from_masks),
    .issue_valid_o(issue_valid),
    .issue_ready_i(issue_ready),
    .issue_instr_o(issue_instr)
  );

  generate
    if (Cfg.masked) begin : gen_shadow
      kumiko_shadow_host #(.Cfg(Cfg), .SidePorts(SidePorts)) u_shadow_host (
        .clk_i,
        .rst_ni,
        .req_valid_i,
        .req_write_i,
        .req_addr_i,
        .req_wdata_i,
        .req_strb_i,
        .again_i,
        .random_valid_i,
        .key_valid_i,
        .tamper_i      (zeroize_i),
        .key_given_i   (link.key_given),
        .waiting_i     (waiting && !link.piece.holding),
        .done_i        (done),
        .status_i      (status),
        .unblemished_i (unblemished),
        .clearing_i    (clearing),
        .wipe_i        (wipe),
        .host_rvalid_i (rvalid),
        .masks_i       (from_masks),
        .witness_i     (witness),
        .fault_o       (shadow_fault)
      );
    end else begin : gen_no_shadow
      logic unused_witness;

      assign unused_witness = ^witness;
      assign shadow_fault   = 1'b0;
    end
  endgenerate

  kumiko_core #(.Cfg(Cfg), .Link(SidePorts)) u_core (
    .clk_i,
    .rst_ni,
    .wake_i         (wake),
    .start_i        (start),
    .algorithm_i    (algorithm),
    .entry_i        (entry),
    .origin_i       (origin),
    .arguments_i    (arguments),
    .busy_o         (unused_busy),
    .waiting_o      (waiting),
    .resume_i       (resume || link.piece.resume),
    .done_o         (done),
    .status_o       (status),
    .unblemished_o  (unblemished),
    .abort_i        (abort_op),
    .zeroize_i      (zeroize),
    .clearing_o     (clearing),
    .wipe_o         (wipe),
    .scrub_i        (scrub),
    .host_we_i      (we),
    .host_wide_i    (wide),
    .host_re_i      (re),
    .host_addr_i    (addr),
    .host_wdata_i   (wdata),
    .host_rvalid_o  (rvalid),
    .host_rdata_o   (rdata),
    .link_i         (link.access),
    .link_o         (link_o.answer),
    .masks_i        (to_masks),
    .masks_o        (from_core),
    .program_we_i   (program_we),
    .program_addr_i (addr[7:0]),
    .program_wdata_i(wdata),
    .issue_valid_i  (issue_valid),
    .issue_ready_o  (issue_ready),
    .issue_instr_i  (issue_instr),
    .occupied_o     (activity_o[9:5]),
    .active_o       (activity_o[4:0])
  );
endmodule
