// The sponge's output side: it offers the lanes from position_i on, and has the state permuted
// when a block is used up.
//
// With Buffer, each block is copied as soon as there is room, and the next permutation starts in
// the same cycle. Without it, the state is read in place. A word that straddles two blocks takes
// its first lanes from the copy (without Buffer, a copy of one row) and the rest from the state.
module kumiko_squeezer
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes  = 1,
  parameter bit          Buffer = 1'b1
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  clear_i,
  input  position_t             rate_i,
  input  position_t             position_i,
  // The caller wants step_i lanes: at most Lanes, or to drop them, at most the rest of the block.
  input  logic                  want_i,
  input  position_t             step_i,
  output logic                  valid_o,
  input  logic                  take_i,
  output lane_t     [Lanes-1:0] data_o,
  output position_t             next_position_o,
  // The state: row_i holds its lanes from position_i on. See kumiko_keccak for the rest.
  input  logic                  fresh_i,          // it has been padded, and no permutation runs
  input  lane_t                 state_i[RateLanes],
  input  lane_t     [Lanes-1:0] row_i,
  output logic                  start_now_o,
  output logic                  start_next_o
);
  lane_t [Lanes-1:0] row, joined;
  position_t reach;
  logic straddles, ends_block, used_up, copy;
  logic held_q;  // the copy is the current block, and the state is the next or on its way there

  assign reach           = position_i + step_i;
  assign straddles       = Lanes > 1 && reach > rate_i;
  assign ends_block      = reach >= rate_i;
  assign used_up         = take_i && ends_block;
  assign next_position_o = straddles ? reach - rate_i : ends_block ? '0 : reach;

  if (Buffer) begin : gen_buffer
    lane_t block[RateLanes];
    logic unused_inputs;

    assign unused_inputs = ^{want_i, row_i};
    assign copy          = fresh_i && (!held_q || used_up);
    assign valid_o       = held_q && (fresh_i || !straddles);
    assign start_now_o   = copy;
    assign start_next_o  = 1'b0;

    for (genvar i = 0; i < RateLanes; i++) begin : gen_lane
      lane_t lane_q;
      assign block[i] = lane_q;

      always_ff @(posedge clk_i or negedge rst_ni) begin
        if (!rst_ni) lane_q <= '0;
        else if (copy) lane_q <= state_i[i];
      end
    end

    kumiko_lane_picker #(.Lanes(Lanes)) u_picker (.block_i(block), .position_i, .data_o(row));
  end else begin : gen_in_place
    lane_t [Lanes-1:0] row_q;
    logic unused_state;

    assign unused_state = state_i[0][0];
    assign copy         = fresh_i && !held_q && want_i && straddles;
    assign valid_o      = fresh_i && (held_q || !straddles);
    assign start_now_o  = 1'b0;
    assign start_next_o = copy || (used_up && !held_q);
    assign row          = held_q ? row_q : row_i;

    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) row_q <= '0;
      else if (copy) row_q <= row_i;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) held_q <= 1'b0;
    else held_q <= (Buffer || Lanes > 1) && !clear_i && (copy || (held_q && !used_up));
  end

  // A block's last lane is in bank 0, so lane b - 1 of the next block continues in bank b.
  assign joined[0] = row[0];
  for (genvar bank = 1; bank < Lanes; bank++) begin : gen_join
    assign joined[bank] = position_i + position_t'(Lanes - bank) >= rate_i ? state_i[bank-1] :
        row[bank];
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_rotate
    assign data_o[lane] = joined[(32'(position_i)+lane)%Lanes];
  end
endmodule
