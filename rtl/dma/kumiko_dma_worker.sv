// SPDX-License-Identifier: Apache-2.0
// Carries out one phase of one job: walks its descriptor, starts the transfers, and writes the
// core's registers. The descriptors of two jobs lie in a small RAM, and a phase begins by reading
// its job's header again. A phase takes 4 cycles, and 5 more for each buffer besides its transfer.
// Once a job has failed, its phases do nothing, apart from those that tidy up and report.
module kumiko_dma_worker
  import kumiko_config_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_dma_map_pkg::*;
  import kumiko_dma_pkg::*;
#(
  parameter config_t Cfg = DefaultConfig
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  // The scheduler. The phase and the job stay put from go_i until done_o.
  input  logic        go_i,
  input  phase_e      phase_i,
  input  logic        job_i,        // which of the two
  input  logic [31:6] ring_i,
  input  logic [14:0] place_i,      // of its descriptor in the ring
  input  logic        failed_i,
  input  logic        cancelled_i,  // the host has aborted or zeroized
  output logic        done_o,
  output logic        fails_o,
  output code_t       failure_o,
  output job_plan_t   plan_o,
  output logic        interrupt_o,
  output logic        launches_o,   // COMMAND is being written

  // The mover
  output logic        start_o,
  output route_e      route_o,
  output span_t       span_o,
  output logic [17:3] core_addr_o,
  input  logic        moved_i,
  input  logic        store_we_i,
  input  logic [2:0]  store_lane_i,
  input  logic [63:0] store_wdata_i,

  // The core
  output request_t    request_o,
  input  logic        request_ready_i,
  input  logic        request_refused_i,
  input  logic        requests_idle_i,
  input  logic        busy_i,
  input  logic        waiting_i,
  input  logic        clearing_i,
  input  logic [3:0]  error_i
);
  localparam logic [31:0] DigestPiece = window_bytes(WindowDigest);
  localparam int unsigned PieceBits = $clog2(DigestPiece);
  localparam dma_version_t Version = DmaVersionReset;

  typedef enum logic [3:0] {
    Rest, Header, Plan, Dispatch,  // begin a phase
    Pick, Look, Take, Weigh, Use,  // get the next span
    Locate, Start, Move,           // a transfer
    Say, Said,                     // a write to a register
    Await, Quiet                   // wait for results, or for the core to rest
  } state_e;

  typedef enum logic [2:0] {SayPiece, SayCommand, SayResume, SayAbort, SayAcknowledge} say_e;

  state_e state_d, state_q;
  say_e say_d, say_q;
  route_e route_d;
  lane_e lane_d, lane_q, next_lane;
  lanes_t todo_q;
  command_word_t command_q;
  dma_control_t control_q;
  logic [31:0] offset_q;  // into the ring, a table of parts or a digest
  logic [63:0] stored;
  logic [17:3] window_addr;
  logic [12:0] fixed_length;
  logic at_end_q, fits_q, more_digest_q;

  kumiko_ram #(.Width(64), .Depth(16), .Ports(1)) u_store (
    .clk_i,
    .wipe_i ('0),  // it holds addresses and lengths, never data
    .we_i   (store_we_i),
    .waddr_i({job_i, store_lane_i}),
    .wdata_i(store_wdata_i),
    .re_i   (go_i || state_q == Look),
    .raddr_i({job_i, state_q == Look ? lane_q : LaneHeader}),
    .rdata_o(stored)
  );

  kumiko_dma_plan #(.Cfg(Cfg)) u_plan (
    .clk_i,
    .command_i(command_q),
    .plan_o,
    .lane_i   (lane_q),
    .addr_o   (window_addr),
    .length_o (fixed_length)
  );

  // The spans of this phase
  localparam lanes_t Public = 8'd1 << LanePublic, Data = 8'd1 << LaneData;
  localparam lanes_t Message = 8'd1 << LaneMessage, AllSpans = 8'b0111_1110;

  lanes_t due, used;
  logic is_digest, is_table, is_part;

  assign used = plan_o.inputs | plan_o.results | (plan_o.encaps ? Public | Data : '0);
  assign is_digest = plan_o.hashes && lane_q == LaneData;
  assign is_table  = plan_o.streams && lane_q == LaneMessage;
  assign is_part   = lane_q == LaneCompletion;  // an entry of the table is kept in that lane

  always_comb begin
    case (phase_i)
      PhaseCheck:   due = plan_o.known ? AllSpans : '0;
      PhaseStage:   due = plan_o.encaps ? Public : '0;
      PhaseLoad:    due = plan_o.inputs | (plan_o.hashes ? Data : plan_o.streams ? Message : '0);
      PhaseFeed:    due = plan_o.streams ? Message : '0;
      PhaseCollect: due = plan_o.results;
      PhaseDrain:   due = plan_o.encaps ? Data : '0;
      default:      due = '0;
    endcase
    next_lane = LaneMessage;
    for (int lane = 5; lane > 0; lane--) begin
      if (todo_q[lane]) next_lane = lane_e'(lane);
    end
  end

  // The rules of a descriptor
  logic header_fits, span_fits, is_empty, is_secret;

  assign header_fits = control_q.version == Version.descriptors
                    && (control_q & ~DmaControlFields) == '0 && command_q.origin == '0;
  assign is_empty    = span_o.length == '0;
  assign is_secret   = lane_q == LaneSecret || lane_q == LaneCoins
                    || (lane_q == LaneResult && command_q.operation != DoVerify);

  always_comb begin
    if (is_digest) span_fits = 1'b1;  // the core judges its length
    else if (is_table) span_fits = span_o.address[2:0] == '0 && span_o.length[2:0] == '0;
    else if (!used[lane_q]) span_fits = is_empty;
    else if (is_empty) span_fits = lane_q == LaneSecret && plan_o.inputs[LaneSecret];  // held
    else if (Cfg.masked && is_secret) span_fits = 1'b0;  // the engine knows nothing of shares
    else span_fits = span_o.length == 32'(fixed_length);
  end

  // The steps
  logic feeding, gives_up;

  assign feeding  = phase_i == PhaseFeed;
  assign gives_up = failed_i || (feeding && !busy_i);  // the core may end without its message

  always_comb begin
    state_d = state_q;
    say_d   = say_q;
    lane_d  = lane_q;
    route_d = route_o;
    case (state_q)
      Rest:   if (go_i) state_d = Header;
      Header: state_d = Plan;
      Plan:   state_d = Dispatch;
      Dispatch: begin
        say_d   = SayAbort;
        route_d = phase_i == PhaseComplete ? FromOutcome : ToStore;
        case (phase_i)
          PhaseAcquire, PhaseSettle: state_d = busy_i && !clearing_i ? Say : Quiet;
          PhaseRelease:              state_d = cancelled_i ? Quiet : Say;
          PhaseFetch:                state_d = failed_i ? Rest : Locate;
          PhaseComplete:             state_d = Locate;
          PhaseCollect:              state_d = Await;
          default:                   state_d = Pick;
        endcase
      end
      Pick: begin
        lane_d = next_lane;
        say_d  = SayCommand;
        if (failed_i) state_d = Rest;
        else if (todo_q != '0) state_d = Look;
        else state_d = phase_i == PhaseLoad ? Say : Rest;
      end
      Look:  state_d = gives_up ? Rest : Take;
      Take:  state_d = phase_i == PhaseCheck || plan_o.streams ? Weigh : Use;
      Weigh: state_d = Use;
      Use: begin
        state_d = Start;
        say_d   = SayPiece;
        case (phase_i)
          PhaseCheck: state_d = Pick;
          PhaseStage: route_d = ToKey;
          PhaseDrain: route_d = FromCiphertext;
          PhaseLoad: begin
            route_d = ToWindow;
            if (is_digest || is_table) state_d = Say;
          end
          PhaseFeed: begin
            route_d = is_part ? ToMessage : at_end_q ? EndMessage : ToStore;
            if (!is_part && !at_end_q) state_d = Locate;
          end
          default: begin
            route_d = FromWindow;
            if (is_digest) state_d = more_digest_q ? Say : Locate;
          end
        endcase
      end
      Locate: state_d = Start;
      Start:  state_d = Move;
      Move: if (moved_i) begin
        state_d = Pick;
        if (feeding && route_o != EndMessage) begin
          state_d = Look;
          lane_d  = is_part ? LaneMessage : LaneCompletion;
        end
        if (phase_i == PhaseCollect && is_digest && !at_end_q) state_d = Look;
      end
      Say: if (request_ready_i) state_d = Said;
      Said: if (requests_idle_i) begin
        say_d = SayResume;
        case (say_q)
          SayPiece:  state_d = phase_i == PhaseLoad ? Pick : Say;
          SayResume: state_d = Await;
          SayAbort:  state_d = Quiet;
          default:   state_d = Rest;
        endcase
      end
      Await: if (failed_i || !busy_i || waiting_i) state_d = Pick;
      default: if (!busy_i) begin
        say_d   = SayAcknowledge;
        state_d = phase_i == PhaseRelease ? Say : Rest;
      end
    endcase
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {state_q, done_o} <= {Rest, 1'b0};
    else {state_q, done_o} <= {state_d, state_q != Rest && state_d == Rest};
  end

  logic in_ring, high_at_end;

  assign in_ring     = phase_i == PhaseFetch || phase_i == PhaseComplete;
  assign high_at_end = offset_q[31:PieceBits] == span_o.length[31:PieceBits];

  always_ff @(posedge clk_i) begin
    say_q   <= say_d;
    lane_q  <= lane_d;
    route_o <= route_d;

    case (state_q)
      Header: {control_q, command_q} <= stored;
      Dispatch: begin
        todo_q         <= due;
        more_digest_q  <= 1'b0;
        span_o.address <= {ring_i, phase_i == PhaseComplete ? LaneCompletion : LaneHeader, 3'b000};
        offset_q       <= in_ring ? 32'({place_i, 6'd0}) : '0;
      end
      Await: {todo_q, more_digest_q} <= {due, 1'b0};
      Look:  todo_q[lane_q] <= 1'b0;
      Take:  span_o <= stored;
      Weigh: begin
        fits_q   <= span_fits;
        at_end_q <= high_at_end
                 && (is_digest || offset_q[PieceBits-1:3] == span_o.length[PieceBits-1:3]);
      end
      Locate: begin
        span_o.address <= span_o.address + offset_q;
        if (phase_i == PhaseFetch) span_o.length <= 32'd64;
        else if (phase_i != PhaseCollect) span_o.length <= 32'd8;
        else span_o.length <= at_end_q ? 32'(span_o.length[PieceBits-1:0]) : DigestPiece;
      end
      Start: begin
        more_digest_q <= 1'b1;
        if (!is_part) offset_q <= offset_q + (feeding ? 32'd8 : DigestPiece);
      end
      default: ;
    endcase
  end

  assign start_o     = state_q == Start;
  assign launches_o  = state_q == Say && say_q == SayCommand;
  assign interrupt_o = control_q.interrupt_op;
  assign core_addr_o = route_o == ToWindow || route_o == FromWindow ? window_addr
                     : feeding ? 15'(LaneCompletion) : '0;

  // The core's registers
  piece_word_t piece;
  control_word_t control;
  events_word_t events;
  register_e target;
  logic [31:0] word;

  always_comb begin
    {piece, control, events} = '0;
    if (is_digest) begin  // the pieces of a message are kumiko_dma_pieces' business
      piece.more_output   = !at_end_q;
      piece.output_length = at_end_q ? 11'(span_o.length[PieceBits-1:0]) : 11'(DigestPiece);
    end
    control.resume   = say_q == SayResume;
    control.abort_op = say_q == SayAbort;
    events.attention = 1'b1;
    case (say_q)
      SayPiece:       {target, word} = {RegisterPiece, piece};
      SayCommand:     {target, word} = {RegisterCommand, command_q};
      SayAcknowledge: {target, word} = {RegisterEvents, events};
      default:        {target, word} = {RegisterControl, control};
    endcase
  end

  assign request_o = '{
    valid: state_q == Say,
    write: 1'b1,
    low_only: 1'b1,
    addr: 15'({target >> 3}),
    wdata: 64'(word)
  };

  always_comb begin
    fails_o   = 1'b0;
    failure_o = DmaBadDescriptor;
    case (state_q)
      Dispatch: fails_o = phase_i == PhaseCheck && !header_fits;
      Use:      fails_o = phase_i == PhaseCheck && !fits_q;
      Said:     {fails_o, failure_o} = {request_refused_i, DmaRefused};
      Await:    {fails_o, failure_o} = {!busy_i && error_i != ErrorOk, code_t'(error_i)};
      default: ;
    endcase
  end

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = !rst_ni;

  always_ff @(posedge clk_i) if (!in_reset) begin
    go_only_at_rest: assert (!go_i || state_q == Rest);
    store_has_one_port: assert (!store_we_i || state_q == Move);
    only_a_digest_waits: assert (!(state_q == Await && waiting_i) || plan_o.hashes || failed_i);
  end
`endif
endmodule
