// Turns arithmetic commands into one step per cycle, and follows each step down the pipeline.
//
// A transform's step reads two words at once and writes both at StageWrite. A pointwise step reads
// operand a, then b a cycle later, then the addend; it visits the words in an order that takes the
// four banks in turn, so those reads never meet. A step waits only when it is a transform's first
// and such a read is still due. No hazard needs a check: wherever one layer or command reads what
// the one before it wrote, the read comes at least 64 / Butterflies >= 8 steps after the writing
// step, which writes 7 cycles after it starts.
module kumiko_ntt_control
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter primes_t     Primes      = '{kem: 1'b1, dsa: 1'b1, wide_bits: 32'd0},
  parameter int unsigned Butterflies = 2
) (
  input  logic     clk_i,
  input  logic     flush_i,
  input  logic     cmd_valid_i,
  input  command_t cmd_i,
  output logic     taken_o,
  output logic     done_o,
  output step_t    read_o,         // the step that starts in this cycle
  output steps_t   steps_o,
  output access_t  read_lower_o,   // a transform's lower word, or the addend
  output access_t  read_upper_o,   // a transform's upper word, or operand a
  output access_t  read_factor_o,  // operand b
  output access_t  write_lower_o,  // from registers
  output access_t  write_upper_o
);
  localparam int unsigned LaneBits = $clog2(Butterflies);
  localparam word_t LastWord = word_t'(256 / Butterflies - 1);
  localparam bit Wide = Primes.wide_bits != 0;

  // The bit in which a transform's two words differ. Layers inside a word could pair any two; with
  // bit 1, bit 0 alternates from step to step and leaves every other bank to the loader and storer.
  function automatic word_t pair_bit(layer_t layer);
    return layer < layer_t'(LaneBits) ? word_t'(2) : word_t'(1) << (layer - layer_t'(LaneBits));
  endfunction

  // Makes the flags of primes that are not built into constants, for every stage's logic to drop.
  function automatic step_t pruned(step_t step);
    step_t result;
    result      = step;
    result.kem  = Primes.kem && (step.kem || !(Primes.dsa || Wide));
    result.wide = Wide && (Primes.dsa ? step.wide : !result.kem);
    return result;
  endfunction

  arith_e op_q;
  logic busy_q, kem_q, wide_q;
  slot_t source_q, target_q, factor_q;
  layer_t layer_q;
  word_t count_q, below, word;

  steps_t steps_q;
  slot_t [StageCorrect:StageSelect] targets_q;
  logic [StageWrite:StageSelect] last_q;
  access_t addend_early_q, addend_q;

  arith_e new_op;
  ring_e new_ring;
  logic new_kem, transform, layer_ends, last_layer, last, unused_fields;

  step_t ahead;  // the step that writes in the next cycle
  word_t ahead_upper;
  logic subtracts;  // its pointwise result leaves by the butterflies' upper output

  assign new_op        = arith_e'(cmd_i.mode[2:0]);
  assign new_ring      = ring_e'(cmd_i.mode[4:3]);
  assign new_kem       = Primes.kem && (new_ring == RingKem || !(Primes.dsa || Wide));
  assign unused_fields = ^{cmd_i, ahead};

  assign transform = is_transform(op_q);
  assign below = pair_bit(layer_q) - word_t'(1);
  assign word = LastWord & (transform ? (count_q & ~below) << 1 | count_q & below
                                      : {count_q[6:2], ^count_q[6:1], count_q[0]});
  assign read_o = pruned('{
      valid: busy_q && !(transform && (read_factor_o.valid || addend_q.valid)),
      op: op_q,
      kem: kem_q,
      wide: wide_q,
      layer: layer_q,
      word: word
  });

  assign layer_ends = count_q == (transform ? LastWord >> 1 : LastWord);
  assign last_layer = !transform || layer_q == (op_q == ArithIntt ? 3'd7 : layer_t'(kem_q));
  assign last       = read_o.valid && layer_ends && last_layer;
  assign taken_o    = cmd_valid_i && (!busy_q || last);
  assign done_o     = last_q[StageWrite];

  assign read_upper_o = locate(read_o.valid, source_q, transform ? word | pair_bit(layer_q) : word);
  assign read_lower_o = addend_q.valid ? addend_q
                                       : locate(read_o.valid && transform, source_q, word);

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      busy_q   <= 1'b0;
      op_q     <= ArithNtt;
      kem_q    <= 1'b0;
      wide_q   <= 1'b0;
      source_q <= '0;
      target_q <= '0;
      factor_q <= '0;
      layer_q  <= '0;
      count_q  <= '0;
    end else begin
      if (read_o.valid) count_q <= layer_ends ? '0 : LastWord & (count_q + word_t'(1));
      if (taken_o) begin
        busy_q   <= 1'b1;
        op_q     <= new_op;
        kem_q    <= new_kem;
        wide_q   <= Wide && new_ring == RingSaber;
        source_q <= cmd_i.a;
        target_q <= cmd_i.d;
        factor_q <= cmd_i.b;
        layer_q  <= new_op == ArithNtt ? 3'd7 : layer_t'(new_op == ArithIntt && new_kem);
      end else if (last) begin
        busy_q <= 1'b0;
      end else if (read_o.valid && layer_ends) begin
        layer_q  <= op_q == ArithIntt ? layer_q + 3'd1 : layer_q - 3'd1;
        source_q <= target_q;  // later layers work in place
      end
    end
  end

  for (genvar stage = StageSelect; stage <= StageWrite; stage++) begin : gen_stage
    assign steps_o[stage] = pruned(steps_q[stage]);
  end

  assign ahead     = steps_q[StageCorrect];
  assign subtracts = ahead.op == ArithMsub || ahead.op == ArithSub;
  assign ahead_upper = LastWord & (is_transform(ahead.op) ? ahead.word | pair_bit(ahead.layer)
                                                          : ahead.word);

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      steps_q        <= '0;
      targets_q      <= '0;
      last_q         <= '0;
      read_factor_o  <= '0;
      addend_early_q <= '0;
      addend_q       <= '0;
      write_lower_o  <= '0;
      write_upper_o  <= '0;
    end else begin
      steps_q <= {steps_q[StageWrite-1:StageSelect], read_o};
      targets_q <= {targets_q[StageCorrect-1:StageSelect], target_q};
      last_q <= {last_q[StageWrite-1:StageSelect], last};
      read_factor_o <= locate(read_o.valid && is_product(op_q), factor_q, word);
      addend_early_q <= locate(
          read_o.valid && !transform && op_q != ArithMul,
          op_q == ArithPrepare ? source_q : target_q,
          word
      );
      addend_q <= addend_early_q;
      write_lower_o <= locate(ahead.valid && !subtracts, targets_q[StageCorrect], ahead.word);
      write_upper_o <= locate(
          ahead.valid && (subtracts || is_transform(ahead.op)), targets_q[StageCorrect], ahead_upper
      );
    end
  end
endmodule
