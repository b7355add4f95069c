// SampleInBall (FIPS 204, algorithm 29). After start_i it reads one byte a cycle until tau
// coefficients are placed, pulses placed_o, and gives 256/N beats of -1, 0 or 1.
// It may read one byte more than it needs. Only rejected bytes affect its timing.
module kumiko_ball
  import kumiko_codec_pkg::*;
#(
  parameter int unsigned N = 2
) (
  input  logic              clk_i,
  input  logic              flush_i,
  input  logic              start_i,
  input  logic [5:0]        tau_i,  // 1 to 60; stays put from the cycle after start_i
  input  logic              in_valid_i,
  output logic              in_ready_o,
  input  logic [N-1:0][7:0] in_data_i,
  output logic              placed_o,
  output logic              out_valid_o,
  input  logic              out_ready_i,
  output logic [N-1:0][1:0] out_data_o
);
  localparam int unsigned Index = $clog2(N);
  localparam int unsigned MaxTau = 60;

  typedef enum logic [1:0] {
    Idle,
    Signs,
    Place,
    Emit
  } state_e;

  state_e state_q;
  logic [Degree/N-1:0][N-1:0][1:0] rows;
  logic [7:0][7:0] signs_q;
  logic [Index-1:0] pick_q;  // the next byte of the beat on offer
  logic [2:0] count_q;  // sign bytes read, then signs used of signs_q[0]
  logic [7:0] i_q, j_q;  // as in the standard; j_q also walks the rows in Emit
  logic j_valid_q, reading, take, hit;
  logic [1:0] fresh, moved;

  assign reading     = state_q inside {Signs, Place};
  assign take        = reading && in_valid_i;
  assign in_ready_o  = reading && pick_q == '1;
  assign hit         = state_q == Place && j_valid_q && j_q <= i_q;
  assign placed_o    = hit && i_q == '1;
  assign out_valid_o = state_q == Emit;
  assign out_data_o  = rows[j_q[7:Index]];
  assign fresh       = state_q == Signs ? 2'b00 : {signs_q[0][count_q], 1'b1};
  assign moved       = state_q == Signs ? 2'b00 : out_data_o[j_q[Index-1:0]];

  // Reading the signs also clears the polynomial.
  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      rows <= '0;
    end else if (hit || state_q == Signs) begin
      for (int row = 0; row < Degree / N; row++) begin
        for (int k = 0; k < N; k++) begin
          if (state_q == Signs || j_q == 8'(N * row + k)) rows[row][k] <= fresh;
          else if (N * row + k >= Degree - MaxTau && i_q == 8'(N * row + k)) rows[row][k] <= moved;
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      state_q   <= Idle;
      signs_q   <= '0;
      pick_q    <= '0;
      count_q   <= '0;
      i_q       <= '0;
      j_q       <= '0;
      j_valid_q <= 1'b0;
    end else begin
      j_valid_q <= take && state_q == Place;
      if (take) pick_q <= pick_q + 1'b1;
      if (hit || (take && state_q == Signs)) begin
        count_q <= count_q + 1'b1;
        if (state_q == Signs || count_q == '1) signs_q <= {in_data_i[pick_q], signs_q[7:1]};
      end

      unique case (state_q)
        Idle: begin
          pick_q  <= '0;
          count_q <= '0;
          if (start_i) state_q <= Signs;
        end
        Signs: begin
          i_q <= -8'(tau_i);
          if (take && count_q == '1) state_q <= Place;
        end
        Place: begin
          if (hit) i_q <= i_q + 1'b1;
          if (take) j_q <= in_data_i[pick_q];
          if (placed_o) begin
            j_q     <= '0;
            state_q <= Emit;
          end
        end
        Emit: begin
          if (out_ready_i) j_q <= j_q + 8'(N);
          if (out_ready_i && j_q[7:Index] == '1) state_q <= Idle;
        end
      endcase
    end
  end
endmodule
