// SPDX-License-Identifier: Apache-2.0
// The life of a command: check it, move its coins, run it, wait for its pieces, scrub and end; or
// abort and clear. A plain command reaches the core two cycles after its write, and CYCLES includes
// both. status_o follows a write to COMMAND or CONTROL in the very next cycle.
module kumiko_host_control
  import kumiko_isa_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter bit AlwaysScrub = 1'b0,
  parameter bit Coded       = 1'b0   // fault_o tells of flipped bits in the state
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  output logic        fault_o,

  // From the registers, the windows and the check
  input  logic        command_i,       // COMMAND is being written; only when not busy
  input  logic        resume_i,        // only when waiting, or with one of the next two
  input  logic        abort_i,
  input  logic        zeroize_i,
  input  logic        touched_i,       // a window or PIECE is being written
  input  logic        passes_i,        // these three count from the second cycle after a write
  input  error_e      check_i,
  input  plan_t       plan_i,
  input  logic        resident_i,      // the key that it borrows is held already
  input  logic        more_input_i,
  input  logic        more_output_i,
  input  logic        unseeded_i,      // it needs masks, and their seed is missing or used up
  input  logic        again_i,         // after success, run again on the same inputs

  // To them
  output logic        busy_o,
  output logic        resting_o,       // nothing happens here until the bus or the core acts
  output logic        running_o,       // busy with a command, waiting or not
  output logic        waiting_o,
  output logic        input_wanted_o,  // the last piece had more_input
  output logic        resuming_o,
  output logic        expanding_o,     // the core's next or present run expands a slot's seed
  output logic        clearing_o,
  output logic        wiping_o,        // clearing after reset or zeroize
  output logic        done_o,
  output logic        valid_o,
  output error_e      error_o,
  output logic [31:0] cycles_o,
  output logic        attention_o,     // pulse: done or waiting is about to rise
  output logic        begun_o,         // pulse: a command or piece has passed its check
  output logic        succeeded_o,     // pulse: a run has ended with `ok`
  output logic        failed_o,        // pulse: it has ended otherwise

  // Each helper is busy from the cycle after its start.
  output logic        move_o,
  input  logic        moving_i,
  output logic        scrub_o,
  output logic        foreseen_o,      // with scrub_o: a run has ended where its traces are known
  input  logic        scrubbing_i,
  input  logic        uncounted_i,     // that scrub is for an earlier key, and CYCLES leaves it out

  // The core
  output logic        core_start_o,
  output logic        core_resume_o,
  output logic        core_abort_o,
  output logic        core_zeroize_o,
  input  logic        core_waiting_i,
  input  logic        core_done_i,
  input  status_e     core_status_i,
  input  logic        core_clearing_i
);
  typedef enum logic [3:0] {
    Clear, Idle, Check, Judge, Move, Start, Run, Wait, Scrub, Abandon
  } state_e;

  state_e      state_d, state_q;
  error_e      error_d, error_q, outcome;
  logic        done_d, done_q, valid_d, valid_q;
  logic        wiping_q, resuming_q, input_wanted_q, expanding_q, begun_q;
  logic [31:0] cycles_q;

  logic stop, begins, expands, moves, direct, ended, good, continues, helpers_busy, unserved;

  assign stop         = abort_i || zeroize_i;
  assign begins       = state_q == Judge && passes_i && !stop;
  assign expands      = plan_i.borrows && !resident_i;
  assign moves        = expands || plan_i.fetches || plan_i.loads || plan_i.stores || plan_i.erases
                     || plan_i.seeds;
  assign direct       = resuming_q || (plan_i.runs && !moves);  // nothing comes before the core
  assign ended        = state_q == Run && core_done_i && !stop;
  assign good         = core_status_i == StatusOk;
  assign continues    = good && (expanding_q || (again_i && !unseeded_i));
  assign unserved     = state_q == Move && !moving_i && unseeded_i;  // the random port gave zeros
  assign helpers_busy = moving_i || scrubbing_i;
  // Whichever step of a key check fails, the key is at fault.
  assign outcome      = plan_i.checks_key && !good ? ErrorBadSecretKey : error_e'(core_status_i);

  always_comb begin
    state_d = state_q;
    error_d = error_q;
    done_d  = done_q;
    valid_d = valid_q && !touched_i && !command_i && !resume_i;

    case (state_q)
      Idle: begin
        if (command_i) begin
          state_d = Check;
          error_d = ErrorOk;
          done_d  = 1'b0;
        end
      end
      Check: state_d = Judge;
      Judge: begin
        error_d = check_i;
        if (passes_i) begin
          state_d = direct ? Run : Move;
        end else if (resuming_q) begin
          state_d = Abandon;
        end else begin
          state_d = Idle;
          done_d  = 1'b1;
        end
      end
      Move: begin
        if (unserved) begin
          state_d = Abandon;
          error_d = ErrorMissingInput;
        end else if (!moving_i) begin
          state_d = plan_i.runs ? Start : Scrub;
        end
      end
      Start: state_d = Run;
      Run: begin
        if (core_done_i && continues) begin
          state_d = Start;
        end else if (core_done_i) begin
          state_d = AlwaysScrub ? Scrub : Idle;
          error_d = outcome;
          done_d  = !AlwaysScrub;
          valid_d = !AlwaysScrub && good;
        end else if (core_waiting_i && !core_resume_o) begin
          state_d = Wait;
          valid_d = more_output_i && !input_wanted_q;
        end
      end
      Wait: if (resume_i) state_d = Check;
      Scrub: begin
        if (!scrubbing_i) begin
          state_d = Idle;
          done_d  = 1'b1;
          valid_d = error_q == ErrorOk;
        end
      end
      Abandon: state_d = Clear;
      default: begin
        if (!core_clearing_i && !helpers_busy) begin
          state_d = Idle;
          done_d  = error_q != ErrorOk;  // the clearing that follows reset ends without `done`
        end
      end
    endcase

    if (stop) begin
      state_d = Clear;
      error_d = zeroize_i || (wiping_q && error_q == ErrorZeroized) ? ErrorZeroized : ErrorAborted;
      done_d  = 1'b0;
      valid_d = 1'b0;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q     <= Clear;
      error_q     <= ErrorOk;
      done_q      <= 1'b0;
      valid_q     <= 1'b0;
      wiping_q    <= 1'b1;
      resuming_q  <= 1'b0;
      expanding_q <= 1'b0;
      begun_q     <= 1'b0;
    end else begin
      state_q  <= state_d;
      error_q  <= error_d;
      done_q   <= done_d;
      valid_q  <= valid_d;
      wiping_q <= zeroize_i || (wiping_q && state_d == Clear);
      begun_q  <= begins;
      if (command_i || resume_i || wiping_q) resuming_q <= resume_i && !stop;
      if (move_o) expanding_q <= expands;
      else if (ended || stop || unserved) expanding_q <= 1'b0;
    end
  end

  generate
    if (Coded) begin : gen_code
      kumiko_state_code #(.Width($bits(state_e) + $bits(error_e) + 2)) u_code (
        .clk_i,
        .next_i ({state_d, error_d, done_d, valid_d}),
        .state_i({state_q, error_q, done_q, valid_q}),
        .fault_o
      );
    end else begin : gen_no_code
      assign fault_o = 1'b0;
    end
  endgenerate

  logic counting;
  assign counting = state_q != Idle && state_q != Wait && state_q != Clear && state_q != Abandon
                 && !uncounted_i;

  always_ff @(posedge clk_i) begin
    if (wiping_q) input_wanted_q <= 1'b0;
    else if (state_q == Judge) input_wanted_q <= more_input_i;

    if (wiping_q) cycles_q <= '0;
    else if (state_q == Check && !resuming_q) cycles_q <= 32'd1;
    else if (counting) cycles_q <= cycles_q + 32'd1;
  end

  assign busy_o         = state_q != Idle || stop;
  assign resting_o      = !stop && (state_q == Idle || state_q == Wait
                                    || (state_q == Run && !core_done_i && !core_waiting_i));
  assign clearing_o     = state_q == Abandon || state_q == Clear || stop;
  assign running_o      = busy_o && !clearing_o;
  assign waiting_o      = state_q == Wait && !resume_i && !stop;
  assign input_wanted_o = input_wanted_q;
  assign resuming_o     = resuming_q;
  assign expanding_o    = expanding_q;
  assign wiping_o       = wiping_q;
  assign done_o         = done_q && !stop;
  assign valid_o        = valid_q && !resume_i && !stop;
  assign error_o        = error_q;
  assign cycles_o       = cycles_q;
  assign attention_o    = (done_d && !done_q) || (state_d == Wait && state_q != Wait);
  assign begun_o        = begun_q;
  assign succeeded_o    = ended && good;
  assign failed_o       = ended && !good;

  // A run that was cut short, or has failed, may have left anything anywhere. A bad signature or
  // public key is no such failure: generate/rom_traces.py follows those paths too.
  logic asked, after_run, after_abort, bad_input;

  assign asked       = state_q == Move && !moving_i && plan_i.scrubs && !stop;
  assign after_run   = AlwaysScrub && ended && !continues;
  assign after_abort = AlwaysScrub && core_abort_o;
  assign bad_input   = outcome == ErrorRejected || outcome == ErrorBadPublicKey;
  assign move_o      = begins && !direct;
  assign scrub_o     = asked || after_run || after_abort;
  assign foreseen_o  = after_run && (good || bad_input);

  assign core_start_o   = (begins && direct && !resuming_q) || (state_q == Start && !stop);
  assign core_resume_o  = begun_q && resuming_q;  // from registers: it goes far, to the fetch
  assign core_zeroize_o = zeroize_i;
  // An abort must not cut a wipe short.
  assign core_abort_o   = !zeroize_i && (state_q == Abandon || (abort_i && state_q != Clear));

  logic unused_plan;
  assign unused_plan = ^plan_i;

`ifndef SYNTHESIS
  logic in_reset;
  assign in_reset = !rst_ni;

  always_ff @(posedge clk_i) if (!in_reset) begin
    command_only_when_idle: assert (!command_i || !busy_o);
    resume_only_when_waiting: assert (!resume_i || stop || state_q == Wait);
    done_only_when_idle: assert (!done_q || state_q == Idle);
    results_only_at_rest: assert (!valid_q || state_q == Idle || state_q == Wait);
    results_only_after_success: assert (!valid_q || error_q == ErrorOk);
    wiping_is_clearing: assert (!wiping_q || state_q == Clear);
    one_user_of_the_memory: assert (!helpers_busy || !(state_q == Idle || state_q == Run));
  end
`ifdef VERILATOR
  // With two states, a reset that is low from time 0 has no edge, and acts only at the first clock.
  // Until then, the assertions that wiping_o silences would see power-up values.
  /* verilator lint_off MULTIDRIVEN */
  initial wiping_q = 1'b1;
  /* verilator lint_on MULTIDRIVEN */
`endif
`endif
endmodule
