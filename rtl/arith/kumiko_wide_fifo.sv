// A kumiko_ram_fifo of any width, as narrower ones that run in step. Each has its own pointers,
// and so its own write enable: one enable for hundreds of bits would set the clock period.
// It recurses rather than loops, for the reason that kumiko_ram_banks gives.
module kumiko_wide_fifo #(
  parameter int unsigned Width = 208,
  parameter int unsigned Depth = 16
) (
  input  logic              clk_i,
  input  logic              rst_ni,
  input  kumiko_pkg::wipe_t wipe_i,
  input  logic              in_valid_i,
  output logic              in_ready_o,
  input  logic [Width-1:0]  in_data_i,
  output logic              out_valid_o,
  input  logic              out_ready_i,
  output logic [Width-1:0]  out_data_o
);
  localparam int unsigned Widest = 112;

  if (Width <= Widest) begin : gen_one
    kumiko_ram_fifo #(.Width(Width), .Depth(Depth)) u_fifo (.*, .flush_i(!rst_ni));
  end else begin : gen_two
    localparam int unsigned Half = Width / 2;
    logic unused_ready, unused_valid;

    kumiko_wide_fifo #(.Width(Half), .Depth(Depth)) u_low (
      .*,
      .in_data_i (in_data_i[Half-1:0]),
      .out_data_o(out_data_o[Half-1:0])
    );
    kumiko_wide_fifo #(.Width(Width - Half), .Depth(Depth)) u_high (
      .*,
      .in_ready_o (unused_ready),
      .in_data_i  (in_data_i[Width-1:Half]),
      .out_valid_o(unused_valid),
      .out_data_o (out_data_o[Width-1:Half])
    );
  end
endmodule
