// HintBitPack and HintBitUnpack (FIPS 204, Algorithms 20 and 21), between a bit map of k <= 8
// polynomials (len = 4k lanes) and a list of omega + k bytes. The input is at source, the output
// at addr. A list is padded with zeros to a lane when written, and its padding is never judged.
//
// A step handles one byte of the list or ends one lane of the map, and each memory access adds its
// own cycles. Packing takes the same number of both for any hints; past omega it drops them and
// fails. Unpacking fails on a malformed list, and then the map is meaningless.
module kumiko_hints
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
(
  input  logic     clk_i,
  input  logic     flush_i,
  input  logic     cmd_valid_i,
  input  command_t cmd_i,
  output logic     done_o,
  output logic     fail_o,
  output logic     rd_req_o,
  output addr_t    rd_addr_o,
  input  logic     rd_gnt_i,
  input  logic     rd_valid_i,
  input  lane_t    rd_data_i,
  output logic     wr_req_o,
  output addr_t    wr_addr_o,
  output lane_t    wr_data_o,
  input  logic     wr_gnt_i
);
  // The parts of the list. Packing goes through them in order; unpacking needs the counts first.
  typedef enum logic [2:0] {
    Idle,
    Positions,
    Zeros,
    Counts,
    Drain
  } phase_e;

  phase_e phase_q, phase_d;
  logic pack_q;
  logic [6:0] omega_q;
  logic [7:0] index_q;  // the byte of the list
  logic [2:0] poly_q;
  logic [1:0] quarter_q;  // the lane of that polynomial
  logic [4:0] written_q;
  logic [7:0][6:0] counts_q;
  logic [8:0] least_q;  // unpacking: the least position that may come next
  lane_t input_q, lowest;
  logic asked_q, loaded_q, unused_command;

  assign unused_command = ^cmd_i;

  // What the input offers: the map's next hint, or the list's next byte.
  logic [5:0] hint_bit;
  logic [7:0] listed;
  logic [6:0] count;

  assign lowest = input_q & -input_q;
  assign listed = input_q[{index_q[2:0], 3'b000}+:8];
  assign count  = counts_q[poly_q];

  always_comb begin
    hint_bit = '0;
    for (int i = 0; i < 64; i++) hint_bit |= lowest[i] ? 6'(i) : '0;
  end

  logic starved, step, has_room, last_poly, is_hint, ends_lane, ends_poly, next_byte, wrong;
  logic [7:0] packed_byte;

  assign starved   = !loaded_q && (pack_q ? phase_q == Positions : !(phase_q inside {Idle, Drain}));
  assign step      = !starved && !wr_req_o;
  assign has_room  = index_q != 8'(omega_q);
  assign last_poly = poly_q + 1'b1 == cmd_i.len[4:2];
  assign is_hint   = pack_q ? input_q != '0 && has_room :
      index_q < 8'(count) && listed[7:6] <= quarter_q;
  assign ends_lane = step && phase_q == Positions && !is_hint;
  assign ends_poly = (ends_lane && quarter_q == '1) || (step && phase_q == Counts);

  always_comb begin
    phase_d     = phase_q;
    next_byte   = 1'b0;
    wrong       = 1'b0;
    packed_byte = '0;
    unique case (phase_q)
      Idle: if (cmd_valid_i) phase_d = cmd_i.mode[2:0] == BytesPackhints ? Positions : Counts;
      Positions: begin
        next_byte   = is_hint;
        packed_byte = {quarter_q, hint_bit};
        if (pack_q) wrong = input_q != '0 && !has_room;
        else wrong = index_q > 8'(count) || (is_hint && 9'(listed) < least_q);
        if (ends_poly && last_poly) phase_d = Zeros;
      end
      Zeros: begin
        next_byte = has_room;
        wrong     = !pack_q && has_room && listed != '0;
        if (step && !has_room) phase_d = pack_q ? Counts : Drain;
      end
      Counts: begin
        next_byte   = 1'b1;
        packed_byte = 8'(count);
        wrong       = !pack_q && listed > 8'(omega_q);
        if (step && last_poly) phase_d = pack_q ? Drain : Positions;
      end
      default: if (done_o) phase_d = Idle;
    endcase
  end

  logic moves, ends_list, leaves_lane;  // leaves_lane: the next byte lies in another lane
  logic [7:0] out_byte;
  logic [2:0] out_place;

  assign out_byte    = pack_q ? packed_byte : 8'd1 << listed[2:0];
  assign out_place   = pack_q ? index_q[2:0] : listed[5:3];
  assign moves       = step && next_byte;
  assign ends_list   = phase_q == Counts && last_poly;
  assign leaves_lane = moves && (index_q[2:0] == '1 || ends_list);

  assign rd_req_o    = starved && !asked_q;
  assign rd_addr_o   = cmd_i.source + (pack_q ? 12'({poly_q, quarter_q}) : 12'(index_q[7:3]));
  assign wr_addr_o   = cmd_i.addr + addr_t'(written_q);
  assign done_o      = phase_q == Drain && (!wr_req_o || wr_gnt_i);
  assign fail_o      = step && wrong;

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      phase_q <= Idle;
      {pack_q, omega_q, index_q, poly_q, quarter_q, written_q, counts_q, least_q} <= '0;
      {input_q, asked_q, loaded_q, wr_req_o, wr_data_o} <= '0;
    end else begin
      phase_q <= phase_d;
      if (phase_q == Idle && cmd_valid_i) begin
        pack_q    <= phase_d == Positions;
        omega_q   <= cmd_i.imm[6:0];
        index_q   <= phase_d == Positions ? '0 : 8'(cmd_i.imm[6:0]);
        written_q <= '0;
        loaded_q  <= 1'b0;
      end

      if (moves) index_q <= ends_list ? '0 : index_q + 1'b1;
      if (ends_lane) quarter_q <= quarter_q + 1'b1;
      if (ends_poly) poly_q <= last_poly ? '0 : poly_q + 1'b1;
      if (ends_poly) least_q <= '0;
      else if (moves && phase_q == Positions) least_q <= 9'(listed) + 1'b1;
      for (int i = 0; i < 8; i++) begin
        if (ends_poly && poly_q == 3'(i) && pack_q == (phase_q == Positions)) begin
          counts_q[i] <= pack_q ? index_q[6:0] : wrong ? omega_q : listed[6:0];
        end
      end

      asked_q <= (rd_req_o && rd_gnt_i) || (asked_q && !rd_valid_i);
      if (rd_valid_i) begin
        input_q  <= rd_data_i;
        loaded_q <= 1'b1;
      end else begin
        if (pack_q && moves) input_q <= input_q & ~lowest;
        if (pack_q ? ends_lane : leaves_lane) loaded_q <= 1'b0;
      end

      if (wr_req_o && wr_gnt_i) begin
        wr_req_o  <= 1'b0;
        wr_data_o <= '0;
        written_q <= written_q + 1'b1;
      end else begin
        if (pack_q ? leaves_lane : ends_lane) wr_req_o <= 1'b1;
        if (moves && (pack_q || phase_q == Positions)) begin
          wr_data_o <= wr_data_o | lane_t'(out_byte) << {out_place, 3'b000};
        end
      end
    end
  end
endmodule
