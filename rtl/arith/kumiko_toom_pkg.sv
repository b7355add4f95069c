// Striding Toom-Cook-4. With y = x^4, a polynomial is a0(y) + a1(y) x + a2(y) x^2 + a3(y) x^3, so
// four neighbouring coefficients evaluate to one coefficient in y at each of seven values of x,
// and the seven products are negacyclic in y: 64 coefficients each, and never 127.
package kumiko_toom_pkg;
  // One coefficient at each point; at +-1/2 it is scaled to an integer. Each has only the bits that
  // kumiko_toom_interpolate needs for a 13-bit result, after its divisions by powers of two.
  typedef struct packed {
    logic [14:0] infinity;
    logic [13:0] two;
    logic [15:0] minus_half, half;
    logic [13:0] minus_one, one, zero;
  } points_t;

  typedef logic [5:0] index_t;

  // What the seven point multipliers do in a cycle, all alike.
  typedef struct packed {
    logic   store_secret, store_factor;
    index_t store_index;
    logic   fetch_secret;  // stage 0
    index_t secret_index;
    logic   shift;  // stage 1
    logic   negate_secret, negate_window;  // the coefficient that enters; those that move on
    logic   fetch_factors;
    index_t factor_index;  // of the first
    logic   fetch_sum;
    index_t fetch_index;
    logic   accumulate;  // stage 2
    logic   from_zero;
    index_t sum_index;
  } control_t;

  // Modulo 2^16 and exact, since no division comes in yet.
  function automatic points_t evaluate(logic [3:0][15:0] a);
    logic [15:0] even, odd, scaled_even, scaled_odd;
    even        = a[0] + a[2];
    odd         = a[1] + a[3];
    scaled_even = (a[0] << 3) + (a[2] << 1);
    scaled_odd  = (a[1] << 2) + a[3];
    return '{
        zero: 14'(a[0]),
        one: 14'(even + odd),
        minus_one: 14'(even - odd),
        half: scaled_even + scaled_odd,
        minus_half: scaled_even - scaled_odd,
        two: 14'(a[0] + (a[1] << 1) + (a[2] << 2) + (a[3] << 3)),
        infinity: 15'(a[3])
    };
  endfunction
endpackage
