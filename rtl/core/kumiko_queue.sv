// One unit's queue of commands, and its part of the scoreboard.
//
// An entry is live from its push until the unit reports it done. It remembers which live entries of
// the other queues it conflicted with when it was pushed, and is offered once all of those are gone.
// A full queue takes no push, even in the cycle of a `done_i`: so a place is seen empty before it is
// used again, which is what clears the memory of it in the other queues.
module kumiko_queue #(
  parameter int unsigned                Depth   = 4,   // a power of two
  parameter int unsigned                Entries = 4,   // in all queues
  parameter logic [Entries-1:0]         Rivals  = '1,  // the entries that one of ours can wait for
  parameter kumiko_issue_pkg::touches_t Touches = '1,  // what this unit's commands can touch
  parameter bit                         Overlaps = 1'b0  // the unit takes a command before it is done
) (
  input  logic                     clk_i,
  input  logic                     flush_i,

  input  kumiko_issue_pkg::entry_t next_i,       // the instruction that waits for issue
  output logic [Depth-1:0]         conflicts_o,  // our entries that conflict with it
  input  logic [Entries-1:0]       conflicts_i,  // the same, of all queues
  input  logic                     push_i,
  output logic                     full_o,
  output logic [Depth-1:0]         live_o,
  input  logic [Entries-1:0]       live_i,

  output logic                     cmd_valid_o,
  output kumiko_pkg::command_t     cmd_o,
  input  logic                     taken_i,
  input  logic                     done_i
);
  import kumiko_issue_pkg::*;

  typedef logic [$clog2(Depth)-1:0] place_t;

  kumiko_pkg::command_t commands[Depth];
  entry_t               kept;
  place_t               tail_q, offer_q, head_q;
  logic [Depth-1:0]     ready;

  always_comb begin
    kept         = next_i;
    kept.touches = next_i.touches & Touches;
  end

  for (genvar n = 0; n < Depth; n++) begin : gen_entry
    entry_t             entry_q;
    logic [Entries-1:0] waits_q;
    logic               live_q, pending_q, push;

    assign push           = push_i && tail_q == place_t'(n);
    assign commands[n]    = entry_q.cmd;
    assign live_o[n]      = live_q;
    assign ready[n]       = (Overlaps ? pending_q : live_q) && (waits_q & live_i) == '0;
    assign conflicts_o[n] = clobbers(entry_q, next_i) || clobbers(next_i, entry_q);

    always_ff @(posedge clk_i) begin
      if (flush_i) begin
        entry_q   <= '0;
        waits_q   <= '0;
        live_q    <= 1'b0;
        pending_q <= 1'b0;
      end else begin
        if (push) entry_q <= kept;
        waits_q   <= (push ? conflicts_i : waits_q) & live_i & Rivals;
        live_q    <= push || live_q && !(done_i && head_q == place_t'(n));
        pending_q <= push || pending_q && !(taken_i && offer_q == place_t'(n));
      end
    end
  end

  assign full_o      = live_o[tail_q];
  assign cmd_valid_o = ready[Overlaps ? offer_q : head_q];
  assign cmd_o       = commands[Overlaps ? offer_q : head_q];

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      tail_q  <= '0;
      offer_q <= '0;
      head_q  <= '0;
    end else begin
      if (push_i) tail_q <= tail_q + 1'b1;
      if (taken_i) offer_q <= offer_q + 1'b1;
      if (done_i) head_q <= head_q + 1'b1;
    end
  end
endmodule
