// SPDX-License-Identifier: Apache-2.0
// The coprocessor without its bus: the sequencer, five units that work at once, and the memory.
//
// The host fills the memory, pulses start_i and waits for done_o. algorithm_i, entry_i and origin_i
// stay put until then; arguments_i may change while waiting_o. The host's memory port works only
// while the core is idle or waiting, and not clearing. It is not protected: kumiko_host does that.
module kumiko_core
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_command_pkg::*;
  import kumiko_clients_pkg::*;
  import kumiko_usage_pkg::*;
  import kumiko_door_pkg::*;
  import kumiko_masked_pkg::masks_in_t, kumiko_masked_pkg::masks_out_t;
#(
  parameter config_t Cfg  = DefaultConfig,
  parameter bit      Door = 1'b0  // for the DMA engine, whose accesses may come while the core runs
) (
  input  logic          clk_i,
  input  logic          rst_ni,

  input  logic          start_i,
  input  algorithm_e    algorithm_i,
  input  entry_e        entry_i,
  input  origin_e       origin_i,
  input  arguments_t    arguments_i,
  output logic          busy_o,
  output logic          waiting_o,
  input  logic          resume_i,
  output logic          done_o,
  output status_e       status_o,
  output logic          unblemished_o,  // no unit has failed a check in this run
  input  logic          abort_i,
  input  logic          zeroize_i,
  output logic          clearing_o,
  output wipe_t         wipe_o,         // for the RAMs outside
  input  wipe_t         scrub_i,        // for the multiplier's alone; only while idle

  input  logic          host_we_i,
  input  logic          host_wide_i,    // zeros follow the lane, in all other banks
  input  logic          host_re_i,
  input  addr_t         host_addr_i,
  input  lane_t         host_wdata_i,
  output logic          host_rvalid_o,
  output lane_t         host_rdata_o,

  input  door_access_t  door_i,
  output door_answer_t  door_o,

  input  masks_in_t     masks_i,        // these two count only in a masked build
  output masks_out_t    masks_o,

  input  logic          program_we_i,
  input  program_addr_t program_addr_i,
  input  lane_t         program_wdata_i,
  input  logic          issue_valid_i,
  output logic          issue_ready_o,
  input  lane_t         issue_instr_i,

  output units_t        occupied_o,
  output units_t        active_o
);
  localparam usage_t      Usage      = usage(Cfg);
  localparam bit          Ntt        = Cfg.multiplier == MulNtt;
  localparam int unsigned Lanes      = Cfg.data_width / 64;
  localparam int unsigned N          = Ntt ? Cfg.butterflies : Cfg.data_width / 16;
  localparam int unsigned CoeffWidth = !Ntt ? 13 : Cfg.saber_prime > 24 ? Cfg.saber_prime : 24;

  // The lanes of the memory map that this build uses.
  localparam int unsigned First = memory_first(Cfg), Spare = memory_limit(Cfg);
  localparam int unsigned Limit = Spare + (Door ? SpareLanes : 0);
  localparam int unsigned Size  = Limit - First - memory_gap(Cfg);
  localparam bit          Open  = Cfg.programmable || Cfg.debug_memory;  // to any address

  // The wipe covers the deepest RAM, and each RAM asserts that it does.
  localparam int unsigned SlotRows  = Ntt ? kumiko_ntt_pkg::slot_rows(N, Cfg.ram_ports) : 0;
  localparam int unsigned WipeWords = Size > Usage.slots * SlotRows ? Size : Usage.slots * SlotRows;

  localparam bit Lean = N == 1 || Cfg.masked;  // DECODE gives up speed for area

  localparam int unsigned DoorClient = 4, Clients = DoorClient + 32'(Door);
  localparam int unsigned Latency = Cfg.ram_register ? 3 : 2;  // from a grant to the data

  // ---- Control

  commands_t cmd;
  units_t    cmd_valid, cmd_ready, done;
  status_e   status;
  logic      flush, memory_flush, ends, decode_fail, encode_fail, bytes_fail, fail;

  // These count only in a masked build.
  witness_t  sequencer_witness, hash_witness, arith_witness;
  rom_word_t rom_word;
  twiddles_t twiddles;
  logic      lifecycle_fault, memory_fault, arith_fault;

  assign fail = decode_fail || encode_fail || bytes_fail;

  kumiko_lifecycle #(.Words(WipeWords), .Coded(Cfg.masked)) u_lifecycle (
    .clk_i,
    .rst_ni,
    .start_i,
    .abort_i,
    .zeroize_i,
    .busy_o,
    .clearing_o,
    .done_o,
    .status_o,
    .end_i         (ends),
    .status_i      (status),
    .wipe_o,
    .units_flush_o (flush),
    .memory_flush_o(memory_flush),
    .fault_o       (lifecycle_fault)
  );

  // A second record of failed checks, apart from the sequencer's, for the verdict.
  always_ff @(posedge clk_i) begin
    if (start_i || clearing_o) unblemished_o <= 1'b1;
    else if (fail) unblemished_o <= 1'b0;
  end

  kumiko_sequencer #(.Cfg(Cfg), .AddrBits($clog2(Limit)), .Door(Door)) u_sequencer (
    .clk_i,
    .flush_i      (flush),
    .wipe_i       (wipe_o),
    .door_i,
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
    .fail_i       (fail),
    .occupied_o,
    .witness_o    (sequencer_witness),
    .rom_word_o   (rom_word),
    .rom_word_i   ('0)
  );

  // ---- The byte memory

  logic [Clients-1:0]             rd_req, rd_gnt, rd_valid, wr_req, wr_gnt;
  addr_t [Clients-1:0]            rd_addr, wr_addr;
  logic [Clients-1:0][Lanes-1:0]  wr_mask;
  lane_t [Clients-1:0][Lanes-1:0] wr_data;
  lane_t [Lanes-1:0]              rd_data;

  kumiko_byte_memory #(
    .Lanes   (Lanes),
    .First   (First),
    .Size    (Size),
    .Gap     (region_base(RegionSignSecret) / 8),
    .GapSize (memory_gap(Cfg)),
    .Guarded (Open || Lanes > 1),
    .Ports   (Cfg.ram_ports),
    .RamWidth(Cfg.ram_width),
    .Split   (Cfg.ram_split),
    .Register(Cfg.ram_register),
    .Readers (Clients),
    .Writers (Clients),
    .Parity  (Cfg.masked)
  ) u_memory (
    .clk_i,
    .flush_i   (memory_flush),
    .wipe_i    (wipe_o),
    .fault_o   (memory_fault),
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
  assign host_rvalid_o      = rd_valid[ReadHost];
  assign wr_addr[WriteHost] = host_addr_i;
  assign wr_mask[WriteHost] = host_wide_i ? '1 : Lanes'(1);
  assign wr_data[WriteHost] = (64 * Lanes)'(host_wdata_i);

  generate
    if (Door) begin : gen_door
      lane_t door_data;

      assign wr_addr[DoorClient] = rd_addr[DoorClient];
      assign wr_mask[DoorClient] = Lanes'(1);
      assign wr_data[DoorClient] = (64 * Lanes)'(door_data);

      kumiko_door #(.Spare(Spare), .Latency(Latency)) u_door (
        .clk_i,
        .rst_ni,
        .access_i  (door_i),
        .answer_o  (door_o),
        .rd_req_o  (rd_req[DoorClient]),
        .wr_req_o  (wr_req[DoorClient]),
        .addr_o    (rd_addr[DoorClient]),
        .wr_data_o (door_data),
        .rd_gnt_i  (rd_gnt[DoorClient]),
        .wr_gnt_i  (wr_gnt[DoorClient]),
        .rd_valid_i(rd_valid[DoorClient]),
        .rd_data_i (rd_data[0])
      );
    end else begin : gen_no_door
      assign door_o = '0;
    end
  endgenerate

  // ---- The units

  lane_t [Lanes-1:0] hash_data;
  logic              hash_valid, hash_ready, hash_stop;

  kumiko_hash #(
    .Lanes        (Lanes),
    .Latency      (Latency),
    .Rounds       (Cfg.keccak_rounds),
    .Fold         (Cfg.keccak_fold),
    .SqueezeBuffer(Cfg.squeeze_buffer),
    .Ahead        (Cfg.hash_ahead)
  ) u_hash (
    .clk_i,
    .flush_i    (flush),
    .cmd_valid_i(cmd_valid.hash),
    .cmd_i      (cmd.hash),
    .cmd_ready_o(cmd_ready.hash),
    .done_o     (done.hash),
    .active_o   (active_o.hash),
    .witness_o  (hash_witness),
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

  logic [N-1:0][CoeffWidth-1:0] decoded;
  target_e                      decoded_target;
  slot_t                        decoded_slot;
  logic                         decoded_valid, decoded_ready;

  kumiko_decode #(
    .Lanes     (Lanes),
    .ReadAhead (Lean ? 0 : 3),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(Ntt ? Cfg.saber_prime : 0),
    .Formats   (Usage.unpacks),
    .BallInRam (Lean)
  ) u_decode (
    .clk_i,
    .flush_i     (flush),
    .wipe_i      (wipe_o),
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

  // DECODE feeds ARITH, or ENCODE as its y. ENCODE's x comes from ARITH.
  logic [N-1:0][CoeffWidth-1:0] load_data, store_data, x_data;
  logic [N-1:0][12:0]           y_data;
  slot_t                        load_slot;
  wipe_t                        arith_wipe;
  logic                         to_encode, arith_ready, load_valid, load_ready, y_ready;
  logic                         store_idle, store_start, store_valid, store_ready;
  logic                         x_idle, x_start, x_valid, x_ready;

  assign to_encode     = decoded_target == TargetEncode;
  assign decoded_ready = to_encode ? y_ready : arith_ready;
  assign arith_wipe    = wipe_o.write || wipe_o.read ? wipe_o : scrub_i;

  always_comb for (int n = 0; n < N; n++) y_data[n] = decoded[n][12:0];

  kumiko_arith #(.Cfg(Cfg), .N(N), .CoeffWidth(CoeffWidth), .Slots(Usage.slots)) u_arith (
    .clk_i,
    .flush_i      (flush),
    .wipe_i       (arith_wipe),
    .algorithm_i,
    .cmd_valid_i  (cmd_valid.arith),
    .cmd_ready_o  (cmd_ready.arith),
    .cmd_i        (cmd.arith),
    .done_o       (done.arith),
    .active_o     (active_o.arith),
    .damaged_o    (arith_fault),
    .witness_o    (arith_witness),
    .twiddles_o   (twiddles),
    .twiddles_i   ('0),
    .load_valid_i (load_valid),
    .load_ready_o (load_ready),
    .load_target_i(decoded_target),
    .load_slot_i  (load_slot),
    .load_data_i  (load_data),
    .store_idle_o (store_idle),
    .store_start_i(store_start),
    .store_slot_i (cmd.encode.slot),
    .store_valid_o(store_valid),
    .store_ready_i(store_ready),
    .store_data_o (store_data)
  );

  logic              pack_valid, pack_ready, pack_done, pack_active, pack_fail, pack_req;
  addr_t             pack_addr;
  lane_t [Lanes-1:0] pack_data;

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
    .cmd_valid_i(pack_valid),
    .cmd_ready_o(pack_ready),
    .cmd_i      (cmd.encode),
    .done_o     (pack_done),
    .active_o   (pack_active),
    .fail_o     (pack_fail),
    .wr_req_o   (pack_req),
    .wr_addr_o  (pack_addr),
    .wr_mask_o  (wr_mask[WriteEncode]),
    .wr_data_o  (pack_data),
    .wr_gnt_i   (wr_gnt[WriteEncode]),
    .x_idle_i   (x_idle),
    .x_start_o  (x_start),
    .x_valid_i  (x_valid),
    .x_ready_o  (x_ready),
    .x_data_i   (x_data),
    .y_valid_i  (decoded_valid && to_encode),
    .y_ready_o  (y_ready),
    .y_data_i   (y_data)
  );

  kumiko_bytes #(.Lanes(Lanes), .Operations(Usage.bytes_ops)) u_bytes (
    .clk_i,
    .flush_i    (flush),
    .cmd_valid_i(cmd_valid.bytes),
    .cmd_ready_o(cmd_ready.bytes),
    .cmd_i      (cmd.bytes),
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

  // ---- Between the host's port, ARITH and ENCODE: wires, or the masked hardware

  generate
    if (Cfg.masked) begin : gen_masked
      logic [2:0] faults;
      logic       unit_fail, unit_active, reads, writes, unused_starts;
      addr_t      read_addr, write_addr;
      lane_t      revealed;

      assign cmd_ready.encode     = done.encode;
      assign active_o.encode      = pack_active || unit_active;
      assign encode_fail          = pack_fail || unit_fail;
      assign x_idle               = 1'b1;  // the masked unit starts each store
      assign unused_starts        = x_start ^ store_idle;
      assign rd_req[ReadHost]     = reads || host_re_i;
      assign rd_addr[ReadHost]    = reads ? read_addr : host_addr_i;
      assign wr_req[WriteEncode]  = writes || pack_req;
      assign wr_addr[WriteEncode] = writes ? write_addr : pack_addr;
      assign wr_data[WriteEncode] = writes ? revealed : pack_data;
      assign masks_o.progress     = done != '0 || waiting_o;
      assign masks_o.fault        = {faults, lifecycle_fault, memory_fault, arith_fault} != '0;

      kumiko_masked #(.Cfg(Cfg), .Slots(Usage.slots)) u_masked (
        .clk_i,
        .flush_i         (flush),
        .wipe_i          (wipe_o),
        .arith_wipe_i    (arith_wipe),
        .algorithm_i,
        .masks_i,
        .seeded_o        (masks_o.seeded),
        .random_o        (masks_o.random),
        .fault_o         (faults[0]),
        .cmd_valid_i     (cmd_valid.encode),
        .cmd_i           (cmd.encode),
        .done_o          (done.encode),
        .fail_o          (unit_fail),
        .active_o        (unit_active),
        .host_we_i,
        .host_re_i,
        .host_addr_i,
        .host_wdata_i,
        .host_rdata_o,
        .host_public_we_o(wr_req[WriteHost]),
        .rd_req_o        (reads),
        .rd_addr_o       (read_addr),
        .rd_gnt_i        (rd_gnt[ReadHost]),
        .rd_valid_i      (rd_valid[ReadHost]),
        .rd_data_i       (rd_data),
        .wr_req_o        (writes),
        .wr_addr_o       (write_addr),
        .wr_data_o       (revealed),
        .decoded_valid_i (decoded_valid && !to_encode),
        .decoded_ready_o (arith_ready),
        .decoded_slot_i  (decoded_slot),
        .decoded_i       (decoded),
        .arith_valid_i   (cmd_valid.arith),
        .arith_cmd_i     (cmd.arith),
        .arith_ready_i   (cmd_ready.arith),
        .arith_done_i    (done.arith),
        .arith_witness_i (arith_witness),
        .twiddles_i      (twiddles),
        .load_valid_o    (load_valid),
        .load_ready_i    (load_ready),
        .load_slot_o     (load_slot),
        .load_data_o     (load_data),
        .store_start_o   (store_start),
        .store_valid_i   (store_valid),
        .store_ready_o   (store_ready),
        .store_data_i    (store_data),
        .encode_valid_o  (pack_valid),
        .encode_ready_i  (pack_ready),
        .encode_done_i   (pack_done),
        .x_valid_o       (x_valid),
        .x_ready_i       (x_ready),
        .x_data_o        (x_data)
      );

      kumiko_twin_sequencer #(.Cfg(Cfg), .AddrBits($clog2(Limit)), .Door(Door)) u_twin_sequencer (
        .clk_i,
        .flush_i    (flush),
        .fault_o    (faults[1]),
        .wipe_i     (wipe_o),
        .door_i,
        .algorithm_i,
        .entry_i,
        .arguments_i,
        .resume_i,
        .cmd_ready_i(cmd_ready),
        .done_i     (done),
        .fail_i     (fail),
        .ends_i     (ends),
        .status_i   (status),
        .witness_i  (sequencer_witness),
        .rom_word_i (rom_word)
      );

      kumiko_twin_units #(.Cfg(Cfg)) u_twin_units (
        .clk_i,
        .flush_i         (flush),
        .wipe_i          (wipe_o),
        .fault_o         (faults[2]),
        .cmd_valid_i     ({cmd_valid.bytes, pack_valid, cmd_valid[UnitArith:0]}),
        .cmd_i           (cmd),
        .cmd_ready_i     ({cmd_ready.bytes, pack_ready, cmd_ready[UnitArith:0]}),
        .done_i          ({done.bytes, pack_done, done[UnitArith:0]}),
        .fail_i          ({bytes_fail, pack_fail, 1'b0, decode_fail, 1'b0}),
        .rd_req_i        (rd_req[ReadBytes:0]),
        .rd_addr_i       (rd_addr[ReadBytes:0]),
        .rd_gnt_i        (rd_gnt[ReadBytes:0]),
        .rd_valid_i      (rd_valid[ReadBytes:0]),
        .rd_data_i       (rd_data),
        .wr_req_i        ({wr_req[WriteBytes:WriteHash], pack_req}),
        .wr_addr_i       ({wr_addr[WriteBytes:WriteHash], pack_addr}),
        .wr_mask_i       (wr_mask[WriteBytes:0]),
        .wr_data_i       ({wr_data[WriteBytes:WriteHash], pack_data}),
        .wr_gnt_i        (wr_gnt[WriteBytes:0]),
        .hash_witness_i  (hash_witness),
        .hash_valid_i    (hash_valid),
        .hash_ready_i    (hash_ready),
        .hash_data_i     (hash_data),
        .hash_stop_i     (hash_stop),
        .decoded_valid_i (decoded_valid),
        .decoded_ready_i (decoded_ready),
        .decoded_i       (decoded),
        .decoded_target_i(decoded_target),
        .decoded_slot_i  (decoded_slot),
        .x_valid_i       (x_valid),
        .x_ready_i       (x_ready),
        .x_data_i        (x_data),
        .y_ready_i       (y_ready)
      );
    end else begin : gen_unmasked
      logic unused_masks;

      assign unused_masks = ^{
        masks_i, sequencer_witness, hash_witness, arith_witness, rom_word, twiddles,
        lifecycle_fault, memory_fault, arith_fault
      };

      assign masks_o              = '0;
      assign rd_req[ReadHost]     = host_re_i;
      assign rd_addr[ReadHost]    = host_addr_i;
      assign wr_req[WriteHost]    = host_we_i;
      assign host_rdata_o         = rd_data[0];
      assign load_valid           = decoded_valid && !to_encode;
      assign arith_ready          = load_ready;
      assign load_slot            = decoded_slot;
      assign load_data            = decoded;
      assign x_idle               = store_idle;
      assign store_start          = x_start;
      assign x_valid              = store_valid;
      assign store_ready          = x_ready;
      assign x_data               = store_data;
      assign pack_valid           = cmd_valid.encode;
      assign cmd_ready.encode     = pack_ready;
      assign done.encode          = pack_done;
      assign active_o.encode      = pack_active;
      assign encode_fail          = pack_fail;
      assign wr_req[WriteEncode]  = pack_req;
      assign wr_addr[WriteEncode] = pack_addr;
      assign wr_data[WriteEncode] = pack_data;
    end
  endgenerate
endmodule
