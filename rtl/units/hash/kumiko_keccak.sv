// SPDX-License-Identifier: Apache-2.0
// The Keccak state and its permutation, which takes 24 / Rounds cycles whatever the data.
//
// Every order (clear_i, write_i, start_i, restore_i) takes effect in the next cycle, so that all
// controls of the state come from flip-flops; the inputs of data count in that cycle.
// Only clear_i may come while a permutation goes on, and abandons it.
//
// With Adds, a write adds its data to the lane. Without, it overwrites the lane, which saves two
// gates for each bit: the caller then supplies the sum, holds data_i at zero between writes, and
// never restores. Loads brings that sum in through the round's own logic, which takes fewer LUTs
// and more gates, and ignores data_i between writes. It needs one lane and one round.
module kumiko_keccak
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes       = 1,
  parameter int unsigned Rounds      = 1,
  parameter int unsigned Notice      = 2,
  parameter bit          Adds        = 1'b1,
  parameter bit          Loads       = 1'b0,
  parameter bit          PadsSeeds   = 1'b1,  // write_i.seed_end is used
  parameter bit          ControlOnly = 1'b0   // the control alone; see kumiko_hash
) (
  input  logic              clk_i,
  input  logic              flush_i,

  input  logic              clear_i,
  input  write_t            write_i,    // lane i takes data_i[i % Lanes]
  input  lane_t [Lanes-1:0] data_i,
  input  ending_t           ending_i,
  input  logic              start_i,    // permute
  input  logic              restore_i,  // take saved_i
  input  lane_t             saved_i[StateLanes],
  input  lane_t             preset_i[StateLanes],  // what a clear leaves; zero at other times

  output logic              busy_o,     // a permutation runs, or starts in the next cycle
  output logic              notice_o,   // it runs for Notice more cycles after this one
  output logic              closing_o,  // for at most one more
  output logic              last_o,     // for none
  output lane_t             state_o[StateLanes],
  output logic [82:0]       witness_o
);
  localparam int unsigned Steps = RoundCount / Rounds;
  typedef logic [$clog2(Steps)-1:0] step_t;

  step_t step_q;
  logic  clear_d, clear_q, run_d, run_q, rest_q, queued_q, restore_q, going_on;

  assign clear_d  = clear_i || flush_i;
  assign going_on = run_q && !last_o && !clear_d;
  assign run_d    = going_on || ((start_i || queued_q) && !clear_d);
  assign busy_o   = run_q || queued_q;

  always_ff @(posedge clk_i) begin
    clear_q   <= clear_d;
    run_q     <= run_d;
    rest_q    <= !run_d;
    queued_q  <= write_i.permute && !flush_i;
    restore_q <= restore_i && !flush_i;
    step_q    <= going_on ? step_q + 1'b1 : '0;
    notice_o  <= going_on && step_q == step_t'(Steps - 2 - Notice);
    closing_o <= going_on && step_q >= step_t'(Steps - 3);
    last_o    <= going_on && closing_o;
  end

  lane_t      once[StateLanes], permuted[StateLanes];
  logic [6:0] iota[Rounds][Steps];
  logic       unused_write;

  assign unused_write     = ^write_i;
  assign witness_o[82:75] = {5'(step_q), run_q, clear_q, restore_q};

  kumiko_keccak_round #(.Loads(Loads)) u_round (
    .state_i(state_o),
    .iota_i (iota[0][step_q]),
    .run_i  (run_q),
    .rest_i (rest_q),
    .data_i (data_i[0]),
    .state_o(once)
  );

  generate
    for (genvar round = 0; round < RoundCount; round++) begin : gen_iota
      localparam logic [6:0] Bits = iota_bits(round);
      assign iota[round%Rounds][round/Rounds] = Bits;
    end

    if (Rounds == 2) begin : gen_two_rounds
      kumiko_keccak_round u_round (
        .state_i(once),
        .iota_i (iota[1][step_q]),
        .run_i  (1'b1),
        .rest_i (1'b0),
        .data_i ('0),
        .state_o(permuted)
      );
    end else begin : gen_one_round
      assign permuted = once;
    end

    for (genvar i = 0; i < StateLanes; i++) begin : gen_lane
      localparam bit InRate = i < RateLanes;
      localparam bit SeedEnd = PadsSeeds && follows_seed(i), BlockEnd = ends_block(i);
      localparam int unsigned Bit = i % RateLanes;

      lane_t lane_q, written, next;
      logic  enable_q, seed_end_q, last_bit_q;

      assign witness_o[3*i+:3] = {enable_q, seed_end_q, last_bit_q};

      assign written    = !InRate ? '0 : Adds ? lane_q ^ data_i[i%Lanes] : data_i[i%Lanes];
      assign state_o[i] = ControlOnly ? '0 : lane_q;

      always_comb begin
        if (Adds) next = run_q ? permuted[i] : restore_q ? saved_i[i] : written;
        else if (Loads) next = permuted[i];
        else next = (run_q ? permuted[i] : '0) | written | preset_i[i];
        if ((Adds || Loads) && clear_q) next = preset_i[i];
      end

      always_ff @(posedge clk_i) begin
        enable_q   <= run_d || clear_d || restore_i || (InRate && write_i.lanes[Bit]);
        seed_end_q <= SeedEnd && write_i.seed_end[Bit] && !flush_i;
        last_bit_q <= BlockEnd && write_i.last_bit[Bit] && !flush_i;

        if (enable_q) lane_q <= next;
        if (SeedEnd && seed_end_q) lane_q[23:0] <= lane_q[23:0] ^ ending_i;
        if (BlockEnd && last_bit_q) lane_q[63] <= !(enable_q ? written[63] : lane_q[63]);
      end
    end
  endgenerate

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    one_order_at_a_time: assert (2'(clear_i) + 2'(write_i.valid) + 2'(restore_i) <= 2'd1);
    orders_wait_for_the_permutation: assert (
        !((write_i.valid || start_i || restore_i) && (queued_q || (run_q && !last_o))));
    ending_has_its_own_lane: assert ((write_i.lanes & write_i.seed_end) == '0);
    a_clear_comes_alone: assert (!clear_i || (write_i.seed_end | write_i.last_bit) == '0);
    zeros_between_writes: assert (Adds || Loads || !(clear_q || run_q) || data_i == '0);
  end
`endif
endmodule
