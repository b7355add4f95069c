// The sponge's output side: it hands out the lanes from position_i on, and has the state permuted
// when a block is used up.
//
// With Buffer, each block is copied as soon as there is room, and the next permutation starts in
// the same cycle. Without it, the state is read in place. Squeezing and skipping stop short at the
// end of a block. The stream has whole words only, so one that straddles two blocks takes its first
// lanes from the copy (without Buffer, a copy of one row) and the rest from the state.
module kumiko_squeezer
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes  = 1,
  parameter bit          Buffer = 1'b1
) (
  input  logic                  clk_i,
  input  logic                  flush_i,
  input  logic                  clear_i,
  input  position_t             rate_i,
  input  position_t             position_i,
  // At most one of these three. All but stream_i come from registers.
  input  logic                  stream_i,
  input  logic                  squeeze_i,
  input  logic                  skip_i,
  input  len_t                  left_i,            // to squeeze or skip
  output lane_t     [Lanes-1:0] data_o,
  output logic                  stream_valid_o,
  input  logic                  stream_ready_i,
  output logic                  wr_req_o,
  input  logic                  wr_gnt_i,
  output logic                  moved_o,           // step_o lanes have gone
  output position_t             step_o,
  output logic                  last_o,            // they are all of left_i
  output position_t             next_position_o,
  // The state: row_i holds its lanes from position_i on. See kumiko_keccak for the rest.
  input  logic                  fresh_i,           // it has been padded, and no permutation runs
  input  lane_t                 state_i[RateLanes],
  input  lane_t     [Lanes-1:0] row_i,
  output logic                  start_now_o,
  output logic                  start_next_o
);
  lane_t [Lanes-1:0] row, joined;
  position_t room, most;
  logic last_word, straddles, readable, streamed, ends_block, used_up, copy;
  logic held_q;  // the copy is the current block, and the state is the next or on its way there

  assign room           = rate_i - position_i;
  assign last_word      = position_i >= rate_i - position_t'(Lanes);
  assign straddles      = Lanes > 1 && position_i > rate_i - position_t'(Lanes);
  assign readable       = Buffer ? held_q : fresh_i;
  assign stream_valid_o = stream_i && (straddles ? held_q && fresh_i : readable);
  assign wr_req_o       = squeeze_i && readable;
  assign streamed       = stream_valid_o && stream_ready_i;
  assign moved_o        = streamed || (wr_req_o && wr_gnt_i) || (skip_i && readable);

  assign most   = skip_i || (squeeze_i && straddles) ? room : position_t'(Lanes);
  assign last_o = (squeeze_i || skip_i) && left_i <= len_t'(most);
  assign step_o = last_o ? position_t'(left_i) : most;

  assign ends_block = squeeze_i || skip_i ? left_i >= len_t'(room) && (skip_i || last_word) :
      last_word;
  assign used_up = moved_o && ends_block;
  assign next_position_o = !ends_block ? position_i + step_o :
      squeeze_i || skip_i ? '0 : (position_i - 1'b1) % position_t'(Lanes);

  if (Buffer) begin : gen_buffer
    lane_t block[RateLanes];
    logic unused_row;

    // This fans out to the whole state, so only the stream may ask for it without a cycle's gap.
    assign copy         = fresh_i && (!held_q || (last_word && stream_i && stream_ready_i));
    assign start_now_o  = copy;
    assign start_next_o = 1'b0;
    assign unused_row   = ^row_i;

    for (genvar i = 0; i < RateLanes; i++) begin : gen_lane
      lane_t lane_q;
      assign block[i] = lane_q;

      always_ff @(posedge clk_i) begin
        if (flush_i) lane_q <= '0;
        else if (copy) lane_q <= state_i[i];
      end
    end

    kumiko_lane_picker #(.Lanes(Lanes)) u_picker (.block_i(block), .position_i, .data_o(row));
  end else begin : gen_in_place
    lane_t [Lanes-1:0] row_q;
    logic unused_state;

    assign copy         = fresh_i && !held_q && stream_i && straddles;
    assign start_now_o  = 1'b0;
    assign start_next_o = copy || (used_up && !held_q);
    assign row          = held_q ? row_q : row_i;
    assign unused_state = state_i[0][0];

    always_ff @(posedge clk_i) begin
      if (flush_i) row_q <= '0;
      else if (copy) row_q <= row_i;
    end
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) held_q <= 1'b0;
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
