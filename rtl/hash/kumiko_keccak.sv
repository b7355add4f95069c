// The Keccak state and its permutation, which takes 24 / Rounds cycles whatever the data.
//
// A lane is either permuted or overwritten, which is all the logic that a bit has beyond the round.
// So to absorb, the caller reads a lane and writes back the sum, and it holds data_i at zero with
// clear_i. It writes and pads only while no permutation runs.
module kumiko_keccak
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes  = 1,
  parameter int unsigned Rounds = 1,
  parameter int unsigned Notice = 1
) (
  input  logic                  clk_i,
  input  logic                  flush_i,
  input  logic                  clear_i,       // also abandons a permutation
  input  logic  [RateLanes-1:0] write_i,       // lane i takes data_i[i % Lanes]
  input  lane_t [    Lanes-1:0] data_i,
  input  logic  [RateLanes-1:0] pad_i,         // invert the lane's last bit, after any write
  input  logic                  start_next_i,  // the permutation starts in the next cycle
  input  logic                  start_now_i,   // it starts in this one
  output logic                  busy_o,        // it has started and not ended
  output logic                  ending_o,      // busy_o is low in Notice cycles at the latest
  output lane_t                 rate_o[RateLanes]
);
  if (Rounds != 1 && Rounds != 2) begin : gen_refuse
    $error("kumiko_keccak: Rounds must be 1 or 2");
  end

  localparam int unsigned Steps = RoundCount / Rounds;
  typedef logic [$clog2(Steps)-1:0] step_t;

  lane_t state[StateLanes], once[StateLanes], permuted[StateLanes];
  logic [6:0] iota[Rounds][Steps];
  step_t step_q;
  logic run, last;

  assign run      = (busy_o || start_now_i) && !clear_i;
  assign last     = step_q == step_t'(Steps - 1);
  assign ending_o = !busy_o || step_q >= step_t'(Steps - Notice);

  for (genvar round = 0; round < RoundCount; round++) begin : gen_iota
    localparam logic [6:0] Bits = iota_bits(round);
    assign iota[round%Rounds][round/Rounds] = Bits;
  end

  kumiko_keccak_round u_round (.state_i(state), .iota_i(iota[0][step_q]), .state_o(once));

  if (Rounds == 2) begin : gen_two_rounds
    kumiko_keccak_round u_round (.state_i(once), .iota_i(iota[1][step_q]), .state_o(permuted));
  end else begin : gen_one_round
    assign permuted = once;
  end

  for (genvar i = 0; i < StateLanes; i++) begin : gen_lane
    lane_t lane_q, data;
    logic write, pad;

    assign state[i] = lane_q;
    if (i < RateLanes) begin : gen_rate
      assign {write, pad} = {write_i[i], pad_i[i]};
      assign data         = data_i[i%Lanes];
      assign rate_o[i]    = lane_q;
    end else begin : gen_capacity
      assign {write, pad} = '0;
      assign data         = '0;
    end

    always_ff @(posedge clk_i) begin
      if (flush_i) begin
        lane_q <= '0;
      end else begin
        if (run || clear_i || write) lane_q <= run ? permuted[i] : data;
        if (pad) lane_q[63] <= !(write ? data[63] : lane_q[63]);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      busy_o <= 1'b0;
      step_q <= '0;
    end else begin
      busy_o <= start_next_i || (run && !last);
      if (run || clear_i) step_q <= run && !last ? step_q + 1'b1 : '0;
    end
  end
endmodule
