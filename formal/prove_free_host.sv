// SPDX-License-Identifier: Apache-2.0
// kumiko_host with a core that may do anything, and the promise that its port makes to a bus:
// one response for each request, in order; at once for a write, and within Latency for a read.
module prove_free_host
  import kumiko_config_pkg::*;
  import kumiko_pkg::*;
#(
  parameter int unsigned BusWidth = 32,
  parameter int unsigned Latency  = 3
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic [70:0]           core_i,
  input  logic                  req_valid_i,
  output logic                  req_ready_o,
  input  logic                  req_write_i,
  input  logic [17:0]           req_addr_i,
  input  logic [BusWidth-1:0]   req_wdata_i,
  input  logic [BusWidth/8-1:0] req_strb_i,
  output logic                  rsp_valid_o,
  output logic                  rsp_error_o,
  output logic [BusWidth-1:0]   rsp_rdata_o
);
  function automatic config_t chosen();
    config_t cfg = DefaultConfig;
    cfg.programmable = 1'b1;
    cfg.ram_register = Latency > 3;
    cfg.bus_width    = BusWidth;
    return cfg;
  endfunction

  kumiko_host #(.Cfg(chosen())) u_host (
    .clk_i,
    .rst_ni,
    .req_valid_i,
    .req_ready_o,
    .req_write_i,
    .req_addr_i,
    .req_wdata_i,
    .req_strb_i,
    .rsp_valid_o,
    .rsp_error_o,
    .rsp_rdata_o,
    .again_i      (1'b0),
    .masks_i      ('0),
    .unblemished_i(1'b1),
    .host_rdata_i (core_i[63:0]),
    .status_i     (kumiko_isa_pkg::status_e'(core_i[66:64])),
    .waiting_i    (core_i[67]),
    .done_i       (core_i[68]),
    .clearing_i   (core_i[69]),
    .issue_ready_i(core_i[70])
  );

  logic taken;
  logic [Latency:1] due_q = '0;  // bit i: a response is owed in i - 1 cycles

  assign taken = req_valid_i && req_ready_o;

  always_ff @(posedge clk_i) due_q <= {taken && (!rsp_valid_o || due_q[1]), due_q[Latency:2]};

  always_comb begin
    if (due_q == '0 && req_valid_i) assert (req_ready_o);
    if (due_q != '0 || !taken) assert (rsp_valid_o == due_q[1]);
    if (taken && req_write_i) assert (rsp_valid_o && due_q == '0);
    if (!rsp_valid_o) assert (!rsp_error_o && rsp_rdata_o == '0);
  end
endmodule
