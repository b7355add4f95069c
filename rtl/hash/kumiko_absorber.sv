// The sponge's input side: it asks the memory for message lanes, and adds them or the padding to
// the state, one row of Lanes lanes in a cycle.
//
// It needs neither a buffer nor a rotator. A read is asked for only when the state will be free by
// the time that the data arrives, and its address is moved back to the start of the state's row,
// so that the memory does the rotation. Timing depends on lengths alone.
module kumiko_absorber
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes   = 1,
  parameter int unsigned Latency = 1
) (
  input  logic                      clk_i,
  input  logic                      flush_i,
  input  logic                      clear_i,          // a new hash begins; position_i is stale
  input  function_e                 function_i,
  input  position_t                 position_i,
  // Absorb left_i lanes at addr_i; of the last, only tail_bytes_i bytes unless that is 0.
  input  logic                      absorb_i,
  input  addr_t                     addr_i,
  input  len_t                      left_i,
  input  logic      [          2:0] tail_bytes_i,
  output logic                      moved_o,          // step_o of them have been asked for
  output position_t                 step_o,
  output logic                      last_o,           // they are all that is left
  output position_t                 next_position_o,
  // Append nonce_bytes_i bytes of nonce_i, and pad.
  input  logic                      finish_i,
  input  logic      [          1:0] nonce_bytes_i,
  input  logic      [         15:0] nonce_i,
  output logic                      finished_o,
  output logic                      rd_req_o,
  output addr_t                     rd_addr_o,
  input  logic                      rd_gnt_i,
  input  logic                      rd_valid_i,
  input  lane_t     [    Lanes-1:0] rd_data_i,
  // The state: row_i holds its lanes from row_position_o on. See kumiko_keccak for the rest.
  output position_t                 row_position_o,
  input  lane_t     [    Lanes-1:0] row_i,
  input  logic                      busy_i,
  input  logic                      ending_i,
  output logic      [RateLanes-1:0] write_o,
  output lane_t     [    Lanes-1:0] data_o,
  output logic      [RateLanes-1:0] pad_o,
  output logic                      start_next_o
);
  // What to do with a read when its data arrives.
  typedef struct packed {
    position_t        position;
    logic [Lanes-1:0] mask;
    logic [2:0]       tail_bytes;  // applies to the highest lane of the mask
    logic             ends_block;
  } beat_t;

  beat_t asked, arriving;
  beat_t [Latency-1:0] beats_q;
  logic [Latency-1:0] flying_q;
  position_t last_lane, position, column, room;
  logic at_end, partial, block_in_flight, adding;

  assign last_lane = rate_of(function_i) - 1'b1;
  assign position  = clear_i ? '0 : position_i;
  assign at_end    = !clear_i && position_i == last_lane;  // that lane has a row to itself
  assign column    = position % position_t'(Lanes);
  assign room      = at_end ? 5'd1 : position_t'(Lanes) - column;
  assign last_o    = left_i <= len_t'(room);
  assign partial   = last_o && tail_bytes_i != '0;
  assign step_o    = Lanes > 1 && last_o ? position_t'(left_i) : room;

  assign asked = '{
          position: position,
          mask: ~({Lanes{1'b1}} << step_o) << column,
          tail_bytes: last_o ? tail_bytes_i : '0,
          ends_block: at_end && !partial
      };

  // A lane that is partly filled stays the current one, for the padding.
  assign next_position_o = asked.ends_block ? '0 : position + step_o - position_t'(partial);

  always_comb begin
    block_in_flight = 1'b0;
    for (int i = 0; i < Latency; i++) block_in_flight |= flying_q[i] && beats_q[i].ends_block;
  end

  assign rd_req_o  = absorb_i && left_i != '0 && (clear_i || (ending_i && !block_in_flight));
  assign rd_addr_o = clear_i ? addr_i : addr_i - addr_t'(position_i) % addr_t'(Lanes);
  assign moved_o   = rd_req_o && rd_gnt_i;

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      flying_q <= '0;
      beats_q  <= '0;
    end else begin
      flying_q <= (clear_i ? '0 : flying_q << 1) | Latency'(moved_o);
      for (int i = 0; i < Latency; i++) begin
        if (clear_i) beats_q[i].tail_bytes <= '0;
        else if (i > 0 && flying_q[i>0?i-1 : 0]) beats_q[i] <= beats_q[i>0?i-1 : 0];
      end
      if (moved_o) beats_q[0] <= asked;
    end
  end

  assign arriving       = beats_q[Latency-1];
  assign adding         = rd_valid_i && flying_q[Latency-1] && !clear_i;
  assign finished_o     = finish_i && flying_q == '0 && !busy_i;
  assign row_position_o = flying_q[Latency-1] ? arriving.position : position_i;
  assign start_next_o   = finished_o || (adding && arriving.ends_block);

  lane_t ending;  // the nonce and the suffix; `arriving` still describes the last read
  logic [Lanes-1:0] mask, tail_lane;

  always_comb begin
    ending = lane_t'(suffix_of(function_i)) << {arriving.tail_bytes | 3'(nonce_bytes_i), 3'b000};
    if (nonce_bytes_i != '0) ending[7:0] = nonce_i[7:0];
    if (nonce_bytes_i[1]) ending[15:8] = nonce_i[15:8];
  end

  assign tail_lane = arriving.tail_bytes != '0 ? arriving.mask & ~(arriving.mask >> 1) : '0;
  assign mask = adding ? arriving.mask : Lanes'(finished_o) << position_i % position_t'(Lanes);

  for (genvar bank = 0; bank < Lanes; bank++) begin : gen_bank
    lane_t message;
    assign message = rd_data_i[bank] &
        ~(tail_lane[bank] ? {64{1'b1}} << {arriving.tail_bytes, 3'b000} : '0);
    assign data_o[bank] = mask[bank] ? row_i[bank] ^ (flying_q[Latency-1] ? message : ending) : '0;
  end

  for (genvar i = 0; i < RateLanes; i++) begin : gen_lane
    assign write_o[i] = mask[i%Lanes] && row_position_o >> $clog2(Lanes) == position_t'(i / Lanes);
    assign pad_o[i]   = finished_o && last_lane == position_t'(i);
  end
endmodule
