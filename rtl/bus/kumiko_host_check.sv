// Decodes COMMAND and PIECE, and says whether the command may start, or the operation go on.
// Combinational. The plan counts only for a command that passes.
module kumiko_host_check
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter algorithms_t Built        = '1,
  parameter bit          Programmable = 1'b0
) (
  input  command_reg_t        command_i,
  input  logic                command_stray_i,   // bits outside its fields were written
  input  piece_reg_t          piece_i,
  input  logic                piece_stray_i,
  input  logic                locked_i,
  input  logic [3:0]          lock_algorithm_i,
  input  fill_t [Windows-1:0] fill_i,
  input  logic                resuming_i,
  input  logic                input_wanted_i,    // when resuming
  output error_e              error_o,
  output plan_t               plan_o,
  output entry_e              entry_o,
  output arguments_t          arguments_o
);
  localparam logic [10:0] PieceBytes = 11'(window_bytes(WindowMessage));
  localparam logic [10:0] Digest256 = 11'(output_bytes(AlgSha3256));
  localparam logic [10:0] Digest512 = 11'(output_bytes(AlgSha3512));
  localparam bit Signs = |Built[AlgDilithium5:AlgMlDsa44];

  logic [3:0] algorithm;
  logic kem, signature, keygen, encaps, decaps, sign, verify, hash, self_test;

  assign algorithm = command_i.algorithm;
  assign kem       = is_kem(algorithm);
  assign signature = is_signature(algorithm);
  assign keygen    = command_i.operation == DoKeygen;
  assign encaps    = command_i.operation == DoEncaps;
  assign decaps    = command_i.operation == DoDecaps;
  assign sign      = command_i.operation == DoSign;
  assign verify    = command_i.operation == DoVerify;
  assign hash      = command_i.operation == DoHash;
  assign self_test = command_i.operation == DoSelfTest;

  always_comb begin
    plan_o = '0;
    plan_o.inputs[WindowKemSecret]    = decaps;
    plan_o.inputs[WindowKemPublic]    = encaps;
    plan_o.inputs[WindowCiphertext]   = decaps;
    plan_o.inputs[WindowCoins]        = keygen || encaps;
    plan_o.inputs[WindowMessage]      = hash;
    plan_o.results[WindowKemSecret]   = keygen && kem && command_i.export_key;
    plan_o.results[WindowKemPublic]   = keygen && kem;
    plan_o.results[WindowCiphertext]  = encaps;
    plan_o.results[WindowShared]      = encaps || decaps;
    plan_o.results[WindowDigest]      = hash;
    plan_o.replaced[WindowKemSecret]  = (keygen || self_test) && kem;
    if (Signs) begin
      plan_o.inputs[WindowSignSecret]   = sign;
      plan_o.inputs[WindowSignPublic]   = verify;
      plan_o.inputs[WindowSignature]    = verify;
      plan_o.inputs[WindowMu]           = command_i.external_mu;
      plan_o.inputs[WindowCoins]       |= sign && !command_i.deterministic;
      plan_o.inputs[WindowMessage]     |= (sign || verify) && !command_i.external_mu;
      plan_o.results[WindowSignSecret]  = keygen && signature && command_i.export_key;
      plan_o.results[WindowSignPublic]  = keygen && signature;
      plan_o.results[WindowSignature]   = sign;
      plan_o.replaced[WindowSignSecret] = (keygen || self_test) && signature;
    end
  end

  logic message;
  assign message = plan_o.inputs[WindowMessage];

  assign entry_o = self_test        ? EntrySelfTest
                 : encaps || sign   ? EntryForward
                 : decaps || verify ? EntryReverse
                                    : EntryKeygen;

  always_comb begin
    arguments_o.flags[FlagMoreInput]     = message && piece_i.more_input;
    arguments_o.flags[FlagMoreOutput]    = hash && piece_i.more_output;
    arguments_o.flags[FlagExternalMu]    = Signs && command_i.external_mu;
    arguments_o.flags[FlagDeterministic] = Signs && command_i.deterministic;
    arguments_o.flags[FlagPairwise]      = command_i.pairwise;
    arguments_o.input_length             = message ? piece_i.input_length : '0;
    arguments_o.output_length            = hash ? piece_i.output_length : '0;
  end

  logic known, available, forbidden;

  assign known = !command_stray_i && command_i.origin != 2'd3
      && (self_test || (kem ? keygen || encaps || decaps
                            : signature ? keygen || sign || verify : hash))
      && (keygen || !(command_i.export_key || command_i.pairwise))
      && (sign || verify || !command_i.external_mu)
      && (sign || !command_i.deterministic);
  assign available = Built[algorithm] && (Programmable || command_i.origin == FromRom);
  assign forbidden = Programmable && locked_i && command_i.origin != FromRom
      && (command_i.origin == FromHost || algorithm != lock_algorithm_i);

  logic takes_input, input_fits, output_fits, piece_fits;

  assign takes_input = !resuming_i || input_wanted_i;
  assign input_fits = takes_input
      ? piece_i.input_length <= PieceBytes && !(piece_i.more_input && |piece_i.input_length[2:0])
      : !piece_i.more_input;
  assign output_fits = algorithm inside {AlgSha3256, AlgSha3512}
      ? piece_i.output_length == (algorithm == AlgSha3256 ? Digest256 : Digest512)
        && !piece_i.more_output
      : piece_i.output_length <= PieceBytes
        && !(piece_i.more_output && |piece_i.output_length[2:0]);
  assign piece_fits = !message
      || (!piece_stray_i && input_fits && (!hash || piece_i.more_input || output_fits));

  windows_t filled, missing;

  for (genvar w = 0; w < Windows; w++) begin : gen_filled
    localparam by_algorithm_t Sizes = item_sizes(Built, window_e'(w));
    localparam by_algorithm_t Words = fills(Sizes, 4), Lanes = fills(Sizes, 8);

    size_t fill;
    assign fill = size_t'(fill_i[w]);

    if (w == int'(WindowMessage)) begin : gen_message
      assign filled[w] = fill << 2 >= size_t'(piece_i.input_length);
    end else if (w == int'(WindowCoins)) begin : gen_coins
      localparam by_algorithm_t KeygenWords = fills(keygen_coins_sizes(Built), 4);
      assign filled[w] = fill == (keygen ? KeygenWords[algorithm] : Words[algorithm]);
    end else begin : gen_item
      assign filled[w] = fill == Words[algorithm] || (Lanes != Words && fill == Lanes[algorithm]);
    end
  end

  assign missing = plan_o.inputs & ~filled;

  always_comb begin
    error_o = ErrorOk;
    if (resuming_i) begin
      if (!piece_fits) error_o = ErrorBadLength;
      else if (input_wanted_i && missing[WindowMessage]) error_o = ErrorMissingInput;
    end
    else if (!known) error_o = ErrorUnknownCommand;
    else if (!available) error_o = ErrorNotBuilt;
    else if (forbidden) error_o = ErrorLocked;
    else if (!piece_fits) error_o = ErrorBadLength;
    else if (missing[WindowKemSecret] || missing[WindowSignSecret]) error_o = ErrorNoKey;
    else if (missing != '0) error_o = ErrorMissingInput;
  end
endmodule
