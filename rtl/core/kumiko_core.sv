// The coprocessor without its bus: the sequencer, five units that work at once, and the byte memory.
//
// The host fills the memory, pulses start_i and waits for done_o. algorithm_i, entry_i and origin_i
// stay put until then; arguments_i may change while waiting_o. The host's memory port works only
// while the core is idle or waiting, and not clearing. It is not protected: kumiko_host does that.
module kumiko_core #(
  parameter kumiko_config_pkg::config_t Cfg = kumiko_config_pkg::DefaultConfig
) (
  input  logic                       clk_i,
  input  logic                       rst_ni,

  input  logic                       start_i,
  input  kumiko_isa_pkg::algorithm_e algorithm_i,
  input  kumiko_isa_pkg::entry_e     entry_i,
  input  kumiko_pkg::origin_e        origin_i,
  input  kumiko_pkg::arguments_t     arguments_i,
  output logic                       busy_o,
  output logic                       waiting_o,
  input  logic                       resume_i,
  output logic                       done_o,
  output kumiko_isa_pkg::status_e    status_o,
  output logic                       unblemished_o,  // no unit has failed a check in this run
  input  logic                       abort_i,
  input  logic                       zeroize_i,
  output logic                       clearing_o,
  output kumiko_pkg::wipe_t          wipe_o,         // for the RAMs outside
  input  kumiko_pkg::wipe_t          scrub_i,        // for the multiplier's alone; only while idle

  input  logic                       host_we_i,
  input  logic                       host_wide_i,  // zeros follow the lane, in all other banks
  input  logic                       host_re_i,
  input  kumiko_pkg::addr_t          host_addr_i,
  input  kumiko_pkg::lane_t          host_wdata_i,
  output logic                       host_rvalid_o,
  output kumiko_pkg::lane_t          host_rdata_o,

  input  logic                       program_we_i,
  input  logic [7:0]                 program_addr_i,
  input  kumiko_pkg::lane_t          program_wdata_i,
  input  logic                       issue_valid_i,
  output logic                       issue_ready_o,
  input  kumiko_pkg::lane_t          issue_instr_i,

  output kumiko_pkg::units_t         occupied_o,
  output kumiko_pkg::units_t         active_o
);
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_command_pkg::*;
  import kumiko_usage_pkg::*;

  localparam bit Ntt = Cfg.multiplier == MulNtt;
  localparam bit Saber = Cfg.schemes.saber, Kem = Cfg.schemes.ml_kem, Dsa = signs(Cfg.schemes);
  localparam int unsigned Lanes = Cfg.data_width / 64;
  localparam int unsigned Latency = Cfg.ram_register ? 3 : 2;
  localparam int unsigned N = Ntt ? Cfg.butterflies : Cfg.data_width / 16;
  localparam int unsigned CoeffWidth = !Ntt ? 13 : Cfg.saber_prime > 24 ? Cfg.saber_prime : 24;
  localparam usage_t Usage = usage(Cfg);
  localparam int unsigned Slots = Usage.slots;

  // The lanes of the memory map that this build uses.
  localparam int unsigned First = memory_first(Cfg), Limit = memory_limit(Cfg);
  localparam bit Open = Cfg.programmable || Cfg.debug_memory;  // any address may be asked for
  localparam int unsigned Gap = region_base(RegionSignSecret) / 8;
  localparam int unsigned GapSize = memory_gap(Cfg);
  localparam int unsigned Size = Limit - First - GapSize;

  // The memory's clients, the most urgent first.
  localparam int unsigned ReadHash = 0, ReadDecode = 1, ReadBytes = 2, ReadHost = 3;
  localparam int unsigned WriteEncode = 0, WriteHash = 1, WriteBytes = 2, WriteHost = 3;

  logic     flush, memory_flush, ends;
  logic     decode_fail, encode_fail, bytes_fail;
  status_e  status;
  wipe_t    wipe;
  units_t   cmd_valid, done;
  command_t hash_cmd;

  logic [3:0]              rd_req, rd_gnt, rd_valid, wr_req, wr_gnt;
  addr_t [3:0]             rd_addr, wr_addr;
  logic [3:0][Lanes-1:0]   wr_mask;
  lane_t [3:0][Lanes-1:0]  wr_data;
  lane_t [Lanes-1:0]       rd_data, hash_data;

  logic hash_valid, hash_ready, hash_stop;
  logic decoded_valid, decoded_ready, to_encode, arith_ready, y_ready;
  logic x_idle, x_start, x_valid, x_ready;
  logic [N-1:0][CoeffWidth-1:0] decoded, x_data;
  logic [N-1:0][12:0]           decoded_low;

  commands_t   cmd;
  hash_cmd_t   hash_typed;
  decode_cmd_t decode_typed;
  arith_cmd_t  arith_typed;
  encode_cmd_t encode_typed;
  bytes_cmd_t  bytes_typed;
  units_t      cmd_ready;
  logic        unused_typed;

  assign {bytes_typed, encode_typed, arith_typed, decode_typed, hash_typed} = cmd;
  assign unused_typed = ^{cmd, hash_cmd, hash_typed, decode_typed, arith_typed, encode_typed};
  assign hash_cmd = '{
    opcode: cmd.hash.op == HashSample ? OpSample : opcode_e'(OpHash + 5'(cmd.hash.op)),
    mode: 6'(cmd.hash.op == HashFinish ? cmd.hash.nonce_bytes : cmd.hash.func),
    addr: cmd.hash.addr, len: cmd.hash.len, target: TargetSlot,
    imm: cmd.hash.op == HashFinish ? 19'(cmd.hash.nonce) : 19'(cmd.hash.tail_bytes), default: '0};

  // No RAM has more words than the byte memory has lanes.
  kumiko_lifecycle #(.Words(Limit - First)) u_lifecycle (
    .clk_i,
    .rst_ni,
    .start_i,
    .abort_i,
    .zeroize_i,
    .end_i        (ends),
    .status_i     (status),
    .busy_o,
    .clearing_o,
    .done_o,
    .status_o,
    .wipe_o       (wipe),
    .units_flush_o(flush),
    .memory_flush_o(memory_flush)
  );

  wipe_t arith_wipe;

  assign wipe_o     = wipe;
  assign arith_wipe = wipe.write || wipe.read ? wipe : scrub_i;

  // A second record of failed checks, apart from the sequencer's, for the verdict.
  always_ff @(posedge clk_i) begin
    if (start_i || clearing_o) unblemished_o <= 1'b1;
    else if (decode_fail || encode_fail || bytes_fail) unblemished_o <= 1'b0;
  end

  kumiko_sequencer #(.Cfg(Cfg), .AddrBits($clog2(Limit))) u_sequencer (
    .clk_i,
    .flush_i      (flush),
    .wipe_i       (wipe),
    .algorithm_i,
    .entry_i,
    .origin_i,
    .arguments_i,
    .waiting_o,
    .resume_i,
    .done_o       (ends),
    .status_o     (status),
    .program_we_i,
    .program_addr_i,
    .program_wdata_i,
    .issue_valid_i,
    .issue_ready_o,
    .issue_instr_i,
    .cmd_valid_o  (cmd_valid),
    .cmd_o        (cmd),
    .cmd_ready_i  (cmd_ready),
    .done_i       (done),
    .fail_i       (decode_fail || encode_fail || bytes_fail),
    .occupied_o
  );

  kumiko_byte_memory #(
    .Lanes   (Lanes),
    .First   (First),
    .Size    (Size),
    .Gap     (Gap),
    .GapSize (GapSize),
    .Guarded (Open || Lanes > 1),
    .Ports   (Cfg.ram_ports),
    .RamWidth(Cfg.ram_width),
    .Split   (Cfg.ram_split),
    .Register(Cfg.ram_register),
    .Readers (4),
    .Writers (4)
  ) u_memory (
    .clk_i,
    .flush_i   (memory_flush),
    .wipe_i    (wipe),
    .rd_req_i  (rd_req),
    .rd_addr_i (rd_addr),
    .rd_gnt_o  (rd_gnt),
    .rd_valid_o(rd_valid),
    .rd_data_o (rd_data),
    .wr_req_i  (wr_req),
    .wr_addr_i (wr_addr),
    .wr_mask_i (wr_mask),
    .wr_data_i (wr_data),
    .wr_gnt_o  (wr_gnt)
  );

  logic unused_host_grants;  // the units are idle whenever the host comes

  assign unused_host_grants = rd_gnt[ReadHost] ^ wr_gnt[WriteHost];
  assign rd_req[ReadHost]   = host_re_i;
  assign rd_addr[ReadHost]  = host_addr_i;
  assign host_rvalid_o      = rd_valid[ReadHost];
  assign host_rdata_o       = rd_data[0];
  assign wr_req[WriteHost]  = host_we_i;
  assign wr_addr[WriteHost] = host_addr_i;
  assign wr_mask[WriteHost] = host_wide_i ? '1 : Lanes'(1);
  assign wr_data[WriteHost] = (64 * Lanes)'(host_wdata_i);

  kumiko_hash #(
    .Lanes        (Lanes),
    .Latency      (Latency > 1 ? Latency : 2),
    .Rounds       (Cfg.keccak_rounds),
    .Fold         (Cfg.keccak_fold),
    .SqueezeBuffer(Cfg.squeeze_buffer),
    .Ahead        (Cfg.hash_ahead)
  ) u_hash (
    .clk_i,
    .flush_i    (flush),
    .cmd_valid_i(cmd_valid.hash),
    .cmd_i      (hash_typed),
    .cmd_ready_o(cmd_ready.hash),
    .done_o     (done.hash),
    .active_o   (active_o.hash),
    .rd_req_o   (rd_req[ReadHash]),
    .rd_addr_o  (rd_addr[ReadHash]),
    .rd_gnt_i   (rd_gnt[ReadHash]),
    .rd_valid_i (rd_valid[ReadHash]),
    .rd_data_i  (rd_data),
    .wr_req_o   (wr_req[WriteHash]),
    .wr_addr_o  (wr_addr[WriteHash]),
    .wr_mask_o  (wr_mask[WriteHash]),
    .wr_data_o  (wr_data[WriteHash]),
    .wr_gnt_i   (wr_gnt[WriteHash]),
    .out_valid_o(hash_valid),
    .out_ready_i(hash_ready),
    .out_data_o (hash_data),
    .stop_i     (hash_stop)
  );

  target_e decoded_target;
  slot_t   decoded_slot;

  kumiko_decode #(
    .Lanes     (Lanes),
    .ReadAhead (N == 1 ? 0 : 3),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(Ntt ? Cfg.saber_prime : 0),
    .Formats   (Usage.unpacks)
  ) u_decode (
    .clk_i,
    .flush_i     (flush),
    .wipe_i      (wipe),
    .cmd_valid_i (cmd_valid.decode),
    .cmd_ready_o (cmd_ready.decode),
    .cmd_i       (cmd.decode),
    .done_o      (done.decode),
    .active_o    (active_o.decode),
    .fail_o      (decode_fail),
    .rd_req_o    (rd_req[ReadDecode]),
    .rd_addr_o   (rd_addr[ReadDecode]),
    .rd_gnt_i    (rd_gnt[ReadDecode]),
    .rd_valid_i  (rd_valid[ReadDecode]),
    .rd_data_i   (rd_data),
    .hash_valid_i(hash_valid),
    .hash_ready_o(hash_ready),
    .hash_data_i (hash_data),
    .hash_stop_o (hash_stop),
    .out_valid_o (decoded_valid),
    .out_ready_i (decoded_ready),
    .out_data_o  (decoded),
    .out_target_o(decoded_target),
    .out_slot_o  (decoded_slot)
  );

  assign to_encode     = decoded_target == TargetEncode;
  assign decoded_ready = to_encode ? y_ready : arith_ready;

  for (genvar n = 0; n < N; n++) begin : gen_low
    assign decoded_low[n] = decoded[n][12:0];
  end

  if (Ntt) begin : gen_ntt
    // Paired slots have a layout of their own, and a user's program may mix rings in one slot.
    localparam bit Paired = Cfg.paired && !(Cfg.programmable && (Saber || Dsa));
    kumiko_ntt #(
      .Butterflies(N),
      .CoeffWidth (CoeffWidth),
      .Slots      (Slots),
      .Saber      (Saber),
      .Kem        (Kem),
      .Dsa        (Dsa),
      .SaberPrime (Cfg.saber_prime),
      .Paired     (Paired),
      .RamPorts   (Cfg.ram_ports)
    ) u_arith (
      .clk_i,
      .flush_i      (flush),
      .wipe_i       (arith_wipe),
      .kem_i        (algorithm_i >= AlgMlKem512 && algorithm_i <= AlgMlKem1024),
      .cmd_valid_i  (cmd_valid.arith),
      .cmd_i        (arith_typed),
      .cmd_ready_o  (cmd_ready.arith),
      .done_o       (done.arith),
      .active_o     (active_o.arith),
      .load_valid_i (decoded_valid && !to_encode),
      .load_ready_o (arith_ready),
      .load_slot_i  (decoded_slot),
      .load_data_i  (decoded),
      .store_start_i(x_start),
      .store_slot_i (cmd.encode.slot),
      .store_idle_o (x_idle),
      .store_valid_o(x_valid),
      .store_ready_i(x_ready),
      .store_data_o (x_data)
    );
  end else begin : gen_direct
    logic [N-1:0][3:0] secret;
    logic              secret_ready, factor_ready, unused_commands;

    for (genvar n = 0; n < N; n++) begin : gen_secret
      assign secret[n] = decoded[n][3:0];
    end

    assign unused_commands = ^{cmd_valid.arith, cmd.arith, x_start, decoded_slot};
    assign arith_ready     = decoded_target == TargetSecret ? secret_ready : factor_ready;
    assign x_idle          = 1'b1;
    assign cmd_ready.arith = 1'b0;
    assign done.arith      = 1'b0;

    kumiko_direct #(
      .Multiplier(Cfg.multiplier),
      .Macs      (Cfg.macs),
      .ToomMacs  (Cfg.toom_macs),
      .N         (N),
      .RamPorts  (Cfg.ram_ports)
    ) u_arith (
      .clk_i,
      .flush_i        (flush),
      .wipe_i         (arith_wipe),
      .active_o       (active_o.arith),
      .secret_valid_i (decoded_valid && decoded_target == TargetSecret),
      .secret_ready_o (secret_ready),
      .secret_data_i  (secret),
      .factor_valid_i (decoded_valid && !to_encode && decoded_target != TargetSecret),
      .factor_ready_o (factor_ready),
      .factor_data_i  (decoded_low),
      .factor_last_i  (decoded_target == TargetLast),
      .product_valid_o(x_valid),
      .product_ready_i(x_ready),
      .product_data_o (x_data)
    );
  end

  kumiko_encode #(
    .Lanes     (Lanes),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(Ntt ? Cfg.saber_prime : 0),
    .Formats   (Usage.packs),
    .Stalls    (WriteEncode != 0)  // the most urgent writer never waits
  ) u_encode (
    .clk_i,
    .flush_i    (flush),
    .cmd_valid_i(cmd_valid.encode),
    .cmd_ready_o(cmd_ready.encode),
    .cmd_i      (cmd.encode),
    .done_o     (done.encode),
    .active_o   (active_o.encode),
    .fail_o     (encode_fail),
    .wr_req_o   (wr_req[WriteEncode]),
    .wr_addr_o  (wr_addr[WriteEncode]),
    .wr_mask_o  (wr_mask[WriteEncode]),
    .wr_data_o  (wr_data[WriteEncode]),
    .wr_gnt_i   (wr_gnt[WriteEncode]),
    .x_idle_i   (x_idle),
    .x_start_o  (x_start),
    .x_valid_i  (x_valid),
    .x_ready_o  (x_ready),
    .x_data_i   (x_data),
    .y_valid_i  (decoded_valid && to_encode),
    .y_ready_o  (y_ready),
    .y_data_i   (decoded_low)
  );


  kumiko_bytes #(.Lanes(Lanes), .Operations(Usage.bytes_ops)) u_bytes (
    .clk_i,
    .flush_i    (flush),
    .cmd_valid_i(cmd_valid.bytes),
    .cmd_ready_o(cmd_ready.bytes),
    .cmd_i      (bytes_typed),
    .done_o     (done.bytes),
    .active_o   (active_o.bytes),
    .fail_o     (bytes_fail),
    .rd_req_o   (rd_req[ReadBytes]),
    .rd_addr_o  (rd_addr[ReadBytes]),
    .rd_gnt_i   (rd_gnt[ReadBytes]),
    .rd_valid_i (rd_valid[ReadBytes]),
    .rd_data_i  (rd_data),
    .wr_req_o   (wr_req[WriteBytes]),
    .wr_addr_o  (wr_addr[WriteBytes]),
    .wr_mask_o  (wr_mask[WriteBytes]),
    .wr_data_o  (wr_data[WriteBytes]),
    .wr_gnt_i   (wr_gnt[WriteBytes])
  );
endmodule
