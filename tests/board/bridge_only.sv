// SPDX-License-Identifier: Apache-2.0
// Stands in for kumiko_uart where a test is about the bridge or the FPGA flow: the real serial port
// in front of 1 KB of RAM, at address 0 and again at 0x20000. Address 0x400 reads as the product of
// the halves of the word written last. All else is refused. A read takes a cycle, and so may a grant.
module kumiko_uart #(
  parameter int unsigned ClockHz = 0,
  parameter int unsigned Baud    = 0
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       uart_rx_i,
  output logic       uart_tx_o,
  output logic       irq_o,
  output logic [9:0] activity_o
);
  logic core_rst_n, valid, write, taken, known, ready_q, read_q, error_q, product_q;
  logic [17:0] addr;
  logic [31:0] wdata, rdata_q, last_q, words_q[256];

  kumiko_uart_port #(.ClockHz(ClockHz), .Baud(Baud)) u_port (
    .clk_i,
    .rst_ni,
    .rx_i       (uart_rx_i),
    .tx_o       (uart_tx_o),
    .core_rst_no(core_rst_n),
    .req_valid_o(valid),
    .req_ready_i(ready_q),
    .req_write_o(write),
    .req_addr_o (addr),
    .req_wdata_o(wdata),
    .req_strb_o (),
    .rsp_valid_i(read_q || (taken && write)),
    .rsp_error_i(read_q ? error_q && !product_q : taken && write && !known),
    .rsp_rdata_i(product_q ? last_q[31:16] * last_q[15:0] : rdata_q)
  );

  assign taken      = valid && ready_q;
  assign known      = addr[16:10] == '0;
  assign irq_o      = 1'b0;
  assign activity_o = 10'(valid);

  always_ff @(posedge clk_i or negedge core_rst_n) begin
    if (!core_rst_n) {ready_q, read_q, last_q} <= '0;
    else {ready_q, read_q, last_q} <= {!ready_q, taken && !write, taken && write ? wdata : last_q};
  end

  always_ff @(posedge clk_i) begin
    {error_q, product_q} <= {!known, addr == 18'h400};
    if (taken && write && known) words_q[addr[9:2]] <= wdata;
    else rdata_q <= words_q[addr[9:2]];
  end
endmodule
