// SPDX-License-Identifier: Apache-2.0
// The polynomial memory: its banks, and who uses each of them in which cycle.
//
// A transform's step reads both its words in stage 0. A pointwise step reads operand a then, the
// factor in stage 1, and the addend, as a lower word, in stage 2. Each word is in a register two
// cycles after its read, and is zero without one. Results are written in the stage `write`.
// Loads and stores get the banks that the steps leave free.
module kumiko_ntt_memory
  import kumiko_pkg::*;
  import kumiko_ntt_pkg::*;
#(
  parameter  build_t      Build  = DefaultBuild,
  parameter  int unsigned Slots  = 48,
  parameter  bit          Parity = 1'b0,
  localparam int unsigned Width  = Build.lanes * stored_width(Build)
) (
  input  logic             clk_i,
  input  logic             flush_i,
  input  wipe_t            wipe_i,
  output logic             damaged_o,      // a word has failed its parity
  output logic [127:0]     witness_o,

  input  step_t            wanted_i,
  output logic             bank_busy_o,    // wanted_i must wait; never with two ports
  input  logic             issue_i,
  input  steps_t           steps_i,

  output logic [Width-1:0] lower_o,
  output logic [Width-1:0] upper_o,
  output logic [Width-1:0] factor_o,       // before its register
  input  logic [Width-1:0] new_lower_i,
  input  logic [Width-1:0] new_upper_i,

  output banks_t           no_load_next_o, // the banks that no load may write in the next cycle
  input  access_t          load_i,
  input  logic [Width-1:0] load_data_i,
  input  logic             load_waits_i,

  input  access_t          store_i,
  output logic             store_granted_o,
  output logic [Width-1:0] store_data_o    // in the cycle after the grant, before any register
);
  localparam stages_t At = stages(Build);
  localparam int unsigned BankBits = bank_bits(Build);
  localparam int unsigned Banks = 2 ** BankBits;
  localparam int unsigned Rows = 256 / Build.lanes / Banks;
  localparam int unsigned AddrBits = $clog2(Slots * Rows);
  localparam bit LooksAhead = Build.single_port && Build.paired;  // see kumiko_ntt_look_ahead

  typedef logic [AddrBits-1:0] address_t;
  typedef logic [BankBits-1:0] number_t;

  /* verilator lint_off UNUSEDSIGNAL */  // each function reads a few fields of a wide struct
  function automatic address_t address(access_t access);
    return address_t'({access.slot, access.row[$clog2(Rows)-1:0]});
  endfunction

  function automatic access_t factor_read(step_t step);
    return locate(Build, step.reads_factor, step.factor, step.mate);
  endfunction

  function automatic access_t addend_read(step_t step);
    return locate(Build, step.reads_addend, step.addend, step.word);
  endfunction

  function automatic access_t lower_write(step_t step);
    access_t access;
    access = locate(Build, step.writes_lower, step.target, step.word);
    if (step.writes_lower && step.clears) access.bank = banks_of_four(Build, step.word);
    return access;
  endfunction

  function automatic banks_t written_banks(step_t step);
    access_t lower;
    lower = lower_write(step);
    return lower.bank | (step.writes_upper ? bank_of(Build, step.mate) : '0);
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  function automatic number_t number_of(banks_t bank);
    number_t number;
    number = '0;
    for (int n = 0; n < Banks; n++) number |= bank[n] ? number_t'(n) : '0;
    return number;
  endfunction

  // The steps' accesses are worked out a cycle ahead.

  access_t lower_d, upper_d, factor_d, new_lower_d, new_upper_d;
  access_t lower_q, upper_q, factor_q, new_lower_q, new_upper_q;
  banks_t reading_d, writing_d, reading_q, writing_q;
  word_t upper_word;
  step_t ahead;
  logic unused_fields;

  assign ahead         = steps_i[At.write-1];
  assign upper_word    = wanted_i.transform ? wanted_i.mate : wanted_i.word;
  assign unused_fields = ^{wanted_i, steps_i, ahead, load_waits_i, flush_i};

  assign upper_d = locate(Build, issue_i && !wanted_i.clears && !keeps_operand(Build, wanted_i),
                          wanted_i.source, upper_word);
  assign lower_d = steps_i[1].reads_addend ? addend_read(steps_i[1])
      : locate(Build, issue_i && wanted_i.transform, wanted_i.source, wanted_i.word);
  assign factor_d    = factor_read(steps_i[0]);
  assign new_lower_d = lower_write(ahead);
  assign new_upper_d = locate(Build, ahead.writes_upper, ahead.target, ahead.mate);

  assign reading_d = lower_d.bank | upper_d.bank | factor_d.bank;
  assign writing_d = new_lower_d.bank | new_upper_d.bank;

  generate
    if (!LooksAhead) begin : gen_no_load
      assign no_load_next_o = Build.single_port ? reading_d | writing_d : writing_d;
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    {lower_q, upper_q, factor_q} <= {lower_d, upper_d, factor_d};
    {new_lower_q, new_upper_q}   <= {new_lower_d, new_upper_d};
    {reading_q, writing_q}       <= {reading_d, writing_d};
  end

  banks_t no_store;

  assign no_store        = Build.single_port ? reading_q | writing_q | load_i.bank : reading_q;
  assign store_granted_o = (store_i.bank & ~no_store) != '0;

  // With one port, a step starts only if all its reads find their banks free. Its writes are then
  // certain, since later steps give way to them in turn.
  generate
    if (Build.single_port) begin : gen_single_port
      access_t addend_due, addend_next, own_factor, own_addend;
      banks_t [2:0] taken, needed;  // in the wanted step's stages 0 to 2
      logic [2:0] beat_q;
      logic stream_waits_q, off_beat, unused_places;

      assign addend_due    = addend_read(steps_i[1]);
      assign addend_next   = addend_read(steps_i[0]);
      assign own_factor    = factor_read(wanted_i);
      assign own_addend    = addend_read(wanted_i);
      assign unused_places = ^{addend_due, addend_next, own_factor, own_addend};

      assign taken[0]  = writing_d | factor_d.bank | addend_due.bank;
      assign taken[1]  = written_banks(steps_i[At.write-2]) | addend_next.bank;
      assign taken[2]  = written_banks(steps_i[At.write-3]);
      assign needed[0] = wanted_i.clears ? '0
          : bank_of(Build, wanted_i.word) | bank_of(Build, upper_word);
      assign needed[1] = own_factor.bank;
      assign needed[2] = own_addend.bank;

      // A step keeps to its own beat of a running count, so that a wait does not spoil the
      // rotation of the banks for the steps that follow. Two banks allow a step every other cycle.
      always_comb begin
        if (Banks == 2) off_beat = beat_q[0];
        else if (wanted_i.transform) off_beat = beat_q[0] != wanted_i.beat[0];
        else if (wanted_i.paired) off_beat = beat_q[1:0] != wanted_i.beat[1:0];
        else off_beat = beat_q != wanted_i.beat;
      end

      // The steps alone would fill two banks, so there they make room for a stream.
      always_ff @(posedge clk_i) begin
        if (flush_i) beat_q <= '0;
        else if (wanted_i.valid || taken != '0) beat_q <= beat_q + 3'd1;
        stream_waits_q <= Banks == 2 && (load_waits_i || (store_i.bank != '0 && !store_granted_o));
      end

      if (LooksAhead) begin : gen_look_ahead
        banks_t [2:0] needed_early;

        kumiko_ntt_look_ahead #(.Build(Build)) u_look_ahead (
          .clk_i,
          .flush_i,
          .wanted_i,
          .issue_i,
          .needed_o(needed_early)
        );

        assign bank_busy_o = (taken & needed_early) != '0 || off_beat || stream_waits_q;
        assign no_load_next_o = taken[0]
            | (issue_i && !keeps_operand(Build, wanted_i) ? needed_early[0] : '0);

`ifndef SYNTHESIS
        always_ff @(posedge clk_i) if (!flush_i && wanted_i.valid) begin
          the_look_ahead_is_right: assert (needed_early == needed);
          loads_keep_off_the_steps: assert (no_load_next_o == (reading_d | writing_d));
        end
`endif
      end else begin : gen_same_cycle
        assign bank_busy_o = (taken & needed) != '0 || off_beat || stream_waits_q;
      end
    end else begin : gen_two_ports
      assign bank_busy_o = 1'b0;
    end
  endgenerate

  logic [Banks-1:0] we, re, wparity, damaged;
  address_t [Banks-1:0] waddr, raddr;
  logic [Banks-1:0][Width-1:0] wdata, rdata;

  always_comb begin
    for (int n = 0; n < Banks; n++) begin
      re[n] = reading_q[n] || (store_i.bank[n] && !no_store[n]);
      if (lower_q.bank[n]) raddr[n] = address(lower_q);
      else if (upper_q.bank[n]) raddr[n] = address(upper_q);
      else if (factor_q.bank[n]) raddr[n] = address(factor_q);
      else raddr[n] = address(store_i);

      we[n] = writing_q[n] || load_i.bank[n];
      if (new_lower_q.bank[n]) {waddr[n], wdata[n]} = {address(new_lower_q), new_lower_i};
      else if (new_upper_q.bank[n]) {waddr[n], wdata[n]} = {address(new_upper_q), new_upper_i};
      else {waddr[n], wdata[n]} = {address(load_i), load_data_i};

      // There are fewer writers than banks.
      if (new_lower_q.bank[n]) wparity[n] = ^new_lower_i;
      else wparity[n] = new_upper_q.bank[n] ? ^new_upper_i : ^load_data_i;
    end
  end

  kumiko_ntt_banks #(
    .Count (Banks),
    .Width (Width),
    .Depth (Slots * Rows),
    .Ports (Build.single_port ? 1 : 2),
    .Parity(Parity)
  ) u_banks (
    .clk_i,
    .wipe_i,
    .we_i     (we),
    .waddr_i  (waddr),
    .wdata_i  (wdata),
    .wparity_i(wparity),
    .re_i     (re),
    .raddr_i  (raddr),
    .rdata_o  (rdata),
    .damaged_o(damaged)
  );

  // Between a RAM and a register there is only the choice of the bank.
  number_t lower_from_q, upper_from_q, factor_from_q, store_from_q;
  logic has_lower_q, has_upper_q, has_factor_q;

  always_ff @(posedge clk_i) begin
    {has_lower_q, lower_from_q}   <= {lower_q.bank != '0, number_of(lower_q.bank)};
    {has_upper_q, upper_from_q}   <= {upper_q.bank != '0, number_of(upper_q.bank)};
    {has_factor_q, factor_from_q} <= {factor_q.bank != '0, number_of(factor_q.bank)};
    store_from_q                  <= number_of(store_i.bank);

    lower_o <= has_lower_q ? rdata[lower_from_q] : '0;
    upper_o <= has_upper_q ? rdata[upper_from_q] : '0;
  end

  assign factor_o     = has_factor_q ? rdata[factor_from_q] : '0;
  assign store_data_o = rdata[store_from_q];
  assign damaged_o    = damaged != '0;

  // It is complete for a masked build. A single port has one address.
  localparam int unsigned Addresses = Build.single_port ? Banks : 2 * Banks;

  address_t [Addresses-1:0] addresses;

  always_comb begin
    addresses = $bits(addresses)'({waddr, raddr});
    for (int n = 0; n < Banks; n++) if (Build.single_port && we[n]) addresses[n] = waddr[n];
  end

  assign witness_o = 128'({
    we, re, addresses, new_lower_q.bank[Banks-1:0], new_upper_q.bank[Banks-1:0],
    has_lower_q, has_upper_q, has_factor_q, lower_from_q, upper_from_q, factor_from_q, store_from_q
  });

`ifndef SYNTHESIS
  // Whether a step in stage `from` or later has yet to write the word.
  function automatic logic unwritten(access_t access, int unsigned from);
    logic found;
    found = 1'b0;
    for (int unsigned n = from; n <= At.write; n++) begin
      if (access.bank != '0 && steps_i[n].target == access.slot) begin
        found |= access == locate(Build, steps_i[n].writes_lower, access.slot, steps_i[n].word);
        found |= access == locate(Build, steps_i[n].writes_upper, access.slot, steps_i[n].mate);
      end
    end
    return found;
  endfunction

  always_ff @(posedge clk_i) if (!flush_i) begin
    reads_use_different_banks: assert ((lower_q.bank & upper_q.bank) == '0
        && ((lower_q.bank | upper_q.bank) & factor_q.bank) == '0);
    writes_use_different_banks: assert ((new_lower_q.bank & new_upper_q.bank) == '0
        && (writing_q & load_i.bank) == '0);
    one_port_has_one_user: assert (!Build.single_port || (re & we) == '0);
    a_clear_writes_zeros: assert (!(steps_i[At.write].valid && steps_i[At.write].clears)
        || new_lower_i == '0);
    lower_is_written: assert (!unwritten(lower_q, steps_i[2].reads_addend ? 3 : 1));
    upper_is_written: assert (!unwritten(upper_q, 1));
    factor_is_written: assert (!unwritten(factor_q, 2));
    store_follows_writes: assert (!unwritten(store_i, 0));
    load_follows_writes: assert (!unwritten(load_i, 0));
  end
`endif
endmodule
