// SPDX-License-Identifier: Apache-2.0
// Kumiko with DMA, and a bridge from its AXI4 manager to the memory's second port. The bridge serves
// one burst at a time in each direction. The unconnected outputs may stay open.
// Kumiko's port has 64 bits, since its engine moves keys through it too. The processor uses halves.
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
  logic [31:0] araddr, awaddr;
  logic [63:0] rdata;
  logic reads_high;
  logic [7:0] arlen, wstrb, beats_left;
  logic arvalid, rvalid, rready, awvalid, wvalid, wlast, writing, bvalid, bready;

  assign s_axil_rdata_o = reads_high ? rdata[63:32] : rdata[31:0];
  assign lane_wstrb_o   = rst_ni && writing && wvalid ? wstrb : '0;

  always_ff @(posedge clk_i) begin
    if (s_axil_arvalid_i && s_axil_arready_o) reads_high <= s_axil_araddr_i[2];

    if (!rvalid) {rvalid, lane_raddr_o, beats_left} <= {arvalid, araddr[31:3], arlen};
    else if (rready) begin
      rvalid       <= beats_left != '0;
      lane_raddr_o <= lane_raddr_o + 1'b1;
      beats_left   <= beats_left - 1'b1;
    end

    if (bvalid) bvalid <= !bready;
    else if (!writing) {writing, lane_waddr_o} <= {awvalid, awaddr[31:3]};
    else if (wvalid) {writing, bvalid, lane_waddr_o} <= {!wlast, wlast, lane_waddr_o + 1'b1};

    if (!rst_ni) {rvalid, writing, bvalid} <= '0;
  end

  kumiko_axi u_kumiko (
    .clk_i,
    .rst_ni,
    .s_axil_awaddr       (s_axil_awaddr_i),
    .s_axil_awprot       (s_axil_awprot_i),
    .s_axil_awvalid      (s_axil_awvalid_i),
    .s_axil_awready      (s_axil_awready_o),
    .s_axil_wdata        ({2{s_axil_wdata_i}}),
    .s_axil_wstrb        (s_axil_awaddr_i[2] ? {s_axil_wstrb_i, 4'd0} : {4'd0, s_axil_wstrb_i}),
    .s_axil_wvalid       (s_axil_wvalid_i),
    .s_axil_wready       (s_axil_wready_o),
    .s_axil_bvalid       (s_axil_bvalid_o),
    .s_axil_bready       (s_axil_bready_i),
    .s_axil_araddr       (s_axil_araddr_i),
    .s_axil_arprot       (s_axil_arprot_i),
    .s_axil_arvalid      (s_axil_arvalid_i),
    .s_axil_arready      (s_axil_arready_o),
    .s_axil_rdata        (rdata),
    .s_axil_rvalid       (s_axil_rvalid_o),
    .s_axil_rready       (s_axil_rready_i),
    .m_axi_araddr        (araddr),
    .m_axi_arlen         (arlen),
    .m_axi_arvalid       (arvalid),
    .m_axi_arready       (!rvalid),
    .m_axi_rid           ('0),
    .m_axi_rdata         (lane_rdata_i),
    .m_axi_rresp         ('0),
    .m_axi_rlast         (beats_left == '0),
    .m_axi_rvalid        (rvalid),
    .m_axi_rready        (rready),
    .m_axi_awaddr        (awaddr),
    .m_axi_awvalid       (awvalid),
    .m_axi_awready       (!writing && !bvalid),
    .m_axi_wdata         (lane_wdata_o),
    .m_axi_wstrb         (wstrb),
    .m_axi_wlast         (wlast),
    .m_axi_wvalid        (wvalid),
    .m_axi_wready        (writing),
    .m_axi_bid           ('0),
    .m_axi_bresp         ('0),
    .m_axi_bvalid        (bvalid),
    .m_axi_bready        (bready),
    // This system has no entropy source, no key manager and no tamper sensor.
    .s_axis_random_tdata ('0),
    .s_axis_random_tvalid(1'b0),
    .s_axis_key_tdata    ('0),
    .s_axis_key_tvalid   (1'b0),
    .zeroize_i           (1'b0),
    .irq_o
  );
endmodule
