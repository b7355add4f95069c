// SPDX-License-Identifier: Apache-2.0
// DECODE and ENCODE in one model, for codec_bench.py, which also fills in their formats.
module codec_bench
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_command_pkg::*;
  import kumiko_codec_pkg::*;
#(
  parameter int unsigned Lanes      = 1,
  parameter int unsigned ReadAhead  = 3,
  parameter int unsigned N          = 2,
  parameter int unsigned CoeffWidth = 24,
  parameter int unsigned SaberPrime = 23,
  parameter int unsigned Stalls     = 1
) (
  input  logic                    clk_i,
  input  logic                    flush_i,
  input  logic                    decode_valid_i,
  input  decode_cmd_t             decode_cmd_i,
  input  logic                    encode_valid_i,
  input  encode_cmd_t             encode_cmd_i,
  output logic                    cmd_ready_o,
  output logic                    done_o,
  output logic                    active_o,
  output logic                    fail_o,
  output logic                    rd_req_o,
  output addr_t                   rd_addr_o,
  input  logic                    rd_gnt_i,
  input  logic                    rd_valid_i,
  input  logic [64*Lanes-1:0]     rd_data_i,
  input  logic                    hash_valid_i,
  output logic                    hash_ready_o,
  input  logic [64*Lanes-1:0]     hash_data_i,
  output logic                    hash_stop_o,
  output logic                    out_valid_o,
  input  logic                    out_ready_i,
  output logic [N*CoeffWidth-1:0] out_data_o,
  output target_e                 out_target_o,
  output slot_t                   out_slot_o,
  input  logic                    x_idle_i,
  output logic                    x_start_o,
  input  logic                    x_valid_i,
  output logic                    x_ready_o,
  input  logic [N*CoeffWidth-1:0] x_data_i,
  input  logic                    y_valid_i,
  output logic                    y_ready_o,
  input  logic [N*13-1:0]         y_data_i,
  output logic                    wr_req_o,
  output addr_t                   wr_addr_o,
  output logic [Lanes-1:0]        wr_mask_o,
  output logic [64*Lanes-1:0]     wr_data_o,
  input  logic                    wr_gnt_i
);
  logic [1:0] ready, done, active, fail;

  assign {cmd_ready_o, done_o, active_o, fail_o} = {|ready, |done, |active, |fail};

  kumiko_decode #(
    .Lanes     (Lanes),
    .ReadAhead (ReadAhead),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(SaberPrime),
    .Formats   (unpack_formats('1))
  ) u_decode (
    .wipe_i     ('0),
    .cmd_valid_i(decode_valid_i),
    .cmd_ready_o(ready[0]),
    .cmd_i      (decode_cmd_i),
    .done_o     (done[0]),
    .active_o   (active[0]),
    .fail_o     (fail[0]),
    .*
  );

  kumiko_encode #(
    .Lanes     (Lanes),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(SaberPrime),
    .Formats   (pack_formats('1)),
    .Stalls    (Stalls != 0)
  ) u_encode (
    .cmd_valid_i(encode_valid_i),
    .cmd_ready_o(ready[1]),
    .cmd_i      (encode_cmd_i),
    .done_o     (done[1]),
    .active_o   (active[1]),
    .fail_o     (fail[1]),
    .*
  );
endmodule
