// Depth lanes of the byte memory, made of Split x (64 / RamWidth) RAM instances: a lane lies
// across 64 / RamWidth of them, and consecutive lanes take turns among the Split groups.
// rdata_o follows re_i by one cycle; it is zero in every other cycle.
module kumiko_memory_bank
  import kumiko_pkg::*;
#(
  parameter int unsigned Depth    = 1024,
  parameter int unsigned Ports    = 2,
  parameter int unsigned RamWidth = 64,
  parameter int unsigned Split    = 1
) (
  input  logic  clk_i,
  input  logic  rst_ni,
  input  wipe_t wipe_i,
  input  logic  we_i,
  input  addr_t waddr_i,  // below Depth
  input  lane_t wdata_i,
  input  logic  re_i,
  input  addr_t raddr_i,  // below Depth
  output lane_t rdata_o
);
  localparam int unsigned RamDepth = (Depth + Split - 1) / Split;
  localparam int unsigned AddrWidth = RamDepth > 1 ? $clog2(RamDepth) : 1;

  logic [Split-1:0] we, re, read_q;
  lane_t rdata[Split];

  for (genvar group = 0; group < Split; group++) begin : gen_group
    assign we[group] = we_i && (waddr_i & addr_t'(Split - 1)) == addr_t'(group);
    assign re[group] = re_i && (raddr_i & addr_t'(Split - 1)) == addr_t'(group);

    for (genvar low = 0; low < 64; low += RamWidth) begin : gen_slice
      kumiko_ram #(.Width(RamWidth), .Depth(RamDepth), .Ports(Ports)) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (we[group]),
        .waddr_i(waddr_i[$clog2(Split)+:AddrWidth]),
        .wdata_i(wdata_i[low+:RamWidth]),
        .re_i   (re[group]),
        .raddr_i(raddr_i[$clog2(Split)+:AddrWidth]),
        .rdata_o(rdata[group][low+:RamWidth])
      );
    end
  end

  always_comb begin
    rdata_o = '0;
    for (int group = 0; group < Split; group++) rdata_o |= read_q[group] ? rdata[group] : '0;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) read_q <= '0;
    else read_q <= re;
  end
endmodule
