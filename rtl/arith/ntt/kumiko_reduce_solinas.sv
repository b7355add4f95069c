// Reduces any x of 2K bits modulo q = 2^K - 2^J + 1, in shifts and additions.
// A fold replaces h * 2^K by h * (2^J - 1), which is the same residue and never negative.
// Latency: result_o belongs to the x_i of the last cycle with valid_i, and is combinational from
// a register.
module kumiko_reduce_solinas #(
  parameter int unsigned K = 23,
  parameter int unsigned J = 13
) (
  input  logic           clk_i,
  input  logic           flush_i,
  input  logic           valid_i,
  input  logic [2*K-1:0] x_i,
  output logic [  K-1:0] result_o
);
  localparam int unsigned OnceWidth = K + J;
  localparam int unsigned TwiceWidth = 2 * J + 1;
  localparam logic [K:0] Q = (K + 1)'((1 << K) - (1 << J) + 1);

  if (2 * J < K || 3 * J + 2 >= 2 * K) begin : gen_refuse
    $error("kumiko_reduce_solinas: three folds need K <= 2J and 3J + 2 < 2K");
  end

  logic [OnceWidth-1:0] once;  // at most (2^K - 1) * 2^J
  logic [TwiceWidth-1:0] twice_d, twice_q;  // below 2^2J + 2^K
  logic [K:0] thrice, excess;  // in [0, 2q) and [-q, q)

  assign once = {x_i[2*K-1:K], J'(0)} - OnceWidth'(x_i[2*K-1:K]) + OnceWidth'(x_i[K-1:0]);
  assign twice_d = {1'b0, once[OnceWidth-1:K], J'(0)} - TwiceWidth'(once[OnceWidth-1:K])
      + TwiceWidth'(once[K-1:0]);

  always_ff @(posedge clk_i) begin
    if (flush_i) twice_q <= '0;
    else if (valid_i) twice_q <= twice_d;
  end

  assign thrice = (K + 1)'({twice_q[TwiceWidth-1:K], J'(0)}) - (K + 1)'(twice_q[TwiceWidth-1:K])
      + {1'b0, twice_q[K-1:0]};
  assign excess = thrice - Q;
  assign result_o = excess[K] ? thrice[K-1:0] : excess[K-1:0];
endmodule
