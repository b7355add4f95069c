// SPDX-License-Identifier: Apache-2.0
// Plays steps.hex on kumiko_axil's port in a four-state simulator, from an unknown power-up.
// It prints each word that it reads, and stops at the first X or Z on any output after reset.
module four_state_tb;
  localparam Write = 1, Read = 2, WaitIdle = 3;

  reg clk = 0, rst_n = 0, awvalid = 0, arvalid = 0;
  reg [17:0] addr = 0;
  reg [31:0] wdata = 0, word;
  reg [7:0] action;
  reg [63:0] steps[0:8191];  // {action, address, data}
  wire awready, wready, bvalid, arready, rvalid, irq;
  wire [1:0] bresp, rresp;
  wire [31:0] rdata;
  wire [9:0] activity;
  wire [51:0] outputs = {awready, wready, bvalid, arready, rvalid, irq, bresp, rresp, rdata, activity};
  integer step;

  kumiko_axil u_dut (
    .clk_i(clk), .rst_ni(rst_n), .irq_o(irq), .activity_o(activity),
    .s_axil_awaddr_i(addr), .s_axil_awprot_i(3'b0), .s_axil_awvalid_i(awvalid),
    .s_axil_awready_o(awready), .s_axil_wdata_i(wdata), .s_axil_wstrb_i(4'hf),
    .s_axil_wvalid_i(awvalid), .s_axil_wready_o(wready),
    .s_axil_bresp_o(bresp), .s_axil_bvalid_o(bvalid), .s_axil_bready_i(1'b1),
    .s_axil_araddr_i(addr), .s_axil_arprot_i(3'b0), .s_axil_arvalid_i(arvalid),
    .s_axil_arready_o(arready),
    .s_axil_rdata_o(rdata), .s_axil_rresp_o(rresp), .s_axil_rvalid_o(rvalid), .s_axil_rready_i(1'b1)
  );

  always #5 clk = !clk;

  always @(posedge clk) begin
    if (rst_n && ^outputs === 1'bx) begin
      $display("unknown output at %0t: %b", $time, outputs);
      $finish;
    end
  end

  // One transfer at a time, so the port takes each in its first cycle.
  task transfer(input writes);
    begin
      {awvalid, arvalid} = {writes, !writes};
      @(negedge clk) {awvalid, arvalid} = 0;
      while (!bvalid && !rvalid) @(negedge clk);
      if (writes ? bresp : rresp) $display("refused at %h", addr);
      word = rdata;
    end
  endtask

  initial begin
    $readmemh("steps.hex", steps);
    repeat (2) @(negedge clk);
    rst_n = 1;
    for (step = 0; steps[step] != 0; step = step + 1) begin
      {action, addr, wdata} = {steps[step][63:56], steps[step][49:0]};
      transfer(action == Write);
      if (action == Read) $display("%h", word);
      while (action == WaitIdle && (word & wdata)) transfer(0);
    end
    $display("end");
    $finish;
  end
endmodule
