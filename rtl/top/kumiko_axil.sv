// SPDX-License-Identifier: Apache-2.0
// Kumiko with an AXI4-Lite port; docs/reference/programming.md says how to drive it.
// docs/reference/profiles.md describes the parameters. Release rst_ni synchronously to clk_i.
module kumiko_axil #(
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

  input  logic [17:0]           s_axil_awaddr_i,
  input  logic [2:0]            s_axil_awprot_i,
  input  logic                  s_axil_awvalid_i,
  output logic                  s_axil_awready_o,
  input  logic [BusWidth-1:0]   s_axil_wdata_i,
  input  logic [BusWidth/8-1:0] s_axil_wstrb_i,
  input  logic                  s_axil_wvalid_i,
  output logic                  s_axil_wready_o,
  output logic [1:0]            s_axil_bresp_o,
  output logic                  s_axil_bvalid_o,
  input  logic                  s_axil_bready_i,

  input  logic [17:0]           s_axil_araddr_i,
  input  logic [2:0]            s_axil_arprot_i,
  input  logic                  s_axil_arvalid_i,
  output logic                  s_axil_arready_o,
  output logic [BusWidth-1:0]   s_axil_rdata_o,
  output logic [1:0]            s_axil_rresp_o,
  output logic                  s_axil_rvalid_o,
  input  logic                  s_axil_rready_i,

  output logic                  irq_o,
  output logic [9:0]            activity_o  // for a timeline; may stay open
);
  logic                      req_valid, req_ready, req_write, rsp_valid, rsp_error;
  kumiko_map_pkg::bus_addr_t req_addr;
  logic [BusWidth-1:0]       req_wdata, rsp_rdata;
  logic [BusWidth/8-1:0]     req_strb;

  logic unused_protection;  // the interconnect decides who may reach the core
  assign unused_protection = ^{s_axil_awprot_i, s_axil_arprot_i};

  kumiko_axil_port #(
    .BusWidth   (BusWidth),
    .ReadLatency(kumiko_host_pkg::read_latency(RamRegister)),
    .Shallow    (QueueDepth == 1 || Masked != 0),
    .Heals      (Masked != 0)
  ) u_port (
    .clk_i,
    .rst_ni,
    .awaddr_i   (s_axil_awaddr_i),
    .awvalid_i  (s_axil_awvalid_i),
    .awready_o  (s_axil_awready_o),
    .wdata_i    (s_axil_wdata_i),
    .wstrb_i    (s_axil_wstrb_i),
    .wvalid_i   (s_axil_wvalid_i),
    .wready_o   (s_axil_wready_o),
    .bresp_o    (s_axil_bresp_o),
    .bvalid_o   (s_axil_bvalid_o),
    .bready_i   (s_axil_bready_i),
    .araddr_i   (s_axil_araddr_i),
    .arvalid_i  (s_axil_arvalid_i),
    .arready_o  (s_axil_arready_o),
    .rdata_o    (s_axil_rdata_o),
    .rresp_o    (s_axil_rresp_o),
    .rvalid_o   (s_axil_rvalid_o),
    .rready_i   (s_axil_rready_i),
    .req_valid_o(req_valid),
    .req_ready_i(req_ready),
    .req_write_o(req_write),
    .req_addr_o (req_addr),
    .req_wdata_o(req_wdata),
    .req_strb_o (req_strb),
    .rsp_valid_i(rsp_valid),
    .rsp_error_i(rsp_error),
    .rsp_rdata_i(rsp_rdata)
  );

  kumiko_coprocessor #(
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
  ) u_coprocessor (
    .clk_i,
    .rst_ni,
    .req_valid_i(req_valid),
    .req_ready_o(req_ready),
    .req_write_i(req_write),
    .req_addr_i (req_addr),
    .req_wdata_i(req_wdata),
    .req_strb_i (req_strb),
    .rsp_valid_o(rsp_valid),
    .rsp_error_o(rsp_error),
    .rsp_rdata_o(rsp_rdata),
    .again_i    (1'b0),
    .irq_o,
    .activity_o
  );
endmodule
