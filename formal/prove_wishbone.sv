// SPDX-License-Identifier: Apache-2.0
// The Wishbone port with the real host interface behind it, for any core and any master, also one
// that gives transfers up: a transfer makes at most one request, unchanged, and ends only with the
// response to that very request, within 2 * Latency + 1 cycles.
module prove_wishbone #(
  parameter int unsigned BusWidth = 32,
  parameter int unsigned Latency  = 3
) (
  input logic                  clk_i,
  input logic [70:0]           core_i,
  input logic                  cyc_i,
  input logic                  stb_i,
  input logic                  we_i,
  input logic [17:0]           adr_i,
  input logic [BusWidth-1:0]   dat_i,
  input logic [BusWidth/8-1:0] sel_i
);
  logic rst_ni = 1'b0;
  logic stall_o, ack_o, err_o, req_valid_o, req_ready_i, req_write_o, rsp_valid_i, rsp_error_i;
  logic [17:0] req_addr_o;
  logic [BusWidth-1:0] dat_o, req_wdata_o, rsp_rdata_i;
  logic [BusWidth/8-1:0] req_strb_o;

  kumiko_wishbone_port #(.BusWidth(BusWidth)) u_dut (.*);

  prove_free_host #(.BusWidth(BusWidth), .Latency(Latency)) u_host (
    .clk_i,
    .rst_ni,
    .core_i,
    .req_valid_i(req_valid_o),
    .req_ready_o(req_ready_i),
    .req_write_i(req_write_o),
    .req_addr_i (req_addr_o),
    .req_wdata_i(req_wdata_o),
    .req_strb_i (req_strb_o),
    .rsp_valid_o(rsp_valid_i),
    .rsp_error_o(rsp_error_i),
    .rsp_rdata_o(rsp_rdata_i)
  );

  logic strobe, goes_on, own;
  logic requested_q = 1'b0;  // by the transfer that is on the bus
  logic owed_q = 1'b0;       // a response, to whichever transfer
  logic [3:0] waits_q = '0;
  logic [BusWidth+1:0] response_q = '0;

  assign strobe  = cyc_i && stb_i;
  assign goes_on = strobe && !ack_o && !err_o;
  assign own     = goes_on && (requested_q || req_valid_o);

  always_ff @(posedge clk_i) begin
    rst_ni      <= 1'b1;
    requested_q <= own;
    owed_q      <= (owed_q || req_valid_o) && !rsp_valid_i;
    waits_q     <= goes_on ? waits_q + 1 : '0;
    response_q  <= own ? {rsp_valid_i && !rsp_error_i, rsp_error_i, rsp_rdata_i} : '0;
  end

  always_comb begin
    if (!rst_ni) assume (!cyc_i);

    if (req_valid_o) begin
      assert (strobe && !requested_q && !owed_q && req_ready_i);
      assert ({req_write_o, req_addr_o, req_wdata_o, req_strb_o} == {we_i, adr_i, dat_i, sel_i});
    end
    assert ({ack_o, err_o} == (strobe ? response_q[BusWidth+:2] : 2'b00));
    if (rst_ni) assert (dat_o == response_q[BusWidth-1:0]);
    assert (stall_o == goes_on && waits_q <= 2 * Latency + 1);
  end
endmodule
