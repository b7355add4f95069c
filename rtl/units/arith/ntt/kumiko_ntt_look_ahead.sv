// SPDX-License-Identifier: Apache-2.0
// Gives the banks that the wanted step reads, early in the cycle.
//
// With single ports, those banks decide whether the step starts. A paired build takes too long to
// find a step's words and then their banks. So this module follows the count of kumiko_ntt_control,
// and finds each step's bank a step ahead.
module kumiko_ntt_look_ahead
  import kumiko_ntt_pkg::*;
#(
  parameter build_t Build = DefaultBuild
) (
  input  logic         clk_i,
  input  logic         flush_i,

  input  step_t        wanted_i,
  input  logic         issue_i,
  output banks_t [2:0] needed_o   // in the step's stages 0 to 2
);
  localparam word_t LastWord = word_t'(256 / Build.lanes - 1);

  word_t count_d, count_q, next_word;
  word_t stand_in_q;  // a word of row 0 in the bank of the wanted step's word
  word_t mate_flip;   // turns that into one in the bank of its mate
  banks_t word_bank, mate_bank;
  logic [1:0] halvings;
  logic two_steps, unused_fields;

  assign two_steps     = wanted_i.paired && wanted_i.product;
  assign halvings      = wanted_i.clears ? 2'd2 : 2'(wanted_i.transform) + 2'(wanted_i.twins);
  assign unused_fields = ^wanted_i;

  // After a pass this wraps to 0, and every pass begins at word 0.
  assign count_d = (count_q + word_t'(1)) & (LastWord >> halvings);

  always_comb begin
    next_word = pointwise_word(Build, wanted_i.paired, two_steps ? count_d >> 1 : count_d);
    mate_flip = two_steps && !wanted_i.second ? twisted(Build, LastWord / 2 + word_t'(1)) : '0;
    for (int level = 0; level < 8; level++) begin
      if (wanted_i.transform && wanted_i.level == level_t'(level)) begin
        next_word = transform_word(Build, pair_bit(Build, level), count_d);
        mate_flip = twisted(Build, word_t'(1) << pair_bit(Build, level));
      end
    end
  end

  function automatic word_t in_row_zero(word_t word);
    return word & word_t'(2 ** bank_bits(Build) - 1);
  endfunction

  always_ff @(posedge clk_i) begin
    if (flush_i) {count_q, stand_in_q} <= '0;
    else if (issue_i) {count_q, stand_in_q} <= {count_d, in_row_zero(twisted(Build, next_word))};
  end

  assign word_bank = bank_of(Build, stand_in_q);
  assign mate_bank = bank_of(Build, stand_in_q ^ in_row_zero(mate_flip));

  assign needed_o[0] = wanted_i.clears ? '0 : word_bank | (wanted_i.transform ? mate_bank : '0);
  assign needed_o[1] = wanted_i.reads_factor ? mate_bank : '0;
  assign needed_o[2] = wanted_i.reads_addend ? word_bank : '0;
endmodule
