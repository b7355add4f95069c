// SPDX-License-Identifier: Apache-2.0
// Decides what is scrubbed, and when; docs/design/scrubbing.md has the reasons.
//
//   after                                 clears                            with
//   a run that ends as foreseen           what its program has left         kumiko_trace_scrubber
//   that, if a held key has got shorter   the rest of the keys' windows     kumiko_scrubber
//   a withdrawal                          the results, in the background    kumiko_trace_scrubber
//   an abort with nothing under way       the results                       kumiko_trace_scrubber
//   any other abort or end, or on request all but the held keys             kumiko_scrubber
//
// Without the option `scrub`, only requests arrive. busy_o rises in the cycle after start_i.
module kumiko_host_scrub
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter config_t Cfg       = DefaultConfig,
  parameter bit      SidePorts = 1'b0
) (
  input  logic       clk_i,
  input  logic       wiping_i,       // stops it; hold it for a cycle after power-up

  input  logic       start_i,
  input  logic       foreseen_i,     // with start_i: a run has ended where its traces are known
  input  logic       abort_i,        // with start_i
  output logic       busy_o,
  output logic       uncounted_o,    // it is busy with an earlier key, not with this command
  output logic       scrubbed_o,     // pulse: all but the held keys is clear

  input  logic       withdraw_i,     // the host is done with the results
  input  logic       bus_access_i,   // the bus takes the memory's port, which ends a withdrawal
  input  logic       written_i,      // that access is a write
  input  logic       commanded_i,    // so does a command
  input  logic       begun_i,
  output logic       scrubbing_o,    // busy_o, or a withdrawal is under way

  input  algorithm_e algorithm_i,
  input  plan_t      plan_i,
  input  logic       pairwise_i,
  input  logic       own_program_i,
  input  logic       key_given_i,    // the DMA engine is moving an encapsulation's public data
  input  kinds_t     held_i,
  input  algorithm_e kem_algorithm_i,
  input  algorithm_e sign_algorithm_i,

  output access_t    access_o,       // it gives way to bus_access_i
  output wipe_t      wipe_o          // for the multiplier
);
  access_t sweep_access, trace_access;
  wipe_t   sweep_wipe, trace_wipe;
  logic    sweep_all, sweep_keys, sweeping, swept, keys_only, tracing;

  kumiko_scrubber #(
    .Cfg  (Cfg),
    .Limit(memory_limit(Cfg) + (SidePorts ? kumiko_door_pkg::SpareLanes : 0))
  ) u_scrubber (
    .clk_i,
    .wiping_i,
    .start_i        (sweep_all || sweep_keys),
    .busy_o         (sweeping),
    .done_o         (swept),
    .keys_only_i    (keys_only),
    .spares_public_i(SidePorts && key_given_i),
    .held_i,
    .kem_algorithm_i,
    .sign_algorithm_i,
    .access_o       (sweep_access),
    .wipe_o         (sweep_wipe)
  );

  assign scrubbed_o  = swept && !keys_only;
  assign scrubbing_o = busy_o || tracing;
  assign access_o    = sweep_access | trace_access;
  assign wipe_o      = sweep_wipe | trace_wipe;

  generate
    if (Cfg.scrub) begin : gen_always
      logic dirty_q;       // an input or a run has come since the last scrub that was whole
      logic digest_q;      // a hash has left its input or output in MESSAGE
      logic background_q;  // the trace scrubber serves a withdrawal, and nothing waits for it
      logic results_q;     // it clears the results, and not around them
      logic keys_due_q;    // the keys' windows are next, if they need it
      logic keys_only_q;
      logic stale_key, closes, rests, interrupted, traced;

      assign closes      = start_i && foreseen_i;
      assign rests       = start_i && abort_i && !dirty_q && !stale_key;
      assign sweep_all   = start_i && !closes && !rests;
      assign sweep_keys  = keys_due_q && !tracing && stale_key;
      assign interrupted = background_q && (bus_access_i || commanded_i);
      assign keys_only   = keys_only_q;
      assign busy_o      = sweeping || (tracing && !background_q) || sweep_keys;
      assign uncounted_o = sweep_keys || (sweeping && keys_only_q);

      always_ff @(posedge clk_i) begin
        if (written_i || begun_i) dirty_q <= 1'b1;
        else if (!start_i && (swept || (traced && !results_q))) dirty_q <= 1'b0;

        if (begun_i && plan_i.hashes) digest_q <= 1'b1;
        else if (scrubbed_o || (traced && (results_q || !plan_i.hashes))) digest_q <= 1'b0;

        background_q <= !start_i && (withdraw_i || (background_q && tracing));
        if (start_i || withdraw_i) results_q <= !closes;

        // The sweep ends by reading from MESSAGE, which after a hash may hold a secret.
        keys_due_q <= start_i ? closes && !plan_i.hashes : keys_due_q && tracing;
        if (sweep_all || sweep_keys) keys_only_q <= !sweep_all;

        if (wiping_i) {dirty_q, digest_q, background_q, results_q, keys_due_q, keys_only_q} <= '0;
      end

      kumiko_key_remains #(.Cfg(Cfg)) u_keys (
        .clk_i,
        .cleared_i(wiping_i || swept),
        .held_i,
        .kem_algorithm_i,
        .sign_algorithm_i,
        .remains_o(stale_key)
      );

      kumiko_trace_scrubber #(.Cfg(Cfg)) u_traces (
        .clk_i,
        .stop_i       (wiping_i || sweep_all || interrupted),
        .start_i      (closes || withdraw_i || rests),
        .busy_o       (tracing),
        .done_o       (traced),
        .closes_i     (foreseen_i),
        .results_i    (results_q),
        .digest_i     (digest_q),
        .algorithm_i,
        .plan_i,
        .pairwise_i,
        .own_program_i,
        .access_o     (trace_access),
        .wipe_o       (trace_wipe)
      );
    end else begin : gen_on_request
      logic unused_events;

      assign unused_events = ^{
        foreseen_i, abort_i, withdraw_i, bus_access_i, written_i, commanded_i, begun_i,
        algorithm_i, plan_i, pairwise_i, own_program_i
      };
      assign sweep_all = start_i;
      assign busy_o    = sweeping;
      assign {sweep_keys, keys_only, uncounted_o, tracing, trace_access, trace_wipe} = '0;
    end
  endgenerate

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!wiping_i) begin
    one_scrubber_at_a_time: assert (!(sweeping && tracing));
    the_bus_waits_for_a_scrub: assert (!(busy_o && bus_access_i));
  end
`endif
endmodule
