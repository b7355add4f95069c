// Fetches one instruction per cycle from the ROM, the program RAM or the host. A taken branch
// costs one cycle more. The first instruction is on offer one cycle after reset ends.
module kumiko_fetch #(
  parameter kumiko_config_pkg::config_t Cfg = kumiko_config_pkg::DefaultConfig
) (
  input  logic                       clk_i,
  input  logic                       flush_i,
  input  kumiko_pkg::wipe_t          wipe_i,
  input  kumiko_isa_pkg::algorithm_e algorithm_i,
  input  kumiko_isa_pkg::entry_e     entry_i,
  input  kumiko_pkg::origin_e        origin_i,

  input  logic                       program_we_i,
  input  logic [7:0]                 program_addr_i,
  input  kumiko_pkg::lane_t          program_wdata_i,
  input  logic                       issue_valid_i,
  output logic                       issue_ready_o,
  input  kumiko_pkg::lane_t          issue_instr_i,

  output logic                       valid_o,
  input  logic                       ready_i,
  output kumiko_isa_pkg::instr_t     instr_o,
  output logic [7:0]                 next_pc_o,  // of the instruction after instr_o
  input  logic                       branch_i,   // only with valid_o and ready_i
  input  logic [7:0]                 target_i
);
  import kumiko_pkg::*;

  logic [7:0] pc, pc_q;
  logic       started_q, valid_q, advance, from_host;
  lane_t      rom_word, word_q;

  assign from_host     = Cfg.programmable && origin_i == FromHost;
  assign pc            = started_q ? pc_q : 8'(entry_i);
  assign advance       = !valid_q || ready_i;
  assign issue_ready_o = from_host && started_q && advance;
  assign valid_o       = valid_q;
  assign next_pc_o     = pc_q;

  kumiko_rom #(.Cfg(Cfg)) u_rom (.algorithm_i, .pc_i(pc), .word_o(rom_word));

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      started_q <= 1'b0;
      valid_q   <= 1'b0;
      pc_q      <= '0;
      word_q    <= '0;
    end else if (advance) begin
      started_q <= 1'b1;
      valid_q   <= from_host ? issue_valid_i && started_q : !branch_i;
      pc_q      <= branch_i ? target_i : pc + 8'd1;
      word_q    <= from_host ? issue_instr_i : rom_word;
    end
  end

  if (Cfg.programmable) begin : gen_ram
    lane_t ram_word;

    kumiko_ram #(.Width(64), .Depth(256)) u_ram (
      .clk_i,
      .wipe_i,
      .we_i   (program_we_i),
      .waddr_i(program_addr_i),
      .wdata_i(program_wdata_i),
      .re_i   (advance && origin_i == FromRam && !program_we_i),
      .raddr_i(pc),
      .rdata_o(ram_word)
    );

    assign instr_o = origin_i == FromRam ? ram_word : word_q;
  end else begin : gen_no_ram
    logic unused_program;

    assign unused_program = ^{wipe_i, program_we_i, program_addr_i, program_wdata_i};
    assign instr_o        = word_q;
  end
endmodule
