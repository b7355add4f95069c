// Every RAM of the design is an instance of this module: the one place to put an ASIC macro.
// A read takes one cycle, and rdata_o holds until the next. Reading a word in the cycle in which
// it is written may give anything. With Ports = 1 the caller never reads and writes at once.
// wipe_i overrides both ports: it clears the words and then the output register.
module kumiko_ram #(
  parameter  int unsigned Width     = 64,
  parameter  int unsigned Depth     = 1024,
  parameter  int unsigned Ports     = 2,
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1
) (
  input  logic                 clk_i,
  input  kumiko_pkg::wipe_t    wipe_i,
  input  logic                 we_i,
  input  logic [AddrWidth-1:0] waddr_i,
  input  logic [    Width-1:0] wdata_i,
  input  logic                 re_i,
  input  logic [AddrWidth-1:0] raddr_i,
  output logic [    Width-1:0] rdata_o
);
  if (Depth > 2 ** $bits(wipe_i.addr) || Ports < 1 || Ports > 2) begin : gen_refuse
    $error("kumiko_ram: Depth must be at most 4096, and Ports 1 or 2");
  end

  logic [Width-1:0] words_q[Depth];
  logic [Width-1:0] wdata;
  logic [AddrWidth-1:0] waddr, raddr;
  logic we, re, unused_wipe;

  assign we          = wipe_i.write || (we_i && !wipe_i.read);
  assign re          = wipe_i.read || re_i;
  assign waddr       = wipe_i.write ? wipe_i.addr[AddrWidth-1:0] : waddr_i;
  assign raddr       = wipe_i.read ? '0 : raddr_i;
  assign wdata       = wipe_i.write ? '0 : wdata_i;
  assign unused_wipe = ^wipe_i.addr;  // a small RAM is simply swept several times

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
endmodule
