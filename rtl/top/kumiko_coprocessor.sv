// The whole coprocessor behind kumiko_host's request port; a top adds a bus to it.
// The parameters are the options of docs/profiles.md.
module kumiko_coprocessor
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
#(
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
  parameter int unsigned Paired = 0
  // end
) (
  input  logic                      clk_i,
  input  logic                      rst_ni,
  input  logic                      req_valid_i,
  output logic                      req_ready_o,
  input  logic                      req_write_i,
  input  kumiko_map_pkg::bus_addr_t req_addr_i,
  input  logic [BusWidth-1:0]       req_wdata_i,
  input  logic [BusWidth/8-1:0]     req_strb_i,
  output logic                      rsp_valid_o,
  output logic                      rsp_error_o,
  output logic [BusWidth-1:0]       rsp_rdata_o,
  input  logic                      again_i,    // see kumiko_host; 0 in a product
  output logic                      irq_o,
  output logic [9:0]                activity_o  // {occupied, active}, each a units_t
);
  // generated: options
  localparam options_t Options = '{
    schemes: Schemes,
    multiplier: Multiplier,
    macs: Macs,
    toom_macs: ToomMacs,
    butterflies: Butterflies,
    saber_prime: SaberPrime,
    keccak_rounds: KeccakRounds,
    squeeze_buffer: SqueezeBuffer,
    data_width: DataWidth,
    ram_ports: RamPorts,
    ram_width: RamWidth,
    ram_split: RamSplit,
    ram_register: RamRegister,
    store_matrix: StoreMatrix,
    programmable: Programmable,
    bus_width: BusWidth,
    debug_memory: DebugMemory,
    operations: Operations,
    queue_depth: QueueDepth,
    keccak_fold: KeccakFold,
    hash_ahead: HashAhead,
    paired: Paired
  };
  // end
  localparam config_t Cfg = configure(Options);

  kumiko_option_rules #(.Kept(rules_kept(Options))) u_rules ();

  algorithm_e algorithm;
  entry_e entry;
  origin_e origin;
  arguments_t arguments;
  status_e status;
  addr_t addr;
  lane_t wdata, rdata, issue_instr;
  logic start, waiting, resume, done, abort_op, zeroize, clearing;
  logic we, re, program_we, issue_valid, issue_ready;
  logic unused_busy, unused_rvalid;  // kumiko_host keeps track of both

  kumiko_host #(.Cfg(Cfg), .BusWidth(BusWidth), .DebugMemory(DebugMemory != 0)) u_host (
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
    .start_o      (start),
    .algorithm_o  (algorithm),
    .entry_o      (entry),
    .origin_o     (origin),
    .arguments_o  (arguments),
    .waiting_i    (waiting),
    .resume_o     (resume),
    .done_i       (done),
    .status_i     (status),
    .abort_o      (abort_op),
    .zeroize_o    (zeroize),
    .clearing_i   (clearing),
    .host_we_o    (we),
    .host_re_o    (re),
    .program_we_o (program_we),
    .host_addr_o  (addr),
    .host_wdata_o (wdata),
    .host_rdata_i (rdata),
    .issue_valid_o(issue_valid),
    .issue_ready_i(issue_ready),
    .issue_instr_o(issue_instr)
  );

  kumiko_core #(.Cfg(Cfg)) u_core (
    .clk_i,
    .rst_ni,
    .start_i        (start),
    .algorithm_i    (algorithm),
    .entry_i        (entry),
    .origin_i       (origin),
    .arguments_i    (arguments),
    .busy_o         (unused_busy),
    .waiting_o      (waiting),
    .resume_i       (resume),
    .done_o         (done),
    .status_o       (status),
    .abort_i        (abort_op),
    .zeroize_i      (zeroize),
    .clearing_o     (clearing),
    .host_we_i      (we),
    .host_re_i      (re),
    .host_addr_i    (addr),
    .host_wdata_i   (wdata),
    .host_rvalid_o  (unused_rvalid),
    .host_rdata_o   (rdata),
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
