// Count RAMs side by side, each with ports of its own (see kumiko_ram for their timing).
// It recurses rather than loops, so that no RAM has brackets in its hierarchical name: when the
// RAMs are cut out as macros their names become port names, and OpenSTA 2.0 crashes on those.
module kumiko_ram_banks #(
  parameter  int unsigned Count     = 2,
  parameter  int unsigned Width     = 64,
  parameter  int unsigned Depth     = 1024,
  parameter  int unsigned Ports     = 2,
  localparam int unsigned AddrWidth = Depth > 1 ? $clog2(Depth) : 1
) (
  input  logic                            clk_i,
  input  kumiko_pkg::wipe_t               wipe_i,
  input  logic [Count-1:0]                we_i,
  input  logic [Count-1:0][AddrWidth-1:0] waddr_i,
  input  logic [Count-1:0][    Width-1:0] wdata_i,
  input  logic [Count-1:0]                re_i,
  input  logic [Count-1:0][AddrWidth-1:0] raddr_i,
  output logic [Count-1:0][    Width-1:0] rdata_o
);
  localparam int unsigned Half = Count / 2;

  if (Count == 1) begin : gen_one
    kumiko_ram #(.Width(Width), .Depth(Depth), .Ports(Ports)) u_ram (
      .clk_i, .wipe_i, .we_i, .waddr_i, .wdata_i, .re_i, .raddr_i, .rdata_o
    );
  end else begin : gen_two
    kumiko_ram_banks #(.Count(Half), .Width(Width), .Depth(Depth), .Ports(Ports)) u_low (
      .clk_i,
      .wipe_i,
      .we_i   (we_i[Half-1:0]),
      .waddr_i(waddr_i[Half-1:0]),
      .wdata_i(wdata_i[Half-1:0]),
      .re_i   (re_i[Half-1:0]),
      .raddr_i(raddr_i[Half-1:0]),
      .rdata_o(rdata_o[Half-1:0])
    );
    kumiko_ram_banks #(.Count(Count - Half), .Width(Width), .Depth(Depth), .Ports(Ports)) u_high (
      .clk_i,
      .wipe_i,
      .we_i   (we_i[Count-1:Half]),
      .waddr_i(waddr_i[Count-1:Half]),
      .wdata_i(wdata_i[Count-1:Half]),
      .re_i   (re_i[Count-1:Half]),
      .raddr_i(raddr_i[Count-1:Half]),
      .rdata_o(rdata_o[Count-1:Half])
    );
  end
endmodule
