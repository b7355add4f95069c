// The whole coprocessor behind kumiko_host's request port; a top adds a bus to it.
// The parameters are the options of docs/profiles.md. Schemes has a bit each for Saber, ML-KEM,
// ML-DSA and Dilithium, from bit 0; Multiplier is 0 schoolbook, 1 crop, 2 toom, 3 ntt.
module kumiko_coprocessor
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
#(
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
  parameter int unsigned DebugMemory = 0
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
  localparam bit Ntt = Multiplier == int'(MulNtt);

  localparam bit BadSchemes        = Schemes < 1 || Schemes > 15;
  localparam bit BadMultiplier     = Multiplier > 3;
  localparam bit BadMacs           = Macs < 256 || Macs > 1024 || Macs % 256 != 0;
  localparam bit BadToomMacs       = !$onehot(ToomMacs) || ToomMacs > 8;
  localparam bit BadButterflies    = Butterflies != 2 && Butterflies != 4 && Butterflies != 8;
  localparam bit BadSaberPrime     = SaberPrime < 23 || SaberPrime > 25;
  localparam bit BadKeccakRounds   = KeccakRounds != 1 && KeccakRounds != 2;
  localparam bit BadDataWidth      = DataWidth != 64 && DataWidth != 128 && DataWidth != 256;
  localparam bit BadRamPorts       = RamPorts != 1 && RamPorts != 2;
  localparam bit BadRamWidth       = RamWidth != 16 && RamWidth != 32 && RamWidth != 64;
  localparam bit BadRamSplit       = RamSplit != 1 && RamSplit != 2 && RamSplit != 4;
  localparam bit BadBusWidth       = BusWidth != 32 && BusWidth != 64;
  localparam bit BadSwitch         =
      (SqueezeBuffer | RamRegister | StoreMatrix | Programmable | DebugMemory) > 1;
  localparam bit SchemesWithoutNtt = !Ntt && Schemes != 1;
  localparam bit NarrowData        = Ntt && DataWidth < 32 * Butterflies;
  localparam bit IdleMacs          = Multiplier != int'(MulSchoolbook) && Macs != 256;
  localparam bit IdleToomMacs      = Multiplier != int'(MulToom) && ToomMacs != 4;
  localparam bit IdleButterflies   = !Ntt && Butterflies != 2;
  localparam bit IdlePrime         = SaberPrime != 23 && !(Ntt && Schemes % 2 == 1);
  localparam bit StoredMatrix      = Ntt && StoreMatrix != 0;
  localparam bit Refused = |{
    BadSchemes, BadMultiplier, BadMacs, BadToomMacs, BadButterflies, BadSaberPrime, BadKeccakRounds,
    BadDataWidth, BadRamPorts, BadRamWidth, BadRamSplit, BadBusWidth, BadSwitch, SchemesWithoutNtt,
    NarrowData, IdleMacs, IdleToomMacs, IdleButterflies, IdlePrime, StoredMatrix
  };

  if (BadSchemes) begin : gen_refuse_schemes
    $fatal(1, "Schemes must be from 1 to 15");
  end
  if (BadMultiplier) begin : gen_refuse_multiplier
    $fatal(1, "Multiplier must be from 0 to 3");
  end
  if (BadMacs) begin : gen_refuse_macs
    $fatal(1, "Macs must be 256, 512, 768 or 1024");
  end
  if (BadToomMacs) begin : gen_refuse_toom_macs
    $fatal(1, "ToomMacs must be 1, 2, 4 or 8");
  end
  if (BadButterflies) begin : gen_refuse_butterflies
    $fatal(1, "Butterflies must be 2, 4 or 8");
  end
  if (BadSaberPrime) begin : gen_refuse_saber_prime
    $fatal(1, "SaberPrime must be 23, 24 or 25");
  end
  if (BadKeccakRounds) begin : gen_refuse_keccak_rounds
    $fatal(1, "KeccakRounds must be 1 or 2");
  end
  if (BadDataWidth) begin : gen_refuse_data_width
    $fatal(1, "DataWidth must be 64, 128 or 256");
  end
  if (BadRamPorts) begin : gen_refuse_ram_ports
    $fatal(1, "RamPorts must be 1 or 2");
  end
  if (BadRamWidth) begin : gen_refuse_ram_width
    $fatal(1, "RamWidth must be 16, 32 or 64");
  end
  if (BadRamSplit) begin : gen_refuse_ram_split
    $fatal(1, "RamSplit must be 1, 2 or 4");
  end
  if (BadBusWidth) begin : gen_refuse_bus_width
    $fatal(1, "BusWidth must be 32 or 64");
  end
  if (BadSwitch) begin : gen_refuse_switch
    $fatal(1, "SqueezeBuffer, RamRegister, StoreMatrix, Programmable, DebugMemory must be 0 or 1");
  end
  if (SchemesWithoutNtt) begin : gen_refuse_schemes_without_ntt
    $fatal(1, "only multiplier=ntt runs schemes other than saber");
  end
  if (NarrowData) begin : gen_refuse_narrow_data
    $fatal(1, "data_width must be at least 32 bits for each butterfly");
  end
  if (IdleMacs) begin : gen_refuse_idle_macs
    $fatal(1, "macs needs multiplier=schoolbook");
  end
  if (IdleToomMacs) begin : gen_refuse_idle_toom_macs
    $fatal(1, "toom_macs needs multiplier=toom");
  end
  if (IdleButterflies) begin : gen_refuse_idle_butterflies
    $fatal(1, "butterflies needs multiplier=ntt");
  end
  if (IdlePrime) begin : gen_refuse_idle_prime
    $fatal(1, "saber_prime needs multiplier=ntt and the scheme saber");
  end
  if (StoredMatrix) begin : gen_refuse_stored_matrix
    $fatal(1, "store_matrix needs a multiplier other than ntt");
  end

  function automatic config_t gather();
    config_t cfg;
    cfg.schemes        = schemes_t'(Schemes);
    cfg.multiplier     = multiplier_e'(Multiplier);
    cfg.macs           = Macs;
    cfg.toom_macs      = ToomMacs;
    cfg.butterflies    = Butterflies;
    cfg.saber_prime    = SaberPrime;
    cfg.keccak_rounds  = KeccakRounds;
    cfg.squeeze_buffer = SqueezeBuffer != 0;
    cfg.data_width     = DataWidth;
    cfg.ram_ports      = RamPorts;
    cfg.ram_width      = RamWidth;
    cfg.ram_split      = RamSplit;
    cfg.ram_register   = RamRegister != 0;
    cfg.store_matrix   = StoreMatrix != 0;
    cfg.programmable   = Programmable != 0;
    if (Refused) begin  // a small core that elaborates, so that no other error hides the rule
      cfg            = default_config();
      cfg.schemes    = schemes_t'(1);
      cfg.multiplier = MulSchoolbook;
    end
    return cfg;
  endfunction

  localparam config_t Cfg = gather();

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
