// SPDX-License-Identifier: Apache-2.0
// Kumiko without DMA: the processor moves every word. The unconnected outputs may stay open.
module soc_kumiko (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic [17:0] s_axil_awaddr_i,
  input  logic [2:0]  s_axil_awprot_i,
  input  logic        s_axil_awvalid_i,
  output logic        s_axil_awready_o,
  input  logic [31:0] s_axil_wdata_i,
  input  logic [3:0]  s_axil_wstrb_i,
  input  logic        s_axil_wvalid_i,
  output logic        s_axil_wready_o,
  output logic        s_axil_bvalid_o,
  input  logic        s_axil_bready_i,
  input  logic [17:0] s_axil_araddr_i,
  input  logic [2:0]  s_axil_arprot_i,
  input  logic        s_axil_arvalid_i,
  output logic        s_axil_arready_o,
  output logic [31:0] s_axil_rdata_o,
  output logic        s_axil_rvalid_o,
  input  logic        s_axil_rready_i,

  output logic [31:3] lane_raddr_o,
  input  logic [63:0] lane_rdata_i,
  output logic [31:3] lane_waddr_o,
  output logic [63:0] lane_wdata_o,
  output logic [7:0]  lane_wstrb_o,
  output logic        irq_o
);
  assign {lane_raddr_o, lane_waddr_o, lane_wdata_o, lane_wstrb_o} = '0;

  kumiko_axil u_kumiko (
    .clk_i,
    .rst_ni,
    .s_axil_awaddr_i,
    .s_axil_awprot_i,
    .s_axil_awvalid_i,
    .s_axil_awready_o,
    .s_axil_wdata_i,
    .s_axil_wstrb_i,
    .s_axil_wvalid_i,
    .s_axil_wready_o,
    .s_axil_bvalid_o,
    .s_axil_bready_i,
    .s_axil_araddr_i,
    .s_axil_arprot_i,
    .s_axil_arvalid_i,
    .s_axil_arready_o,
    .s_axil_rdata_o,
    .s_axil_rvalid_o,
    .s_axil_rready_i,
    .irq_o
  );
endmodule
