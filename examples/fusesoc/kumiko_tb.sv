// SPDX-License-Identifier: Apache-2.0
// Self-checking testbench in plain SystemVerilog, and a model of how to drive the bus: it hashes
// FIPS 202's "abc", then runs the self-test of every algorithm in the build.
module kumiko_tb #(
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
);
  import kumiko_isa_pkg::*;
  import kumiko_map_pkg::*;

  localparam logic [255:0] Abc =
      256'h3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532;

  logic clk = 1'b0, rst_n = 1'b0, irq;
  logic awvalid = 1'b0, wvalid = 1'b0, arvalid = 1'b0, awready, wready, arready, bvalid, rvalid;
  logic [1:0] bresp, rresp;
  logic [BusWidth-1:0] wdata, rdata;
  logic [BusWidth/8-1:0] wstrb;
  bus_addr_t addr;

  kumiko_axil #(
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
  ) u_kumiko (
    .clk_i           (clk),
    .rst_ni          (rst_n),
    .s_axil_awaddr_i (addr),
    .s_axil_awprot_i (3'd0),
    .s_axil_awvalid_i(awvalid),
    .s_axil_awready_o(awready),
    .s_axil_wdata_i  (wdata),
    .s_axil_wstrb_i  (wstrb),
    .s_axil_wvalid_i (wvalid),
    .s_axil_wready_o (wready),
    .s_axil_bresp_o  (bresp),
    .s_axil_bvalid_o (bvalid),
    .s_axil_bready_i (1'b1),
    .s_axil_araddr_i (addr),
    .s_axil_arprot_i (3'd0),
    .s_axil_arvalid_i(arvalid),
    .s_axil_arready_o(arready),
    .s_axil_rdata_o  (rdata),
    .s_axil_rresp_o  (rresp),
    .s_axil_rvalid_o (rvalid),
    .s_axil_rready_i (1'b1),
    .irq_o           (irq),
    .activity_o      ()
  );

  always #5 clk <= !clk;

  // The tasks act at the falling edge. The outputs then show what the next rising edge takes.
  task automatic write(int address, logic [31:0] word);
    logic [1:0] taken;
    addr  = bus_addr_t'(address);
    wdata = {(BusWidth / 32) {word}};
    wstrb = $bits(wstrb)'(4'hf) << address % (BusWidth / 8);
    {awvalid, wvalid} = 2'b11;
    while (!bvalid || awvalid || wvalid) begin
      taken = {awready, wready};
      @(negedge clk) {awvalid, wvalid} &= ~taken;
    end
    if (bresp != 2'b00) $fatal(1, "the write to %h was refused", address);
  endtask

  task automatic read(int address, output logic [31:0] word);
    logic taken;
    addr    = bus_addr_t'(address);
    arvalid = 1'b1;
    while (!rvalid || arvalid) begin
      taken = arready;
      @(negedge clk) arvalid &= !taken;
    end
    if (rresp != 2'b00) $fatal(1, "the read of %h was refused", address);
    word = 32'(rdata >> 8 * (address % (BusWidth / 8)));
  endtask

  task automatic run(operation_e operation, int algorithm);
    logic [31:0] status, cycles;
    write(int'(RegisterCommand), algorithm << 4 | int'(operation));
    do @(negedge clk); while (!irq);
    read(int'(RegisterStatus), status);
    read(int'(RegisterCycles), cycles);
    if (status != 32'hc) $fatal(1, "algorithm %0d: STATUS is %h", algorithm, status);
    $display("algorithm %2d, operation %0d: ok in %0d cycles", algorithm, operation, cycles);
  endtask

  initial begin
    logic [31:0] word, built;
    repeat (2) @(negedge clk);
    rst_n = 1'b1;
    do read(int'(RegisterStatus), word); while (word[0]);
    write(int'(RegisterIrqEnable), 1);

    write(int'(WindowMessage) << 13, 32'h00636261);
    write(int'(RegisterPiece), 32 << 16 | 3);
    run(DoHash, int'(AlgSha3256));
    for (int i = 0; i < 32; i++) begin
      read((int'(WindowDigest) << 13) + i / 4 * 4, word);
      if (word[i%4*8+:8] != Abc[255-8*i-:8]) $fatal(1, "byte %0d of the digest is wrong", i);
    end

    read(int'(RegisterCapabilities), built);
    for (int algorithm = 0; algorithm < 16; algorithm++) begin
      if (built[algorithm]) run(DoSelfTest, algorithm);
    end
    $display("PASS");
    $finish;
  end

  initial begin
    repeat (20_000_000) @(posedge clk);
    $fatal(1, "time-out");
  end
endmodule
