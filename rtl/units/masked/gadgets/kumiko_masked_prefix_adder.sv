// SPDX-License-Identifier: Apache-2.0
// a + b, on numbers in two XOR shares: Sklansky's tree of carries, with one level in each stage.
// A number that one side alone knows enters as (v, 0) or (0, v). Width is at least 2.
// Latency: 1 + log2(Width) enabled cycles. Throughput: 1 sum per cycle.
//
// After level n, each bit knows whether the bits from the start of its block of 2^n up to itself
// generate a carry, and whether they would propagate one.
(* keep_hierarchy = "yes" *)
module kumiko_masked_prefix_adder
  import kumiko_masked_pkg::*;
#(
  parameter  int unsigned Width  = 25,
  localparam int unsigned Levels = $clog2(Width),
  localparam int unsigned Gates  = prefix_gates(Width, Levels + 1, 0)
) (
  input  logic                  clk_i,
  input  logic                  enable_i,
  input  logic [Gates-1:0][1:0] random_i,

  input  logic [1:0][Width-1:0] a_i,
  input  logic [1:0][Width-1:0] b_i,
  output logic [1:0][Width-1:0] sum_o,
  output logic [1:0]            carry_o
);
  generate
    for (genvar level = 0; level <= Levels; level++) begin : gen_level
      for (genvar n = 0; n < Width; n++) begin : gen_bit
        localparam int unsigned Gate  = prefix_gates(Width, level, n);
        localparam int unsigned Count = prefix_gates_at(level, n);

        logic [1:0] generates, propagates, half_sum_q;
        logic       unused_late;  // nothing lies below a block that starts at bit 0

        assign unused_late = ^propagates;

        if (level == 0) begin : gen_first
          logic [1:0] a, b;

          assign {a, b}     = {a_i[1][n], a_i[0][n], b_i[1][n], b_i[0][n]};
          assign propagates = half_sum_q;

          (* keep *) always_ff @(posedge clk_i) if (enable_i) half_sum_q <= a ^ b;

          kumiko_masked_and u_generates (
            .clk_i,
            .enable_i,
            .random_i(random_i[Gate]),
            .a_i     (a),
            .b_i     (b),
            .addend_i(2'b00),
            .result_o(generates)
          );
        end else begin : gen_later
          logic [1:0] own_generates, own_propagates;

          assign own_generates  = gen_level[level-1].gen_bit[n].generates;
          assign own_propagates = gen_level[level-1].gen_bit[n].propagates;

          (* keep *) always_ff @(posedge clk_i) begin
            if (enable_i) half_sum_q <= gen_level[level-1].gen_bit[n].half_sum_q;
          end

          if (Count == 0) begin : gen_lower_half
            logic [1:0] generates_q, propagates_q;

            assign {generates, propagates} = {generates_q, propagates_q};

            always_ff @(posedge clk_i) begin
              if (enable_i) {generates_q, propagates_q} <= {own_generates, own_propagates};
            end
          end else begin : gen_upper_half
            localparam int unsigned Below = (n >> level - 1 << level - 1) - 1;  // the lower's top

            kumiko_masked_and u_generates (
              .clk_i,
              .enable_i,
              .random_i(random_i[Gate]),
              .a_i     (own_propagates),
              .b_i     (gen_level[level-1].gen_bit[Below].generates),
              .addend_i(own_generates),
              .result_o(generates)
            );

            if (Count == 1) begin : gen_complete
              assign propagates = '0;
            end else begin : gen_open
              kumiko_masked_and u_propagates (
                .clk_i,
                .enable_i,
                .random_i(random_i[Gate+1]),
                .a_i     (own_propagates),
                .b_i     (gen_level[level-1].gen_bit[Below].propagates),
                .addend_i(2'b00),
                .result_o(propagates)
              );
            end
          end
        end
      end
    end

    for (genvar n = 0; n < Width; n++) begin : gen_sum
      logic [1:0] carry;

      if (n == 0) begin : gen_lowest
        assign carry = '0;
      end else begin : gen_higher
        assign carry = gen_level[Levels].gen_bit[n-1].generates;
      end

      assign {sum_o[1][n], sum_o[0][n]} = gen_level[Levels].gen_bit[n].half_sum_q ^ carry;
    end
  endgenerate

  assign carry_o = gen_level[Levels].gen_bit[Width-1].generates;
endmodule
