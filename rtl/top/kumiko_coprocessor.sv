// SPDX-License-Identifier: Apache-2.0
// The whole coprocessor behind kumiko_host's request port; a top adds a bus to it.
// It is kumiko_subsystem without side ports. The parameters are the options of
// docs/reference/profiles.md.
module kumiko_coprocessor
  import kumiko_map_pkg::*;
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

  input  logic                  again_i,    // see kumiko_host; 0 in a product
  output logic                  irq_o,
  output logic [9:0]            activity_o  // {occupied, active}, each a units_t
);
  logic                       unused_random, unused_key, unused_alarm;
  kumiko_door_pkg::link_out_t unused_link;

  kumiko_subsystem #(
    // generated: pass parameters
    .Schemes      (Schemes),
    .Multiplier   (Multiplier),
    .Macs         (Macs),
    .ToomMacs     (ToomMacs),
    .Butterflies  (Butterflies),
    .SaberPrime   (SaberPrime),
    .KeccakRounds (KeccakRounds),
    .SqueezeBuffer(SqueezeBuffer),
    .DataWidth    (DataWidth),
    .RamPorts     (RamPorts),
    .RamWidth     (RamWidth),
    .RamSplit     (RamSplit),
    .RamRegister  (RamRegister),
    .StoreMatrix  (StoreMatrix),
    .Programmable (Programmable),
    .BusWidth     (BusWidth),
    .DebugMemory  (DebugMemory),
    .Operations   (Operations),
    .QueueDepth   (QueueDepth),
    .KeccakFold   (KeccakFold),
    .HashAhead    (HashAhead),
    .Paired       (Paired),
    .KeySlots     (KeySlots),
    .Scrub        (Scrub),
    .LutRam       (LutRam),
    .Masked       (Masked),
    .VerifierTest (VerifierTest),
    .EightBanks   (EightBanks),
    .Recompute    (Recompute),
    .LeanKeccak   (LeanKeccak)
    // end
  ) u_subsystem (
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
    .again_i,
    .irq_o,
    .activity_o,
    .random_valid_i(1'b0),
    .random_ready_o(unused_random),
    .random_data_i ('0),
    .key_valid_i   (1'b0),
    .key_ready_o   (unused_key),
    .key_data_i    ('0),
    .zeroize_i     (1'b0),
    .alarm_o       (unused_alarm),
    .link_i        ('0),
    .link_o        (unused_link)
  );
endmodule
