// ENCODE: rounds, compresses or checks one polynomial, 256/N beats of N coefficients, and writes
// its bytes. x comes from ARITH and y from DECODE; src/kumiko/spec/codecs.py lists the formats.
//
//   x, y -> N lanes (two registers with the NTT) -> register -> packer -> memory
//
// It takes beats from the cycle after the command, one a cycle, and is done 1 cycle after the
// last, or 3 with the NTT. No data affects timing, a failed check included.
// The ready signals follow wr_gnt_i combinationally.
module kumiko_encode
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_codec_pkg::*;
#(
  parameter int unsigned Lanes      = 1,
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
  output logic                         x_start_o,
  input  logic                         x_valid_i,
  output logic                         x_ready_o,
  input  logic [N-1:0][CoeffWidth-1:0] x_data_i,
  input  logic                         y_valid_i,
  output logic                         y_ready_o,
  input  logic [N-1:0][SaberBits-1:0]  y_data_i,
  output logic                         wr_req_o,
  output addr_t                        wr_addr_o,
  output logic [Lanes-1:0]             wr_mask_o,
  output lane_t [Lanes-1:0]            wr_data_o,
  input  logic                         wr_gnt_i
);
  localparam rings_t Rings = {1'b0, Dsa, Kem, Saber};
  localparam widths_t Widths = pack_widths(Rings);
  localparam int unsigned Field = widest(Widths);
  localparam int unsigned Stages = Ntt ? 3 : 1;

  if ((Kem || Dsa) && !Ntt) begin : gen_refuse
    $error("kumiko_encode: ML-KEM and ML-DSA need the NTT");
  end

  pack_format_t format_d, format_q;
  logic [$clog2(Degree/N)-1:0] taken_q;
  logic [18:0] limit_q;
  logic [Stages-1:0] valid_q;
  logic [Stages:0] valid;  // what each register is offered, and then the packer
  logic taking_q, reads_x_q, reads_y_q, failed_q;
  logic start, advance, packer_ready, unused_command;

  assign unused_command = ^{cmd_i.opcode, cmd_i.target, cmd_i.source, cmd_i.len, cmd_i.d, cmd_i.a,
                            cmd_i.b};

  assign format_d  = built_pack_format(cmd_i.mode, Rings);
  assign start     = cmd_valid_i && !taking_q && valid_q == '0;
  assign x_start_o = start && format_d.kind != PackThrough;

  assign advance   = !valid[Stages] || packer_ready;
  assign valid     = {valid_q, taking_q && (x_valid_i || !reads_x_q) && (y_valid_i || !reads_y_q)};
  assign x_ready_o = taking_q && advance && reads_x_q && (y_valid_i || !reads_y_q);
  assign y_ready_o = taking_q && advance && reads_y_q && (x_valid_i || !reads_x_q);
  assign active_o  = advance && valid != '0;
  assign fail_o    = valid[Stages] && packer_ready && failed_q;
  assign done_o    = !taking_q && valid_q == Stages'(1) << (Stages - 1) && packer_ready;
  assign wr_mask_o = '1;

  logic [N-1:0][Field-1:0] fields_d, fields_q;
  logic [N-1:0] fails;

  for (genvar i = 0; i < N; i++) begin : gen_lane
    logic [19:0] field;
    logic unused_field;

    kumiko_encode_lane #(
      .Rings     (Rings),
      .Ntt       (Ntt),
      .CoeffWidth(CoeffWidth),
      .SaberPrime(SaberPrime)
    ) u_lane (
      .clk_i,
      .flush_i,
      .enable_i(advance ? valid[1:0] : '0),
      .format_i(format_q),
      .limit_i (limit_q),
      .x_i     (x_data_i[i]),
      .y_i     (y_data_i[i]),
      .field_o (field),
      .fail_o  (fails[i])
    );

    assign fields_d[i]  = field[Field-1:0];
    assign unused_field = ^field;
  end

  kumiko_packer #(
    .Width (64 * Lanes),
    .N     (N),
    .Widths(Widths)
  ) u_packer (
    .clk_i,
    .flush_i,
    .bits_i     (format_q.bits),
    .in_valid_i (valid[Stages]),
    .in_ready_o (packer_ready),
    .in_data_i  (fields_q),
    .out_valid_o(wr_req_o),
    .out_ready_i(wr_gnt_i),
    .out_data_o (wr_data_o)
  );

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      format_q  <= '0;
      limit_q   <= '0;
      taken_q   <= '0;
      valid_q   <= '0;
      taking_q  <= 1'b0;
      reads_x_q <= 1'b0;
      reads_y_q <= 1'b0;
      fields_q  <= '0;
      failed_q  <= 1'b0;
      wr_addr_o <= '0;
    end else begin
      if (advance) valid_q <= valid[Stages-1:0];
      if (advance && valid[0]) begin
        taken_q <= taken_q + 1'b1;
        if (taken_q == '1) taking_q <= 1'b0;
      end
      if (advance && valid[Stages-1]) begin
        fields_q <= fields_d;
        failed_q <= |fails;
      end
      if (wr_req_o && wr_gnt_i) wr_addr_o <= wr_addr_o + addr_t'(Lanes);
      if (start) begin
        format_q  <= format_d;
        limit_q   <= cmd_i.imm - 1'b1;
        taking_q  <= 1'b1;
        reads_x_q <= format_d.kind != PackThrough;
        reads_y_q <= format_d.kind inside {PackThrough, PackSeal, PackOpen, PackMakeHint,
                                           PackUseHint};
        wr_addr_o <= cmd_i.addr;
      end
    end
  end
endmodule
