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
  parameter int unsigned Split    = 1,
  parameter bit          Parity   = 1'b0  // each instance is a bit wider
) (
  input  logic              clk_i,
  input  wipe_t             wipe_i,
  output logic              fault_o,  // with Parity: a word, or the choice of one, is damaged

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
  logic [Lanes-1:0][Split-1:0]                            reads, earlier_reads;

  generate
    for (genvar bank = 0; bank < Lanes; bank++) begin : gen_bank
      logic [Split-1:0] write, read, read_q;  // by group
      lane_t            chosen;

      assign write         = Split'(we_i[bank]) << (waddr_i[bank] % addr_t'(Split));
      assign read          = Split'(re_i[bank]) << (raddr_i[bank] % addr_t'(Split));
      assign rdata_o[bank] = chosen;

      assign {reads[bank], earlier_reads[bank]} = {read, read_q};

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

  localparam int unsigned Count = Lanes * Split * Slices, Stored = RamWidth + 32'(Parity);

  logic [Count-1:0][Stored-1:0] stored_wdata, stored_rdata;

  generate
    if (Parity) begin : gen_parity
      logic [Count-1:0][RamWidth-1:0] written, read;
      logic [Count-1:0]               enabled;
      logic [Count:0]                 faults;

      assign {written, enabled, rdata} = {wdata, re, read};
      assign fault_o                   = faults != '0;

      for (genvar n = 0; n < Count; n++) begin : gen_ram
        assign stored_wdata[n] = {^written[n], written[n]};
        assign read[n]         = stored_rdata[n][RamWidth-1:0];

        kumiko_parity_check #(.Width(Stored)) u_check (
          .clk_i,
          .read_i (enabled[n]),
          .word_i (stored_rdata[n]),
          .fault_o(faults[n])
        );
      end

      kumiko_state_code #(.Width($bits(reads))) u_code (
        .clk_i,
        .next_i (reads),
        .state_i(earlier_reads),
        .fault_o(faults[Count])
      );
    end else begin : gen_plain
      logic unused_reads;

      assign unused_reads = ^{reads, earlier_reads};
      assign stored_wdata = wdata;
      assign rdata        = stored_rdata;
      assign fault_o      = 1'b0;
    end
  endgenerate

  kumiko_ram_banks #(
    .Count(Count),
    .Width(Stored),
    .Depth(RamDepth),
    .Ports(Ports)
  ) u_rams (
    .clk_i,
    .wipe_i,
    .we_i   (we),
    .waddr_i(waddr),
    .wdata_i(stored_wdata),
    .re_i   (re),
    .raddr_i(raddr),
    .rdata_o(stored_rdata)
  );
endmodule
