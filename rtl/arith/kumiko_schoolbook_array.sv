// 256 accumulators, each with Rows multiply-accumulate cells, and the secret that rotates past
// them. A step adds the sum over r of factor_i[r] * x^r * secret, then multiplies the secret by
// x^Rows, modulo x^256 + 1. It takes effect on the second rising edge from step_i.
module kumiko_schoolbook_array #(
  parameter int unsigned Rows  = 1,
  parameter int unsigned N     = 4,
  parameter int unsigned Group = 16
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   push_i,    // append secret_i to the next secret
  input  logic [    N-1:0][ 3:0] secret_i,  // -5..5
  input  logic                   switch_i,  // a step in this cycle starts on the next secret
  input  logic                   step_i,
  input  logic [ Rows-1:0][12:0] factor_i,
  input  logic                   drain_i,   // drop sum_o and move down; never right after step_i
  output logic [Group-1:0][12:0] sum_o,     // the lowest accumulators
  output logic                   active_o
);
  // The feed puts this many zeros before a factor; the secret starts divided by x as often.
  localparam int unsigned Zeros = (Rows - 256 % Rows) % Rows;
  // Rows add one after the other, but four in a chain are too slow: they make two chains.
  localparam bit Split = Rows == 4;

  // A sign, and an index into `multiples` below. 1 to 4 share the first four places, so that a
  // cell's choice is one 4:1 multiplexer, and then a choice among that, 0 and 5.
  typedef logic [3:0] digit_t;
  localparam digit_t Sign = 4'b1000;

  function automatic digit_t encode(logic [3:0] value);
    logic [2:0] size;
    size = value[3] ? -value[2:0] : value[2:0];
    return {value[3], size[2] ^ (size[1:0] == 2'd0), size[1:0]};
  endfunction

  digit_t [N-1:0] pushed;
  digit_t [255:0] next_q;
  digit_t secret_q[256], secret_d[256];
  logic [12:0] sums_q[256], sums_d[256];

  always_comb begin
    for (int i = 0; i < N; i++) pushed[i] = encode(secret_i[i]);
    for (int i = 0; i < Group; i++) sum_o[i] = sums_q[i];
  end

  always_comb begin
    for (int i = 0; i < 256; i++) begin
      if (switch_i) secret_d[i] = next_q[(i+Zeros)%256] ^ (i + Zeros >= 256 ? Sign : '0);
      else secret_d[i] = secret_q[(i+256-Rows)%256] ^ (i < Rows ? Sign : '0);
    end
  end

  for (genvar r = 0; r < Rows; r++) begin : gen_row
    logic [12:0] factor, once_q, thrice_q, five_q, multiples[8], sums[256], earlier[256];
    digit_t digits[256];

    // Between steps the multiples are zero, so the accumulators need no enable.
    assign factor = step_i ? factor_i[r] : '0;
    assign multiples = '{once_q << 2, once_q, once_q << 1, thrice_q, '0, five_q, '0, five_q};

    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) {once_q, thrice_q, five_q} <= '0;
      else {once_q, thrice_q, five_q} <= {factor, factor + (factor << 1), factor + (factor << 2)};
    end

    always_comb begin
      for (int i = 0; i < 256; i++) digits[i] = secret_q[(i+256-r)%256] ^ (i < r ? Sign : '0);
    end

    if (r == 0) begin : gen_first
      assign earlier = sums_q;
    end else if (Split && r == 2) begin : gen_second_chain
      assign earlier = '{default: '0};
    end else begin : gen_chained
      assign earlier = gen_row[r-1].sums;
    end

    kumiko_mac_row u_row (
      .multiples_i(multiples),
      .digits_i   (digits),
      .sums_i     (earlier),
      .sums_o     (sums)
    );
  end

  always_comb begin
    for (int i = 0; i < 256; i++) begin
      if (drain_i) sums_d[i] = i + Group < 256 ? sums_q[(i+Group)%256] : '0;
      else sums_d[i] = gen_row[Rows-1].sums[i] + (Split ? gen_row[(Rows-1)/2].sums[i] : '0);
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      active_o <= 1'b0;
      next_q   <= '0;
      secret_q <= '{default: '0};
      sums_q   <= '{default: '0};
    end else begin
      active_o <= step_i;
      if (push_i) next_q <= {pushed, next_q[255:N]};
      if (switch_i || active_o) secret_q <= secret_d;
      sums_q <= sums_d;
    end
  end
endmodule
