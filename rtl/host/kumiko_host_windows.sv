// SPDX-License-Identifier: Apache-2.0
// Writes to windows: decides which are allowed, in their own cycle. It also owns the host's port of
// the core, on which each allowed access appears one cycle later. Throughput: 1 access per cycle.
module kumiko_host_windows
  import kumiko_config_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter  config_t     Cfg      = DefaultConfig,
  localparam int unsigned BusWidth = Cfg.bus_width
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  input  logic                  write_i,
  input  logic                  read_i,          // one that kumiko_host_results allows
  input  bus_addr_t             addr_i,
  input  logic [BusWidth-1:0]   wdata_i,
  input  logic [BusWidth/8-1:0] strb_i,
  output logic                  written_o,       // the write is allowed
  output logic                  debug_o,         // the address is in MEMORY, which is open
  output logic                  filled_o,        // a cycle later: window_o now has words_o words
  output window_e               window_o,
  output fill_t                 words_o,

  input  logic                  busy_i,
  input  logic                  waiting_i,
  input  logic                  input_wanted_i,
  input  logic                  issuing_i,       // the operation takes instructions from ISSUE
  input  logic                  locked_i,
  input  logic                  vault_used_i,
  input  logic                  close_i,         // closes the open window
  output logic                  issue_free_o,

  input  access_t               access_i,        // from within, or 0; it gives way to the bus

  output logic                  host_we_o,
  output logic                  host_wide_o,
  output logic                  host_re_o,
  output logic                  program_we_o,
  output addr_t                 host_addr_o,
  output lane_t                 host_wdata_o,
  output logic                  issue_valid_o,
  input  logic                  issue_ready_i,
  output lane_t                 issue_instr_o
);
  localparam windows_t Programs = Cfg.programmable ? 1 << WindowProgram | 1 << WindowIssue : '0;
  localparam by_window_t Capacities = capacities(Cfg, fillable(Cfg) | Programs);
  localparam by_window_t Bases = bases(Cfg);
  localparam int unsigned MemoryBits = $clog2(window_bytes(WindowMemory));

  function automatic by_window_t last_lanes();
    for (int w = 0; w < Windows; w++) last_lanes[w] = (Capacities[w] - size_t'(1)) >> 3;
  endfunction

  localparam by_window_t LastLanes = last_lanes();

  // Which halves of a lane the access covers.
  logic low, high, whole_words;

  generate
    if (BusWidth == 64) begin : gen_wide
      assign low         = &strb_i[3:0];
      assign high        = &strb_i[7:4];
      assign whole_words = strb_i == {{4{high}}, {4{low}}} && (low || high);
    end else begin : gen_narrow
      assign low         = !addr_i[2];
      assign high        = addr_i[2];
      assign whole_words = &strb_i;
    end
  endgenerate

  // A position in the address space, in words.
  typedef struct packed {
    window_e window;
    fill_t   word;
  } position_t;

  position_t             position, next_q;
  logic [WindowBits-4:0] lane;
  logic                  to_memory, to_program, to_issue;

  assign lane            = addr_i[WindowBits-1:3];
  assign position.window = window_e'(addr_i >> WindowBits);
  assign position.word   = {lane, !low};
  assign to_program      = Cfg.programmable && position.window == WindowProgram;
  assign to_issue        = Cfg.programmable && position.window == WindowIssue;
  assign to_memory       = Cfg.debug_memory
      && addr_i >> MemoryBits == (bus_addr_t'(WindowMemory) << WindowBits) >> MemoryBits;

  // A window is filled in order, so its end is noted as it passes, and needs no comparison now.
  logic full_q;
  logic in_order, open_now, within_window, ends_window;

  always_comb begin
    if (to_issue) open_now = issue_free_o;
    else if (to_program) open_now = !busy_i && !locked_i;
    else if (position.window == WindowMessage) open_now = !busy_i || (waiting_i && input_wanted_i);
    else open_now = !busy_i;
  end

  assign in_order      = position == next_q || (to_memory ? low : position.word == '0);
  assign within_window = Capacities[position.window] != '0 && (position.word == '0 || !full_q);
  assign ends_window   = high && size_t'(lane) == LastLanes[position.window];
  assign debug_o       = to_memory && !locked_i && !vault_used_i && (!busy_i || waiting_i);
  assign written_o     = write_i && whole_words && in_order
                      && (debug_o || (open_now && within_window));

  // A lane is written once for each half; the low half waits here for the high one.
  logic [31:0] low_q, high_q;
  addr_t       window_lane, bus_lane;
  logic        bus_has_port;

  assign bus_has_port = written_o || read_i;
  assign window_lane  = addr_t'(Bases[position.window]) + addr_t'(lane);
  assign bus_lane     = to_memory ? addr_t'(addr_i >> 3) : window_lane;

  always_ff @(posedge clk_i) begin
    if (close_i) next_q <= '0;
    else if (written_o) next_q <= '{window: position.window, word: {lane, high} + 1'b1};

    if (close_i) full_q <= 1'b0;
    else if (written_o) full_q <= ends_window;

    if (close_i) low_q <= '0;
    else if (written_o && low) low_q <= wdata_i[31:0];
    else if (access_i.write && !access_i.high) low_q <= access_i.word;

    if (access_i.high) high_q <= access_i.word;
    else high_q <= written_o && high ? wdata_i[BusWidth-1-:32] : '0;

    host_wide_o <= access_i.wide && !bus_has_port;
    host_addr_o <= bus_has_port ? bus_lane : access_i.addr;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      filled_o     <= 1'b0;
      host_we_o    <= 1'b0;
      host_re_o    <= 1'b0;
      program_we_o <= 1'b0;
    end else begin
      filled_o     <= written_o;
      host_we_o    <= written_o ? !to_program && !to_issue : access_i.write && !read_i;
      host_re_o    <= read_i || (access_i.read && !written_o);
      program_we_o <= written_o && to_program;
    end
  end

  assign window_o     = next_q.window;
  assign words_o      = next_q.word;
  assign host_wdata_o = {high_q, low_q};

  // The instruction has a register of its own, since MESSAGE may be filled while it waits.
  generate
    if (Cfg.programmable) begin : gen_issue
      logic issued, withdrawn;

      assign issue_free_o = issuing_i && !locked_i && !issue_valid_o;
      assign issued       = written_o && to_issue && high;
      assign withdrawn    = issue_ready_i || !issuing_i;

      always_ff @(posedge clk_i or negedge rst_ni) begin
        if (!rst_ni) issue_valid_o <= 1'b0;
        else issue_valid_o <= issued || (issue_valid_o && !withdrawn);
      end

      always_ff @(posedge clk_i) begin
        if (issued) issue_instr_o <= {wdata_i[BusWidth-1-:32], low ? wdata_i[31:0] : low_q};
        else if (withdrawn) issue_instr_o <= '0;
      end
    end else begin : gen_no_issue
      logic unused_issue;

      assign unused_issue  = issuing_i ^ issue_ready_i;
      assign issue_free_o  = 1'b0;
      assign issue_valid_o = 1'b0;
      assign issue_instr_o = '0;
    end
  endgenerate

  logic unused_addr;
  assign unused_addr = ^addr_i[2:0];

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = !rst_ni;

  always_ff @(posedge clk_i) if (!in_reset) begin
    only_zeros_give_way: assert (!bus_has_port || (!access_i.high && access_i.word == '0));
    one_access_at_a_time: assert (!(host_we_o && host_re_o));
`ifdef VERILATOR  // a write of the low half has ended any scrub; the prover does not get that far
    no_half_lane_is_lost: assert (!(written_o && !low && access_i.write));
`endif
  end

  kumiko_handshake_check #(.Width(64)) u_issue_check (
    .clk_i,
    .flush_i(in_reset || !issuing_i),
    .valid_i(issue_valid_o),
    .ready_i(issue_ready_i),
    .data_i (issue_instr_o)
  );
`endif
endmodule
