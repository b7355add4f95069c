// SPDX-License-Identifier: Apache-2.0
// The AHB-Lite port with the real host interface behind it, for any manager, any other subordinates
// and any core: each transfer makes one request, unchanged, and ends with that request's response,
// within Latency + 1 wait states or in the standard's two cycles of an error.
module prove_ahb #(
  parameter int unsigned BusWidth = 32,
  parameter int unsigned Latency  = 3
) (
  input logic                clk_i,
  input logic [70:0]         core_i,
  input logic                hsel_i,
  input logic [17:0]         haddr_i,
  input logic [1:0]          htrans_i,
  input logic                hwrite_i,
  input logic [2:0]          hsize_i,
  input logic [BusWidth-1:0] hwdata_i,
  input logic                others_ready_i
);
  localparam int unsigned Bytes = BusWidth / 8;

  logic rst_ni = 1'b0;
  logic hready_i, hreadyout_o, hresp_o;
  logic req_valid_o, req_ready_i, req_write_o, rsp_valid_i, rsp_error_i;
  logic [17:0] req_addr_o;
  logic [BusWidth-1:0] hrdata_o, req_wdata_o, rsp_rdata_i;
  logic [Bytes-1:0] req_strb_o;

  kumiko_ahb_port #(.BusWidth(BusWidth)) u_dut (.*);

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

  logic begins;
  logic data_phase_q = 1'b0, first_q = 1'b0, okay_q = 1'b0;
  logic [1:0] error_q = '0;  // bit i: an error was answered i + 1 cycles ago
  logic [2:0] waits_q = '0;
  logic [18+Bytes:0] request_q = '0;
  logic [BusWidth-1:0] rdata_q = '0;
  logic [Bytes-1:0] strb;

  assign hready_i = data_phase_q ? hreadyout_o : others_ready_i;
  assign begins   = hsel_i && hready_i && htrans_i[1];
  assign strb     = Bytes'(((1 << (1 << hsize_i)) - 1) << (haddr_i % Bytes));

  always_ff @(posedge clk_i) begin
    rst_ni  <= 1'b1;
    first_q <= begins;
    okay_q  <= rsp_valid_i && !rsp_error_i;
    error_q <= {error_q[0], rsp_valid_i && rsp_error_i};
    rdata_q <= rsp_rdata_i;
    waits_q <= hreadyout_o || hresp_o ? '0 : waits_q + 1;
    if (hready_i) data_phase_q <= begins;
    if (begins) request_q <= {hwrite_i, haddr_i, strb};
  end

  always_comb begin
    if (!rst_ni) assume (!htrans_i[1]);
    if (begins) assume ((1 << hsize_i) <= Bytes && (haddr_i & ((1 << hsize_i) - 1)) == 0);

    assert (req_valid_o == first_q);
    if (req_valid_o) begin
      assert (req_ready_i && {req_write_o, req_addr_o, req_strb_o} == request_q);
      assert (req_wdata_o == hwdata_i);
    end
    assert (hreadyout_o == (!data_phase_q || okay_q || error_q[1]));
    assert (hresp_o == |error_q && waits_q <= Latency + 1);
    if (rst_ni) assert (hrdata_o == rdata_q);
  end
endmodule
