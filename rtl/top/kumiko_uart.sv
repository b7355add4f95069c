// SPDX-License-Identifier: Apache-2.0
// Kumiko behind a serial port that speaks Modbus RTU; docs/guide/board.md has the frames.
// docs/reference/profiles.md describes the parameters. Release rst_ni synchronously to clk_i.
module kumiko_uart #(
  parameter int unsigned ClockHz = 25_000_000,
  parameter int unsigned Baud = 1_000_000,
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

  input  logic                  uart_rx_i,
  output logic                  uart_tx_o,

  output logic                  irq_o,
  output logic [9:0]            activity_o  // for a timeline; may stay open
);
  logic req_valid, req_ready, req_write, rsp_valid, rsp_error;
  kumiko_map_pkg::bus_addr_t req_addr;
  logic [BusWidth-1:0] req_wdata, rsp_rdata;
  logic [BusWidth/8-1:0] req_strb;

  logic core_rst_n;  // the host can reset the core through the port

  kumiko_uart_port #(.BusWidth(BusWidth), .ClockHz(ClockHz), .Baud(Baud)) u_port (
    .clk_i,
    .rst_ni,
    .rx_i       (uart_rx_i),
    .tx_o       (uart_tx_o),
    .core_rst_no(core_rst_n),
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
    .rst_ni     (core_rst_n),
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
