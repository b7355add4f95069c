// The primes, the word layout and the pipeline of the NTT back end; docs/ntt.md explains them.
package kumiko_ntt_pkg;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;

  localparam int unsigned KemBits = 12;
  localparam int unsigned KemPrime = 3329;
  localparam int unsigned DsaBits = 23;

  // The primes of one build. Saber shares ML-DSA's unless it has a wide one of its own.
  typedef struct packed {
    logic        kem;
    logic        dsa;
    int unsigned wide_bits;  // 24, 25, or 0 for none
  } primes_t;

  // Every prime but ML-KEM's is 2^bits - 2^solinas_shift(bits) + 1.
  function automatic int unsigned solinas_shift(int unsigned bits);
    return bits == DsaBits ? 13 : 14;
  endfunction

  function automatic int unsigned prime(int unsigned bits);
    return bits == KemBits ? KemPrime : (1 << bits) - (1 << solinas_shift(bits)) + 1;
  endfunction

  // The smallest root of unity of order 512 (ML-KEM: 256). kumiko_ntt_zetas checks the order.
  function automatic int unsigned root(int unsigned bits);
    case (bits)
      KemBits: return 17;
      DsaBits: return 1753;
      24:      return 74335;
      default: return 60094;
    endcase
  endfunction

  function automatic int unsigned residue_width(primes_t primes);
    if (primes.wide_bits != 0) return primes.wide_bits;
    return primes.kem && !primes.dsa ? KemBits : DsaBits;
  endfunction

  // A prepared ML-KEM coefficient holds two residues.
  function automatic int unsigned stored_width(primes_t primes);
    return primes.kem && residue_width(primes) < 2 * KemBits ? 2 * KemBits : residue_width(primes);
  endfunction

  // A word is as many consecutive coefficients as there are butterflies.
  typedef logic [6:0] word_t;
  typedef logic [2:0] layer_t;  // its butterflies join coefficients 2^layer apart

  // One word's place in the polynomial memory.
  typedef struct packed {
    logic       valid;
    logic [1:0] bank;
    slot_t      slot;
    logic [4:0] row;
  } access_t;

  // Two words that differ in one bit never share a bank.
  function automatic access_t locate(logic valid, slot_t slot, word_t word);
    return '{valid: valid, bank: {^word[6:1], word[0]}, slot: slot, row: word[6:2]};
  endfunction

  // A stage is named for the work that it does; its number counts cycles from the first read.
  localparam int unsigned StageSelect = 1;
  localparam int unsigned StagePreAdd = 2;
  localparam int unsigned StageMultiply = 3;
  localparam int unsigned StageCombine = 4;
  localparam int unsigned StageFold = 5;
  localparam int unsigned StageCorrect = 6;
  localparam int unsigned StageWrite = 7;

  // What one stage is doing.
  typedef struct packed {
    logic   valid;
    arith_e op;
    logic   kem;    // the prime is ML-KEM's
    logic   wide;   // it is Saber's own; with neither flag it is ML-DSA's
    layer_t layer;  // 0 in a pointwise command
    word_t  word;   // the lower one, in a transform
  } step_t;

  typedef step_t [StageWrite:StageSelect] steps_t;

  function automatic logic is_transform(arith_e op);
    return op == ArithNtt || op == ArithIntt;
  endfunction

  function automatic logic is_product(arith_e op);
    return op == ArithMul || op == ArithMac || op == ArithMsub;
  endfunction
endpackage
