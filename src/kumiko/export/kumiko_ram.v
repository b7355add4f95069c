// SPDX-License-Identifier: Apache-2.0
// Every RAM of the design is an instance of this module: the one place to put an ASIC macro.
// Replace the two generate branches at the end, and keep the logic above them, which is the wipe.
// A read takes one cycle. Reading a word in the cycle in which it is written may give anything.
// With Ports = 1 the caller never reads and writes at once.
// This is kumiko_ram.sv in Verilog-2005; a test proves the two equal.
module kumiko_ram #(
  parameter Width     = 64,
  parameter Depth     = 1024,
  parameter Ports     = 2,
  parameter AddrWidth = Depth > 1 ? $clog2(Depth) : 1
) (
  input  wire                 clk_i,
  input  wire [13:0]          wipe_i,  // {write, read, address}
  input  wire                 we_i,
  input  wire [AddrWidth-1:0] waddr_i,
  input  wire [Width-1:0]     wdata_i,
  input  wire                 re_i,
  input  wire [AddrWidth-1:0] raddr_i,
  output reg  [Width-1:0]     rdata_o
);
  wire wipe_write = wipe_i[13];
  wire wipe_read  = wipe_i[12];

  wire                 we    = wipe_write ? {20'b0, wipe_i[11:0]} < Depth : we_i && !wipe_read;
  wire                 re    = wipe_read || (re_i && !wipe_write);
  wire [AddrWidth-1:0] waddr = wipe_write ? wipe_i[AddrWidth-1:0] : waddr_i;
  wire [AddrWidth-1:0] raddr = wipe_read ? {AddrWidth{1'b0}} : raddr_i;
  wire [Width-1:0]     wdata = wipe_write ? {Width{1'b0}} : wdata_i;

  (* no_rw_check, ram_style = Depth > 256 ? "block" : "auto" *)
  reg [Width-1:0] words_q[0:Depth-1];

  generate
    if (Ports == 1) begin : gen_single_port
      wire [AddrWidth-1:0] addr = we ? waddr : raddr;

      always @(posedge clk_i) begin
        if (we) words_q[addr] <= wdata;
        else if (re) rdata_o <= words_q[addr];
      end
    end else begin : gen_dual_port
      always @(posedge clk_i) begin
        if (we) words_q[waddr] <= wdata;
        if (re) rdata_o <= words_q[raddr];
      end
    end
  endgenerate
endmodule
