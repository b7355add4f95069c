// Streams len_i lanes of the byte memory from addr_i, Lanes at a time. Only the last beat may
// have fewer lanes that count; its other lanes hold whatever follows in memory.
// The first request goes out with start_i, and its beat is on offer Latency cycles after the
// grant. Throughput: 1 beat per cycle. rd_req_o does not depend on out_ready_i.
// start_i may come in the cycle in which the last beat is taken, or later. Length 0 gives no beat.
module kumiko_reader
  import kumiko_pkg::*;
#(
  parameter  int unsigned Lanes      = 1,
  parameter  int unsigned Latency    = 1,
  localparam int unsigned CountWidth = $clog2(Lanes + 1)
) (
  input  logic                   clk_i,
  input  logic                   flush_i,
  input  logic                   start_i,
  input  addr_t                  addr_i,
  input  len_t                   len_i,
  output logic                   rd_req_o,
  output addr_t                  rd_addr_o,
  input  logic                   rd_gnt_i,
  input  logic                   rd_valid_i,
  input  lane_t [     Lanes-1:0] rd_data_i,
  output logic                   out_valid_o,
  input  logic                   out_ready_i,
  output lane_t [     Lanes-1:0] out_data_o,
  output logic  [CountWidth-1:0] out_count_o,
  output logic                   out_last_o
);
  localparam int unsigned Depth = Latency + 1;  // room for every beat that has been asked for

  addr_t addr_q;
  len_t left, left_q;  // lanes not yet asked for
  logic [2:0] owed_q;  // beats asked for and not yet taken
  logic [CountWidth-1:0] last_count_q;
  lane_t [Lanes-1:0] held_data;
  logic asked, taken, held, unused_room;

  assign left        = start_i ? len_i : left_q;
  assign rd_addr_o   = start_i ? addr_i : addr_q;
  assign rd_req_o    = left != '0 && owed_q != 3'(Depth);
  assign asked       = rd_req_o && rd_gnt_i;
  assign taken       = out_valid_o && out_ready_i;

  assign out_valid_o = held || rd_valid_i;
  assign out_data_o  = held ? held_data : rd_data_i;
  assign out_last_o  = left_q == '0 && owed_q == 3'd1;
  assign out_count_o = Lanes > 1 && out_last_o ? last_count_q : CountWidth'(Lanes);

  kumiko_fifo #(.Width(64 * Lanes), .Depth(Depth)) u_held (
    .clk_i,
    .flush_i,
    .in_valid_i (rd_valid_i && (held || !out_ready_i)),
    .in_ready_o (unused_room),
    .in_data_i  (rd_data_i),
    .out_valid_o(held),
    .out_ready_i,
    .out_data_o (held_data)
  );

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      addr_q       <= '0;
      left_q       <= '0;
      owed_q       <= '0;
      last_count_q <= '0;
    end else begin
      if (asked != taken) owed_q <= asked ? owed_q + 1'b1 : owed_q - 1'b1;
      if (asked) begin
        addr_q       <= rd_addr_o + addr_t'(Lanes);
        left_q       <= left < len_t'(Lanes) ? '0 : left - len_t'(Lanes);
        last_count_q <= left[CountWidth-1:0];
      end else if (start_i) begin
        addr_q <= addr_i;
        left_q <= len_i;
      end
    end
  end
endmodule
