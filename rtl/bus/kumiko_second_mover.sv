// SPDX-License-Identifier: Apache-2.0
// The vault of a masked build keeps each seed in two shares. kumiko_coin_mover moves share 0. When
// it has ended, this one does the same for share 1, with a RAM of its own.
module kumiko_second_mover
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter config_t Cfg = DefaultConfig
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  wipe_t      wipe_i,

  input  logic       start_i,       // of the first
  input  logic       first_busy_i,
  input  plan_t      plan_i,
  input  logic       expands_i,     // from the cycle after start_i
  input  algorithm_e algorithm_i,
  input  logic [3:0] slot_i,
  input  logic       abort_i,
  input  logic       wiping_i,
  output logic       busy_o,        // it works, or waits for its turn
  output logic       moving_o,
  output logic       saved_o,

  output access_t    access_o,
  input  logic       memory_valid_i,
  input  lane_t      memory_data_i
);
  logic waiting_q, unused_erasing, unused_random, unused_key;

  assign busy_o = waiting_q || moving_o;

  always_ff @(posedge clk_i) begin
    waiting_q <= !abort_i && !wiping_i && (start_i || (waiting_q && first_busy_i));
  end

  kumiko_coin_mover #(.Cfg(Cfg)) u_mover (
    .clk_i,
    .rst_ni,
    .wipe_i,
    .start_i       (waiting_q && !first_busy_i),
    .plan_i,
    .expands_i,
    .algorithm_i,
    .slot_i,
    .key_port_i    (1'b0),
    .abort_i,
    .wiping_i,
    .busy_o        (moving_o),
    .erasing_o     (unused_erasing),
    .saved_o,
    .random_valid_i(1'b0),
    .random_ready_o(unused_random),
    .random_data_i ('0),
    .key_valid_i   (1'b0),
    .key_ready_o   (unused_key),
    .key_data_i    ('0),
    .access_o,
    .memory_valid_i,
    .memory_data_i
  );
endmodule
