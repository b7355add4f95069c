// SPDX-License-Identifier: Apache-2.0
// Under any stalls, the compactor and the beat queue give exactly the kept candidates, in order, N
// at a time and without delay, and drop those past a polynomial's end. The reference numbers the
// candidates that count, and follows one of them, chosen freely, to its beat and place.
module prove_compactor #(
  parameter int unsigned N     = 2,
  parameter int unsigned Width = 2,
  parameter int unsigned Beats = 2
) (
  input logic                    clk_i,
  input logic                    flush_i,
  input logic [N-1:0]            in_keep_i,
  input logic [N-1:0][Width-1:0] in_data_i,
  input logic                    out_ready_i,
  input logic [N-1:0]            follow_i
);
  logic started_q = 1'b0;
  logic flush, advance, ends_o, last, out_valid_o, out_last;
  logic [N-1:0] push;
  logic [N-1:0][Width-1:0] routed, out_data_o;

  assign flush = flush_i || !started_q;

  kumiko_compactor #(.N(N), .Width(Width), .Beats(Beats)) u_compactor (
    .*,
    .flush_i   (flush),
    .enable_i  (advance),
    .out_push_o(push),
    .out_data_o(routed),
    .out_last_o(last)
  );

  kumiko_beat_queue #(.N(N), .Width(Width)) u_queue (
    .*,
    .flush_i   (flush),
    .in_ready_o(advance),
    .in_push_i (push),
    .in_data_i (routed),
    .in_tag_i  (last),
    .out_tag_o (out_last)
  );

  typedef logic [$clog2(N*Beats)+1:0] count_t;

  count_t made, made_q;  // coefficients of this polynomial
  count_t queued, queued_q;  // coefficients that are yet to leave
  count_t place, place_q;  // how many of them go before the one that is followed
  logic [$clog2(Beats)-1:0] given_q;
  logic [N-1:0] counts, counts_q;
  logic [Width-1:0] value, value_q;
  logic following, following_q, pop;

  assign pop = out_valid_o && out_ready_i;

  always_comb begin
    made = made_q;
    for (int i = 0; i < N; i++) begin
      counts[i] = in_keep_i[i] && made < N * Beats;
      made += counts[i];
    end

    {queued, following, place, value} = {queued_q, following_q, place_q, value_q};
    for (int i = 0; i < N; i++) begin
      if (advance && counts_q[i]) begin
        if (follow_i[i] && !following) {following, place, value} = {1'b1, queued, in_data_i[i]};
        queued += 1;
      end
    end

    if (started_q) begin
      assert (ends_o == (made == N * Beats));
      assert (out_valid_o == (queued_q >= N));
      assert (advance == (queued_q < 2 * N));
      if (out_valid_o) assert (out_last == (given_q == '1));
      if (out_valid_o && following_q && place_q < N) assert (out_data_o[place_q] == value_q);
    end
  end

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (advance) {made_q, counts_q} <= {count_t'(made % (N * Beats)), counts};
    queued_q    <= pop ? queued - N : queued;
    place_q     <= pop ? place - N : place;
    following_q <= following && !(pop && place < N);
    value_q     <= value;
    given_q     <= given_q + pop;
    if (flush) {made_q, counts_q, queued_q, following_q, given_q} <= '0;
  end
endmodule
