// A pipelined modular multiplier made of two narrow ones, for every prime of the build.
// For ML-KEM it gives a * w[11:0] + b * w[23:12]: a whole coefficient of a base multiplication.
// For the other primes the caller sets b = a, and gets a * w. All residues are below the prime.
// The operands belong to StageMultiply, and result_o, a register, to StageWrite.
module kumiko_mod_multiply
  import kumiko_ntt_pkg::*;
#(
  parameter  primes_t     Primes      = '{kem: 1'b1, dsa: 1'b1, wide_bits: 32'd0},
  localparam int unsigned Width       = residue_width(Primes),
  localparam int unsigned StoredWidth = stored_width(Primes)
) (
  input  logic                   clk_i,
  input  logic                   flush_i,
  input  steps_t                 steps_i,
  input  logic [      Width-1:0] a_i,
  input  logic [      Width-1:0] b_i,
  input  logic [StoredWidth-1:0] w_i,
  output logic [      Width-1:0] result_o
);
  localparam int unsigned LowWidth = Width + KemBits;
  localparam int unsigned HighWidth = Width + StoredWidth - KemBits;
  localparam int unsigned KemSumWidth = 2 * KemBits + 1;
  localparam int unsigned SumWidth = Width == KemBits ? KemSumWidth : 2 * Width;

  logic [LowWidth-1:0] low_q;
  logic [HighWidth-1:0] high_q;
  logic [SumWidth-1:0] addend, sum_q;
  logic [2:0][Width-1:0] residues;  // by ML-KEM's prime, ML-DSA's and the wide one
  step_t fold, correct;
  logic unused_steps;

  assign fold = steps_i[StageFold];
  assign correct = steps_i[StageCorrect];
  assign addend = steps_i[StageCombine].kem ? SumWidth'(high_q[2*KemBits-1:0])
                                            : SumWidth'(high_q) << KemBits;
  assign unused_steps = ^{steps_i, fold, correct};

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      low_q    <= '0;
      high_q   <= '0;
      sum_q    <= '0;
      result_o <= '0;
    end else begin
      if (steps_i[StageMultiply].valid) begin
        low_q  <= LowWidth'(a_i) * LowWidth'(w_i[KemBits-1:0]);
        high_q <= HighWidth'(b_i) * HighWidth'(w_i[StoredWidth-1:KemBits]);
      end
      if (steps_i[StageCombine].valid) sum_q <= SumWidth'(low_q) + addend;
      if (correct.valid) begin
        result_o <= correct.kem ? residues[0] : correct.wide ? residues[2] : residues[1];
      end
    end
  end

  if (Primes.kem) begin : gen_kem
    logic [KemBits-1:0] residue;
    assign residues[0] = Width'(residue);

    kumiko_reduce_3329 u_reduce (
      .clk_i,
      .flush_i,
      .valid_i (fold.valid && fold.kem),
      .x_i     (sum_q[KemSumWidth-1:0]),
      .result_o(residue)
    );
  end else begin : gen_no_kem
    assign residues[0] = '0;
  end

  for (genvar wide = 0; wide < 2; wide++) begin : gen_solinas
    localparam int unsigned Bits = wide == 1 ? Primes.wide_bits : Primes.dsa ? DsaBits : 0;

    if (Bits != 0) begin : gen_built
      logic [Bits-1:0] residue;
      assign residues[1+wide] = Width'(residue);

      kumiko_reduce_solinas #(
        .K(Bits),
        .J(solinas_shift(Bits))
      ) u_reduce (
        .clk_i,
        .flush_i,
        .valid_i (fold.valid && !fold.kem && fold.wide == 1'(wide)),
        .x_i     (sum_q[2*Bits-1:0]),
        .result_o(residue)
      );
    end else begin : gen_absent
      assign residues[1+wide] = '0;
    end
  end
endmodule
