// Under any stalls, a FIFO loses, invents and reorders nothing, has room for Depth words, and
// offers its oldest word within its latency. The RAM starts with any contents.
module prove_fifo #(
  parameter int unsigned Width = 2,
  parameter int unsigned Depth = 2,
  parameter int unsigned Ram   = 0
) (
  input logic             clk_i,
  input logic             in_valid_i,
  input logic [Width-1:0] in_data_i,
  input logic             out_ready_i
);
  logic rst_ni = 1'b0;
  logic in_ready_o, out_valid_o, push, pop;
  logic [Width-1:0] out_data_o;
  logic [Depth+Ram-1:0][Width-1:0] queue_q;
  logic [$clog2(Depth+3)-1:0] count_q = '0;
  logic pushed_q = 1'b0;

  if (Ram != 0) begin : gen_ram
    kumiko_ram_fifo #(.Width(Width), .Depth(Depth)) u_dut (.*, .flush_i(!rst_ni), .wipe_i('0));
  end else begin : gen_flip_flops
    kumiko_fifo #(.Width(Width), .Depth(Depth)) u_dut (.*, .flush_i(!rst_ni));
  end

  assign push = rst_ni && in_valid_i && in_ready_o;
  assign pop  = out_valid_o && out_ready_i;

  always_ff @(posedge clk_i) begin
    rst_ni   <= 1'b1;
    pushed_q <= push;
    count_q  <= count_q + push - pop;
    if (pop) queue_q <= queue_q >> Width;
    if (push) queue_q[count_q-pop] <= in_data_i;
  end

  always_comb begin
    assert (count_q <= Depth + Ram);
    if (count_q < Depth) assert (in_ready_o);
    assert (out_valid_o == count_q > (Ram != 0 && pushed_q));
    if (out_valid_o) assert (out_data_o == queue_q[0]);
  end
endmodule
