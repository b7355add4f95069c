// One lane of the NTT back end: a butterfly in either direction, or a multiply-accumulate.
//
//   command         lower_o          upper_o
//   ntt             u + v w          u - v w          Cooley-Tukey
//   intt            (u + v) / 2      (v - u) w / 2    Gentleman-Sande; the halves make up 1 / n
//   mul             v w
//   mac, msub       addend + v w     addend - v w
//   add, sub        addend + v       addend - v
//   prepare         addend           -v w
//
// w is the twiddle in a transform and in prepare, and factor_i in a product. In an ML-KEM product,
// v w stands for this lane's coefficient of the base multiplication; partner_i is the v of the
// pair's other lane. All residues are below the prime, and no timing depends on them.
module kumiko_butterfly
  import kumiko_isa_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter  primes_t     Primes      = '{kem: 1'b1, dsa: 1'b1, wide_bits: 32'd0},
  parameter  bit          Odd         = 1'b0,                   // the second lane of its pair
  localparam int unsigned Width       = residue_width(Primes),
  localparam int unsigned StoredWidth = stored_width(Primes)
) (
  input  logic                   clk_i,
  input  logic                   flush_i,
  input  steps_t                 steps_i,
  input  logic [      Width-1:0] u_i,        // StagePreAdd
  input  logic [      Width-1:0] v_i,
  input  logic [    KemBits-1:0] partner_i,
  input  logic [      Width-1:0] twiddle_i,
  input  logic [StoredWidth-1:0] factor_i,
  input  logic [      Width-1:0] addend_i,   // StageMultiply
  output logic [      Width-1:0] lower_o,    // StageWrite, combinational
  output logic [      Width-1:0] upper_o
);
  localparam int unsigned WideBits = Primes.wide_bits != 0 ? Primes.wide_bits : DsaBits;

  typedef logic [Width-1:0] residue_t;

  function automatic residue_t modulus(logic kem, logic wide);
    return Width'(kem ? KemPrime : wide ? prime(WideBits) : prime(DsaBits));
  endfunction

  step_t pre, multiply, post;
  residue_t pre_modulus, post_modulus, sum, difference, twiddle, operand, crossed, halved, product;
  residue_t a_q, b_q;
  logic [StoredWidth-1:0] w_d, w_q;
  residue_t [StageWrite:StageMultiply] bypass_q;
  logic inverse, unused_steps;
  logic apart;  // the bypass and the product leave by different outputs

  assign pre          = steps_i[StagePreAdd];
  assign multiply     = steps_i[StageMultiply];
  assign post         = steps_i[StageWrite];
  assign pre_modulus  = modulus(pre.kem, pre.wide);
  assign post_modulus = modulus(post.kem, post.wide);
  assign inverse      = pre.op == ArithIntt;
  assign apart        = post.op == ArithIntt || post.op == ArithPrepare;
  assign unused_steps = ^{pre, multiply, post};

  kumiko_mod_add #(.Width(Width)) u_pre_add (
    .q_i     (pre_modulus),
    .a_i     (u_i),
    .b_i     (inverse ? v_i : '0),
    .result_o(sum)
  );

  kumiko_mod_add #(
    .Width   (Width),
    .Subtract(1'b1)
  ) u_pre_subtract (
    .q_i     (pre_modulus),
    .a_i     (u_i),
    .b_i     (v_i),
    .result_o(difference)
  );

  kumiko_mod_half #(.Width(Width)) u_halve_twiddle (
    .halve_i (inverse),
    .q_i     (pre_modulus),
    .a_i     (twiddle_i),
    .result_o(twiddle)
  );

  assign operand = inverse ? difference : v_i;

  always_comb begin
    crossed = operand;  // in ML-KEM the bits above a residue are zero anyway
    if (pre.kem && is_product(pre.op)) crossed[KemBits-1:0] = partner_i;

    if (is_product(pre.op)) w_d = factor_i;
    else if (pre.op == ArithAdd || pre.op == ArithSub) w_d = StoredWidth'(1);
    else w_d = StoredWidth'(twiddle);
  end

  kumiko_mod_half #(.Width(Width)) u_halve_sum (
    .halve_i (multiply.op == ArithIntt),
    .q_i     (modulus(multiply.kem, multiply.wide)),
    .a_i     (bypass_q[StageMultiply]),
    .result_o(halved)
  );

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      a_q      <= '0;
      b_q      <= '0;
      w_q      <= '0;
      bypass_q <= '0;
    end else begin
      if (pre.valid) begin
        // In a base multiplication a is the pair's even coefficient and b the odd one.
        a_q <= Odd ? crossed : operand;
        b_q <= Odd ? operand : crossed;
        w_q <= w_d;
      end
      if (pre.valid && is_transform(pre.op)) bypass_q[StageMultiply] <= sum;
      if (multiply.valid) begin
        if (is_transform(multiply.op)) bypass_q[StageCombine] <= halved;
        else bypass_q[StageCombine] <= multiply.op == ArithMul ? '0 : addend_i;
      end
      for (int stage = StageCombine; stage < StageWrite; stage++) begin
        if (steps_i[stage].valid) bypass_q[stage+1] <= bypass_q[stage];
      end
    end
  end

  kumiko_mod_multiply #(.Primes(Primes)) u_multiply (
    .clk_i,
    .flush_i,
    .steps_i,
    .a_i     (a_q),
    .b_i     (b_q),
    .w_i     (w_q),
    .result_o(product)
  );

  kumiko_mod_add #(.Width(Width)) u_post_add (
    .q_i     (post_modulus),
    .a_i     (bypass_q[StageWrite]),
    .b_i     (apart ? '0 : product),
    .result_o(lower_o)
  );

  kumiko_mod_add #(
    .Width   (Width),
    .Subtract(1'b1)
  ) u_post_subtract (
    .q_i     (post_modulus),
    .a_i     (apart ? '0 : bypass_q[StageWrite]),
    .b_i     (product),
    .result_o(upper_o)
  );
endmodule
