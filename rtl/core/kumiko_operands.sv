// Turns an instruction into a command: applies the index registers, and says which units it goes
// to and what it touches. Combinational.
module kumiko_operands #(
  parameter int unsigned AddrBits = 12  // enough for the build's memory
) (
  input  kumiko_isa_pkg::instr_t   instr_i,
  input  logic [7:0][4:0]          registers_i,
  input  logic [15:0]              nonce_i,
  input  logic [10:0]              input_length_i,
  input  logic [10:0]              output_length_i,
  output kumiko_pkg::units_t       units_o,  // 0 for a control instruction
  output kumiko_issue_pkg::entry_t entry_o
);
  import kumiko_isa_pkg::*;
  import kumiko_pkg::*;

  localparam addr_t AddrMask = addr_t'((1 << AddrBits) - 1);
  localparam len_t HostLanes = len_t'(region_size(RegionMessage) / 8);

  function automatic slot_t slot(logic [8:0] field, logic [7:0][4:0] registers);
    return slot_t'(field[5:0]) + slot_t'(registers[field[8:6]]);
  endfunction

  // index * len, in shifts and adds so that it takes no DSP.
  function automatic addr_t offset(logic [4:0] index, len_t len);
    addr_t sum = '0;
    for (int n = 0; n < 5; n++) sum += (addr_t'(len) & {12{index[n]}}) << n;
    return sum;
  endfunction

  opcode_e     opcode;
  command_t    cmd;
  logic        by_host;
  logic [10:0] host_bytes;
  addr_t       span, addr_offset, source_offset;

  assign opcode        = opcode_e'(instr_i.opcode);
  assign by_host       = opcode inside {OpAbsorb, OpSqueeze} && instr_i.mode[2];
  assign host_bytes    = opcode == OpAbsorb ? input_length_i : output_length_i;
  assign span          = {2'b00, by_host ? HostLanes : instr_i.len} - 1'b1;
  assign addr_offset   = offset(registers_i[instr_i.addr[14:12]], instr_i.len);
  assign source_offset = offset(registers_i[instr_i.imm[14:12]], instr_i.len);

  always_comb begin
    cmd.opcode = opcode;
    cmd.mode   = instr_i.mode;
    cmd.target = target_e'(instr_i.imm[2:0]);
    cmd.addr   = (instr_i.addr[11:0] + addr_offset) & AddrMask;
    cmd.source = (instr_i.imm[11:0] + source_offset) & AddrMask;
    cmd.len    = by_host ? len_t'(host_bytes[10:3]) + len_t'(|host_bytes[2:0]) : instr_i.len;
    cmd.d      = slot(instr_i.d, registers_i);
    cmd.a      = slot(instr_i.imm[17:9], registers_i);
    cmd.b      = slot(instr_i.imm[8:0], registers_i);
    cmd.imm    = instr_i.imm;

    units_o         = '0;
    entry_o.touches = '0;
    case (opcode)
      OpHash, OpAbsorb: begin
        units_o.hash          = 1'b1;
        entry_o.touches.range = by_host || instr_i.len != '0;
        cmd.imm[2:0]          = by_host ? host_bytes[2:0] : '0;
      end
      OpFinish: begin
        units_o.hash  = 1'b1;
        cmd.imm[15:0] = &instr_i.mode[1:0] ? nonce_i : {8'(cmd.b), 8'(cmd.a)};
        cmd.mode[0]   = instr_i.mode[1:0] == 2'd1;
      end
      OpSqueeze: begin
        units_o.hash    = 1'b1;
        entry_o.touches = '{range: 1'b1, writes: 1'b1, default: 1'b0};
      end
      OpSkip: units_o.hash = 1'b1;
      OpUnpack, OpSample: begin
        units_o.decode           = 1'b1;
        units_o.hash             = opcode == OpSample;
        entry_o.touches.range    = opcode == OpUnpack;
        entry_o.touches.d        = cmd.target == TargetSlot;
        entry_o.touches.writes_d = cmd.target == TargetSlot;
      end
      OpPack: begin
        units_o.encode         = 1'b1;
        entry_o.touches.range  = instr_i.len != '0;
        entry_o.touches.writes = instr_i.len != '0;
        entry_o.touches.d      = 1'b1;
      end
      OpArith: begin
        units_o.arith     = 1'b1;
        entry_o.touches   = '{d: 1'b1, writes_d: 1'b1, a: 1'b1, default: 1'b0};
        entry_o.touches.b = arith_e'(instr_i.mode[2:0]) inside {ArithMul, ArithMac, ArithMsub};
      end
      OpBytes: begin
        units_o.bytes          = 1'b1;
        entry_o.touches.range  = 1'b1;
        entry_o.touches.writes =
            !(bytes_e'(instr_i.mode[2:0]) inside {BytesCompare, BytesDiffer, BytesExpect});
        entry_o.touches.source = !(bytes_e'(instr_i.mode[2:0]) inside {BytesZero, BytesExpect});
        if (bytes_e'(instr_i.mode[2:0]) inside {BytesPackhints, BytesUnpackhints}) begin
          cmd.imm[6:0] = instr_i.d[6:0];  // omega
        end
      end
      default: ;
    endcase

    entry_o.cmd         = cmd;
    entry_o.addr_last   = (instr_i.addr[11:0] + span + addr_offset) & AddrMask;
    entry_o.source_last = (instr_i.imm[11:0] + span + source_offset) & AddrMask;
  end
endmodule
