// SPDX-License-Identifier: Apache-2.0
// The registers of every build: decides which accesses are allowed, keeps what the host writes, and
// raises the interrupt. An access is answered in its own cycle, and a write shows in the next.
module kumiko_host_registers
  import kumiko_config_pkg::*;
  import kumiko_map_pkg::*;
  import kumiko_host_pkg::*;
#(
  parameter config_t Cfg = DefaultConfig,
  parameter bit      Dma = 1'b0
) (
  input  logic             clk_i,
  input  logic             rst_ni,

  input  register_access_t access_i,
  output register_answer_t answer_o,

  output logic             command_write_o,  // in the cycle of the write
  output command_reg_t     command_o,
  output logic             command_stray_o,  // bits outside its fields were written
  output logic             piece_write_o,
  output piece_reg_t       piece_o,
  output logic             piece_stray_o,
  output control_reg_t     control_o,        // pulses
  output lock_reg_t        lock_o,

  input  status_reg_t      status_i,
  input  logic [31:0]      cycles_i,
  input  logic [31:0]      verdict_i,
  input  keys_reg_t        keys_i,
  input  vault_report_t    vault_i,
  input  logic             attention_i,      // the two events
  input  logic             refused_i,
  output logic             irq_o,
  output logic             witness_o         // the parity of the tags, which say whose a key is
);
  localparam logic [63:0] Built = 64'(built(Cfg));
  localparam option_codes_t OptionCodes = option_codes(Cfg);
  localparam int unsigned AlgorithmBits = algorithm_bits(Cfg);

  localparam version_reg_t Version = '{registers: 8'(MapVersion), instructions: 8'(IsaVersion)};
  localparam capabilities_reg_t Capabilities = '{
    algorithms:   Built[15:0],
    programmable: Cfg.programmable,
    debug_memory: Cfg.debug_memory,
    wide_bus:     Cfg.bus_width == 64,
    key_slots:    5'(Cfg.key_slots),
    left_out:     5'(~Cfg.operations),
    scrub:        Cfg.scrub,
    dma:          Dma,
    extended:     1'b1
  };
  localparam build_reg_t Build = '{
    multiplier:    Cfg.multiplier,
    keccak_rounds: 2'(Cfg.keccak_rounds),
    butterflies:   4'(Cfg.butterflies),
    lanes:         3'(Cfg.data_width / 64),
    macs:          11'(Cfg.macs)
  };

  // ---- What a write would put into each register

  command_reg_t   command;
  control_reg_t   control;
  lock_reg_t      lock;
  option_reg_t    option;
  slot_info_reg_t slot_info;

  // A build keeps only as many bits of an algorithm's code as its own algorithms need.
  always_comb begin
    command           = command_fields(access_i.wdata);
    lock              = lock_fields(access_i.wdata);
    command.algorithm = $bits(command.algorithm)'(command.algorithm[AlgorithmBits-1:0]);
    lock.algorithm    = $bits(lock.algorithm)'(lock.algorithm[AlgorithmBits-1:0]);
  end

  assign control   = control_fields(access_i.wdata);
  assign option    = option_fields(access_i.wdata);
  assign slot_info = slot_info_fields(access_i.wdata);

  // ---- The access

  register_e                         register;
  events_reg_t                       events_q;
  irq_enable_reg_t                   enabled_q;
  logic [$bits(option.index)-1:0]    option_q;
  logic [$bits(slot_info.index)-1:0] slot_q;
  option_reg_t                       option_shown;
  slot_info_reg_t                    slot_shown;
  logic [31:0]                       word, kem_tag, sign_tag, vault_tag;
  logic                              in_block, known, idle, stops, reads;

  assign register = register_e'(access_i.addr);
  assign in_block = access_i.addr >> $bits(register_e) == '0;
  assign idle     = !status_i.busy;
  assign stops    = control.abort_op || control.zeroize;

  assign option_shown = '{index: option_q, count: 8'(OptionCount), setting: OptionCodes[option_q]};
  assign slot_shown   = '{
    index: slot_q, algorithm: $bits(slot_shown.algorithm)'(vault_i.algorithms[slot_q])
  };

  always_comb begin
    known = 1'b1;
    case (register)
      RegisterId:           word = Magic;
      RegisterVersion:      word = version_word(Version);
      RegisterCapabilities: word = capabilities_word(Capabilities);
      RegisterBuild:        word = build_word(Build);
      RegisterCommand:      word = command_word(command_o);
      RegisterPiece:        word = piece_word(piece_o);
      RegisterControl:      word = '0;
      RegisterStatus:       word = status_word(status_i);
      RegisterCycles:       word = cycles_i;
      RegisterKeys:         word = keys_word(keys_i);
      RegisterEvents:       word = events_word(events_q);
      RegisterIrqEnable:    word = irq_enable_word(enabled_q);
      RegisterLock:         word = lock_word(lock_o);
      RegisterVerdict:      word = verdict_i;
      RegisterSlots:        word = slots_word(vault_i.slots);
      RegisterOption:       word = option_word(option_shown);
      RegisterKemTag:       word = kem_tag;
      RegisterSignTag:      word = sign_tag;
      RegisterVaultTag:     word = vault_tag;
      RegisterSlotInfo:     word = slot_info_word(slot_shown);
      RegisterAlgorithms0:  word = Built[31:0];
      RegisterAlgorithms1:  word = Built[63:32];
      default:              {known, word} = '0;
    endcase
  end

  // Each register decides alone whether it takes a write, which keeps its enable short.
  struct packed {
    logic command, piece, control, events, irq_enable, lock, option, slot_info;
    logic kem_tag, sign_tag, vault_tag;
  } takes;

  always_comb begin
    takes = '0;
    if (access_i.write && in_block) begin
      case (register)
        RegisterCommand:   takes.command    = idle;
        RegisterPiece:     takes.piece      = idle || status_i.waiting;
        RegisterControl:   takes.control    = status_i.waiting || !control.resume || stops;
        RegisterEvents:    takes.events     = 1'b1;
        RegisterIrqEnable: takes.irq_enable = 1'b1;
        RegisterLock:      takes.lock       = idle && !lock_o.locked;
        RegisterOption:    takes.option     = idle;
        RegisterSlotInfo:  takes.slot_info  = idle;
        RegisterKemTag:    takes.kem_tag    = idle;
        RegisterSignTag:   takes.sign_tag   = idle;
        RegisterVaultTag:  takes.vault_tag  = idle;
        default: ;
      endcase
    end
  end

  assign reads    = access_i.read && in_block && known && register != RegisterControl;
  assign answer_o = '{
    exists: in_block && known, allowed: reads || takes != '0, rdata: reads ? word : '0
  };

  assign command_write_o = takes.command;
  assign piece_write_o   = takes.piece;

  // ---- The state

  events_reg_t raised, acknowledged;
  logic        goes_on;

  assign goes_on      = takes.command || (takes.control && (control.resume || stops));
  assign raised       = '{attention: attention_i, refused: refused_i};
  assign acknowledged = takes.events ? events_fields(access_i.wdata) : '0;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {command_o, command_stray_o, piece_o, piece_stray_o, control_o, lock_o} <= '0;
      {events_q, enabled_q, option_q, slot_q, irq_o} <= '0;
    end else begin
      // A length or code too large for its field must not pass for a smaller one.
      if (takes.command) begin
        command_o       <= command;
        command_stray_o <= access_i.wdata != command_word(command);
      end
      if (takes.piece) begin
        piece_o       <= piece_fields(access_i.wdata);
        piece_stray_o <= access_i.wdata != piece_word(piece_fields(access_i.wdata));
      end
      control_o <= takes.control ? control : '0;
      if (takes.lock) lock_o <= lock;
      if (takes.irq_enable) enabled_q <= irq_enable_fields(access_i.wdata);
      if (takes.option) option_q <= option.index;
      if (takes.slot_info && Cfg.key_slots > 0) slot_q <= slot_info.index;

      events_q <= (events_q & ~acknowledged) | raised;
      if (goes_on) events_q.attention <= 1'b0;
      irq_o <= |(events_q & enabled_q);  // from a register, so that it cannot glitch
    end
  end

  // Whatever replaces a held key first drops the old one, so `held` falls in between.
  kumiko_tag #(.Built(takers(Cfg, WindowKemSecret) != '0)) u_kem_tag (
    .clk_i,
    .write_i(takes.kem_tag),
    .wdata_i(access_i.wdata),
    .clear_i(!keys_i.kem_held),
    .tag_o  (kem_tag)
  );

  kumiko_tag #(.Built(takers(Cfg, WindowSignSecret) != '0)) u_sign_tag (
    .clk_i,
    .write_i(takes.sign_tag),
    .wdata_i(access_i.wdata),
    .clear_i(!keys_i.sign_held),
    .tag_o  (sign_tag)
  );

  kumiko_tag #(.Built(Cfg.key_slots > 0)) u_vault_tag (
    .clk_i,
    .write_i(takes.vault_tag),
    .wdata_i(access_i.wdata),
    .clear_i(vault_i.changing),
    .tag_o  (vault_tag)
  );

  assign witness_o = ^{kem_tag, sign_tag, vault_tag};

  logic unused_fields;
  assign unused_fields = ^{option, slot_info, vault_i};
endmodule
