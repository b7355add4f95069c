// The core's states: clearing, idle, running. The units are held in reset unless it is running, so
// none keeps anything from one operation to the next. Reset and zeroize also sweep every RAM, which
// takes Words + 1 cycles.
module kumiko_lifecycle #(
  parameter int unsigned Words = 1024  // of the deepest RAM
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,
  input  logic                    start_i,
  input  logic                    abort_i,
  input  logic                    zeroize_i,
  input  logic                    end_i,
  input  kumiko_isa_pkg::status_e status_i,
  output logic                    busy_o,
  output logic                    clearing_o,
  output logic                    done_o,
  output kumiko_isa_pkg::status_e status_o,
  output kumiko_pkg::wipe_t       wipe_o,
  output logic                    units_flush_o,  // both come straight from a flip-flop
  output logic                    memory_flush_o
);
  import kumiko_pkg::*;

  wipe_t wipe_d, wipe_q;
  logic  running_d, running_q, done_q, aborted_q, interrupted;

  assign interrupted = abort_i || zeroize_i;
  assign running_d   = (running_q ? !end_i : start_i && !clearing_o) && !interrupted;
  assign busy_o      = running_q || done_q;
  assign clearing_o  = wipe_q.write || wipe_q.read || aborted_q;
  assign done_o      = done_q;
  assign wipe_o      = wipe_q;

  always_comb begin
    wipe_d = '0;
    if (zeroize_i) wipe_d.write = 1'b1;
    else if (wipe_q.write && wipe_q.addr == addr_t'(Words - 1)) wipe_d.read = 1'b1;
    else if (wipe_q.write) wipe_d = '{write: 1'b1, read: 1'b0, addr: wipe_q.addr + 1'b1};
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      wipe_q        <= '{write: 1'b1, read: 1'b0, addr: '0};
      running_q     <= 1'b0;
      done_q        <= 1'b0;
      aborted_q     <= 1'b0;
      status_o      <= kumiko_isa_pkg::StatusOk;
      units_flush_o <= 1'b1;
      memory_flush_o <= 1'b1;
    end else begin
      wipe_q        <= wipe_d;
      running_q     <= running_d;
      done_q        <= running_q && end_i && !interrupted;
      aborted_q     <= abort_i;
      units_flush_o <= !running_d;
      memory_flush_o <= wipe_d.write || wipe_d.read || abort_i;
      if (running_q && end_i) status_o <= status_i;
    end
  end
endmodule
