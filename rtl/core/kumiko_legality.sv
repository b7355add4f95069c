// Says whether this build can carry out a command. Only programs from outside the ROM need it.
// Combinational.
module kumiko_legality #(
  parameter kumiko_config_pkg::config_t Cfg = kumiko_config_pkg::DefaultConfig
) (
  input  kumiko_pkg::command_t       cmd_i,
  input  kumiko_issue_pkg::touches_t touches_i,
  output logic                       legal_o
);
  import kumiko_config_pkg::*;
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;

  localparam bit Ntt = Cfg.multiplier == MulNtt;
  localparam bit Signs = signs(Cfg.schemes);
  localparam logic [3:0] Rings = {1'b0, Signs, Cfg.schemes.ml_kem, Cfg.schemes.saber};
  localparam slot_t Slots = slot_t'(slots(Cfg.schemes));

  unpack_format_t unpacking;
  pack_format_t   packing;
  logic           rejects, target_exists, slots_exist, unused_fields;

  assign unpacking     = unpack_format(cmd_i.mode);
  assign packing       = pack_format(cmd_i.mode);
  assign unused_fields = ^{cmd_i, touches_i, unpacking, packing};
  assign rejects       = unpacking.kind inside {UnpackUniform, UnpackBounded, UnpackBall};
  assign target_exists = cmd_i.target == TargetEncode
      || (Ntt ? cmd_i.target == TargetSlot : cmd_i.target inside {[TargetSecret:TargetLast]});
  assign slots_exist = !(touches_i.d && cmd_i.d >= Slots || touches_i.a && cmd_i.a >= Slots
                         || touches_i.b && cmd_i.b >= Slots);

  always_comb begin
    case (cmd_i.opcode)
      OpUnpack, OpSample: begin
        legal_o = unpacking.known && Rings[unpacking.ring] && target_exists
            && (rejects ? cmd_i.opcode == OpSample && cmd_i.len == '0
                        : cmd_i.len == len_t'({unpacking.bits, 2'b00}));
      end
      OpPack: begin
        legal_o = packing.known && Rings[packing.ring] && cmd_i.len == len_t'({packing.bits, 2'b00});
      end
      OpArith: legal_o = Ntt && Rings[cmd_i.mode[4:3]];
      OpBytes: begin
        legal_o = Signs || !(bytes_e'(cmd_i.mode[2:0]) inside {BytesPackhints, BytesUnpackhints});
      end
      default: legal_o = 1'b1;
    endcase
    if (Ntt && !slots_exist) legal_o = 1'b0;
  end
endmodule
