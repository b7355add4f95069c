// ARITH with the NTT: polynomial slots, and transforms and pointwise arithmetic on them.
//
// A transform takes 128 / Butterflies cycles for each of its 8 layers (ML-KEM: 7), and any other
// command 256 / Butterflies. Commands follow each other without a gap, except that a transform
// waits up to 2 cycles after a pointwise command. taken_o moves cmd_i on to the next command;
// done_o comes with the last write, 7 cycles after the last step. No timing depends on data.
//
// Loads and stores go on meanwhile and never delay a command; the caller keeps them off the slots
// that unfinished commands write, and loads off those that they read. Coefficients are in
// [0, prime), in the standards' order in both domains. Slot numbers must be below Slots.
module kumiko_ntt
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter int unsigned Butterflies = 2,
  parameter int unsigned CoeffWidth  = 24,
  parameter int unsigned Slots       = 48,
  parameter bit          Saber       = 1'b1,
  parameter bit          Kem         = 1'b1,
  parameter bit          Dsa         = 1'b1,
  parameter int unsigned SaberPrime  = 23
) (
  input  logic                                   clk_i,
  input  logic                                   flush_i,
  input  wipe_t                                  wipe_i,
  input  logic                                   cmd_valid_i,
  input  command_t                               cmd_i,
  output logic                                   taken_o,
  output logic                                   done_o,
  output logic                                   active_o,
  input  logic                                   load_valid_i,
  output logic                                   load_ready_o,
  input  slot_t                                  load_slot_i,
  input  logic [Butterflies-1:0][CoeffWidth-1:0] load_data_i,
  input  logic                                   store_start_i,
  input  slot_t                                  store_slot_i,
  output logic                                   store_valid_o,
  input  logic                                   store_ready_i,
  output logic [Butterflies-1:0][CoeffWidth-1:0] store_data_o
);
  localparam primes_t Primes = '{
      kem: Kem,
      dsa: Dsa || (Saber && SaberPrime == DsaBits),
      wide_bits: Saber && SaberPrime != DsaBits ? SaberPrime : 32'd0
  };
  localparam int unsigned Width = residue_width(Primes);
  localparam int unsigned StoredWidth = stored_width(Primes);

  if (Butterflies != 2 && Butterflies != 4 && Butterflies != 8) begin : gen_refuse_butterflies
    $error("kumiko_ntt: Butterflies must be 2, 4 or 8");
  end
  if (SaberPrime < 23 || SaberPrime > 25 || !(Saber || Kem || Dsa)) begin : gen_refuse_primes
    $error("kumiko_ntt: SaberPrime must be 23, 24 or 25, and at least one ring must be built");
  end
  if (CoeffWidth < StoredWidth || Slots < 2 || Slots > 64) begin : gen_refuse_sizes
    $error("kumiko_ntt: CoeffWidth must hold the widest prime and 24 bits, and Slots be 2 to 64");
  end

  typedef logic [Butterflies-1:0][Width-1:0] residues_t;
  typedef logic [Butterflies-1:0][StoredWidth-1:0] stored_t;

  step_t read;
  steps_t steps;
  access_t read_lower, read_upper, read_factor, write_lower, write_upper;
  stored_t loaded, unloaded, lower_word, upper_word, factor_word, new_lower_word, new_upper_word;
  residues_t lower, upper, u_d, v_d, u_q, v_q, twiddle;
  residues_t lower_result, upper_result, new_lower, new_upper;
  logic unused_bits;

  assign active_o    = read.valid;
  assign unused_bits = ^{load_data_i, lower_word, upper_word};

  kumiko_ntt_control #(
    .Primes     (Primes),
    .Butterflies(Butterflies)
  ) u_control (
    .clk_i,
    .flush_i,
    .cmd_valid_i,
    .cmd_i,
    .taken_o,
    .done_o,
    .read_o       (read),
    .steps_o      (steps),
    .read_lower_o (read_lower),
    .read_upper_o (read_upper),
    .read_factor_o(read_factor),
    .write_lower_o(write_lower),
    .write_upper_o(write_upper)
  );

  kumiko_ntt_memory #(
    .Words(256 / Butterflies),
    .Width($bits(stored_t)),
    .Slots(Slots)
  ) u_memory (
    .clk_i,
    .flush_i,
    .wipe_i,
    .read_i      ({read_factor, read_upper, read_lower}),
    .read_data_o ({factor_word, upper_word, lower_word}),
    .write_i     ({write_upper, write_lower}),
    .write_data_i({new_upper_word, new_lower_word}),
    .load_valid_i,
    .load_ready_o,
    .load_slot_i,
    .load_data_i (loaded),
    .store_start_i,
    .store_slot_i,
    .store_valid_o,
    .store_ready_i,
    .store_data_o(unloaded)
  );

  kumiko_ntt_twiddles #(
    .Primes     (Primes),
    .Butterflies(Butterflies)
  ) u_twiddles (
    .clk_i,
    .flush_i,
    .read_i   (read),
    .select_i (steps[StageSelect]),
    .twiddle_o(twiddle)
  );

  kumiko_ntt_shuffle #(
    .Butterflies(Butterflies),
    .Width      (Width)
  ) u_deal (
    .step_i (steps[StageSelect]),
    .lower_i(lower),
    .upper_i(upper),
    .lower_o(u_d),
    .upper_o(v_d)
  );

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      u_q <= '0;
      v_q <= '0;
    end else if (steps[StageSelect].valid) begin
      if (is_transform(steps[StageSelect].op)) u_q <= u_d;
      v_q <= v_d;
    end
  end

  kumiko_ntt_shuffle #(
    .Butterflies(Butterflies),
    .Width      (Width)
  ) u_gather (
    .step_i (steps[StageWrite]),
    .lower_i(lower_result),
    .upper_i(upper_result),
    .lower_o(new_lower),
    .upper_o(new_upper)
  );

  for (genvar lane = 0; lane < Butterflies; lane++) begin : gen_lane
    localparam bit Odd = lane % 2 == 1;
    logic [KemBits-1:0] cross_term;  // the upper half of a prepared coefficient

    assign loaded[lane]       = load_data_i[lane][StoredWidth-1:0];
    assign store_data_o[lane] = CoeffWidth'(unloaded[lane]);
    assign lower[lane]        = lower_word[lane][Width-1:0];
    assign upper[lane]        = upper_word[lane][Width-1:0];

    kumiko_butterfly #(
      .Primes(Primes),
      .Odd   (Odd)
    ) u_butterfly (
      .clk_i,
      .flush_i,
      .steps_i  (steps),
      .u_i      (u_q[lane]),
      .v_i      (v_q[lane]),
      .partner_i(v_q[lane^1][KemBits-1:0]),
      .twiddle_i(twiddle[lane]),
      .factor_i (factor_word[lane]),
      .addend_i (lower[lane]),
      .lower_o  (lower_result[lane]),
      .upper_o  (upper_result[lane])
    );

    // `prepare` turns the pair (b0, b1) into {b1 * gamma, b0} and {b0, b1}.
    always_comb begin
      cross_term = '0;
      if (steps[StageWrite].kem && steps[StageWrite].op == ArithPrepare) begin
        cross_term = Odd ? lower_result[lane^1][KemBits-1:0] : upper_result[lane^1][KemBits-1:0];
      end
    end

    assign new_lower_word[lane] = StoredWidth'(new_lower[lane])
        | StoredWidth'(cross_term) << KemBits;
    assign new_upper_word[lane] = StoredWidth'(new_upper[lane]);
  end
endmodule
