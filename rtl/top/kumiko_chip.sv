// SPDX-License-Identifier: Apache-2.0
// Kumiko as a chip with 16 pins, which are named as in section 5.1 of Imran's thesis;
// docs/reference/chip.md says how to drive them. The two clocks may have any ratio and phase.
// docs/reference/profiles.md describes the parameters; BusWidth is the length of a serial word.
module kumiko_chip
  import kumiko_chip_pkg::*;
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
  input  logic clk1,  // of the serial port
  input  logic clk2,  // of the core
  input  logic rst,   // asynchronous, active high
  input  logic start,
  input  logic we,
  input  logic cont,
  input  logic addr,
  input  logic addr_ready,
  input  logic din,
  input  logic lad1,
  input  logic lad2,
  input  logic crypto_op_1,
  input  logic crypto_op_2,
  input  logic crypto_op_3,
  output logic dout,
  output logic done
);
  request_t                  request;
  kumiko_map_pkg::bus_addr_t req_addr;
  logic [BusWidth-1:0]       serial_word, core_word, rsp_rdata;
  logic                      serial_rst_n, core_rst_n, asked, answered, starting, core_done, again;
  logic                      req_valid, req_write, rsp_valid, rsp_error;
  logic                      unused_ready;  // one transfer ends before the next begins
  logic                      unused_irq;
  logic [9:0]                unused_activity;

  assign done = core_done && !starting;  // core_done has fallen by the time that `starting` does

  kumiko_synchronizer u_serial_reset (
    .clk_i  (clk1),
    .rst_ni (!rst),
    .level_i(1'b1),
    .level_o(serial_rst_n)
  );

  kumiko_synchronizer u_core_reset (
    .clk_i  (clk2),
    .rst_ni (!rst),
    .level_i(1'b1),
    .level_o(core_rst_n)
  );

  kumiko_serial_port #(.Width(BusWidth)) u_serial (
    .clk_i       (clk1),
    .rst_ni      (serial_rst_n),
    .shift_i     (shift_e'({lad1, lad2})),
    .addr_i      (addr),
    .din_i       (din),
    .addr_ready_i(addr_ready),
    .we_i        (we),
    .start_i     (start),
    .crypto_op_i ({crypto_op_3, crypto_op_2, crypto_op_1}),
    .dout_o      (dout),
    .starting_o  (starting),
    .asked_o     (asked),
    .request_o   (request),
    .word_o      (serial_word),
    .answered_i  (answered),
    .answer_i    (core_word)
  );

  kumiko_chip_control #(.Width(BusWidth)) u_control (
    .clk_i      (clk2),
    .rst_ni     (core_rst_n),
    .cont_i     (cont),
    .asked_i    (asked),
    .request_i  (request),
    .word_i     (serial_word),
    .answered_o (answered),
    .word_o     (core_word),
    .done_o     (core_done),
    .again_o    (again),
    .req_valid_o(req_valid),
    .req_write_o(req_write),
    .req_addr_o (req_addr),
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
    .clk_i      (clk2),
    .rst_ni     (core_rst_n),
    .req_valid_i(req_valid),
    .req_ready_o(unused_ready),
    .req_write_i(req_write),
    .req_addr_i (req_addr),
    .req_wdata_i(core_word),
    .req_strb_i ('1),
    .rsp_valid_o(rsp_valid),
    .rsp_error_o(rsp_error),
    .rsp_rdata_o(rsp_rdata),
    .again_i    (again),
    .irq_o      (unused_irq),
    .activity_o (unused_activity)
  );
endmodule
