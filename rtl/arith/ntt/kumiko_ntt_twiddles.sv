// The twiddle of every lane. The inverse transform reads the forward table mirrored: coefficient j
// takes the twiddle of coefficient 255 - j, so the word is complemented and the lanes are reversed.
// Latency: 2 cycles, from the step that is being read to its StagePreAdd.
module kumiko_ntt_twiddles
  import kumiko_isa_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter  primes_t     Primes      = '{kem: 1'b1, dsa: 1'b1, wide_bits: 32'd0},
  parameter  int unsigned Butterflies = 2,
  localparam int unsigned Width       = residue_width(Primes)
) (
  input  logic                              clk_i,
  input  logic                              flush_i,
  input  step_t                             read_i,
  input  step_t                             select_i,  // the same step, one cycle later
  output logic [Butterflies-1:0][Width-1:0] twiddle_o
);
  localparam int unsigned LaneBits = $clog2(Butterflies);
  localparam int unsigned WordBits = 8 - LaneBits;

  typedef logic [Butterflies-1:0][Width-1:0] lanes_t;

  function automatic logic needs_twiddle(logic valid, arith_e op);
    return valid && (is_transform(op) || op == ArithPrepare);
  endfunction

  logic [WordBits-1:0] word, index_d, index_q;
  lanes_t [2:0] by_prime;  // ML-KEM's, ML-DSA's and the wide one
  lanes_t forward;
  logic unused_steps;

  assign word         = read_i.word[WordBits-1:0] ^ {WordBits{read_i.op == ArithIntt}};
  assign forward      = select_i.kem ? by_prime[0] : select_i.wide ? by_prime[2] : by_prime[1];
  assign unused_steps = ^{read_i, select_i};

  always_comb begin
    index_d = word;
    for (int layer = LaneBits; layer < 8; layer++) begin
      if (read_i.layer == layer_t'(layer)) begin
        index_d = {1'b1, word[WordBits-1:1]} >> (layer - LaneBits);
      end
    end
  end

  for (genvar p = 0; p < 3; p++) begin : gen_prime
    localparam int unsigned Bits = p == 0 ? (Primes.kem ? KemBits : 0)
                                 : p == 1 ? (Primes.dsa ? DsaBits : 0) : Primes.wide_bits;

    if (Bits != 0) begin : gen_built
      logic [Butterflies-1:0][Bits-1:0] zeta;

      kumiko_ntt_zetas #(
        .Bits       (Bits),
        .Butterflies(Butterflies)
      ) u_zetas (
        .layer_i(select_i.layer),
        .index_i(index_q),
        .zeta_o (zeta)
      );

      for (genvar lane = 0; lane < Butterflies; lane++) begin : gen_lane
        assign by_prime[p][lane] = Width'(zeta[lane]);
      end
    end else begin : gen_absent
      assign by_prime[p] = '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      index_q   <= '0;
      twiddle_o <= '0;
    end else begin
      if (needs_twiddle(read_i.valid, read_i.op)) index_q <= index_d;
      if (needs_twiddle(select_i.valid, select_i.op)) begin
        for (int lane = 0; lane < Butterflies; lane++) begin
          twiddle_o[lane] <= select_i.op == ArithIntt ? forward[Butterflies-1-lane] : forward[lane];
        end
      end
    end
  end
endmodule
