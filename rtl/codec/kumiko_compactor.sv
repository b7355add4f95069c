// Closes the gaps that rejection leaves: takes N candidates a cycle and gives a beat whenever N
// have been kept, in their order.
// Latency: none. It cannot stall: the caller takes out_data_o if out_full_o, whenever it steps.
module kumiko_compactor #(
  parameter int unsigned N     = 2,  // a power of two
  parameter int unsigned Width = 23
) (
  input  logic                    clk_i,
  input  logic                    flush_i,
  input  logic                    clear_i,  // forgets what is held
  input  logic                    step_i,
  input  logic [N-1:0]            in_keep_i,
  input  logic [N-1:0][Width-1:0] in_data_i,
  output logic                    out_full_o,
  output logic [N-1:0][Width-1:0] out_data_o
);
  localparam int unsigned Index = $clog2(N);

  logic [Index-1:0] fill_d, fill_q;
  logic [N-1:0] next;  // one-hot, so that each candidate adds a multiplexer and not an adder
  logic [N-1:0][Width-1:0] routed;  // by place; those for the next beat wrap around

  always_comb begin
    next       = N'(1) << fill_q;
    routed     = '0;
    out_full_o = 1'b0;
    for (int i = 0; i < N; i++) begin
      for (int place = 0; place < N; place++) begin
        routed[place] |= in_data_i[i] & {Width{in_keep_i[i] && next[place]}};
      end
      out_full_o |= in_keep_i[i] && next[N-1];
      if (in_keep_i[i]) next = {next[N-2:0], next[N-1]};
    end
    fill_d = '0;
    for (int place = 0; place < N; place++) fill_d |= Index'(place) & {Index{next[place]}};
  end

  assign out_data_o[N-1] = routed[N-1];

  for (genvar place = 0; place < N - 1; place++) begin : gen_place
    logic [Width-1:0] value_q;
    logic held;

    assign held = Index'(place) < fill_q;
    assign out_data_o[place] = held ? value_q : routed[place];

    always_ff @(posedge clk_i) begin
      if (flush_i) value_q <= '0;
      else if (step_i && held == out_full_o) value_q <= routed[place];
    end
  end

  always_ff @(posedge clk_i) begin
    if (flush_i) fill_q <= '0;
    else if (clear_i) fill_q <= '0;
    else if (step_i) fill_q <= fill_d;
  end
endmodule
