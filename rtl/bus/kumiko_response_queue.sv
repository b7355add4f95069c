// A queue of bus responses. Unlike kumiko_fifo it shifts, so that its output is a register and a
// word that has left, which may be part of a secret, leaves no copy behind.
// Latency: 1 cycle. Throughput: 1 word per cycle. The caller must not push when it is full.
module kumiko_response_queue #(
  parameter int unsigned Width = 1,
  parameter int unsigned Depth = 2
) (
  input  logic             clk_i,
  input  logic             rst_ni,
  input  logic             push_i,
  input  logic [Width-1:0] data_i,
  output logic             out_valid_o,
  input  logic             out_ready_i,
  output logic [Width-1:0] out_data_o
);
  logic [Depth-1:0][Width-1:0] words_q, shifted;
  logic [Depth-1:0] used_q, kept, target;  // the used places are the lowest ones
  logic pop;

  assign pop         = out_valid_o && out_ready_i;
  assign kept        = pop ? used_q >> 1 : used_q;
  assign target      = push_i ? ~kept & {kept[Depth-2:0], 1'b1} : '0;
  assign shifted     = words_q >> Width;
  assign out_valid_o = used_q[0];
  assign out_data_o  = words_q[0];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      used_q  <= '0;
      words_q <= '0;
    end else begin
      used_q <= kept | target;
      for (int i = 0; i < Depth; i++) begin
        if (target[i] || pop) words_q[i] <= target[i] ? data_i : shifted[i];
      end
    end
  end
endmodule
