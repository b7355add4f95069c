// SPDX-License-Identifier: Apache-2.0
// Lanes banks of Depth lanes, each made of Split x (64 / RamWidth) RAM instances: a lane lies
// across 64 / RamWidth of them, and a bank's consecutive rows take turns among its Split groups.
// A bank's rdata_o follows its re_i by one cycle; it is zero in every other cycle.
module kumiko_memory_banks
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes    = 1,
  parameter int unsigned Depth    = 1024,
  parameter int unsigned Ports    = 2,
  parameter int unsigned RamWidth = 64,
  parameter int unsigned Split    = 1
) (
  input  logic              clk_i,
  input  wipe_t             wipe_i,

  input  logic [Lanes-1:0]  we_i,
  input  addr_t [Lanes-1:0] waddr_i,  // below Depth
  input  lane_t [Lanes-1:0] wdata_i,

  input  logic [Lanes-1:0]  re_i,
  input  addr_t [Lanes-1:0] raddr_i,  // below Depth
  output lane_t [Lanes-1:0] rdata_o
);
  localparam int unsigned Slices    = 64 / RamWidth;
  localparam int unsigned RamDepth  = (Depth + Split - 1) / Split;
  localparam int unsigned AddrWidth = RamDepth > 1 ? $clog2(RamDepth) : 1;

  logic [Lanes-1:0][Split-1:0][Slices-1:0]                we, re;
  logic [Lanes-1:0][Split-1:0][Slices-1:0][AddrWidth-1:0] waddr, raddr;
  lane_t [Lanes-1:0][Split-1:0]                           wdata, rdata;

  generate
    for (genvar bank = 0; bank < Lanes; bank++) begin : gen_bank
      logic [Split-1:0] write, read, read_q;  // by group
      lane_t            chosen;

      assign write         = Split'(we_i[bank]) << (waddr_i[bank] % addr_t'(Split));
      assign read          = Split'(re_i[bank]) << (raddr_i[bank] % addr_t'(Split));
      assign rdata_o[bank] = chosen;

      for (genvar group = 0; group < Split; group++) begin : gen_group
        assign we[bank][group]    = {Slices{write[group]}};
        assign re[bank][group]    = {Slices{read[group]}};
        assign waddr[bank][group] = {Slices{waddr_i[bank][$clog2(Split)+:AddrWidth]}};
        assign raddr[bank][group] = {Slices{raddr_i[bank][$clog2(Split)+:AddrWidth]}};
        assign wdata[bank][group] = wdata_i[bank];
      end

      always_comb begin
        chosen = '0;
        for (int group = 0; group < Split; group++) begin
          chosen |= read_q[group] ? rdata[bank][group] : '0;
        end
      end

      always_ff @(posedge clk_i) read_q <= read;
    end
  endgenerate

  kumiko_ram_banks #(
    .Count(Lanes * Split * Slices),
    .Width(RamWidth),
    .Depth(RamDepth),
    .Ports(Ports)
  ) u_rams (
    .clk_i,
    .wipe_i,
    .we_i   (we),
    .waddr_i(waddr),
    .wdata_i(wdata),
    .re_i   (re),
    .raddr_i(raddr),
    .rdata_o(rdata)
  );
endmodule
