// SPDX-License-Identifier: Apache-2.0
// The AXI4-Lite port with the real host interface behind it, for any manager and any core:
// - each address and word reaches the host interface once, unchanged and in order;
// - each response reaches the manager once, unchanged and in order, and stays until it is taken;
// - a complete request is answered within Patience cycles while the manager takes that channel's
//   responses, whatever it does on the other.
// The monitors watch one bit of each channel, which the solver picks.
module prove_axil #(
  parameter int unsigned BusWidth = 32,
  parameter int unsigned Latency  = 3,
  parameter int unsigned Masked   = 0   // the port as a masked build has it
) (
  input logic                  clk_i,
  input logic [6:0]            bit_i,
  input logic [70:0]           core_i,
  input logic [17:0]           awaddr_i,
  input logic                  awvalid_i,
  input logic [BusWidth-1:0]   wdata_i,
  input logic [BusWidth/8-1:0] wstrb_i,
  input logic                  wvalid_i,
  input logic                  bready_i,
  input logic [17:0]           araddr_i,
  input logic                  arvalid_i,
  input logic                  rready_i
);
  localparam int unsigned Patience = 2 * Latency + 4;

  logic rst_ni = 1'b0;
  logic awready_o, wready_o, arready_o, bvalid_o, rvalid_o;
  logic req_valid_o, req_ready_i, req_write_o, rsp_valid_i, rsp_error_i;
  logic [1:0] bresp_o, rresp_o;
  logic [17:0] req_addr_o;
  logic [BusWidth-1:0] rdata_o, req_wdata_o, rsp_rdata_i;
  logic [BusWidth/8-1:0] req_strb_o;

  kumiko_axil_port #(
    .BusWidth   (BusWidth),
    .ReadLatency(Latency),
    .Shallow    (Masked != 0),
    .Heals      (Masked != 0)
  ) u_dut (.*);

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

  logic [6:0] bit_q;
  logic [2:0] addresses, words, reads, b_count, r_count;
  logic [3:0] b_wait_q = '0, r_wait_q = '0;
  logic write, read;

  function automatic logic watched(logic [127:0] payload);
    return payload[bit_q];
  endfunction

  assign write = req_valid_o && req_ready_i && req_write_o;
  assign read  = req_valid_o && req_ready_i && !req_write_o;

  prove_order #(.Depth(1)) u_aw (
    .clk_i, .push_i(awvalid_i && awready_o), .pushed_i(watched(awaddr_i)),
    .show_i(write), .shown_i(watched(req_addr_o)), .pop_i(write), .count_o(addresses)
  );
  prove_order #(.Depth(1)) u_w (
    .clk_i, .push_i(wvalid_i && wready_o), .pushed_i(watched({wstrb_i, wdata_i})),
    .show_i(write), .shown_i(watched({req_strb_o, req_wdata_o})), .pop_i(write), .count_o(words)
  );
  prove_order #(.Depth(1)) u_ar (
    .clk_i, .push_i(arvalid_i && arready_o), .pushed_i(watched(araddr_i)),
    .show_i(read), .shown_i(watched(req_addr_o)), .pop_i(read), .count_o(reads)
  );
  prove_order #(.Depth(2)) u_b (
    .clk_i, .push_i(write), .pushed_i(watched({rsp_error_i, 1'b0})),
    .show_i(bvalid_o), .shown_i(watched(bresp_o)), .pop_i(bvalid_o && bready_i), .count_o(b_count)
  );
  prove_order #(.Depth(Latency + 2)) u_r (
    .clk_i, .push_i(rsp_valid_i && !write), .pushed_i(watched({rsp_rdata_i, rsp_error_i, 1'b0})),
    .show_i(rvalid_o), .shown_i(watched({rdata_o, rresp_o})), .pop_i(rvalid_o && rready_i),
    .count_o(r_count)
  );

  always_ff @(posedge clk_i) begin
    rst_ni <= 1'b1;
    if (!rst_ni) bit_q <= bit_i;
    b_wait_q <= addresses != 0 && words != 0 && bready_i && !write ? b_wait_q + 1 : '0;
    r_wait_q <= reads != 0 && rready_i && !read ? r_wait_q + 1 : '0;
  end

  always_comb begin
    if (!rst_ni) assume (!awvalid_i && !wvalid_i && !arvalid_i);  // as AXI requires
    assert (bvalid_o == (b_count != 0) && rvalid_o == (r_count != 0));
    assert ((addresses != 0 || awready_o) && (words != 0 || wready_o) && (reads != 0 || arready_o));
    assert (b_wait_q + 1 <= Patience && r_wait_q + Latency + 1 <= Patience);
  end
endmodule
