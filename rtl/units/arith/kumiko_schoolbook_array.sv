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
  // Rows add one after the other, but four in a chain are too slow: they make two chains.
  localparam bit Split = Rows == 4;

  // A sign, and an index into `multiples` below. 1 to 4 share the first four places, so that a
  // cell's choice is one 4:1 multiplexer, and then a choice among that, 0 and 5.
  typedef logic [3:0] digit_t;
  localparam digit_t Sign = 4'b1000;

  digit_t secret_q[256], secret_d[256];
  logic [12:0] sums_q[256], sums_d[256];

  always_comb begin
    for (int i = 0; i < Group; i++) sum_o[i] = sums_q[i];
  end

  // A coefficient that passes x^255, in either direction, changes its sign.
  always_comb begin
    for (int i = 0; i < 256; i++) begin
      if (switch_i) secret_d[i] = secret_i[(i+Zeros)%256] ^ (i + Zeros >= 256 ? Sign : '0);
      else secret_d[i] = secret_q[(i+256-Rows)%256] ^ (i < Rows ? Sign : '0);
    end
  end

  // The second chain's first row has nothing to add to, and so no adder. Its negative terms are
  // only inverted, and the 1 that each lacks is the carry into the adder that joins the chains.
  logic [255:0] lacks_one;

  generate
    if (!Split) begin : gen_one_chain
      assign lacks_one = '0;
    end

    for (genvar r = 0; r < Rows; r++) begin : gen_row
      logic [12:0] once_q, thrice_q, five_q, multiples[8];
      logic [12:0] earlier[256], sums[256];
      digit_t      digits[256], taken[256];

      assign multiples = '{once_q << 2, once_q, once_q << 1, thrice_q, '0, five_q, '0, five_q};

      // Between steps the multiples are zero, so the accumulators need no enable.
      always_ff @(posedge clk_i) begin
        once_q   <= step_i ? factor_i[r] : '0;
        thrice_q <= step_i ? factor_i[r] + (factor_i[r] << 1) : '0;
        five_q   <= step_i ? factor_i[r] + (factor_i[r] << 2) : '0;
      end

      always_comb begin
        for (int i = 0; i < 256; i++) begin
          digits[i] = secret_q[(i+256-r)%256] ^ (i < r ? Sign : '0);
          taken[i]  = Split && r == 2 ? digits[i] & ~Sign : digits[i];
        end
      end

      if (r == 0) begin : gen_first
        assign earlier = sums_q;
      end else if (Split && r == 2) begin : gen_second_chain
        assign earlier = '{default: '0};
        always_comb for (int i = 0; i < 256; i++) lacks_one[i] = (digits[i] & Sign) != '0;
      end else if (Split && r == 3) begin : gen_after_the_inversion
        always_comb begin
          for (int i = 0; i < 256; i++) earlier[i] = gen_row[2].sums[i] ^ {13{lacks_one[i]}};
        end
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
  endgenerate

  always_comb begin
    for (int i = 0; i < 256; i++) begin
      if (drain_i) sums_d[i] = i + Group < 256 ? sums_q[(i+Group)%256] : '0;
      else if (!Split) sums_d[i] = gen_row[Rows-1].sums[i];
      else sums_d[i] = gen_row[Rows-1].sums[i] + gen_row[(Rows-1)/2].sums[i] + 13'(lacks_one[i]);
    end
  end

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
