// Deals two words out to the lanes in a layer whose butterflies lie inside a word: a lane whose
// bit `layer` is clear takes both operands from the lower word, and any other from the upper one.
// The exchange is its own inverse, so it also puts the results back. Other steps pass unchanged.
module kumiko_ntt_shuffle
  import kumiko_ntt_pkg::*;
#(
  parameter int unsigned Butterflies = 2,
  parameter int unsigned Width       = 23
) (
  input  step_t                             step_i,
  input  logic [Butterflies-1:0][Width-1:0] lower_i,
  input  logic [Butterflies-1:0][Width-1:0] upper_i,
  output logic [Butterflies-1:0][Width-1:0] lower_o,
  output logic [Butterflies-1:0][Width-1:0] upper_o
);
  logic unused_step;
  assign unused_step = ^step_i;

  always_comb begin
    lower_o = lower_i;
    upper_o = upper_i;
    for (int layer = 0; layer < $clog2(Butterflies); layer++) begin
      // ML-KEM has no layer 0; saying so prunes that exchange from a build with no other prime.
      if (is_transform(step_i.op) && step_i.layer == layer_t'(layer) && !(step_i.kem && layer == 0))
        for (int lane = 0; lane < Butterflies; lane++) begin
          if (lane[layer]) lower_o[lane] = upper_i[lane^(1<<layer)];
          else upper_o[lane] = lower_i[lane^(1<<layer)];
        end
    end
  end
endmodule
