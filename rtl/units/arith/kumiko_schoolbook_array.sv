// SPDX-License-Identifier: Apache-2.0
// 256 accumulators, each with Rows multiply-accumulate cells, and the secret that rotates past
// them. A step adds the sum over r of factor_i[r] * x^r * secret, then multiplies the secret by
// x^Rows, modulo x^256 + 1. It takes effect on the second rising edge from step_i.
module kumiko_schoolbook_array #(
  parameter int unsigned Rows  = 1,
  parameter int unsigned Group = 16
) (
  input  logic                   clk_i,
  input  logic                   flush_i,
  output logic                   active_o,

  input  logic [255:0][3:0]      secret_i,  // digits, from kumiko_schoolbook_secret
  input  logic                   switch_i,  // a step in this cycle starts on secret_i

  input  logic                   step_i,
  input  logic [Rows-1:0][12:0]  factor_i,

  input  logic                   drain_i,   // drop sum_o and move down; never right after step_i
  output logic [Group-1:0][12:0] sum_o      // the lowest accumulators
);
  // The feed puts this many zeros before a factor; the secret starts divided by x as often.
  localparam int unsigned Zeros = (Rows - 256 % Rows) % Rows;
  // Rows add one after the other, but four in a chain are too slow: they make two pairs,
  // which one carry-save addition joins with the accumulator.
  localparam bit Paired = Rows == 4;

  // A sign, and an index into `multiples` below. 1 to 4 share the first four places, so that a
  // cell's choice is one 4:1 multiplexer, and then a choice among that, 0 and 5.
  typedef logic [3:0] digit_t;
  localparam digit_t Sign = 4'b1000;

  digit_t secret_q[256], secret_d[256];
  logic [12:0] sums_q[256], sums_d[256], moved[256];
  logic adds;

  assign adds = step_i && !(Paired && flush_i);  // the pairs must be zero when a flush drains

  always_comb begin
    for (int i = 0; i < Group; i++) sum_o[i] = sums_q[i];
    for (int i = 0; i < 256; i++) moved[i] = i + Group < 256 ? sums_q[(i+Group)%256] : '0;
  end

  // A coefficient that passes x^255, in either direction, changes its sign.
  always_comb begin
    for (int i = 0; i < 256; i++) begin
      if (switch_i) secret_d[i] = secret_i[(i+Zeros)%256] ^ (i + Zeros >= 256 ? Sign : '0);
      else secret_d[i] = secret_q[(i+256-Rows)%256] ^ (i < Rows ? Sign : '0);
    end
  end

  generate
    for (genvar r = 0; r < Rows; r++) begin : gen_row
      // The first row of a pair has nothing to add to, and so no adder. Its negative terms are only
      // inverted, and the 1 that each lacks is a carry into the last addition.
      localparam bit OpensPair = Paired && r % 2 == 0;

      logic [12:0] once_q, thrice_q, five_q, multiples[8];
      logic [12:0] earlier[256], sums[256];
      digit_t      digits[256], taken[256];

      assign multiples = '{once_q << 2, once_q, once_q << 1, thrice_q, '0, five_q, '0, five_q};

      // Between steps the multiples are zero, so the accumulators need no enable.
      always_ff @(posedge clk_i) begin
        once_q   <= adds ? factor_i[r] : '0;
        thrice_q <= adds ? factor_i[r] + (factor_i[r] << 1) : '0;
        five_q   <= adds ? factor_i[r] + (factor_i[r] << 2) : '0;
      end

      always_comb begin
        for (int i = 0; i < 256; i++) begin
          digits[i] = secret_q[(i+256-r)%256] ^ (i < r ? Sign : '0);
          taken[i]  = OpensPair ? digits[i] & ~Sign : digits[i];
        end
      end

      if (OpensPair) begin : gen_opens_pair
        logic [255:0] lacks_one;

        assign earlier = '{default: '0};
        always_comb for (int i = 0; i < 256; i++) lacks_one[i] = (digits[i] & Sign) != '0;
      end else if (Paired) begin : gen_closes_pair
        logic [255:0] lacks_one;

        assign lacks_one = gen_row[r-1].gen_opens_pair.lacks_one;
        always_comb begin
          for (int i = 0; i < 256; i++) earlier[i] = gen_row[r-1].sums[i] ^ {13{lacks_one[i]}};
        end
      end else if (r == 0) begin : gen_first
        assign earlier = sums_q;
      end else begin : gen_chained
        assign earlier = gen_row[r-1].sums;
      end

      // A single row has time to spare.
      kumiko_mac_row #(.Pieces(Rows == 1 ? 3 : 1)) u_row (
        .multiples_i(multiples),
        .digits_i   (taken),
        .sums_i     (earlier),
        .sums_o     (sums)
      );
    end

    if (Paired) begin : gen_join_pairs
      // A drain adds only zeros, so its multiplexer can go before the addition, off the slow path.
      always_comb begin
        for (int i = 0; i < 256; i++) begin
          logic [12:0] kept, first, second, parity, majority, carries;
          logic        carry_in;
          kept      = drain_i ? moved[i] : sums_q[i];
          first     = gen_row[1].sums[i];
          second    = gen_row[3].sums[i];
          parity    = kept ^ first ^ second;
          majority  = (kept & first) | (kept & second) | (first & second);
          carries   = (majority << 1) | 13'(gen_row[0].gen_opens_pair.lacks_one[i]);
          carry_in  = gen_row[2].gen_opens_pair.lacks_one[i];
          sums_d[i] = carries + parity + 13'(carry_in);
        end
      end
    end else begin : gen_one_chain
      always_comb begin
        for (int i = 0; i < 256; i++) sums_d[i] = drain_i ? moved[i] : gen_row[Rows-1].sums[i];
      end
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    active_o <= step_i && !flush_i;
    if (switch_i || active_o) secret_q <= secret_d;
    sums_q <= sums_d;
  end

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    no_drain_right_after_a_step: assert (!(drain_i && active_o));
  end
`endif
endmodule
