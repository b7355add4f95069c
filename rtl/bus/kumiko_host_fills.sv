// Counts the words in each input window, and so knows which inputs and keys the core has.
// A count changes in the cycle after its cause is shown here.
module kumiko_host_fills
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter algorithms_t Built = '1
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  input  logic                write_i,      // a window's count becomes `words_i`
  input  window_e             window_i,
  input  fill_t               words_i,
  input  logic [3:0]          algorithm_i,
  input  windows_t            inputs_i,     // of the command
  input  windows_t            replaced_i,
  input  logic                launch_i,     // the core starts or resumes
  input  logic                made_key_i,   // a keygen has succeeded
  input  logic                clearing_i,
  input  logic                zeroize_i,
  output fill_t [Windows-1:0] fill_o,
  output logic [4:0]          kem_key_o,    // {held, algorithm}
  output logic [4:0]          sign_key_o
);
  localparam windows_t Fillable = fillable(Built);

  for (genvar w = 0; w < Windows; w++) begin : gen_window
    localparam window_e Window = window_e'(w);

    if (Fillable[w]) begin : gen_count
      localparam int unsigned Width = $clog2(window_bytes(Window) / 4 + 1);
      localparam bit Secret = Window == WindowKemSecret || Window == WindowSignSecret;
      localparam bit Public = Window == WindowKemPublic || Window == WindowSignPublic;
      localparam by_algorithm_t Words = fills(item_sizes(Built, Window), 4);

      logic [Width-1:0] fill_q;
      logic drop, made;

      assign drop = Secret ? zeroize_i || (launch_i && replaced_i[w])
                           : clearing_i || (launch_i && !(Public && inputs_i[w]));
      assign made = Secret && made_key_i && replaced_i[w];
      assign fill_o[w] = fill_t'(fill_q);

      always_ff @(posedge clk_i or negedge rst_ni) begin
        if (!rst_ni) fill_q <= '0;
        else if (drop) fill_q <= '0;
        else if (made) fill_q <= Width'(Words[algorithm_i]);
        else if (write_i && window_i == Window) fill_q <= words_i[Width-1:0];
      end
    end else begin : gen_none
      assign fill_o[w] = '0;
    end
  end

  // No two algorithms have secret keys of one length, so the count names the algorithm.
  localparam by_algorithm_t KemWords = fills(item_sizes(Built, WindowKemSecret), 4);
  localparam by_algorithm_t SignWords = fills(item_sizes(Built, WindowSignSecret), 4);

  function automatic logic [4:0] held(by_algorithm_t words, fill_t fill);
    held = '0;
    for (int a = 0; a < Algorithms; a++) begin
      if (words[a] != '0 && words[a] == size_t'(fill)) held |= {1'b1, 4'(a)};
    end
  endfunction

  assign kem_key_o  = held(KemWords, fill_o[WindowKemSecret]);
  assign sign_key_o = held(SignWords, fill_o[WindowSignSecret]);

  logic unused_bits;
  assign unused_bits = ^{words_i, inputs_i, replaced_i};
endmodule
