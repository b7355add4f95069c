// SPDX-License-Identifier: Apache-2.0
// The units that a build has. `make generate` connects each to the sequencer and the byte memory,
// from its row in src/kumiko/spec/units.py. Only the streams between units are written here:
//
//   HASH -> DECODE -+-> ARITH -> [masked unit] -> ENCODE
//                   +---------------------------> ENCODE
module kumiko_units
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_command_pkg::*;
  import kumiko_guest_pkg::*;
  import kumiko_usage_pkg::*;
  import kumiko_issue_pkg::queue_depth;
  import kumiko_masked_pkg::*;
#(
  parameter  config_t     Cfg   = DefaultConfig,
  localparam int unsigned Lanes = Cfg.data_width / 64
) (
  input  logic                         clk_i,
  input  logic                         flush_i,
  input  wipe_t                        wipe_i,
  input  wipe_t                        scrub_i,      // for ARITH's RAMs alone
  input  algorithm_e                   algorithm_i,

  input  units_t                       cmd_valid_i,
  output units_t                       cmd_ready_o,
  input  commands_t                    cmd_i,
  output units_t                       done_o,
  output units_t                       active_o,
  output units_t                       fail_o,

  output units_t                       rd_req_o,
  output addr_t [Units-1:0]            rd_addr_o,
  input  units_t                       rd_gnt_i,
  input  units_t                       rd_valid_i,
  input  lane_t [Lanes-1:0]            rd_data_i,
  output units_t                       wr_req_o,
  output addr_t [Units-1:0]            wr_addr_o,
  output logic [Units-1:0][Lanes-1:0]  wr_mask_o,
  output lane_t [Units-1:0][Lanes-1:0] wr_data_o,
  input  units_t                       wr_gnt_i,

  input  masks_in_t                    masks_i,      // these count only in a masked build
  output logic                         seeded_o,
  output logic [31:0]                  random_o,
  output logic                         fault_o,
  input  share_access_t                shares_i,
  output lane_t [1:0]                  shares_o
);
  localparam units_t      Built      = built_units(Cfg);
  localparam usage_t      Usage      = usage(Cfg);
  localparam bit          Ntt        = Cfg.multiplier == MulNtt;
  localparam int unsigned N          = beat_size(Cfg);
  localparam int unsigned CoeffWidth = !Ntt ? 13 : Cfg.saber_prime > 24 ? Cfg.saber_prime : 24;
  localparam int unsigned SaberPrime = Ntt ? Cfg.saber_prime : 0;
  localparam bit          Lean       = N == 1 || Cfg.masked;  // DECODE gives up speed for area

  // ---- The ports that no unit drives

  logic unused_ports;

  assign unused_ports = ^{cmd_valid_i, cmd_i, rd_gnt_i, rd_valid_i, wr_gnt_i};

  generate
    for (genvar unit = 0; unit < Units; unit++) begin : gen_unit
      if (!Built[unit]) begin : gen_absent
        assign {cmd_ready_o[unit], done_o[unit], active_o[unit]} = '0;
      end
      if (!(Built[unit] && UnitsThatFail[unit])) begin : gen_no_check
        assign fail_o[unit] = 1'b0;
      end
      if (!(Built[unit] && UnitsThatRead[unit])) begin : gen_no_reader
        assign {rd_req_o[unit], rd_addr_o[unit]} = '0;
      end
      if (!(Built[unit] && UnitsThatWrite[unit])) begin : gen_no_writer
        assign {wr_req_o[unit], wr_addr_o[unit], wr_mask_o[unit], wr_data_o[unit]} = '0;
      end
    end
  endgenerate

  // ---- Their clocks

  units_t working, needed, unused_working;
  logic   hash_idle;

  // What a unit does for another needs no command of its own. A folded Keccak counts its passes.
  always_comb begin
    needed        = active_o;
    needed.hash  |= !hash_idle || working.merkle || Cfg.keccak_fold > 1;
    needed.arith |= working.decode || working.encode;
    needed.sha2  |= working.merkle;
    if (Cfg.masked) needed = '1;  // each unit stays in step with its shadow
  end

  assign unused_working = working;

  generate
    for (genvar unit = 0; unit < Units; unit++) begin : gen_clock
      logic clk, unused_clock;

      assign unused_clock = clk;

      kumiko_unit_clock #(
        .Commands(queue_depth(Cfg, unit) + 1),
        .Linger  (unit != UnitArith ? 3 : Ntt ? 15 : 31)
      ) u_clock (
        .clk_i,
        .flush_i,
        .cmd_valid_i(Built[unit] && cmd_valid_i[unit]),
        .cmd_ready_i(cmd_ready_o[unit]),
        .done_i     (done_o[unit]),
        .needed_i   (needed[unit]),
        .working_o  (working[unit]),
        .clk_o      (clk)
      );
    end
  endgenerate

  // ---- HASH, DECODE, ENCODE and BYTES

  keccak_request_t              keccak_request;
  keccak_reply_t                keccak_reply;
  lane_t [Lanes-1:0]            hash_data;
  witness_t                     hash_witness;
  logic                         hash_valid, hash_ready, hash_stop;
  logic [N-1:0][CoeffWidth-1:0] decoded, x_data;
  logic [N-1:0][12:0]           y_data;
  target_e                      decoded_target;
  slot_t                        decoded_slot;
  logic                         decoded_valid, decoded_ready, to_encode, load_ready, y_ready;
  logic                         x_idle, x_start, x_valid, x_ready;

  assign to_encode     = decoded_target == TargetEncode;
  assign decoded_ready = to_encode ? y_ready : load_ready;

  always_comb for (int n = 0; n < N; n++) y_data[n] = decoded[n][12:0];

  kumiko_hash #(
    .Lanes        (Lanes),
    .Latency      (memory_latency(Cfg)),
    .Rounds       (Cfg.keccak_rounds),
    .Fold         (Cfg.keccak_fold),
    .SqueezeBuffer(Cfg.squeeze_buffer),
    .Ahead        (Cfg.hash_ahead),
    .Lean         (Cfg.lean_keccak && !Cfg.masked),
    .Guest        (Built.merkle)
  ) u_hash (
    .flush_i,
    .idle_o     (hash_idle),
    .witness_o  (hash_witness),
    .out_valid_o(hash_valid),
    .out_ready_i(hash_ready),
    .out_data_o (hash_data),
    .stop_i     (hash_stop),
    .guest_i    (keccak_request),
    .guest_o    (keccak_reply),
    // generated: hash
    .clk_i      (gen_clock[UnitHash].clk),
    .rd_data_i,
    .cmd_valid_i(cmd_valid_i.hash),
    .cmd_ready_o(cmd_ready_o.hash),
    .cmd_i      (cmd_i.hash),
    .done_o     (done_o.hash),
    .active_o   (active_o.hash),
    .rd_req_o   (rd_req_o.hash),
    .rd_addr_o  (rd_addr_o[UnitHash]),
    .rd_gnt_i   (rd_gnt_i.hash),
    .rd_valid_i (rd_valid_i.hash),
    .wr_req_o   (wr_req_o.hash),
    .wr_addr_o  (wr_addr_o[UnitHash]),
    .wr_mask_o  (wr_mask_o[UnitHash]),
    .wr_data_o  (wr_data_o[UnitHash]),
    .wr_gnt_i   (wr_gnt_i.hash)
    // end
  );

  kumiko_decode #(
    .Lanes     (Lanes),
    .ReadAhead (Lean ? 0 : 3),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(SaberPrime),
    .Formats   (Usage.unpacks),
    .BallInRam (Lean)
  ) u_decode (
    .flush_i,
    .hash_valid_i(hash_valid),
    .hash_ready_o(hash_ready),
    .hash_data_i (hash_data),
    .hash_stop_o (hash_stop),
    .out_valid_o (decoded_valid),
    .out_ready_i (decoded_ready),
    .out_data_o  (decoded),
    .out_target_o(decoded_target),
    .out_slot_o  (decoded_slot),
    // generated: decode
    .clk_i      (gen_clock[UnitDecode].clk),
    .wipe_i,
    .rd_data_i,
    .cmd_valid_i(cmd_valid_i.decode),
    .cmd_ready_o(cmd_ready_o.decode),
    .cmd_i      (cmd_i.decode),
    .done_o     (done_o.decode),
    .active_o   (active_o.decode),
    .fail_o     (fail_o.decode),
    .rd_req_o   (rd_req_o.decode),
    .rd_addr_o  (rd_addr_o[UnitDecode]),
    .rd_gnt_i   (rd_gnt_i.decode),
    .rd_valid_i (rd_valid_i.decode)
    // end
  );

  kumiko_encode #(
    .Lanes     (Lanes),
    .N         (N),
    .CoeffWidth(CoeffWidth),
    .SaberPrime(SaberPrime),
    .Formats   (Usage.packs),
    .Stalls    (!UrgentWriters.encode)
  ) u_encode (
    .flush_i,
    .x_idle_i   (x_idle),
    .x_start_o  (x_start),
    .x_valid_i  (x_valid),
    .x_ready_o  (x_ready),
    .x_data_i   (x_data),
    .y_valid_i  (decoded_valid && to_encode),
    .y_ready_o  (y_ready),
    .y_data_i   (y_data),
    // generated: encode
    .clk_i      (gen_clock[UnitEncode].clk),
    .cmd_valid_i(cmd_valid_i.encode),
    .cmd_ready_o(cmd_ready_o.encode),
    .cmd_i      (cmd_i.encode),
    .done_o     (done_o.encode),
    .active_o   (active_o.encode),
    .fail_o     (fail_o.encode),
    .wr_req_o   (wr_req_o.encode),
    .wr_addr_o  (wr_addr_o[UnitEncode]),
    .wr_mask_o  (wr_mask_o[UnitEncode]),
    .wr_data_o  (wr_data_o[UnitEncode]),
    .wr_gnt_i   (wr_gnt_i.encode)
    // end
  );

  kumiko_bytes #(.Lanes(Lanes), .Operations(Usage.bytes_ops), .Shifts(Built.curve)) u_bytes (
    .flush_i,
    // generated: bytes
    .clk_i      (gen_clock[UnitBytes].clk),
    .rd_data_i,
    .cmd_valid_i(cmd_valid_i.bytes),
    .cmd_ready_o(cmd_ready_o.bytes),
    .cmd_i      (cmd_i.bytes),
    .done_o     (done_o.bytes),
    .active_o   (active_o.bytes),
    .fail_o     (fail_o.bytes),
    .rd_req_o   (rd_req_o.bytes),
    .rd_addr_o  (rd_addr_o[UnitBytes]),
    .rd_gnt_i   (rd_gnt_i.bytes),
    .rd_valid_i (rd_valid_i.bytes),
    .wr_req_o   (wr_req_o.bytes),
    .wr_addr_o  (wr_addr_o[UnitBytes]),
    .wr_mask_o  (wr_mask_o[UnitBytes]),
    .wr_data_o  (wr_data_o[UnitBytes]),
    .wr_gnt_i   (wr_gnt_i.bytes)
    // end
  );

  // ---- ARITH. In a masked build it holds shares, which only the masked unit can take out.

  wipe_t arith_wipe;

  assign arith_wipe = wipe_i.write || wipe_i.read ? wipe_i : scrub_i;

  generate
    if (!Built.masked) begin : gen_plain
      // The widest RAMs need most of a cycle for their write enables, so their wipe comes one late.
      localparam bit LateWipe = Ntt && N == 8;

      witness_t  unused_witness;
      twiddles_t unused_twiddles;
      logic      unused_damaged, unused_masks;

      assign unused_masks                            = ^{masks_i, shares_i, hash_witness};
      assign {seeded_o, random_o, fault_o, shares_o} = '0;

      if (LateWipe) begin : gen_wipe
        wipe_t wipe_q, late;

        always_ff @(posedge clk_i) wipe_q <= arith_wipe;

        // A new wipe, as that of the reset at power-up, cancels the read that ends an earlier one.
        always_comb begin
          late      = wipe_q;
          late.read = wipe_q.read && !wipe_i.write;
        end
      end else begin : gen_wipe
        localparam wipe_t late = '0;  // never chosen
      end

      kumiko_arith #(.Cfg(Cfg), .N(N), .CoeffWidth(CoeffWidth), .Slots(Usage.slots)) u_arith (
        .flush_i,
        .wipe_i       (LateWipe ? gen_wipe.late : arith_wipe),
        .algorithm_i,
        .damaged_o    (unused_damaged),
        .witness_o    (unused_witness),
        .twiddles_o   (unused_twiddles),
        .twiddles_i   ('0),
        .load_valid_i (decoded_valid && !to_encode),
        .load_ready_o (load_ready),
        .load_target_i(decoded_target),
        .load_slot_i  (decoded_slot),
        .load_data_i  (decoded),
        .store_idle_o (x_idle),
        .store_start_i(x_start),
        .store_slot_i (cmd_i.encode.slot),
        .store_valid_o(x_valid),
        .store_ready_i(x_ready),
        .store_data_o (x_data),
        // generated: arith
        .clk_i      (gen_clock[UnitArith].clk),
        .cmd_valid_i(cmd_valid_i.arith),
        .cmd_ready_o(cmd_ready_o.arith),
        .cmd_i      (cmd_i.arith),
        .done_o     (done_o.arith),
        .active_o   (active_o.arith)
        // end
      );
    end else begin : gen_masked
      slot_requests_t slot_requests;
      slot_replies_t  slot_replies;
      logic           arith_fault, masked_fault, shadow_fault, unused_start;

      assign fault_o      = arith_fault || masked_fault || shadow_fault;
      assign x_idle       = 1'b1;  // `pack` tells the masked unit to fetch the polynomial
      assign unused_start = x_start;

      kumiko_masked_arith #(.Cfg(Cfg), .Slots(Usage.slots)) u_arith (
        .flush_i,
        .wipe_i      (arith_wipe),
        .algorithm_i,
        .fault_o     (arith_fault),
        .load_valid_i(decoded_valid && !to_encode),
        .load_ready_o(load_ready),
        .load_slot_i (decoded_slot),
        .load_data_i (decoded),
        .slots_i     (slot_requests),
        .slots_o     (slot_replies),
        // generated: arith
        .clk_i      (gen_clock[UnitArith].clk),
        .cmd_valid_i(cmd_valid_i.arith),
        .cmd_ready_o(cmd_ready_o.arith),
        .cmd_i      (cmd_i.arith),
        .done_o     (done_o.arith),
        .active_o   (active_o.arith)
        // end
      );

      kumiko_masked #(.Cfg(Cfg)) u_masked (
        .flush_i,
        .algorithm_i,
        .masks_i,
        .seeded_o,
        .random_o,
        .fault_o    (masked_fault),
        .shares_i,
        .shares_o,
        .slots_o    (slot_requests),
        .slots_i    (slot_replies),
        .x_valid_o  (x_valid),
        .x_ready_i  (x_ready),
        .x_data_o   (x_data),
        .packed_i   (done_o.encode),
        // generated: masked
        .clk_i      (gen_clock[UnitMasked].clk),
        .wipe_i,
        .rd_data_i,
        .cmd_valid_i(cmd_valid_i.masked),
        .cmd_ready_o(cmd_ready_o.masked),
        .cmd_i      (cmd_i.masked),
        .done_o     (done_o.masked),
        .active_o   (active_o.masked),
        .fail_o     (fail_o.masked),
        .rd_req_o   (rd_req_o.masked),
        .rd_addr_o  (rd_addr_o[UnitMasked]),
        .rd_gnt_i   (rd_gnt_i.masked),
        .rd_valid_i (rd_valid_i.masked),
        .wr_req_o   (wr_req_o.masked),
        .wr_addr_o  (wr_addr_o[UnitMasked]),
        .wr_mask_o  (wr_mask_o[UnitMasked]),
        .wr_data_o  (wr_data_o[UnitMasked]),
        .wr_gnt_i   (wr_gnt_i.masked)
        // end
      );

      kumiko_shadow_units #(.Cfg(Cfg)) u_shadow_units (
        .clk_i,
        .flush_i,
        .wipe_i,
        .fault_o         (shadow_fault),
        .cmd_valid_i,
        .cmd_i,
        .cmd_ready_i     (cmd_ready_o),
        .done_i          (done_o),
        .fail_i          (fail_o),
        .rd_req_i        (rd_req_o),
        .rd_addr_i       (rd_addr_o),
        .rd_gnt_i,
        .rd_valid_i,
        .rd_data_i,
        .wr_req_i        (wr_req_o),
        .wr_addr_i       (wr_addr_o),
        .wr_mask_i       (wr_mask_o),
        .wr_data_i       (wr_data_o),
        .wr_gnt_i,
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
    end
  endgenerate

  // ---- SHA2, and MERKLE, which borrows its engine and HASH's state

  sha2_request_t sha2_request;
  sha2_reply_t   sha2_reply;

  generate
    if (Built.sha2) begin : gen_sha2
      kumiko_sha2 #(.Cfg(Cfg)) u_sha2 (
        .flush_i,
        .guest_i    (sha2_request),
        .guest_o    (sha2_reply),
        // generated: sha2
        .clk_i      (gen_clock[UnitSha2].clk),
        .rd_data_i,
        .cmd_valid_i(cmd_valid_i.sha2),
        .cmd_ready_o(cmd_ready_o.sha2),
        .cmd_i      (cmd_i.sha2),
        .done_o     (done_o.sha2),
        .active_o   (active_o.sha2),
        .rd_req_o   (rd_req_o.sha2),
        .rd_addr_o  (rd_addr_o[UnitSha2]),
        .rd_gnt_i   (rd_gnt_i.sha2),
        .rd_valid_i (rd_valid_i.sha2),
        .wr_req_o   (wr_req_o.sha2),
        .wr_addr_o  (wr_addr_o[UnitSha2]),
        .wr_mask_o  (wr_mask_o[UnitSha2]),
        .wr_data_o  (wr_data_o[UnitSha2]),
        .wr_gnt_i   (wr_gnt_i.sha2)
        // end
      );
    end else begin : gen_no_sha2
      assign sha2_reply = '0;
    end

    if (Built.merkle) begin : gen_merkle
      kumiko_merkle #(.Cfg(Cfg)) u_merkle (
        .flush_i,
        .keccak_o   (keccak_request),
        .keccak_i   (keccak_reply),
        .sha2_o     (sha2_request),
        .sha2_i     (sha2_reply),
        // generated: merkle
        .clk_i      (gen_clock[UnitMerkle].clk),
        .rd_data_i,
        .cmd_valid_i(cmd_valid_i.merkle),
        .cmd_ready_o(cmd_ready_o.merkle),
        .cmd_i      (cmd_i.merkle),
        .done_o     (done_o.merkle),
        .active_o   (active_o.merkle),
        .fail_o     (fail_o.merkle),
        .rd_req_o   (rd_req_o.merkle),
        .rd_addr_o  (rd_addr_o[UnitMerkle]),
        .rd_gnt_i   (rd_gnt_i.merkle),
        .rd_valid_i (rd_valid_i.merkle),
        .wr_req_o   (wr_req_o.merkle),
        .wr_addr_o  (wr_addr_o[UnitMerkle]),
        .wr_mask_o  (wr_mask_o[UnitMerkle]),
        .wr_data_o  (wr_data_o[UnitMerkle]),
        .wr_gnt_i   (wr_gnt_i.merkle)
        // end
      );
    end else begin : gen_no_merkle
      logic unused_guest;

      assign unused_guest                   = ^{keccak_reply, sha2_request, sha2_reply};
      assign {keccak_request, sha2_request} = '0;
    end
  endgenerate

  // ---- The units without streams

  // generated: other units
  generate
    if (Built.curve) begin : gen_curve
      kumiko_curve #(.Cfg(Cfg)) u_curve (
        .flush_i,
        .clk_i      (gen_clock[UnitCurve].clk),
        .wipe_i,
        .rd_data_i,
        .cmd_valid_i(cmd_valid_i.curve),
        .cmd_ready_o(cmd_ready_o.curve),
        .cmd_i      (cmd_i.curve),
        .done_o     (done_o.curve),
        .active_o   (active_o.curve),
        .fail_o     (fail_o.curve),
        .rd_req_o   (rd_req_o.curve),
        .rd_addr_o  (rd_addr_o[UnitCurve]),
        .rd_gnt_i   (rd_gnt_i.curve),
        .rd_valid_i (rd_valid_i.curve),
        .wr_req_o   (wr_req_o.curve),
        .wr_addr_o  (wr_addr_o[UnitCurve]),
        .wr_mask_o  (wr_mask_o[UnitCurve]),
        .wr_data_o  (wr_data_o[UnitCurve]),
        .wr_gnt_i   (wr_gnt_i.curve)
      );
    end
  endgenerate
  // end
endmodule
