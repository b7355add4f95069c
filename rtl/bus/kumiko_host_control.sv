// The life of an operation: check, start, wait for pieces, end; or abort and clear.
// A command reaches the core two cycles after its write, and CYCLES includes both.
// The outputs for STATUS follow a write to COMMAND or CONTROL in the very next cycle.
module kumiko_host_control
  import kumiko_isa_pkg::*;
  import kumiko_map_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  // From the registers and windows
  input  logic        command_i,       // COMMAND is being written; only when not busy
  input  logic        resume_i,        // only when waiting, or with one of the next two
  input  logic        abort_i,
  input  logic        zeroize_i,
  input  logic        touched_i,       // a window or PIECE is being written
  input  error_e      check_i,
  input  logic        more_input_i,
  input  logic        more_output_i,
  input  logic        again_i,         // after success, run again on the same inputs
  // To them
  output logic        busy_o,
  output logic        running_o,       // busy with an operation, waiting or not
  output logic        waiting_o,
  output logic        input_wanted_o,  // the last piece had more_input
  output logic        resuming_o,
  output logic        clearing_o,
  output logic        done_o,
  output logic        valid_o,
  output error_e      error_o,
  output logic [31:0] cycles_o,
  output logic        attention_o,     // pulse: done or waiting is about to rise
  output logic        succeeded_o,     // pulse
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
  typedef enum logic [2:0] {Clear, Idle, Check, Start, Run, Wait, Abandon} state_e;

  state_e state_d, state_q;
  error_e error_d, error_q;
  logic done_d, done_q, valid_d, valid_q, resuming_q, input_wanted_q, stop;
  logic [31:0] cycles_q;

  assign stop = abort_i || zeroize_i;

  always_comb begin
    state_d = state_q;
    error_d = error_q;
    done_d  = done_q;
    valid_d = valid_q && !touched_i && !command_i && !resume_i;
    case (state_q)
      Idle: if (command_i) {state_d, error_d, done_d} = {Check, ErrorOk, 1'b0};
      Check: begin
        error_d = check_i;
        if (check_i == ErrorOk) state_d = Start;
        else if (resuming_q) state_d = Abandon;
        else {state_d, done_d} = {Idle, 1'b1};
      end
      Start: state_d = Run;
      Run: begin
        if (core_done_i && again_i && core_status_i == StatusOk) begin
          state_d = Start;
        end else if (core_done_i) begin
          {state_d, done_d} = {Idle, 1'b1};
          error_d = error_e'({1'b0, core_status_i});
          valid_d = core_status_i == StatusOk;
        end else if (core_waiting_i) begin
          state_d = Wait;
          valid_d = more_output_i && !input_wanted_q;
        end
      end
      Wait: if (resume_i) state_d = Check;
      Abandon: state_d = Clear;
      // The clearing that follows reset ends without `done`.
      default: if (!core_clearing_i) {state_d, done_d} = {Idle, error_q != ErrorOk};
    endcase
    if (stop) begin
      {state_d, done_d, valid_d} = {Clear, 2'b00};
      if (zeroize_i || (state_q == Clear && error_q == ErrorZeroized)) error_d = ErrorZeroized;
      else error_d = ErrorAborted;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q        <= Clear;
      error_q        <= ErrorOk;
      done_q         <= 1'b0;
      valid_q        <= 1'b0;
      resuming_q     <= 1'b0;
      input_wanted_q <= 1'b0;
      cycles_q       <= '0;
    end else begin
      state_q <= state_d;
      error_q <= error_d;
      done_q  <= done_d;
      valid_q <= valid_d;
      if (command_i || resume_i) resuming_q <= resume_i;
      if (state_q == Start) input_wanted_q <= more_input_i;
      if (zeroize_i) cycles_q <= '0;
      else if (state_q == Check && !resuming_q) cycles_q <= 32'd1;
      else if (state_q inside {Check, Start, Run}) cycles_q <= cycles_q + 32'd1;
    end
  end

  assign busy_o         = state_q != Idle || stop;
  assign clearing_o     = state_q inside {Abandon, Clear} || stop;
  assign running_o      = busy_o && !clearing_o;
  assign waiting_o      = state_q == Wait && !resume_i && !stop;
  assign input_wanted_o = input_wanted_q;
  assign resuming_o     = resuming_q;
  assign done_o         = done_q && !stop;
  assign valid_o        = valid_q && !resume_i && !stop;
  assign error_o        = error_q;
  assign cycles_o       = cycles_q;
  assign attention_o    = (done_d && !done_q) || (state_d == Wait && state_q != Wait);
  assign succeeded_o    = state_q == Run && core_done_i && core_status_i == StatusOk && !stop;

  assign core_start_o   = state_q == Start && !resuming_q && !stop;
  assign core_resume_o  = state_q == Start && resuming_q && !stop;
  assign core_zeroize_o = zeroize_i;
  // An abort must not cut a wipe short.
  assign core_abort_o   = !zeroize_i && (state_q == Abandon || (abort_i && state_q != Clear));
endmodule
