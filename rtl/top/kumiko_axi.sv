// SPDX-License-Identifier: Apache-2.0
// Kumiko with an AXI4-Lite port for its registers, an AXI4 manager for DMA, and the side ports.
// docs/guide/dma.md says how to drive it. Release rst_ni synchronously to clk_i. All inputs belong
// to clk_i, apart from zeroize_i. The buses' signals have AMBA's names, without our _i and _o,
// because vendors' tools and bus models find an interface by those names.
module kumiko_axi
  import kumiko_config_pkg::*;
  import kumiko_door_pkg::*;
  import kumiko_dma_pkg::*;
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

  input  logic [17:0]           s_axil_awaddr,
  input  logic [2:0]            s_axil_awprot,
  input  logic                  s_axil_awvalid,
  output logic                  s_axil_awready,
  input  logic [BusWidth-1:0]   s_axil_wdata,
  input  logic [BusWidth/8-1:0] s_axil_wstrb,
  input  logic                  s_axil_wvalid,
  output logic                  s_axil_wready,
  output logic [1:0]            s_axil_bresp,
  output logic                  s_axil_bvalid,
  input  logic                  s_axil_bready,
  input  logic [17:0]           s_axil_araddr,
  input  logic [2:0]            s_axil_arprot,
  input  logic                  s_axil_arvalid,
  output logic                  s_axil_arready,
  output logic [BusWidth-1:0]   s_axil_rdata,
  output logic [1:0]            s_axil_rresp,
  output logic                  s_axil_rvalid,
  input  logic                  s_axil_rready,

  output logic [0:0]            m_axi_awid,
  output logic [31:0]           m_axi_awaddr,
  output logic [7:0]            m_axi_awlen,
  output logic [2:0]            m_axi_awsize,
  output logic [1:0]            m_axi_awburst,
  output logic                  m_axi_awlock,
  output logic [3:0]            m_axi_awcache,
  output logic [2:0]            m_axi_awprot,
  output logic                  m_axi_awvalid,
  input  logic                  m_axi_awready,
  output logic [63:0]           m_axi_wdata,
  output logic [7:0]            m_axi_wstrb,
  output logic                  m_axi_wlast,
  output logic                  m_axi_wvalid,
  input  logic                  m_axi_wready,
  input  logic [0:0]            m_axi_bid,
  input  logic [1:0]            m_axi_bresp,
  input  logic                  m_axi_bvalid,
  output logic                  m_axi_bready,
  output logic [0:0]            m_axi_arid,
  output logic [31:0]           m_axi_araddr,
  output logic [7:0]            m_axi_arlen,
  output logic [2:0]            m_axi_arsize,
  output logic [1:0]            m_axi_arburst,
  output logic                  m_axi_arlock,
  output logic [3:0]            m_axi_arcache,
  output logic [2:0]            m_axi_arprot,
  output logic                  m_axi_arvalid,
  input  logic                  m_axi_arready,
  input  logic [0:0]            m_axi_rid,
  input  logic [63:0]           m_axi_rdata,
  input  logic [1:0]            m_axi_rresp,
  input  logic                  m_axi_rlast,
  input  logic                  m_axi_rvalid,
  output logic                  m_axi_rready,

  input  logic [31:0]           s_axis_random_tdata,
  input  logic                  s_axis_random_tvalid,
  output logic                  s_axis_random_tready,
  input  logic [31:0]           s_axis_key_tdata,
  input  logic                  s_axis_key_tvalid,
  output logic                  s_axis_key_tready,
  input  logic                  zeroize_i,  // a level; hold it for two cycles or more
  output logic                  alarm_o,

  output logic                  irq_o,
  output logic [9:0]            activity_o  // for a timeline; may stay open
);
  // generated: options
  localparam options_t Options = '{
    schemes: unsigned'(Schemes),
    multiplier: unsigned'(Multiplier),
    macs: unsigned'(Macs),
    toom_macs: unsigned'(ToomMacs),
    butterflies: unsigned'(Butterflies),
    saber_prime: unsigned'(SaberPrime),
    keccak_rounds: unsigned'(KeccakRounds),
    squeeze_buffer: unsigned'(SqueezeBuffer),
    data_width: unsigned'(DataWidth),
    ram_ports: unsigned'(RamPorts),
    ram_width: unsigned'(RamWidth),
    ram_split: unsigned'(RamSplit),
    ram_register: unsigned'(RamRegister),
    store_matrix: unsigned'(StoreMatrix),
    programmable: unsigned'(Programmable),
    bus_width: unsigned'(BusWidth),
    debug_memory: unsigned'(DebugMemory),
    operations: unsigned'(Operations),
    queue_depth: unsigned'(QueueDepth),
    keccak_fold: unsigned'(KeccakFold),
    hash_ahead: unsigned'(HashAhead),
    paired: unsigned'(Paired),
    key_slots: unsigned'(KeySlots),
    scrub: unsigned'(Scrub),
    lut_ram: unsigned'(LutRam),
    masked: unsigned'(Masked),
    verifier_test: unsigned'(VerifierTest),
    eight_banks: unsigned'(EightBanks),
    recompute: unsigned'(Recompute),
    lean_keccak: unsigned'(LeanKeccak)
  };
  // end
  localparam config_t Cfg = configure(Options);

  // Every burst counts up through words of 8 bytes, in order.
  assign {m_axi_arid, m_axi_arsize, m_axi_arburst, m_axi_arlock} = {1'b0, 3'd3, 2'd1, 1'b0};
  assign {m_axi_awid, m_axi_awsize, m_axi_awburst, m_axi_awlock} = {1'b0, 3'd3, 2'd1, 1'b0};
  assign {m_axi_awaddr, m_axi_awlen}   = {m_axi_araddr, m_axi_arlen};
  assign {m_axi_awcache, m_axi_awprot} = {m_axi_arcache, m_axi_arprot};
  assign m_axi_arlen[7:4] = '0;
  assign m_axi_bready     = 1'b1;
  assign s_axil_wready    = s_axil_awready;

  logic unused_inputs;  // the interconnect decides who may reach the core; the engine counts beats
  assign unused_inputs = ^{s_axil_awprot, s_axil_arprot, m_axi_bid, m_axi_rid,
                           m_axi_rlast, m_axi_bresp[0], m_axi_rresp[0]};

  logic tampered;

  kumiko_synchronizer u_zeroize (.clk_i, .rst_ni, .level_i(zeroize_i), .level_o(tampered));

  logic [17:0] host_addr;
  logic [BusWidth-1:0] host_wdata;
  logic [BusWidth/8-1:0] host_strb;
  logic [31:0] local_rdata;
  logic [63:0] answer;
  logic host_write, host_valid, host_ready, host_answer, host_error, local_allowed, local_write;
  logic engine_busy, host_aborts, host_zeroizes;

  kumiko_dma_front #(.BusWidth(BusWidth)) u_front (
    .clk_i,
    .rst_ni,
    .awaddr_i       (s_axil_awaddr),
    .awvalid_i      (s_axil_awvalid),
    .wdata_i        (s_axil_wdata),
    .wstrb_i        (s_axil_wstrb),
    .wvalid_i       (s_axil_wvalid),
    .write_ready_o  (s_axil_awready),
    .bresp_o        (s_axil_bresp),
    .bvalid_o       (s_axil_bvalid),
    .bready_i       (s_axil_bready),
    .araddr_i       (s_axil_araddr),
    .arvalid_i      (s_axil_arvalid),
    .arready_o      (s_axil_arready),
    .rdata_o        (s_axil_rdata),
    .rresp_o        (s_axil_rresp),
    .rvalid_o       (s_axil_rvalid),
    .rready_i       (s_axil_rready),
    .write_o        (host_write),
    .addr_o         (host_addr),
    .wdata_o        (host_wdata),
    .strb_o         (host_strb),
    .local_allowed_i(local_allowed),
    .local_rdata_i  (local_rdata),
    .local_write_o  (local_write),
    .core_valid_o   (host_valid),
    .core_ready_i   (host_ready),
    .core_answers_i (host_answer),
    .core_error_i   (host_error),
    .core_rdata_i   (answer[63-:BusWidth]),
    .engine_busy_i  (engine_busy),
    .abort_o        (host_aborts),
    .zeroize_o      (host_zeroizes)
  );

  request_t request;
  link_in_t to_link;
  link_out_t from_link;
  logic request_ready, request_refused, requests_idle, window_rvalid, engine_irq, core_irq;

  kumiko_dma #(.Cfg(Cfg)) u_dma (
    .clk_i,
    .rst_ni,
    .addr_i           (host_addr),
    .writing_i        (host_write),
    .wdata_i          (host_wdata[31:0]),
    .allowed_o        (local_allowed),
    .rdata_o          (local_rdata),
    .write_i          (local_write),
    .abort_i          (host_aborts),
    .zeroize_i        (host_zeroizes || tampered),
    .busy_o           (engine_busy),
    .irq_o            (engine_irq),
    .request_o        (request),
    .request_ready_i  (request_ready),
    .request_refused_i(request_refused),
    .requests_idle_i  (requests_idle),
    .window_rvalid_i  (window_rvalid),
    .window_rdata_i   (answer),
    .link_o           (to_link),
    .link_i           (from_link),
    .m_addr_o         (m_axi_araddr),
    .m_len_o          (m_axi_arlen[3:0]),
    .m_cache_o        (m_axi_arcache),
    .m_prot_o         (m_axi_arprot),
    .m_arvalid_o      (m_axi_arvalid),
    .m_arready_i      (m_axi_arready),
    .m_rvalid_i       (m_axi_rvalid),
    .m_rready_o       (m_axi_rready),
    .m_rdata_i        (m_axi_rdata),
    .m_rerror_i       (m_axi_rresp[1]),
    .m_awvalid_o      (m_axi_awvalid),
    .m_awready_i      (m_axi_awready),
    .m_wvalid_o       (m_axi_wvalid),
    .m_wready_i       (m_axi_wready),
    .m_wdata_o        (m_axi_wdata),
    .m_wstrb_o        (m_axi_wstrb),
    .m_wlast_o        (m_axi_wlast),
    .m_bvalid_i       (m_axi_bvalid),
    .m_berror_i       (m_axi_bresp[1])
  );

  logic [17:0] req_addr;
  logic [BusWidth-1:0] req_wdata, rsp_rdata;
  logic [BusWidth/8-1:0] req_strb;
  logic req_valid, req_ready, req_write, rsp_valid, rsp_error;

  logic port_clk;

  kumiko_sleep #(.Linger(7)) u_port_sleep (
    .clk_i,
    .busy_i(engine_busy || host_valid || req_valid || !rst_ni),
    .clk_o (port_clk)
  );

  kumiko_dma_port #(.BusWidth(BusWidth)) u_port (
    .clk_i           (port_clk),
    .rst_ni,
    .engine_busy_i   (engine_busy),
    .host_valid_i    (host_valid),
    .host_ready_o    (host_ready),
    .host_write_i    (host_write),
    .host_addr_i     (host_addr),
    .host_wdata_i    (host_wdata),
    .host_strb_i     (host_strb),
    .host_answer_o   (host_answer),
    .host_error_o    (host_error),
    .engine_i        (request),
    .engine_ready_o  (request_ready),
    .engine_rvalid_o (window_rvalid),
    .engine_refused_o(request_refused),
    .engine_idle_o   (requests_idle),
    .rdata_o         (answer),
    .req_valid_o     (req_valid),
    .req_ready_i     (req_ready),
    .req_write_o     (req_write),
    .req_addr_o      (req_addr),
    .req_wdata_o     (req_wdata),
    .req_strb_o      (req_strb),
    .rsp_valid_i     (rsp_valid),
    .rsp_error_i     (rsp_error),
    .rsp_rdata_i     (rsp_rdata)
  );

  kumiko_subsystem #(
    .SidePorts(1'b1),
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
    .req_valid_i   (req_valid),
    .req_ready_o   (req_ready),
    .req_write_i   (req_write),
    .req_addr_i    (req_addr),
    .req_wdata_i   (req_wdata),
    .req_strb_i    (req_strb),
    .rsp_valid_o   (rsp_valid),
    .rsp_error_o   (rsp_error),
    .rsp_rdata_o   (rsp_rdata),
    .again_i       (1'b0),
    .irq_o         (core_irq),
    .activity_o,
    .random_valid_i(s_axis_random_tvalid),
    .random_ready_o(s_axis_random_tready),
    .random_data_i (s_axis_random_tdata),
    .key_valid_i   (s_axis_key_tvalid),
    .key_ready_o   (s_axis_key_tready),
    .key_data_i    (s_axis_key_tdata),
    .zeroize_i     (tampered),
    .alarm_o,
    .link_i        (to_link),
    .link_o        (from_link)
  );

  // The commands of jobs raise the core's own events, which are not meant for the host.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) irq_o <= 1'b0;
    else irq_o <= engine_irq || (core_irq && !engine_busy);
  end
endmodule
