// SPDX-License-Identifier: Apache-2.0
// The APB port with the real host interface behind it, for any requester that keeps to APB and
// any core: each transfer makes one request, unchanged, and ends with that request's response
// after at most Latency wait states.
module prove_apb #(
  parameter int unsigned BusWidth = 32,
  parameter int unsigned Latency  = 3
) (
  input logic                  clk_i,
  input logic [70:0]           core_i,
  input logic                  psel_i,
  input logic                  penable_i,
  input logic                  pwrite_i,
  input logic [17:0]           paddr_i,
  input logic [BusWidth-1:0]   pwdata_i,
  input logic [BusWidth/8-1:0] pstrb_i
);
  logic rst_ni = 1'b0;
  logic pready_o, pslverr_o, req_valid_o, req_ready_i, req_write_o, rsp_valid_i, rsp_error_i;
  logic [17:0] req_addr_o;
  logic [BusWidth-1:0] prdata_o, req_wdata_o, rsp_rdata_i;
  logic [BusWidth/8-1:0] req_strb_o;

  kumiko_apb_port #(.BusWidth(BusWidth)) u_dut (.*);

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

  logic access_q = 1'b0;
  logic [2:0] waits_q = '0;
  logic [BusWidth+1:0] response_q = '0;

  always_ff @(posedge clk_i) begin
    rst_ni     <= 1'b1;
    access_q   <= access_q ? !pready_o : psel_i;
    waits_q    <= access_q && !pready_o ? waits_q + 1 : '0;
    response_q <= {rsp_valid_i, rsp_error_i, rsp_rdata_i};
  end

  always_comb begin
    // penable_i is shared with other completers, so it is free while psel_i is low.
    if (!rst_ni) assume (!psel_i);
    if (access_q) assume (psel_i);
    if (psel_i) assume (penable_i == access_q);

    assert (req_valid_o == (psel_i && !access_q));
    if (req_valid_o) begin
      assert (req_ready_i && req_write_o == pwrite_i && req_addr_o == paddr_i);
      assert (req_wdata_o == pwdata_i && req_strb_o == pstrb_i);
    end
    if (rst_ni) assert ({pready_o, pslverr_o, prdata_o} == response_q);
    assert ((access_q || !pready_o) && waits_q <= Latency);
  end
endmodule
