// SPDX-License-Identifier: Apache-2.0
// Keeps each beat of the input until its data come from memory, Latency cycles after it went.
// One cycle before that it gives the state its order, or with Together in that very cycle. The data
// are the message without the bytes past its end, or the start of the padding, and else zero.
module kumiko_absorb_path
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes    = 1,
  parameter int unsigned Latency  = 2,
  parameter bit          Together = 1'b0
) (
  input  logic              clk_i,
  input  logic              flush_i,

  input  beat_t             beat_i,
  input  function_e         function_i,  // this and ending_i stay put while busy_o
  input  ending_t           ending_i,
  output logic              busy_o,      // a beat has not had its order yet

  input  logic              rd_valid_i,
  input  lane_t [Lanes-1:0] rd_data_i,

  output write_t            write_o,
  output logic              writing_o,   // data_o counts
  output position_t         row_o,       // where it goes, or 0
  output logic              coming_o,    // a beat's data come in the next cycle, for that row
  output position_t         next_row_o,
  output lane_t [Lanes-1:0] data_o,
  output logic [39:0]       witness_o
);
  localparam int unsigned Stages = Together ? Latency : Latency - 1;

  beat_t [Stages-1:0] beats_q;
  beat_t              beat, due;  // the one that gets its order, and the one whose data come next

  always_ff @(posedge clk_i) begin
    beats_q[0] <= beat_i;
    for (int i = 1; i < Stages; i++) beats_q[i] <= beats_q[i-1];
    if (flush_i) for (int i = 0; i < Stages; i++) beats_q[i].valid <= 1'b0;
  end

  always_comb begin
    busy_o = 1'b0;
    for (int i = 0; i < Stages; i++) busy_o |= beats_q[i].valid;
  end

  // ---- The order

  assign beat = beats_q[Stages-1];

  always_comb begin
    write_o.valid   = beat.valid;
    write_o.permute = beat.valid && beat.permute;
    write_o.pads    = beat.valid && beat.pads;
    for (int unsigned i = 0; i < RateLanes; i++) begin
      write_o.lanes[i] = beat.valid && beat.lanes[i%Lanes] && 32'(beat.row) == i - i % Lanes;
      write_o.seed_end[i] = follows_seed(i) && write_o.pads && beat.reads &&
          32'(beat.row) + Lanes == i;
      write_o.last_bit[i] = write_o.pads && 32'(rate_of(function_i)) == i + 1;
    end
  end

  // ---- The data

  logic [Lanes-1:0][7:0] message_q;  // the bytes that come from memory
  logic [7:0]            ending_q;   // the byte at which the ending starts, one-hot
  logic [Lanes-1:0]      lanes, tail_lane;
  lane_t                 ending;

  assign due        = beats_q[Latency-2];
  assign coming_o   = due.valid;
  assign next_row_o = due.row;

  assign lanes     = due.valid && due.reads && !flush_i ? due.lanes[Lanes-1:0] : '0;
  assign witness_o = 40'({message_q, ending_q});
  assign tail_lane = due.tail_bytes != '0 ? lanes & ~(lanes >> 1) : '0;

  always_ff @(posedge clk_i) begin
    writing_o <= due.valid && !flush_i;
    row_o     <= due.valid ? due.row : '0;
    ending_q  <= due.valid && due.pads && !due.reads && !flush_i ? 8'h01 << due.tail_bytes : '0;
    for (int i = 0; i < Lanes; i++) begin
      message_q[i] <= tail_lane[i] ? ~(8'hff << due.tail_bytes) : {8{lanes[i]}};
    end
  end

  always_comb begin
    ending = ending_q[0] ? lane_t'(ending_i) : '0;
    // After a partial lane there is no nonce, so the ending is its first byte.
    for (int b = 1; b < 8; b++) ending[8*b+:5] |= ending_q[b] ? ending_i[4:0] : '0;

    for (int i = 0; i < Lanes; i++) begin
      for (int b = 0; b < 8; b++) begin
        data_o[i][8*b+:8] = (message_q[i][b] ? rd_data_i[i][8*b+:8] : '0) | ending[8*b+:8];
      end
    end
  end

  logic unused_bits;  // the latency is fixed

  assign unused_bits = ^{rd_valid_i, beat, due};

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    data_come_on_time: assert (rd_valid_i || message_q == '0);
  end
`endif
endmodule
