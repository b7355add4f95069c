// DECODE and ENCODE behind one command port, for codec_bench.py.
module codec_bench
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
#(
  parameter int unsigned Lanes      = 1,
  parameter int unsigned Latency    = 1,
  parameter int unsigned N          = 2,
  parameter int unsigned CoeffWidth = 24,
  parameter int unsigned Rings      = 7,
  parameter int unsigned SaberPrime = 23  // 0 without the NTT
) (
  input  logic                    clk_i,
  input  logic                    flush_i,
  input  logic                    unpack_i,
  input  logic                    sample_i,
  input  logic                    pack_i,
  input  logic                    to_slot_i,
  input  logic [5:0]              mode_i,
  input  addr_t                   addr_i,
  input  len_t                    len_i,
  input  logic [18:0]             imm_i,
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
  command_t cmd_i;
  logic [1:0] done, active, fail;

  always_comb begin
    cmd_i        = '0;
    cmd_i.opcode = pack_i ? OpPack : sample_i ? OpSample : OpUnpack;
    cmd_i.mode   = mode_i;
    cmd_i.target = to_slot_i ? TargetSlot : TargetEncode;
    cmd_i.addr   = addr_i;
    cmd_i.len    = len_i;
    cmd_i.imm    = imm_i;
  end

  assign {done_o, active_o, fail_o} = {|done, |active, |fail};

  kumiko_decode #(
    .Lanes     (Lanes),
    .Latency   (Latency),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .Saber     (Rings[RingSaber]),
    .Kem       (Rings[RingKem]),
    .Dsa       (Rings[RingDsa]),
    .Ntt       (SaberPrime != 0),
    .SaberPrime(SaberPrime != 0 ? SaberPrime : 23)
  ) u_decode (
    .cmd_valid_i(unpack_i || sample_i),
    .done_o     (done[0]),
    .active_o   (active[0]),
    .fail_o     (fail[0]),
    .*
  );

  kumiko_encode #(
    .Lanes     (Lanes),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .Saber     (Rings[RingSaber]),
    .Kem       (Rings[RingKem]),
    .Dsa       (Rings[RingDsa]),
    .Ntt       (SaberPrime != 0),
    .SaberPrime(SaberPrime != 0 ? SaberPrime : 23)
  ) u_encode (
    .cmd_valid_i(pack_i),
    .done_o     (done[1]),
    .active_o   (active[1]),
    .fail_o     (fail[1]),
    .*
  );
endmodule
