// Picks Lanes consecutive lanes of a block, from position_i on, without registers. It does not
// rotate them: lane i comes out as data_o[i % Lanes]. Past the block's end it gives other lanes.
module kumiko_lane_picker
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes = 1
) (
  input  lane_t             block_i[RateLanes],
  input  position_t         position_i,
  output lane_t [Lanes-1:0] data_o
);
  localparam int unsigned RowBits = $bits(position_t) - $clog2(Lanes);

  // For a row past the end, the row that lets the most branches of the multiplexer tree vanish.
  function automatic int stand_in(int row, int bank);
    int kept;
    kept = 0;
    for (int weight = 2 ** (RowBits - 1); weight > 0; weight /= 2) begin
      if ((row & weight) != 0 && (kept + weight) * Lanes + bank < RateLanes) kept += weight;
    end
    return kept;
  endfunction

  generate
    for (genvar bank = 0; bank < Lanes; bank++) begin : gen_bank
      lane_t rows[2**RowBits];
      logic [RowBits-1:0] row;

      for (genvar i = 0; i < 2 ** RowBits; i++) begin : gen_row
        localparam int Lane = stand_in(i, bank) * Lanes + bank;
        assign rows[i] = block_i[Lane];
      end

      assign row = RowBits'((position_i + position_t'(Lanes - 1 - bank)) >> $clog2(Lanes));
      assign data_o[bank] = rows[row];
    end
  endgenerate
endmodule
