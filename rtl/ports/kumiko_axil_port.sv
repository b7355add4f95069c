// SPDX-License-Identifier: Apache-2.0
// An AXI4-Lite subordinate in front of kumiko_host's request port.
// Throughput: 1 write or 1 read per cycle; when both wait, they take turns. Every output to the bus
// depends on registers only. A request goes on only when its response is sure of a place, so a
// manager that stalls one response channel holds up that channel alone.
module kumiko_axil_port #(
  parameter int unsigned BusWidth    = 32,
  parameter int unsigned ReadLatency = 2,    // the most cycles from a request to its response
  parameter bit          Shallow     = 1'b0, // room for two reads' responses only, which slows them
  parameter bit          Heals       = 1'b0  // a flipped bit makes it idle, and not hang
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  input  logic [17:0]           awaddr_i,
  input  logic                  awvalid_i,
  output logic                  awready_o,
  input  logic [BusWidth-1:0]   wdata_i,
  input  logic [BusWidth/8-1:0] wstrb_i,
  input  logic                  wvalid_i,
  output logic                  wready_o,
  output logic [1:0]            bresp_o,
  output logic                  bvalid_o,
  input  logic                  bready_i,

  input  logic [17:0]           araddr_i,
  input  logic                  arvalid_i,
  output logic                  arready_o,
  output logic [BusWidth-1:0]   rdata_o,
  output logic [1:0]            rresp_o,
  output logic                  rvalid_o,
  input  logic                  rready_i,

  output logic                  req_valid_o,
  input  logic                  req_ready_i,
  output logic                  req_write_o,
  output logic [17:0]           req_addr_o,
  output logic [BusWidth-1:0]   req_wdata_o,
  output logic [BusWidth/8-1:0] req_strb_o,
  input  logic                  rsp_valid_i,
  input  logic                  rsp_error_i,
  input  logic [BusWidth-1:0]   rsp_rdata_i
);
  localparam int unsigned WriteDepth = 2, ReadDepth = Shallow ? 2 : ReadLatency + 2;

  // Requests that were passed on, and whose responses the manager has not taken yet.
  typedef logic [$clog2(WriteDepth+1)-1:0] writes_t;
  typedef logic [$clog2(ReadDepth+1)-1:0] reads_t;

  writes_t     writes_d, writes_q;
  reads_t      reads_d, reads_q;
  logic [17:0] awaddr_d, awaddr_q, araddr_d, araddr_q;
  logic        aw_full_d, aw_full_q, w_full_d, w_full_q, ar_full_d, ar_full_q;
  logic        write_turn_d, write_turn_q, can_write, can_read, write, read, b_error, r_error;
  logic        valid_d, write_d, parity_q, upset;

  assign write = req_write_o && req_ready_i;
  assign read  = req_valid_o && !req_write_o && req_ready_i;

  assign awready_o = !aw_full_q || write;
  assign wready_o  = !w_full_q || write;
  assign arready_o = !ar_full_q || read;

  // The next cycle's request is chosen now, to keep the choice off the address decoder's path.
  assign awaddr_d     = awready_o ? awaddr_i : awaddr_q;
  assign araddr_d     = arready_o ? araddr_i : araddr_q;
  assign aw_full_d    = !awready_o || awvalid_i;
  assign w_full_d     = !wready_o || wvalid_i;
  assign ar_full_d    = !arready_o || arvalid_i;
  assign writes_d     = writes_q + writes_t'(write) - writes_t'(bvalid_o && bready_i);
  assign reads_d      = reads_q + reads_t'(read) - reads_t'(rvalid_o && rready_i);
  assign write_turn_d = write || read ? read : write_turn_q;
  assign can_write    = aw_full_d && w_full_d && writes_d != writes_t'(WriteDepth);
  assign can_read     = ar_full_d && reads_d != reads_t'(ReadDepth);
  assign valid_d      = can_write || can_read;
  assign write_d      = can_write && (write_turn_d || !can_read);

  assign upset = Heals
      && ^{parity_q, aw_full_q, w_full_q, ar_full_q, writes_q, reads_q, req_valid_o, req_write_o};

  logic port_clk, offered, occupied;

  assign offered  = awvalid_i || wvalid_i || arvalid_i;
  assign occupied = aw_full_q || w_full_q || ar_full_q || writes_q != '0 || reads_q != '0 || upset;

  kumiko_sleep u_sleep (.clk_i, .busy_i(offered || occupied || !rst_ni), .clk_o(port_clk));

  always_ff @(posedge port_clk or negedge rst_ni) begin
    if (!rst_ni) begin
      aw_full_q    <= 1'b0;
      w_full_q     <= 1'b0;
      ar_full_q    <= 1'b0;
      writes_q     <= '0;
      reads_q      <= '0;
      write_turn_q <= 1'b0;
      req_valid_o  <= 1'b0;
      req_write_o  <= 1'b0;
      parity_q     <= 1'b0;
    end else begin
      aw_full_q    <= aw_full_d;
      w_full_q     <= w_full_d;
      ar_full_q    <= ar_full_d;
      writes_q     <= writes_d;
      reads_q      <= reads_d;
      write_turn_q <= write_turn_d;
      req_valid_o  <= valid_d;
      req_write_o  <= write_d;
      parity_q     <= ^{aw_full_d, w_full_d, ar_full_d, writes_d, reads_d, valid_d, write_d};
      if (upset) begin
        {aw_full_q, w_full_q, ar_full_q, writes_q, reads_q} <= '0;
        {req_valid_o, req_write_o, parity_q}                <= '0;
      end
    end
  end

  // A word, which may be secret, is gone in the cycle after it is passed on.
  always_ff @(posedge port_clk) begin
    {awaddr_q, araddr_q} <= {awaddr_d, araddr_d};
    req_addr_o           <= write_d ? awaddr_d : araddr_d;
    if (wready_o) begin
      req_wdata_o <= wvalid_i ? wdata_i : '0;
      req_strb_o  <= wstrb_i;
    end
  end

  // A write is answered in its own cycle, and then no read is.
  kumiko_response_queue #(.Width(1), .Depth(WriteDepth), .Heals(Heals)) u_b (
    .clk_i      (port_clk),
    .rst_ni,
    .push_i     (write && !upset),
    .data_i     (rsp_error_i),
    .out_valid_o(bvalid_o),
    .out_ready_i(bready_i),
    .out_data_o (b_error)
  );

  kumiko_response_queue #(.Width(BusWidth + 1), .Depth(ReadDepth), .Heals(Heals)) u_r (
    .clk_i      (port_clk),
    .rst_ni,
    .push_i     (rsp_valid_i && !write && !upset),
    .data_i     ({rsp_error_i, rsp_rdata_i}),
    .out_valid_o(rvalid_o),
    .out_ready_i(rready_i),
    .out_data_o ({r_error, rdata_o})
  );

  assign bresp_o = {b_error, 1'b0};  // SLVERR or OKAY
  assign rresp_o = {r_error, 1'b0};

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = !rst_ni;

  always_ff @(posedge clk_i) if (!in_reset) begin
    a_write_is_whole: assert (!req_write_o || (req_valid_o && aw_full_q && w_full_q));
    a_read_is_there: assert (!read || ar_full_q);
    a_write_is_answered_at_once: assert (!write || rsp_valid_i);
    no_response_without_a_read: assert (!rsp_valid_i || write || read || reads_q != '0);
  end
`endif
endmodule
