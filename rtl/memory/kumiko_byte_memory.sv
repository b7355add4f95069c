// SPDX-License-Identifier: Apache-2.0
// The memory for keys, seeds and ciphertexts: Size lanes from address First on, where the GapSize
// addresses from Gap on are left out. With Guarded, reads outside those lanes give zero and writes
// do nothing; without, and in the gap, no client goes there.
//
// An access covers Lanes lanes from any address (modulo 4096), since consecutive lanes lie in
// different banks. One read and one write are granted in each cycle, to the requesting client with
// the lowest index; with Ports = 1 a write goes before any read. A grant comes in the cycle of its
// request, and read data 2 + Register cycles later, from a register. It is zero in other cycles.
module kumiko_byte_memory
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes    = 1,     // 1, 2 or 4
  parameter int unsigned First    = 0,
  parameter int unsigned Size     = 1024,
  parameter int unsigned Gap      = 0,
  parameter int unsigned GapSize  = 0,     // a multiple of Lanes
  parameter bit          Guarded  = 1'b1,
  parameter int unsigned Ports    = 2,
  parameter int unsigned RamWidth = 64,
  parameter int unsigned Split    = 1,
  parameter bit          Register = 1'b0,
  parameter int unsigned Readers  = 2,
  parameter int unsigned Writers  = 2,
  parameter bit          Parity   = 1'b0
) (
  input  logic                           clk_i,
  input  logic                           flush_i,  // drops the reads that are under way
  input  wipe_t                          wipe_i,
  output logic                           fault_o,  // with Parity: a word or a grant is damaged

  input  logic [Readers-1:0]             rd_req_i,
  input  addr_t [Readers-1:0]            rd_addr_i,
  output logic [Readers-1:0]             rd_gnt_o,
  output logic [Readers-1:0]             rd_valid_o,
  output lane_t [Lanes-1:0]              rd_data_o,

  input  logic [Writers-1:0]             wr_req_i,
  input  addr_t [Writers-1:0]            wr_addr_i,
  input  logic [Writers-1:0][Lanes-1:0]  wr_mask_i,
  input  lane_t [Writers-1:0][Lanes-1:0] wr_data_i,
  output logic [Writers-1:0]             wr_gnt_o
);
  localparam int unsigned BankBits = $clog2(Lanes);
  localparam int unsigned Latency  = 2 + 32'(Register);

  typedef logic [(Lanes > 1 ? BankBits : 1)-1:0] bank_t;

  // How far an address moves down when the gap is closed. An access that starts in the gap's last
  // lanes is meant for those above it.
  function automatic addr_t closing(addr_t address);
    return GapSize != 0 && 32'(address) + Lanes > Gap + GapSize ? addr_t'(GapSize) : '0;
  endfunction

  // A lane's offset from First is its row times Lanes, plus its bank.
  function automatic bank_t bank_of(addr_t offset);
    return bank_t'(offset % addr_t'(Lanes));
  endfunction

  // The row of an access's lane that falls into a given bank.
  function automatic addr_t row_in(int unsigned bank, addr_t offset);
    return (offset + addr_t'(Lanes - 1 - bank)) >> BankBits;
  endfunction

  // Whether the memory holds that lane. Judging by the address keeps the adders off this path.
  function automatic logic holds(int bank, addr_t address);
    int lowest, rows, limit;
    lowest = int'(First) + bank - int'(Lanes - 1);
    rows   = (int'(Size + Lanes - 1) - bank) / int'(Lanes);
    limit  = lowest + rows * int'(Lanes) + int'(GapSize);
    if (int'(address) >= lowest + 2 ** $bits(addr_t)) return 1'b1;  // the access wraps around
    return int'(address) >= lowest && int'(address) < limit;
  endfunction

  // ---- Arbitration. Without a request, the last client's address and data pass, and do nothing.

  addr_t             rd_addr, wr_addr;
  logic [Lanes-1:0]  wr_mask;
  lane_t [Lanes-1:0] wr_data;
  logic              writing, reading;

  assign writing = wr_req_i != '0;
  assign reading = rd_gnt_o != '0 && !flush_i;

  always_comb begin
    wr_gnt_o = '0;
    wr_mask  = '0;
    wr_addr  = wr_addr_i[Writers-1];
    wr_data  = wr_data_i[Writers-1];
    for (int client = Writers - 1; client >= 0; client--) begin
      if (wr_req_i[client]) begin
        wr_gnt_o = Writers'(1) << client;
        wr_mask  = wr_mask_i[client];
        wr_addr  = wr_addr_i[client];
        wr_data  = wr_data_i[client];
      end
    end
  end

  always_comb begin
    rd_gnt_o = '0;
    rd_addr  = rd_addr_i[Readers-1];
    for (int client = Readers - 1; client >= 0; client--) begin
      if (rd_req_i[client]) begin
        rd_gnt_o = Ports == 1 && writing ? '0 : Readers'(1) << client;
        rd_addr  = rd_addr_i[client];
      end
    end
  end

  // ---- The banks

  addr_t             rd_start, wr_start;
  logic [Lanes-1:0]  bank_we, bank_re;
  addr_t [Lanes-1:0] bank_waddr, bank_raddr;
  lane_t [Lanes-1:0] bank_wdata, bank_rdata;
  logic              bank_fault;

  assign rd_start = rd_addr - (addr_t'(First) + closing(rd_addr));
  assign wr_start = wr_addr - (addr_t'(First) + closing(wr_addr));

  generate
    for (genvar bank = 0; bank < Lanes; bank++) begin : gen_bank
      bank_t wr_lane;

      assign wr_lane          = bank_of(addr_t'(bank) - wr_start);
      assign bank_we[bank]    = wr_mask[wr_lane] && (!Guarded || holds(bank, wr_addr));
      assign bank_waddr[bank] = row_in(bank, wr_start);
      assign bank_wdata[bank] = wr_data[wr_lane];
      assign bank_re[bank]    = reading && (!Guarded || holds(bank, rd_addr));
      assign bank_raddr[bank] = row_in(bank, rd_start);
    end
  endgenerate

  kumiko_memory_banks #(
    .Lanes   (Lanes),
    .Depth   ((Size + Lanes - 1) / Lanes),
    .Ports   (Ports),
    .RamWidth(RamWidth),
    .Split   (Split),
    .Parity  (Parity)
  ) u_banks (
    .clk_i,
    .wipe_i,
    .fault_o(bank_fault),
    .we_i   (bank_we),
    .waddr_i(bank_waddr),
    .wdata_i(bank_wdata),
    .re_i   (bank_re),
    .raddr_i(bank_raddr),
    .rdata_o(bank_rdata)
  );

  // ---- Read data: the banks, with Register a register, the rotation, a register

  logic [Latency:1][Readers-1:0] granted_d, granted_q;  // by cycles since the grant
  bank_t [Latency-1:1]           first_bank_q;
  lane_t [Lanes-1:0]             unrotated;

  generate
    if (Register) begin : gen_register
      always_ff @(posedge clk_i) unrotated <= bank_rdata;
    end else begin : gen_direct
      assign unrotated = bank_rdata;
    end

    if (Parity) begin : gen_code
      logic grant_fault;

      assign fault_o = bank_fault || grant_fault;

      kumiko_state_code #(.Width($bits(granted_q))) u_code (
        .clk_i,
        .next_i (granted_d),
        .state_i(granted_q),
        .fault_o(grant_fault)
      );
    end else begin : gen_no_code
      assign fault_o = bank_fault;
    end
  endgenerate

  assign granted_d  = flush_i ? '0 : $bits(granted_q)'({granted_q, rd_gnt_o});
  assign rd_valid_o = granted_q[Latency];

  always_ff @(posedge clk_i) begin
    granted_q    <= granted_d;
    first_bank_q <= $bits(first_bank_q)'({first_bank_q, bank_of(rd_start)});
    for (int lane = 0; lane < Lanes; lane++) begin
      rd_data_o[lane] <= unrotated[bank_of(addr_t'(first_bank_q[Latency-1])+addr_t'(lane))];
    end
  end

`ifndef SYNTHESIS
  function automatic logic in_gap(addr_t address);
    return GapSize != 0 && 32'(address) + 1 > Gap && closing(address) == '0;
  endfunction

  always_ff @(posedge clk_i) if (!flush_i) begin
    no_write_in_gap: assert (!(writing && in_gap(wr_addr)));
    if (!Guarded) begin
      write_is_inside: assert (!writing || holds(0, wr_addr));
      read_is_inside: assert (!reading || (holds(0, rd_addr) && !in_gap(rd_addr)));
    end
  end
`endif
endmodule
