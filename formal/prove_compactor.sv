// The compactor gives exactly the kept candidates, in order, N at a time.
module prove_compactor #(
  parameter int unsigned N     = 2,
  parameter int unsigned Width = 2
) (
  input logic                    clk_i,
  input logic                    clear_i,
  input logic                    step_i,
  input logic [N-1:0]            in_keep_i,
  input logic [N-1:0][Width-1:0] in_data_i
);
  logic rst_ni = 1'b0;
  logic out_full_o;
  logic [N-1:0][Width-1:0] out_data_o, queue_q;
  logic [2*N-1:0][Width-1:0] queue;
  logic [$clog2(N):0] count;
  logic [$clog2(N)-1:0] count_q = '0;

  kumiko_compactor #(.N(N), .Width(Width)) u_dut (.*, .flush_i(!rst_ni));

  always_comb begin
    queue = queue_q;
    count = count_q;
    for (int i = 0; i < N; i++) begin
      if (in_keep_i[i]) queue[count] = in_data_i[i];
      count += in_keep_i[i];
    end
    assert (out_full_o == count >= N);
    if (out_full_o) assert (out_data_o == queue[N-1:0]);

    // What makes the claims above inductive.
    assert (u_dut.fill_q == count_q);
    for (int i = 0; i < N; i++) if (i < count_q) assert (out_data_o[i] == queue_q[i]);
  end

  always_ff @(posedge clk_i) begin
    rst_ni <= 1'b1;
    if (rst_ni && step_i) begin
      queue_q <= count >= N ? queue[2*N-1:N] : queue[N-1:0];
      count_q <= count % N;
    end
    if (clear_i) count_q <= '0;
  end
endmodule
