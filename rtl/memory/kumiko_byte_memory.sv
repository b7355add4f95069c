// The memory for keys, seeds and ciphertexts: lanes First to First + Size - 1. Outside them,
// reads give zero and writes do nothing.
//
// An access covers Lanes lanes from any address (modulo 4096), since consecutive lanes lie in
// different banks. One read and one write are granted in each cycle, to the requesting client with
// the lowest index; with Ports = 1 a write goes before any read. A grant comes in the cycle of its
// request, and read data 1 + Register cycles later.
module kumiko_byte_memory
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes    = 1,
  parameter int unsigned First    = 0,
  parameter int unsigned Size     = 1024,
  parameter int unsigned Ports    = 2,
  parameter int unsigned RamWidth = 64,
  parameter int unsigned Split    = 1,
  parameter bit          Register = 1'b0,
  parameter int unsigned Readers  = 2,
  parameter int unsigned Writers  = 2
) (
  input  logic                           clk_i,
  input  logic                           flush_i,
  input  wipe_t                          wipe_i,
  input  logic  [Readers-1:0]            rd_req_i,
  input  addr_t [Readers-1:0]            rd_addr_i,
  output logic  [Readers-1:0]            rd_gnt_o,
  output logic  [Readers-1:0]            rd_valid_o,
  output lane_t [  Lanes-1:0]            rd_data_o,
  input  logic  [Writers-1:0]            wr_req_i,
  input  addr_t [Writers-1:0]            wr_addr_i,
  input  logic  [Writers-1:0][Lanes-1:0] wr_mask_i,
  input  lane_t [Writers-1:0][Lanes-1:0] wr_data_i,
  output logic  [Writers-1:0]            wr_gnt_o
);
  if (2 ** $clog2(Lanes) != Lanes || 2 ** $clog2(Split) != Split || 64 % RamWidth != 0 ||
      First + Size > 2 ** $bits(addr_t)) begin : gen_refuse
    $error("kumiko_byte_memory: Lanes, Split and RamWidth are powers of two; 4096 lanes at most");
  end

  localparam int unsigned BankBits = $clog2(Lanes);
  typedef logic [(Lanes > 1 ? BankBits : 1)-1:0] bank_t;

  // A lane's offset from First is its row times Lanes, plus its bank.
  function automatic bank_t bank_of(addr_t offset);
    return bank_t'(offset % addr_t'(Lanes));
  endfunction

  // The lane of an access that falls into a given bank.
  function automatic addr_t offset_in(addr_t bank, addr_t offset);
    return ((offset + addr_t'(Lanes - 1) - bank) & ~addr_t'(Lanes - 1)) | bank;
  endfunction

  // Whether the memory holds that lane. Judging by the address keeps the adders off this path.
  function automatic logic holds(int bank, addr_t address);
    int lowest, limit;
    lowest = int'(First) + bank - int'(Lanes - 1);
    limit  = lowest + (int'(Size + Lanes - 1) - bank) / int'(Lanes) * int'(Lanes);
    return (int'(address) >= lowest && int'(address) < limit) ||
        int'(address) >= lowest + 2 ** $bits(addr_t);
  endfunction

  addr_t rd_addr, wr_addr, rd_start, wr_start;
  logic [Lanes-1:0] wr_mask, bank_we, bank_re;
  lane_t [Lanes-1:0] wr_data, rd_data, bank_wdata, bank_rdata;
  addr_t [Lanes-1:0] bank_waddr, bank_raddr;
  logic [Readers-1:0] granted_q;
  bank_t rd_bank_q;
  logic reading;

  always_comb begin : arbitrate_writes
    logic taken;
    taken   = 1'b0;
    wr_addr = '0;
    wr_mask = '0;
    wr_data = '0;
    for (int client = 0; client < Writers; client++) begin
      wr_gnt_o[client] = wr_req_i[client] && !taken;
      taken |= wr_req_i[client];
      wr_addr |= wr_gnt_o[client] ? wr_addr_i[client] : '0;
      wr_mask |= wr_gnt_o[client] ? wr_mask_i[client] : '0;
      wr_data |= wr_gnt_o[client] ? wr_data_i[client] : '0;
    end
  end

  always_comb begin : arbitrate_reads
    logic taken;
    taken   = Ports == 1 && wr_req_i != '0;
    rd_addr = '0;
    for (int client = 0; client < Readers; client++) begin
      rd_gnt_o[client] = rd_req_i[client] && !taken;
      taken |= rd_req_i[client];
      rd_addr |= rd_gnt_o[client] ? rd_addr_i[client] : '0;
    end
  end

  assign reading  = rd_gnt_o != '0;
  assign rd_start = rd_addr - addr_t'(First);
  assign wr_start = wr_addr - addr_t'(First);

  for (genvar bank = 0; bank < Lanes; bank++) begin : gen_bank
    addr_t rd_offset, wr_offset;
    bank_t wr_lane;

    assign rd_offset = offset_in(addr_t'(bank), rd_start);
    assign wr_offset = offset_in(addr_t'(bank), wr_start);
    assign wr_lane   = bank_of(addr_t'(bank) - wr_start);

    assign bank_we[bank]    = wr_mask[wr_lane] && holds(bank, wr_addr);
    assign bank_waddr[bank] = wr_offset >> BankBits;
    assign bank_wdata[bank] = wr_data[wr_lane];
    assign bank_re[bank]    = reading && holds(bank, rd_addr);
    assign bank_raddr[bank] = rd_offset >> BankBits;
  end

  kumiko_memory_banks #(
    .Lanes   (Lanes),
    .Depth   ((Size + Lanes - 1) / Lanes),
    .Ports   (Ports),
    .RamWidth(RamWidth),
    .Split   (Split)
  ) u_banks (
    .clk_i,
    .flush_i,
    .wipe_i,
    .we_i   (bank_we),
    .waddr_i(bank_waddr),
    .wdata_i(bank_wdata),
    .re_i   (bank_re),
    .raddr_i(bank_raddr),
    .rdata_o(bank_rdata)
  );

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_rotate
    assign rd_data[lane] = bank_rdata[bank_of(addr_t'(rd_bank_q)+addr_t'(lane))];
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      granted_q <= '0;
      rd_bank_q <= '0;
    end else begin
      granted_q <= rd_gnt_o;
      if (reading) rd_bank_q <= bank_of(rd_start);
    end
  end

  if (Register) begin : gen_register
    always_ff @(posedge clk_i) begin
      if (flush_i) begin
        rd_valid_o <= '0;
        rd_data_o  <= '0;
      end else begin
        rd_valid_o <= granted_q;
        if (granted_q != '0) rd_data_o <= rd_data;
      end
    end
  end else begin : gen_direct
    assign rd_valid_o = granted_q;
    assign rd_data_o  = rd_data;
  end
endmodule
