// SPDX-License-Identifier: Apache-2.0
// Every RAM of the design is an instance of this module: the one place to put an ASIC macro.
//
// rdata_o counts only in the cycle after re_i, so a macro need not hold it. Reading a word in the
// cycle in which it is written may give anything. With Ports = 1 the caller never reads and writes
// at once. No enabled port is given an address past Depth.
// wipe_i overrides both ports: it clears the words and then the output register.
module kumiko_ram
  import kumiko_pkg::*;
#(
  parameter  int unsigned Width     = 64,
  parameter  int unsigned Depth     = 1024,  // at most 4,096
  parameter  int unsigned Ports     = 2,     // or 1
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1
) (
  input  logic                 clk_i,
  input  wipe_t                wipe_i,

  input  logic                 we_i,
  input  logic [AddrWidth-1:0] waddr_i,
  input  logic [Width-1:0]     wdata_i,

  input  logic                 re_i,
  input  logic [AddrWidth-1:0] raddr_i,
  output logic [Width-1:0]     rdata_o
);
  // Left to choose, Yosys 0.69 puts a deep single-port RAM into a LUT RAM that AMD parts lack.
  (* no_rw_check, ram_style = Depth > 256 ? "block" : "auto" *)
  logic [Width-1:0]     words_q[Depth];
  logic [Width-1:0]     wdata;
  logic [AddrWidth-1:0] waddr, raddr;
  logic                 we, re;

  assign we    = wipe_i.write ? 32'(wipe_i.addr) < Depth : we_i && !wipe_i.read;
  assign re    = wipe_i.read || (re_i && !wipe_i.write);
  assign waddr = wipe_i.write ? wipe_i.addr[AddrWidth-1:0] : waddr_i;
  assign raddr = wipe_i.read ? '0 : raddr_i;
  assign wdata = wipe_i.write ? '0 : wdata_i;

  generate
    if (Ports == 1) begin : gen_single_port
      logic [AddrWidth-1:0] addr;

      assign addr = we ? waddr : raddr;

      always_ff @(posedge clk_i) begin
        if (we) words_q[addr] <= wdata;
        else if (re) rdata_o <= words_q[addr];
      end
    end else begin : gen_dual_port
      always_ff @(posedge clk_i) begin
        if (we) words_q[waddr] <= wdata;
        if (re) rdata_o <= words_q[raddr];
      end
    end
  endgenerate

`ifndef SYNTHESIS
  // These apply from the first wipe on, since the caller's registers power up with any value.
  logic wiped_q, swept_q;

  initial {wiped_q, swept_q} = '0;

  always @(posedge clk_i) begin
    if (wipe_i.write && 32'(wipe_i.addr) == Depth - 1) swept_q <= 1'b1;
    if (wipe_i.read) wiped_q <= 1'b1;
    if (wipe_i.read) wipe_reaches_the_last_word: assert (swept_q);
    if (wiped_q) begin
      write_within_depth: assert (!we || 32'(waddr) < Depth);
      read_within_depth: assert (!re || 32'(raddr) < Depth);
      one_port_one_access: assert (Ports == 2 || !(we && re));
    end
  end
`endif
endmodule
