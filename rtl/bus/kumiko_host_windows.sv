// The windows: decides which accesses are allowed, and turns those into accesses of the core's
// byte memory, program RAM and issue port.
// A write is judged in its own cycle. A read is answered 1 + Latency cycles later, refused or not;
// a refused read never reaches the memory. Throughput: 1 access per cycle.
module kumiko_host_windows
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter algorithms_t Built        = '1,
  parameter int unsigned BusWidth     = 32,
  parameter int unsigned Latency      = 1,
  parameter bit          Programmable = 1'b0,
  parameter bit          DebugMemory  = 1'b0
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  write_i,
  input  logic                  read_i,
  input  bus_addr_t             addr_i,
  input  logic [BusWidth-1:0]   wdata_i,
  input  logic [BusWidth/8-1:0] strb_i,
  output logic                  written_o,        // the write is allowed
  output window_e               window_o,         // the open one
  output fill_t                 words_o,          // in it, up to the last cycle's write
  output logic                  reading_o,        // an answer is due, now or later
  output logic                  rvalid_o,
  output logic                  rerror_o,
  output logic [BusWidth-1:0]   rdata_o,          // 0 without rvalid_o
  // The state of the operation
  input  logic                  busy_i,
  input  logic                  waiting_i,
  input  logic                  input_wanted_i,
  input  logic                  issuing_i,        // it takes instructions from ISSUE
  input  logic                  locked_i,
  input  logic                  close_i,          // closes the open window
  input  windows_t              results_i,        // those that are valid now
  input  logic [3:0]            algorithm_i,
  input  logic [10:0]           output_length_i,
  output logic                  issue_free_o,
  // The core
  output logic                  host_we_o,
  output logic                  host_re_o,
  output logic                  program_we_o,
  output addr_t                 host_addr_o,
  output lane_t                 host_wdata_o,
  input  lane_t                 host_rdata_i,
  output logic                  issue_valid_o,
  input  logic                  issue_ready_i,
  output lane_t                 issue_instr_o
);
  localparam windows_t Stored = fillable(Built) | 1 << WindowShared | 1 << WindowDigest;
  localparam windows_t Programs = Programmable ? 1 << WindowProgram | 1 << WindowIssue : '0;
  localparam by_window_t Capacities = capacities(fillable(Built) | Programs);
  localparam by_window_t Bases = bases(Stored);
  localparam int unsigned Shift = $clog2(BusWidth / 8);

  // Which halves of a lane the access covers.
  logic low, high, whole_words;

  if (BusWidth == 64) begin : gen_wide
    assign low         = &strb_i[3:0];
    assign high        = &strb_i[7:4];
    assign whole_words = strb_i inside {8'h0f, 8'hf0, 8'hff};
  end else begin : gen_narrow
    assign low         = !addr_i[2];
    assign high        = addr_i[2];
    assign whole_words = &strb_i;
  end

  // Positions count 32-bit words from the start of the address space.
  logic [15:0] position, next_d, next_q;
  window_e     window;
  logic        debug, to_program, to_issue;

  assign window     = window_e'(addr_i[17:13]);
  assign debug      = DebugMemory && addr_i[17:15] == 3'b100;
  assign to_program = Programmable && window == WindowProgram;
  assign to_issue   = Programmable && window == WindowIssue;
  assign position   = {addr_i[17:3], !low};
  assign next_d     = {addr_i[17:13], {addr_i[12:3], high} + 11'd1};
  assign window_o   = window_e'(next_q[15:11]);
  assign words_o    = next_q[10:0];

  size_t [Windows-1:0] results;  // the length of this window's result, in its own entry
  size_t offset, result;

  for (genvar w = 0; w < Windows; w++) begin : gen_result
    localparam by_algorithm_t Sizes = item_sizes(Built, window_e'(w));

    size_t size;
    assign size       = w == int'(WindowDigest) ? size_t'(output_length_i) : Sizes[algorithm_i];
    assign results[w] = results_i[w] && window == window_e'(w) ? size : '0;
  end

  always_comb begin
    result = '0;
    for (int w = 0; w < Windows; w++) result |= results[w];
  end

  logic in_order, open_now, debug_open, readable;

  assign offset     = size_t'({addr_i[12:Shift], {Shift{1'b0}}});
  assign in_order   = position == next_q || (debug ? low : position[10:0] == '0);
  assign debug_open = !locked_i && (!busy_i || waiting_i);
  assign open_now   = to_issue   ? issue_free_o
                    : to_program ? !busy_i && !locked_i
                    : !busy_i || (waiting_i && input_wanted_i && window == WindowMessage);
  assign written_o  = write_i && whole_words && in_order
                   && (debug ? debug_open : open_now && offset < Capacities[window]);
  assign readable   = read_i && (debug ? debug_open : offset < result);

  // A lane is written once for each half; the low half waits here for the high one.
  logic [31:0] low_q, high_q;
  assign host_wdata_o = {high_q, low_q};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      next_q       <= '0;
      low_q        <= '0;
      high_q       <= '0;
      host_addr_o  <= '0;
      host_we_o    <= 1'b0;
      host_re_o    <= 1'b0;
      program_we_o <= 1'b0;
    end else begin
      if (close_i) next_q <= '0;
      else if (written_o) next_q <= next_d;
      if (close_i) low_q <= '0;
      else if (written_o && low) low_q <= wdata_i[31:0];
      high_q <= write_i && high ? wdata_i[BusWidth-1-:32] : '0;
      if (write_i || read_i) begin
        host_addr_o <= debug ? addr_i[14:3] : addr_t'(Bases[window]) + addr_t'(addr_i[12:3]);
      end
      host_we_o    <= written_o && !to_program && !to_issue;
      host_re_o    <= readable;
      program_we_o <= written_o && to_program;
    end
  end

  // What a read needs when its data arrives.
  typedef struct packed {
    logic             due;
    logic             allowed;
    logic             high;
    logic [Shift-1:0] tail;  // bytes that count, or 0 for all
  } ticket_t;

  ticket_t ticket, oldest;
  ticket_t [Latency:0] tickets_q;

  assign ticket.due     = read_i;
  assign ticket.allowed = readable;
  assign ticket.high    = BusWidth == 32 && read_i && addr_i[2];
  assign ticket.tail    = read_i && addr_i[12:Shift] == result[12:Shift] ? result[Shift-1:0] : '0;
  assign oldest         = tickets_q[Latency];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) tickets_q <= '0;
    else tickets_q <= {tickets_q[Latency-1:0], ticket};
  end

  logic [BusWidth-1:0] word;

  assign word     = oldest.high ? host_rdata_i[63-:BusWidth] : host_rdata_i[BusWidth-1:0];
  assign rvalid_o = oldest.due;
  assign rerror_o = oldest.due && !oldest.allowed;

  for (genvar b = 0; b < BusWidth / 8; b++) begin : gen_byte
    logic counts;
    assign counts = oldest.allowed && (oldest.tail == '0 || int'(oldest.tail) > b);
    assign rdata_o[8*b+:8] = counts ? word[8*b+:8] : '0;
  end

  always_comb begin
    reading_o = 1'b0;
    for (int i = 0; i <= Latency; i++) reading_o |= tickets_q[i].due;
  end

  // The instruction has a register of its own, since MESSAGE may be filled while it waits.
  if (Programmable) begin : gen_issue
    assign issue_free_o = issuing_i && !locked_i && !issue_valid_o;

    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) begin
        issue_valid_o <= 1'b0;
        issue_instr_o <= '0;
      end else if (written_o && to_issue && high) begin
        issue_valid_o <= 1'b1;
        issue_instr_o <= {wdata_i[BusWidth-1-:32], low ? wdata_i[31:0] : low_q};
      end else if (issue_ready_i || !issuing_i) begin
        issue_valid_o <= 1'b0;
        issue_instr_o <= '0;
      end
    end
  end else begin : gen_no_issue
    logic unused_issue;
    assign unused_issue  = issuing_i ^ issue_ready_i;
    assign issue_free_o  = 1'b0;
    assign issue_valid_o = 1'b0;
    assign issue_instr_o = '0;
  end

  logic unused_addr;
  assign unused_addr = ^addr_i[2:0];
endmodule
