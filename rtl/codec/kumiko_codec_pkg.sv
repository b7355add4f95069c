// The constants of the three rings, and which formats and field widths a build's rings need.
package kumiko_codec_pkg;
  import kumiko_isa_pkg::*;

  localparam int unsigned Degree = 256;
  localparam int unsigned SaberBits = 13;
  localparam int unsigned KemQ = 3329;
  localparam int unsigned DsaQ = 8380417;
  localparam int unsigned MaxField = 24;  // bits in the widest field of any format

  typedef logic [3:0] rings_t;  // indexed by ring_e
  typedef logic [MaxField:0] widths_t;  // bit w: some format has fields of w bits

  // The prime through which Saber multiplies in a build with the NTT.
  function automatic int unsigned saber_modulus(int unsigned prime_bits);
    return (1 << prime_bits) - (1 << (prime_bits == 23 ? 13 : 14)) + 1;
  endfunction

  // The format tables without the rings that are not built, so that synthesis drops those.
  function automatic unpack_format_t built_unpack_format(logic [5:0] code, rings_t rings);
    unpack_format_t format;
    format = unpack_format(code);
    return rings[format.ring] ? format : '0;
  endfunction

  function automatic pack_format_t built_pack_format(logic [5:0] code, rings_t rings);
    pack_format_t format;
    format = pack_format(code);
    return rings[format.ring] ? format : '0;
  endfunction

  function automatic widths_t unpack_widths(rings_t rings);
    widths_t widths = '0;
    for (int code = 0; code < 64; code++) begin
      unpack_format_t format;
      format = built_unpack_format(6'(code), rings);
      if (format != '0) widths |= widths_t'(1) << format.bits;
    end
    return widths;
  endfunction

  function automatic widths_t pack_widths(rings_t rings);
    widths_t widths = '0;
    for (int code = 0; code < 64; code++) begin
      pack_format_t format;
      format = built_pack_format(6'(code), rings);
      if (format != '0) widths |= widths_t'(1) << format.bits;
    end
    return widths;
  endfunction

  function automatic int unsigned widest(widths_t widths);
    return $clog2(32'(widths) + 1) - 1;
  endfunction
endpackage
