// The twiddle of every lane for one prime, in the forward direction. Combinational.
// The butterfly that holds coefficient j in layer s takes zetas[(256 + j) >> (s + 1)], with zetas
// as in FIPS 203 Appendix A and FIPS 204 Appendix B. In a layer inside a word, the index has
// constant bits for each lane, so each lane keeps only the entries that it can reach.
// ML-KEM has no layer 0. There its odd lanes get -gamma of FIPS 203 Algorithm 11, for `prepare`.
module kumiko_ntt_zetas
  import kumiko_ntt_pkg::*;
#(
  parameter  int unsigned Bits        = 23,
  parameter  int unsigned Butterflies = 2,
  localparam int unsigned LaneBits    = $clog2(Butterflies),
  localparam int unsigned WordBits    = 8 - LaneBits
) (
  input  layer_t                           layer_i,
  input  logic [   WordBits-1:0]           index_i,  // the word; across words, the index in zetas
  output logic [Butterflies-1:0][Bits-1:0] zeta_o
);
  localparam bit Kem = Bits == KemBits;
  localparam int unsigned OrderBits = Kem ? 7 : 8;
  localparam logic [63:0] Q = 64'(prime(Bits));

  typedef logic [255:0][31:0] table_t;

  function automatic logic [7:0] reversed(logic [7:0] index);
    logic [7:0] result;
    result = '0;
    for (int i = 0; i < OrderBits; i++) result[OrderBits-1-i] = index[i];
    return result;
  endfunction

  // No butterfly takes entry 0, so it holds root^(2^OrderBits), which must be -1.
  function automatic table_t powers();
    table_t result;
    logic [63:0] power;
    result = table_t'(0);
    power  = 64'd1;
    for (int i = 1; i <= 2 ** OrderBits; i++) begin
      power = power * 64'(root(Bits)) % Q;
      result[reversed(8'(i))] = power[31:0];
    end
    if (Kem) begin  // gamma is zetas[64 + i] for pair 2i, and its negative for pair 2i + 1
      for (int i = 0; i < 64; i++) begin
        result[128+2*i] = Q[31:0] - result[64+i];
        result[129+2*i] = result[64+i];
      end
    end
    return result;
  endfunction

  localparam table_t Zetas = powers();

  if (Zetas[0] != Q[31:0] - 1) begin : gen_refuse
    $error("kumiko_ntt_zetas: the root of unity has the wrong order");
  end

  logic [Bits-1:0] common;
  assign common = Zetas[8'(index_i)][Bits-1:0];

  for (genvar lane = 0; lane < Butterflies; lane++) begin : gen_lane
    localparam logic [LaneBits-1:0] Lane = LaneBits'(lane);
    logic [LaneBits-1:0][Bits-1:0] own;

    for (genvar layer = 0; layer < LaneBits; layer++) begin : gen_layer
      if (Kem && layer == 0) begin : gen_gamma
        localparam logic [7:0] Pair = 8'(128 + lane / 2);
        assign own[0] = Lane[0] ? Zetas[Pair|8'(index_i)<<(LaneBits-1)][Bits-1:0] : common;
      end else begin : gen_zeta
        logic [7:0] j;  // kumiko_ntt_shuffle gives this lane the word whose bit 1 is Lane[layer]
        assign j          = {index_i[WordBits-1:2], Lane[layer], index_i[0], Lane};
        assign own[layer] = Zetas[8'({1'b1, j} >> (layer + 1))][Bits-1:0];
      end
    end

    always_comb begin
      zeta_o[lane] = common;
      for (int layer = 0; layer < LaneBits; layer++) begin
        if (layer_i == layer_t'(layer)) zeta_o[lane] = own[layer];
      end
    end
  end
endmodule
