// SPDX-License-Identifier: Apache-2.0
// Asserts the rule of a valid/ready stream: an offered word stays put until it is taken.
// It only watches. Synthesis sees an empty module, and no instance of it.
module kumiko_handshake_check #(
  parameter int unsigned Width = 1
) (
  input logic             clk_i,
  input logic             flush_i,  // withdraws the offer
  input logic             valid_i,
  input logic             ready_i,
  input logic [Width-1:0] data_i
);
`ifndef SYNTHESIS
  logic             stalled_q;
  logic [Width-1:0] offered_q;

  always_ff @(posedge clk_i) begin
    stalled_q <= valid_i && !ready_i && !flush_i;
    offered_q <= valid_i && !flush_i ? data_i : '0;

    if (stalled_q && !flush_i) begin
      valid_stays: assert (valid_i);
      data_stays: assert (data_i == offered_q);
    end
  end
`endif
endmodule
