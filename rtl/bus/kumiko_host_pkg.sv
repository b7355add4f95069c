// What each command takes and gives: the rules of docs/programming.md as functions.
package kumiko_host_pkg;
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;
  import kumiko_map_pkg::*;

  typedef kumiko_regs_pkg::kumiko_regs__command__out_t command_reg_t;
  typedef kumiko_regs_pkg::kumiko_regs__piece__out_t piece_reg_t;

  localparam int unsigned Algorithms = 16;
  localparam int unsigned Windows = 17;  // codes of window_e

  typedef logic [Algorithms-1:0] algorithms_t;  // a set
  typedef logic [Windows-1:0] windows_t;  // a set
  typedef logic [10:0] fill_t;  // 32-bit words written to a window
  typedef logic [15:0] size_t;  // bytes
  typedef size_t [Algorithms-1:0] by_algorithm_t;
  typedef size_t [31:0] by_window_t;

  function automatic logic is_kem(logic [3:0] algorithm);
    return algorithm < AlgMlDsa44;
  endfunction

  function automatic logic is_hash(logic [3:0] algorithm);
    return algorithm >= AlgSha3256;
  endfunction

  function automatic logic is_signature(logic [3:0] algorithm);
    return !is_kem(algorithm) && !is_hash(algorithm);
  endfunction

  function automatic algorithms_t built(schemes_t schemes);
    return {
      4'hf, {3{schemes.dilithium}}, {3{schemes.ml_dsa}}, {3{schemes.ml_kem}}, {3{schemes.saber}}
    };
  endfunction

  // The length of what an algorithm keeps in a window, or 0. For COINS it is that of encaps and
  // sign; PIECE gives those of MESSAGE and DIGEST.
  function automatic int unsigned item_bytes(window_e window, logic [3:0] algorithm);
    case (window)
      WindowKemSecret:  return is_kem(algorithm) ? secret_bytes(algorithm) : 0;
      WindowKemPublic:  return is_kem(algorithm) ? public_bytes(algorithm) : 0;
      WindowCiphertext: return is_kem(algorithm) ? output_bytes(algorithm) : 0;
      WindowShared:     return is_kem(algorithm) ? window_bytes(window) : 0;
      WindowSignSecret: return is_signature(algorithm) ? secret_bytes(algorithm) : 0;
      WindowSignPublic: return is_signature(algorithm) ? public_bytes(algorithm) : 0;
      WindowSignature:  return is_signature(algorithm) ? output_bytes(algorithm) : 0;
      WindowMu:         return is_signature(algorithm) ? window_bytes(window) : 0;
      WindowCoins:      return coins_bytes(algorithm);
      default:          return 0;
    endcase
  endfunction

  // The tables below are for localparams. A simulator would work through a function's loops in
  // every cycle.
  function automatic by_algorithm_t item_sizes(algorithms_t set, window_e window);
    for (int a = 0; a < Algorithms; a++) begin
      item_sizes[a] = set[a] ? size_t'(item_bytes(window, 4'(a))) : '0;
    end
  endfunction

  function automatic by_algorithm_t keygen_coins_sizes(algorithms_t set);
    for (int a = 0; a < Algorithms; a++) begin
      keygen_coins_sizes[a] = set[a] ? size_t'(keygen_coins_bytes(4'(a))) : '0;
    end
  endfunction

  // The fill counts of such items, when each is padded to a multiple of `unit` bytes.
  function automatic by_algorithm_t fills(by_algorithm_t sizes, int unsigned unit);
    for (int a = 0; a < Algorithms; a++) begin
      fills[a] = size_t'((32'(sizes[a]) + unit - 1) / unit * unit / 4);
    end
  endfunction

  // The windows of the byte memory that the host of such a build may fill.
  function automatic windows_t fillable(algorithms_t set);
    fillable = '0;
    for (int w = 0; w < Windows; w++) begin
      for (int a = 0; a < Algorithms; a++) begin
        if (set[a] && item_bytes(window_e'(w), 4'(a)) != 0) fillable[w] = 1'b1;
      end
    end
    fillable[WindowShared]  = 1'b0;
    fillable[WindowMessage] = 1'b1;
  endfunction

  function automatic addr_t window_base(window_e window);  // in lanes
    case (window)
      WindowKemSecret:  return addr_t'(region_base(RegionKemSecret) / 8);
      WindowKemPublic:  return addr_t'(region_base(RegionKemPublic) / 8);
      WindowCiphertext: return addr_t'(region_base(RegionCiphertext) / 8);
      WindowShared:     return addr_t'(region_base(RegionShared) / 8);
      WindowSignSecret: return addr_t'(region_base(RegionSignSecret) / 8);
      WindowSignPublic: return addr_t'(region_base(RegionSignPublic) / 8);
      WindowSignature:  return addr_t'(region_base(RegionSignature) / 8);
      WindowCoins:      return addr_t'(region_base(RegionCoins) / 8);
      WindowMu:         return addr_t'(region_base(RegionMu) / 8);
      WindowMessage:    return addr_t'(region_base(RegionMessage) / 8);
      WindowDigest:     return addr_t'(region_base(RegionDigest) / 8);
      default:          return '0;
    endcase
  endfunction

  function automatic by_window_t capacities(windows_t windows);
    capacities = '0;
    for (int w = 0; w < Windows; w++) begin
      if (windows[w]) capacities[w] = size_t'(window_bytes(window_e'(w)));
    end
  endfunction

  function automatic by_window_t bases(windows_t windows);
    bases = '0;
    for (int w = 0; w < Windows; w++) begin
      if (windows[w]) bases[w] = size_t'(window_base(window_e'(w)));
    end
  endfunction

  // A command's windows.
  typedef struct packed {
    windows_t inputs;
    windows_t results;
    windows_t replaced;  // the secret key that it overwrites
  } plan_t;
endpackage
