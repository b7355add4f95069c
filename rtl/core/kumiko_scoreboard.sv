// The five queues. Takes one command per cycle while its queues have room, whatever it depends on;
// the waiting happens at the head of each queue, so that one unit's wait does not hold up another.
// A command reaches its unit one cycle after it is taken, or after the last one that it waits for.
module kumiko_scoreboard #(
  parameter bit Ntt = 1'b1
) (
  input  logic                       clk_i,
  input  logic                       flush_i,

  input  kumiko_pkg::units_t         units_i,  // where the command goes; 0 for no command
  input  kumiko_issue_pkg::entry_t   entry_i,
  output logic                       ready_o,
  output kumiko_pkg::units_t         occupied_o,

  output kumiko_pkg::units_t         cmd_valid_o,
  output kumiko_pkg::command_t [4:0] cmd_o,  // in the order of units_t
  input  kumiko_pkg::units_t         cmd_ready_i,
  input  kumiko_pkg::units_t         done_i
);
  import kumiko_pkg::*;
  import kumiko_issue_pkg::*;

  localparam int unsigned Hash = 0, Decode = 1, Arith = 2, Encode = 3, Bytes = 4;

  // Deep enough for DECODE to run a row of the matrix ahead of a transform.
  function automatic int unsigned depth(int unsigned unit);
    case (unit)
      Arith:   return Ntt ? 8 : 0;
      Encode:  return Ntt ? 4 : 2;
      Bytes:   return 2;
      default: return 4;
    endcase
  endfunction

  function automatic int unsigned first(int unsigned unit);
    int unsigned sum = 0;
    for (int unsigned n = 0; n < unit; n++) sum += depth(n);
    return sum;
  endfunction

  localparam int unsigned Entries = first(5);

  function automatic touches_t touches(int unsigned unit);
    case (unit)
      Hash:    return '{range: 1'b1, writes: 1'b1, default: 1'b0};
      Decode:  return '{range: 1'b1, d: Ntt, writes_d: Ntt, default: 1'b0};
      Arith:   return '{range: 1'b0, writes: 1'b0, source: 1'b0, default: 1'b1};
      Encode:  return '{range: 1'b1, writes: 1'b1, d: Ntt, default: 1'b0};
      default: return '{range: 1'b1, writes: 1'b1, source: 1'b1, default: 1'b0};
    endcase
  endfunction

  // A unit keeps its own commands in order, and shares bytes or slots with only some others.
  function automatic logic [Entries-1:0] rivals(int unsigned unit);
    logic [Entries-1:0] mask = '0;
    for (int unsigned other = 0; other < 5; other++) begin
      for (int unsigned n = 0; n < depth(other); n++) begin
        mask[first(other) + n] = other != unit && (touches(unit) & touches(other)) != '0;
      end
    end
    return mask;
  endfunction

  logic [Entries-1:0] conflicts, live;
  units_t             full;

  assign ready_o = (units_i & full) == '0;

  for (genvar unit = 0; unit < 5; unit++) begin : gen_unit
    if (depth(unit) != 0) begin : gen_queue
      localparam int unsigned First = first(unit), Depth = depth(unit);

      kumiko_queue #(
        .Depth   (Depth),
        .Entries (Entries),
        .Rivals  (rivals(unit)),
        .Touches (touches(unit)),
        .Overlaps(1'b1)
      ) u_queue (
        .clk_i,
        .flush_i,
        .next_i     (entry_i),
        .conflicts_o(conflicts[First+:Depth]),
        .conflicts_i(conflicts),
        .push_i     (units_i[unit] && ready_o),
        .full_o     (full[unit]),
        .live_o     (live[First+:Depth]),
        .live_i     (live),
        .cmd_valid_o(cmd_valid_o[unit]),
        .cmd_o      (cmd_o[unit]),
        .taken_i    (cmd_valid_o[unit] && cmd_ready_i[unit]),
        .done_i     (done_i[unit])
      );

      assign occupied_o[unit] = live[First+:Depth] != '0;
    end else begin : gen_none
      logic unused_done;

      assign unused_done = done_i[unit] ^ cmd_ready_i[unit];
      assign {full[unit], occupied_o[unit], cmd_valid_o[unit], cmd_o[unit]} = '0;
    end
  end
endmodule
