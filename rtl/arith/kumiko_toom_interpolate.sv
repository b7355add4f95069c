// From the seven points' sums to the result, four coefficients per cycle, modulo 2^13.
//
// The points are values of w0 + w1 x + ... + w6 x^6. Since x^4 = y, the terms w4 to w6 of
// coefficient m belong to beat m + 1, and those of coefficient 63, negated, to beat 0. So the
// caller sends coefficient 63 first, with in_wrapped_i, which gives no beat; then 0 to 63.
// Latency: 4 cycles. Throughput: 1 beat per cycle. in_ready_o comes from a register.
module kumiko_toom_interpolate (
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  logic                     in_valid_i,
  output logic                     in_ready_o,
  input  logic                     in_wrapped_i,
  input  kumiko_toom_pkg::points_t in_data_i,
  output logic                     out_valid_o,
  input  logic                     out_ready_i,
  output logic [3:0][12:0]         out_data_o
);
  typedef logic [12:0] coeff_t;

  typedef struct packed {
    coeff_t w0, w6;
    coeff_t even, odd;            // w2 + w4; w1 + w3 + w5
    coeff_t half_even, half_odd;  // 4 w2 + w4; 16 w1 + 4 w3 + w5
    coeff_t two;                  // w1 + 2 w2 + 4 w3 + 8 w4 + 16 w5
  } parts_t;

  typedef struct packed {
    coeff_t w0, w2, w6, even, odd;
    coeff_t nine_w3;
    coeff_t mixed;  // 15 w1 + 3 w3
  } scaled_t;

  typedef struct packed {coeff_t w0, w1, w2, w3, w4, w6, odd;} terms_t;

  // value / (1 - 2^shift) = value (1 + 2^shift) (1 + 2^(2 shift)) (1 + 2^(4 shift)) ...
  function automatic coeff_t series(coeff_t value, int unsigned shift);
    for (int unsigned s = shift; s < 13; s = s << 1) value += value << s;
    return value;
  endfunction

  // Every division by a power of two is exact, and comes here, while the extra bits last.
  function automatic parts_t separate(kumiko_toom_pkg::points_t p);
    coeff_t w0, w6;
    logic [14:0] halves;
    w0     = 13'(p.zero);
    w6     = 13'(p.infinity);
    halves = 15'(16'(p.half + p.minus_half) >> 1);
    return '{
        w0: w0,
        w6: w6,
        even: 13'(14'(p.one + p.minus_one) >> 1) - w0 - w6,
        odd: 13'(14'(p.one - p.minus_one) >> 1),
        half_even: 13'(15'(halves - p.infinity) >> 2) - (w0 << 4),
        half_odd: 13'(16'(p.half - p.minus_half) >> 2),
        two: 13'(14'(p.two - p.zero) >> 1) - (w6 << 5)
    };
  endfunction

  function automatic scaled_t eliminate(parts_t p);
    coeff_t three_w2, two_odd;
    three_w2 = p.half_even - p.even;
    two_odd  = p.two + (three_w2 << 1) - (p.even << 3);  // w1 + 4 w3 + 16 w5
    return '{
        w0: p.w0,
        w2: series(-three_w2, 2),
        w6: p.w6,
        even: p.even,
        odd: p.odd,
        nine_w3: (p.odd << 4) + p.odd - p.half_odd - two_odd,
        mixed: p.half_odd - p.odd
    };
  endfunction

  function automatic terms_t divide(scaled_t s);
    coeff_t w1, w3;
    w3 = series(s.nine_w3 - (s.nine_w3 << 3), 6);  // 1/9 = (1 - 8) / (1 - 64)
    w1 = series((w3 << 1) + w3 - s.mixed, 4);
    return '{w0: s.w0, w1: w1, w2: s.w2, w3: w3, w4: s.even - s.w2, w6: s.w6, odd: s.odd};
  endfunction

  parts_t parts_q;
  scaled_t scaled_q;
  terms_t terms_q;
  coeff_t [2:0] upper, carried_q;
  logic [2:0] valid_q, wrapped_q;

  assign upper = {terms_q.w6, terms_q.odd - terms_q.w1 - terms_q.w3, terms_q.w4};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {valid_q, wrapped_q, parts_q, scaled_q, terms_q, carried_q} <= '0;
    end else if (in_ready_o) begin
      valid_q   <= {valid_q[1:0], in_valid_i};
      wrapped_q <= {wrapped_q[1:0], in_wrapped_i};
      // The sums change in every cycle of a product: the mask keeps that from the adders.
      if (in_valid_i) parts_q <= separate(in_data_i & {$bits(in_data_i) {in_valid_i}});
      if (valid_q[0]) scaled_q <= eliminate(parts_q);
      if (valid_q[1]) terms_q <= divide(scaled_q);
      for (int i = 0; i < 3; i++) begin
        if (valid_q[2]) carried_q[i] <= wrapped_q[2] ? -upper[i] : upper[i];
      end
    end
  end

  kumiko_fifo #(.Width(4 * 13), .Depth(2)) u_output (
    .clk_i,
    .flush_i(!rst_ni),
    .in_valid_i(valid_q[2] && !wrapped_q[2]),
    .in_ready_o,
    .in_data_i({
      terms_q.w3, terms_q.w2 + carried_q[2], terms_q.w1 + carried_q[1], terms_q.w0 + carried_q[0]
    }),
    .out_valid_o,
    .out_ready_i,
    .out_data_o
  );
endmodule
