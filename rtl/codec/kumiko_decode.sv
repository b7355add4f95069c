// DECODE: turns bytes from memory (OpUnpack) or the sponge (OpSample) into one polynomial,
// 256/N beats of N coefficients. src/kumiko/spec/codecs.py lists the formats.
//
//   reader or sponge -> unpacker -> [ball] -> register -+-> N lanes ------------------+-> register
//                                                       +-> [N judges -> compactor] --+
//
// The parts in brackets exist only if a ring needs them. The first beat is offered two cycles
// after the first word arrives. Throughput: 1 beat, or N candidates, per cycle.
// Only rejection affects timing. The ready signals follow out_ready_i combinationally.
module kumiko_decode
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_codec_pkg::*;
#(
  parameter int unsigned Lanes      = 1,
  parameter int unsigned Latency    = 1,
  parameter int unsigned N          = 2,
  parameter int unsigned CoeffWidth = 24,
  parameter bit          Saber      = 1'b1,
  parameter bit          Kem        = 1'b1,
  parameter bit          Dsa        = 1'b1,
  parameter bit          Ntt        = 1'b1,
  parameter int unsigned SaberPrime = 23
) (
  input  logic                         clk_i,
  input  logic                         flush_i,
  input  logic                         cmd_valid_i,
  input  command_t                     cmd_i,
  output logic                         done_o,
  output logic                         active_o,
  output logic                         fail_o,
  output logic                         rd_req_o,
  output addr_t                        rd_addr_o,
  input  logic                         rd_gnt_i,
  input  logic                         rd_valid_i,
  input  lane_t [Lanes-1:0]            rd_data_i,
  input  logic                         hash_valid_i,
  output logic                         hash_ready_o,
  input  lane_t [Lanes-1:0]            hash_data_i,
  output logic                         hash_stop_o,
  output logic                         out_valid_o,
  input  logic                         out_ready_i,
  output logic [N-1:0][CoeffWidth-1:0] out_data_o
);
  localparam rings_t Rings = {1'b0, Dsa, Kem, Saber};
  localparam widths_t Widths = unpack_widths(Rings);
  localparam int unsigned Field = widest(Widths);
  localparam int unsigned Width = Saber && Ntt ? SaberPrime : Dsa ? 23 : SaberBits;

  if ((Kem || Dsa) && !Ntt) begin : gen_refuse
    $error("kumiko_decode: ML-KEM and ML-DSA need the NTT");
  end

  // ---- The command

  unpack_format_t format_d, format_q;
  logic [$clog2(Degree/N)-1:0] made_q;  // beats that have reached the output register
  logic making_q, from_memory_q, from_hash_q, reduce_q;
  logic start, advance, make, last, rejecting, balling, placed, sated;

  assign format_d  = built_unpack_format(cmd_i.mode, Rings);
  assign start     = cmd_valid_i && !making_q && !out_valid_o;
  assign advance   = !out_valid_o || out_ready_i;
  assign last      = made_q == '1;
  assign rejecting = (Kem || Dsa) && format_q.kind inside {UnpackUniform, UnpackBounded};
  assign balling   = Dsa && format_q.kind == UnpackBall;
  assign sated     = (make && last) || placed;  // no more input is needed
  assign done_o    = out_valid_o && out_ready_i && !making_q;

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      format_q      <= '0;
      made_q        <= '0;
      making_q      <= 1'b0;
      from_memory_q <= 1'b0;
      from_hash_q   <= 1'b0;
      reduce_q      <= 1'b0;
      hash_stop_o   <= 1'b0;
    end else begin
      hash_stop_o <= from_hash_q && sated && (rejecting || balling);
      if (make) made_q <= made_q + 1'b1;
      if (make && last) making_q <= 1'b0;
      if (sated) {from_memory_q, from_hash_q} <= '0;
      if (start) begin
        format_q      <= format_d;
        making_q      <= 1'b1;
        from_memory_q <= cmd_i.opcode != OpSample;
        from_hash_q   <= cmd_i.opcode == OpSample;
        reduce_q      <= Ntt && cmd_i.target == TargetSlot;
      end
    end
  end

  // ---- Words to fields

  lane_t [Lanes-1:0] read_data, word;
  logic [N-1:0][Field-1:0] cut;
  logic [$clog2(Lanes+1)-1:0] unused_count;
  logic read_valid, word_ready, cut_valid, cut_ready, unused_last, unused_command;

  assign unused_command = ^{cmd_i.source, cmd_i.d, cmd_i.a, cmd_i.b, cmd_i.imm};

  kumiko_reader #(
    .Lanes  (Lanes),
    .Latency(Latency)
  ) u_reader (
    .clk_i,
    .flush_i,
    .start_i    (start && cmd_i.opcode != OpSample),
    .addr_i     (cmd_i.addr),
    .len_i      (cmd_i.len),
    .rd_req_o,
    .rd_addr_o,
    .rd_gnt_i,
    .rd_valid_i,
    .rd_data_i,
    .out_valid_o(read_valid),
    .out_ready_i(from_memory_q && word_ready),
    .out_data_o (read_data),
    .out_count_o(unused_count),
    .out_last_o (unused_last)
  );

  assign word         = (from_memory_q ? read_data : '0) | (from_hash_q ? hash_data_i : '0);
  assign hash_ready_o = from_hash_q && word_ready;

  kumiko_unpacker #(
    .Width (64 * Lanes),
    .N     (N),
    .Widths(Widths)
  ) u_unpacker (
    .clk_i,
    .flush_i,
    .start_i    (start),
    .bits_i     (format_d.bits),
    .in_valid_i ((from_memory_q && read_valid) || (from_hash_q && hash_valid_i)),
    .in_ready_o (word_ready),
    .in_data_i  (word),
    .out_valid_o(cut_valid),
    .out_ready_i(cut_ready),
    .out_data_o (cut)
  );

  logic [N-1:0][Field-1:0] offered, fields_q;
  logic offered_valid, offered_ready, fields_valid_q;

  if (Dsa) begin : gen_ball
    logic [N-1:0][7:0] bytes;
    logic [N-1:0][1:0] trits;
    logic bytes_ready, trits_valid;

    kumiko_ball #(.N(N)) u_ball (
      .clk_i,
      .flush_i,
      .start_i    (start && format_d.kind == UnpackBall),
      .tau_i      (format_q.level[5:0]),
      .in_valid_i (cut_valid),
      .in_ready_o (bytes_ready),
      .in_data_i  (bytes),
      .placed_o   (placed),
      .out_valid_o(trits_valid),
      .out_ready_i(offered_ready),
      .out_data_o (trits)
    );

    for (genvar i = 0; i < N; i++) begin : gen_field
      assign bytes[i]   = cut[i][7:0];
      assign offered[i] = {cut[i][Field-1:2], balling ? trits[i] : cut[i][1:0]};
    end
    assign offered_valid = balling ? trits_valid : cut_valid;
    assign cut_ready     = balling ? bytes_ready : offered_ready;
  end else begin : gen_no_ball
    assign placed        = 1'b0;
    assign offered       = cut;
    assign offered_valid = cut_valid;
    assign cut_ready     = offered_ready;
  end

  // Without rejection, a last beat in this register means that the next word is not ours.
  assign offered_ready = !fields_valid_q || (advance && (rejecting || !last));

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      fields_valid_q <= 1'b0;
      fields_q       <= '0;
    end else begin
      if (make && last) fields_valid_q <= 1'b0;
      else if (offered_ready) fields_valid_q <= offered_valid;
      if (offered_valid && offered_ready) fields_q <= offered;
    end
  end

  // ---- Fields to coefficients

  logic [N-1:0][Width-1:0] values, kept;
  logic [N-1:0] fails;
  logic step, full;

  assign step     = fields_valid_q && advance;
  assign make     = step && (full || !rejecting);
  assign active_o = step || (balling && cut_valid);

  for (genvar i = 0; i < N; i++) begin : gen_lane
    logic [Width-1:0] value_q;

    kumiko_decode_lane #(
      .Rings     (Rings),
      .Width     (Width),
      .SaberPrime(SaberPrime)
    ) u_lane (
      .format_i(format_q),
      .reduce_i(Ntt && reduce_q),
      .field_i (MaxField'(fields_q[i])),
      .value_o (values[i]),
      .fail_o  (fails[i])
    );

    assign out_data_o[i] = CoeffWidth'(value_q);

    always_ff @(posedge clk_i) begin
      if (flush_i) value_q <= '0;
      else if (make) value_q <= rejecting ? kept[i] : values[i];
    end
  end

  if (Kem || Dsa) begin : gen_rejection
    logic [N-1:0][Width-1:0] candidates;
    logic [N-1:0] keep_d, keep_q;

    for (genvar i = 0; i < N; i++) begin : gen_candidate
      kumiko_reject_lane #(
        .Rings(Rings),
        .Width(Width)
      ) u_lane (
        .format_i(format_q),
        .judged_i(23'(cut[i])),
        .keep_o  (keep_d[i]),
        .reduce_i(reduce_q),
        .field_i (23'(fields_q[i])),
        .value_o (candidates[i])
      );
    end

    always_ff @(posedge clk_i) begin
      if (flush_i) keep_q <= '0;
      else if (rejecting && offered_valid && offered_ready) keep_q <= keep_d;
    end

    kumiko_compactor #(
      .N    (N),
      .Width(Width)
    ) u_compactor (
      .clk_i,
      .flush_i,
      .clear_i   (!making_q),
      .step_i    (step && rejecting),
      .in_keep_i (keep_q),
      .in_data_i (candidates),
      .out_full_o(full),
      .out_data_o(kept)
    );
  end else begin : gen_no_rejection
    assign {full, kept} = '0;
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      out_valid_o <= 1'b0;
      fail_o      <= 1'b0;
    end else begin
      if (advance) out_valid_o <= make;
      fail_o <= step && |fails;
    end
  end
endmodule
