// SPDX-License-Identifier: Apache-2.0
// A second lifecycle and a second sequencer, which get the same inputs as the core's own and drive
// nothing. fault_o says, a cycle later, that they have done something else. So a flipped bit in the
// program counter, the stack, an index register, the nonce, the fail flag or a queue is found as
// soon as it has an effect.
module kumiko_masked_twin
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_command_pkg::*;
#(
  parameter config_t     Cfg       = DefaultConfig,
  parameter int unsigned AddrBits  = 12,
  parameter int unsigned WipeWords = 1024
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  output logic       fault_o,

  // What the originals take
  input  logic       start_i,
  input  logic       abort_i,
  input  logic       zeroize_i,
  input  algorithm_e algorithm_i,
  input  entry_e     entry_i,
  input  arguments_t arguments_i,
  input  logic       resume_i,
  input  units_t     cmd_ready_i,
  input  units_t     units_done_i,
  input  logic       fail_i,

  // and what they give
  input  logic       flush_i,
  input  wipe_t      wipe_i,
  input  logic       done_i,
  input  status_e    status_i,
  input  logic       waiting_i,
  input  units_t     cmd_valid_i,
  input  commands_t  cmd_i
);
  commands_t cmd;
  units_t    cmd_valid, differs, unused_occupied;
  wipe_t     wipe;
  status_e   status, reported;
  logic      flush, ends, done, waiting;
  logic      unused_busy, unused_clearing, unused_flush, unused_ready;

  kumiko_lifecycle #(.Words(WipeWords)) u_lifecycle (
    .clk_i,
    .rst_ni,
    .start_i,
    .abort_i,
    .zeroize_i,
    .busy_o        (unused_busy),
    .clearing_o    (unused_clearing),
    .done_o        (done),
    .status_o      (reported),
    .end_i         (ends),
    .status_i      (status),
    .wipe_o        (wipe),
    .units_flush_o (flush),
    .memory_flush_o(unused_flush)
  );

  kumiko_sequencer #(.Cfg(Cfg), .AddrBits(AddrBits)) u_sequencer (
    .clk_i,
    .flush_i        (flush),
    .wipe_i         (wipe),
    .door_i         ('0),
    .algorithm_i,
    .entry_i,
    .origin_i       (FromRom),
    .arguments_i,
    .waiting_o      (waiting),
    .resume_i,
    .done_o         (ends),
    .status_o       (status),
    .program_we_i   (1'b0),
    .program_addr_i ('0),
    .program_wdata_i('0),
    .issue_valid_i  (1'b0),
    .issue_ready_o  (unused_ready),
    .issue_instr_i  ('0),
    .cmd_valid_o    (cmd_valid),
    .cmd_o          (cmd),
    .cmd_ready_i,
    .done_i         (units_done_i),
    .fail_i,
    .occupied_o     (unused_occupied)
  );

  assign differs = '{
    bytes:  cmd.bytes != cmd_i.bytes,
    encode: cmd.encode != cmd_i.encode,
    arith:  cmd.arith != cmd_i.arith,
    decode: cmd.decode != cmd_i.decode,
    hash:   cmd.hash != cmd_i.hash
  };

  always_ff @(posedge clk_i) begin
    fault_o <= {flush, wipe, done} != {flush_i, wipe_i, done_i}
        || (done && reported != status_i)
        || (!flush && ({cmd_valid, waiting} != {cmd_valid_i, waiting_i} || |(differs & cmd_valid)));
  end
endmodule
