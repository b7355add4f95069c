// The shapes and constants of FIPS 202. Lane (x, y) of a state has index x + 5y.
package kumiko_keccak_pkg;
  import kumiko_isa_pkg::*;

  localparam int unsigned StateLanes = 25;
  localparam int unsigned RateLanes = 21;  // the widest rate, SHAKE128's
  localparam int unsigned RoundCount = 24;

  typedef logic [4:0] position_t;  // a lane of the rate, or a number of them

  // Every rate is 1 modulo 4 lanes. The sponge's wide paths rely on that.
  function automatic position_t rate_of(function_e func);
    case (func)
      FuncSha3512:  return 5'd9;
      FuncShake128: return 5'd21;
      default:      return 5'd17;
    endcase
  endfunction

  // The domain's bits and the first bit of the padding (Appendix B.2).
  function automatic logic [7:0] suffix_of(function_e func);
    return func == FuncShake128 || func == FuncShake256 ? 8'h1f : 8'h06;
  endfunction

  // Algorithm 2: how far rho rotates a lane.
  function automatic int rho_offset(int lane);
    int x, y, next_y, offset;
    x      = 1;
    y      = 0;
    offset = 0;
    for (int t = 0; t < StateLanes - 1; t++) begin
      if (x + 5 * y == lane) offset = (t + 1) * (t + 2) / 2 % 64;
      next_y = (2 * x + 3 * y) % 5;
      x      = y;
      y      = next_y;
    end
    return offset;
  endfunction

  // Algorithms 5 and 6: bit j of the result is bit 2^j - 1 of a round's constant.
  function automatic logic [6:0] iota_bits(int round);
    logic [7:0] lfsr;
    logic [6:0] bits;
    lfsr = 8'h01;
    bits = '0;
    for (int t = 0; t < 7 * (round + 1); t++) begin
      bits = {lfsr[0], bits[6:1]};
      lfsr = (lfsr << 1) ^ (lfsr[7] ? 8'h71 : 8'h00);  // x^8 + x^6 + x^5 + x^4 + 1
    end
    return bits;
  endfunction
endpackage
