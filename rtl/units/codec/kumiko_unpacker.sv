// SPDX-License-Identifier: Apache-2.0
// The unpacking gearbox: cuts a stream of words into beats of bits_i grains, lowest bit first.
// A grain is N bits, so such a beat holds N fields of bits_i bits. It ends at the top of beat_o,
// and what lies below it does not count.
//
// start_i begins at the bottom of the next word. Latency: 1 cycle. Throughput: 1 beat per cycle.
// The next word comes in with the last beat that ends in this one, unless last_i says that it is
// not ours; drop_i forgets the word instead. The caller starts only when there is no word left.
//
// The word moves down in pieces: the fewest grains, as a power of two, that hold any beat. The
// shifter aligns the end of the beat, which always lies in the lowest piece. Its start may lie in
// the top of the piece before, and that is all that is kept of it.
module kumiko_unpacker #(
  parameter int unsigned Width = 64,
  parameter int unsigned N     = 4,
  parameter int unsigned Field = 13  // the most grains in a beat: at least 2, and less than a word
) (
  input  logic               clk_i,
  input  logic               flush_i,

  input  logic               start_i,
  input  logic [4:0]         bits_i,
  input  logic               last_i,
  input  logic               drop_i,

  input  logic               in_valid_i,
  output logic               in_ready_o,
  input  logic [Width-1:0]   in_data_i,

  output logic               out_valid_o,
  input  logic               out_ready_i,
  output logic [N*Field-1:0] beat_o,
  output logic [5:0]         place_o       // for a comparison with a twin
);
  localparam int unsigned Grains = Width / N;
  localparam int unsigned Index = $clog2(Grains);
  localparam int unsigned PieceIndex = $clog2(Field);
  localparam int unsigned Piece = N * 2 ** PieceIndex;
  localparam int unsigned Tail = N * (Field - 1);

`ifndef SYNTHESIS
  generate
    if (Field < 2 || Field >= Grains) begin : gen_refuse
      $error("kumiko_unpacker: a beat of the widest fields must be shorter than a word");
    end
  endgenerate
`endif

  logic [Width-1:0] word_q;
  logic [Tail-1:0] tail_q;
  logic [Piece+Tail-1:0] window;

  // Counted in grains, and modulo a word. The next beat's place is known a cycle ahead, so that
  // in_ready_o comes from registers.
  logic [Index-1:0] stride, stride_q;  // minus the length of a beat
  logic [Index-1:0] above_q, next_above_q;  // what the word has above this beat, and the next
  logic stays_q;  // the next beat ends in this word too
  logic steps, loads, next_piece, unused_bits;

  assign stride      = -Index'(bits_i);
  assign steps       = out_valid_o && out_ready_i;
  assign in_ready_o  = !out_valid_o || (out_ready_i && !stays_q && !last_i);
  assign loads       = in_valid_i && in_ready_o;
  assign next_piece  = steps && stays_q && next_above_q >> PieceIndex != above_q >> PieceIndex;
  assign place_o     = 6'(above_q);
  assign unused_bits = ^bits_i;

  always_comb begin
    window = {word_q[Piece-1:0], tail_q};
    for (int step = PieceIndex - 1; step >= 0; step--) begin  // long steps first: it gets narrow
      if (above_q[step]) window <<= N << step;
    end
  end

  assign beat_o = window[Piece+Tail-1-:N*Field];

  always_ff @(posedge clk_i) begin
    if (next_piece) word_q <= word_q >> Piece;
    if (loads || flush_i) word_q <= in_data_i;
    if (loads || flush_i || next_piece) tail_q <= word_q[Piece-1-:Tail];
    out_valid_o <= !drop_i && (loads || (out_valid_o && !(steps && !stays_q)));

    if (start_i) begin
      above_q                 <= stride;
      {stays_q, next_above_q} <= {stride, 1'b0};
    end else if (steps) begin
      above_q                 <= next_above_q;
      {stays_q, next_above_q} <= {1'b0, next_above_q} + {1'b0, stride_q};
    end

    if (flush_i) {out_valid_o, above_q, stays_q, next_above_q} <= '0;
  end

  // The two shares of a masked build load the same value here, and must not share the register.
  (* keep *) always_ff @(posedge clk_i) begin
    if (flush_i) stride_q <= '0;
    else if (start_i) stride_q <= stride;
  end

`ifndef SYNTHESIS
  kumiko_handshake_check #(.Width(N * Field)) u_out_check (
    .clk_i,
    .flush_i(flush_i || drop_i || start_i),
    .valid_i(out_valid_o),
    .ready_i(out_ready_i),
    .data_i (beat_o)
  );
`endif
endmodule
