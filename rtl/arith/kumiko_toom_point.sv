// One point of Toom-Cook: a multiply-accumulator modulo (y^64 + 1, 2^Width) with three local RAMs,
// for the secret, the factor and the sum. Macs coefficients of the factor stay in the RAMs' output
// registers for 64 cycles, while the secret slides past them and one coefficient of the sum is
// updated in each cycle. kumiko_toom_control gives the schedule.
module kumiko_toom_point #(
  parameter int unsigned Macs        = 4,
  parameter int unsigned Width       = 16,
  parameter int unsigned SecretWidth = 8    // even
) (
  input  logic                      clk_i,
  input  logic                      rst_ni,
  input  kumiko_pkg::wipe_t         wipe_i,
  input  kumiko_toom_pkg::control_t control_i,
  input  logic [Width-1:0]          value_i,  // an evaluated coefficient, to store
  output logic [Width-1:0]          sum_o     // the coefficient that was fetched last
);
  localparam int unsigned Depth = Macs > 4 ? 16 : 64 / Macs;  // no RAM has under 16 words
  localparam int unsigned Digits = SecretWidth / 2;

  typedef logic [$clog2(Depth)-1:0] row_t;
  typedef struct packed {logic negative, two, one;} digit_t;
  typedef digit_t [Digits-1:0] digits_t;

  // Booth's radix-4 digits halve the partial products, and make negation a flip of their signs.
  function automatic digits_t recode(logic [SecretWidth:0] bits);
    digits_t digits;
    for (int d = 0; d < Digits; d++) begin
      digits[d].negative = bits[2*d+2];
      digits[d].two      = bits[2*d+:3] == 3'b011 || bits[2*d+:3] == 3'b100;
      digits[d].one      = bits[2*d+1] ^ bits[2*d];
    end
    return digits;
  endfunction

  function automatic digits_t signs(logic negative);
    return {Digits{negative, 2'b00}};
  endfunction

  // All partial products form one sum, which synthesis builds as one carry-save tree.
  function automatic logic [Width-1:0] dot(logic [Macs-1:0][Width-1:0] a, digits_t [Macs-1:0] s);
    logic [Width-1:0] sum, term, carries;
    sum = '0;
    for (int k = 0; k < Macs; k++) begin
      carries = '0;
      for (int d = 0; d < Digits; d++) begin
        term = (a[k] & {Width{s[k][d].one}}) | ((a[k] << 1) & {Width{s[k][d].two}});
        sum += (term ^ {Width{s[k][d].negative}}) << (2 * d);
        carries[2*d] = s[k][d].negative;
      end
      sum += carries;
    end
    return sum;
  endfunction

  logic [SecretWidth-1:0] secret;
  digits_t [Macs-1:0] window_q;  // element k lags k coefficients behind
  logic [Macs-1:0][Width-1:0] factors;
  logic [Macs-1:0] store_bank;
  logic [Width-1:0] total;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      window_q <= '0;
    end else if (control_i.shift) begin
      window_q[0] <= recode({secret, 1'b0}) ^ signs(control_i.negate_secret);
      for (int k = 1; k < Macs; k++) window_q[k] <= window_q[k-1] ^ signs(control_i.negate_window);
    end
  end

  assign total      = dot(factors, window_q) + (control_i.from_zero ? '0 : sum_o);
  assign store_bank = Macs'(control_i.store_factor) << (32'(control_i.store_index) % Macs);

  kumiko_ram #(.Width(SecretWidth), .Depth(64)) u_secret (
    .clk_i,
    .wipe_i,
    .we_i   (control_i.store_secret),
    .waddr_i(control_i.store_index),
    .wdata_i(value_i[SecretWidth-1:0]),
    .re_i   (control_i.fetch_secret),
    .raddr_i(control_i.secret_index),
    .rdata_o(secret)
  );

  kumiko_ram_banks #(.Count(Macs), .Width(Width), .Depth(Depth)) u_factor (
    .clk_i,
    .wipe_i,
    .we_i   (store_bank),
    .waddr_i({Macs{row_t'(control_i.store_index >> $clog2(Macs))}}),
    .wdata_i({Macs{value_i}}),
    .re_i   ({Macs{control_i.fetch_factors}}),
    .raddr_i({Macs{row_t'(control_i.factor_index >> $clog2(Macs))}}),
    .rdata_o(factors)
  );

  kumiko_ram #(.Width(Width), .Depth(64)) u_sum (
    .clk_i,
    .wipe_i,
    .we_i   (control_i.accumulate),
    .waddr_i(control_i.sum_index),
    .wdata_i(total),
    .re_i   (control_i.fetch_sum),
    .raddr_i(control_i.fetch_index),
    .rdata_o(sum_o)
  );
endmodule
