// SPDX-License-Identifier: Apache-2.0
// The Keccak state with the logic for 1 / Fold of a round. Orders are those of kumiko_keccak with
// Adds, but a write takes Fold + 1 cycles and ends with a notice too, a permutation takes 25 * Fold
// (24 * Fold after a write), and a clear shows only once the next write has been done.
//
// Each lane is a shift register of Fold groups of Width bits. In a pass of Fold cycles, every group
// leaves at the bottom, goes through the logic and comes back at the top. Rho mixes the groups, so
// it must come first in a pass, and the rounds are cut after theta:
//
//   pass 0: the write, theta     passes 1 to 23: rho, pi, chi, iota, theta     pass 24: no theta
//
// Rho needs no gate in the lanes. To rotate by r, the top r bits of a lane leave first, through a
// tap, while the bits below them stand still; then the whole lane shifts.
module kumiko_keccak_folded
  import kumiko_pkg::*;
  import kumiko_keccak_pkg::*;
#(
  parameter int unsigned Lanes  = 1,
  parameter int unsigned Fold   = 8,
  parameter int unsigned Notice = 2
) (
  input  logic              clk_i,
  input  logic              flush_i,

  input  logic              clear_i,
  input  write_t            write_i,
  input  lane_t [Lanes-1:0] data_i,
  input  logic              start_i,

  output logic              busy_o,
  output logic              notice_o,
  output logic              closing_o,
  output logic              last_o,
  output lane_t             state_o[StateLanes]
);
  localparam int unsigned Width = 64 / Fold;
  typedef logic [Width-1:0] group_t;
  typedef logic [$clog2(Fold)-1:0] phase_t;

  // ---- Passes

  phase_t               phase_d, phase_q;  // the group that goes through the logic
  logic [4:0]           pass_q;
  logic [Fold:0]        shift_q;           // bit n: shift the bits that have n groups to wait for
  logic [RateLanes-1:0] lanes_q, last_bit_q;
  logic                 arriving_q, active_d, active_q, rho_d, rho_q, theta_q, clear_q;
  logic                 abandon, pass_ends, ending, unused_write;

  assign abandon      = clear_i || flush_i;
  assign pass_ends    = phase_q == phase_t'(Fold - 1);
  assign ending       = active_q && !theta_q && !abandon;  // only a last pass has no theta
  assign active_d     = !abandon && (start_i || arriving_q || (active_q && !last_o));
  assign rho_d        = !abandon && (pass_ends ? theta_q : rho_q);
  assign phase_d      = active_q && !abandon ? phase_q + 1'b1 : '0;
  assign busy_o       = active_q || arriving_q;
  assign unused_write = ^{write_i.seed_end, write_i.pads};

  always_ff @(posedge clk_i) begin
    arriving_q <= write_i.valid && !flush_i;
    active_q   <= active_d;
    rho_q      <= rho_d;
    phase_q    <= phase_d;
    notice_o   <= ending && phase_q == phase_t'(Fold - 2 - Notice);
    closing_o  <= ending && !last_o && phase_q >= phase_t'(Fold - 3);
    last_o     <= ending && !last_o && closing_o;

    for (int n = 0; n <= Fold; n++) begin
      shift_q[n] <= flush_i || (active_d && !(rho_d && int'(phase_d) < n));
    end

    if (pass_ends) begin
      pass_q <= theta_q ? pass_q + 1'b1 : '0;
      if (pass_q == 5'(RoundCount - 1)) theta_q <= 1'b0;
      {clear_q, lanes_q, last_bit_q} <= '0;
    end
    if (write_i.valid) {lanes_q, last_bit_q} <= {write_i.lanes, write_i.last_bit};
    if (write_i.permute || start_i) theta_q <= 1'b1;
    if (abandon) begin
      {pass_q, theta_q, lanes_q, last_bit_q} <= '0;
      clear_q <= 1'b1;
    end
  end

  // ---- One group of every lane

  lane_t [Lanes-1:0] data_q;
  group_t            moved[StateLanes], mixed[StateLanes], parity[5], effect[5], constant;
  logic [6:0]        iota[RoundCount+1];
  lane_t             whole_constant;

  assign iota[0]        = '0;
  assign whole_constant = round_constant(iota[pass_q]);
  assign constant       = whole_constant[Width*phase_q+:Width];

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < Lanes; i++) data_q[i] <= arriving_q ? data_i[i] : data_q[i] >> Width;
  end

  generate
    for (genvar round = 0; round < RoundCount; round++) begin : gen_iota
      localparam logic [6:0] Bits = iota_bits(round);
      assign iota[round+1] = Bits;
    end

    // Theta takes in the slice before each. Slice 0 gets that part late, in a pass's last cycle.
    for (genvar x = 0; x < 5; x++) begin : gen_column
      group_t next_parity;
      logic   carry_q;

      assign parity[x] = theta_q ? mixed[x] ^ mixed[x+5] ^ mixed[x+10] ^ mixed[x+15] ^ mixed[x+20]
          : '0;
      assign next_parity = parity[(x+1)%5];
      assign effect[x] = parity[(x+4)%5] ^ {next_parity[Width-2:0], carry_q};

      always_ff @(posedge clk_i) carry_q <= next_parity[Width-1] && active_q && !pass_ends;
    end

    for (genvar i = 0; i < StateLanes; i++) begin : gen_lane
      localparam int X = i % 5, Row = i - X;
      localparam int Offset = rho_offset(i), Target = pi_target(i);
      localparam bit InRate = i < RateLanes, BlockEnd = ends_block(i);
      localparam int Bit = i % RateLanes;

      // Below the tap, the first Early bits of a group wait for Wait groups, the rest for one more.
      localparam int Wait = Offset / Width, Early = Width - Offset % Width;

      lane_t  lane_q, shifted;
      group_t top, bottom, from_top, written, chi;
      logic   late;

      // rho and pi
      assign top           = group_t'(rotate(lane_q, Offset));
      assign bottom        = group_t'({2{lane_q[Width-1:0]}} >> Early % Width);
      assign from_top      = (shift_q[Wait] ? '0 : '1) | (shift_q[Wait+1] ? '0 : '1 >> Early);
      assign moved[Target] = (top & from_top) | (bottom & ~from_top);

      // chi and iota, or the write
      assign chi = moved[i] ^ (~moved[Row+(X+1)%5] & moved[Row+(X+2)%5]) ^ (i == 0 ? constant : '0);
      assign written = (clear_q ? '0 : lane_q[Width-1:0]) ^
          (InRate && lanes_q[Bit] ? data_q[i%Lanes][Width-1:0] : '0) ^
          {BlockEnd && last_bit_q[Bit] && pass_ends, {Width - 1{1'b0}}};
      assign mixed[i] = rho_q ? chi : written;

      // theta
      assign late       = pass_ends && parity[(X+1)%5][Width-1];
      assign shifted    = {mixed[i] ^ effect[X], lane_q[63:Width]} ^ lane_t'(late);
      assign state_o[i] = lane_q;

      for (genvar low = 0; low < 64; low += Width) begin : gen_group
        localparam int Rest = low + Early;

        always_ff @(posedge clk_i) begin
          if (shift_q[low<64-Offset ? Wait : 0]) lane_q[low+:Early] <= shifted[low+:Early];
        end

        if (Early < Width) begin : gen_rest
          always_ff @(posedge clk_i) begin
            if (shift_q[Rest<64-Offset ? Wait+1 : 0]) begin
              lane_q[Rest+:Width-Early] <= shifted[Rest+:Width-Early];
            end
          end
        end
      end
    end
  endgenerate

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) if (!flush_i) begin
    one_order_at_a_time: assert (2'(clear_i) + 2'(write_i.valid) <= 2'd1);
    orders_wait_for_the_pass: assert (!((write_i.valid || start_i) && busy_o && !last_o));
    no_ending_beside_a_write: assert (write_i.seed_end == '0);
  end
`endif
endmodule
