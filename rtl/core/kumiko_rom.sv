// The program ROM: picks the algorithm's program among those that the build holds. Combinational.
// An algorithm that is not built reads as the illegal instruction, 0.
module kumiko_rom #(
  parameter kumiko_config_pkg::config_t Cfg = kumiko_config_pkg::DefaultConfig
) (
  input  kumiko_isa_pkg::algorithm_e algorithm_i,
  input  logic [7:0]                 pc_i,
  output logic [63:0]                word_o
);
  import kumiko_isa_pkg::*;

  logic [63:0] saber_word, kem_word, dsa_word, sha3_word;

  if (!Cfg.schemes.saber) begin : gen_no_saber
    assign saber_word = '0;
  end else if (Cfg.multiplier == kumiko_config_pkg::MulNtt) begin : gen_saber_ntt
    kumiko_rom_saber_ntt u_rom (.level_i(2'(algorithm_i)), .pc_i, .word_o(saber_word));
  end else if (Cfg.store_matrix) begin : gen_saber_stored
    kumiko_rom_saber_stored u_rom (.level_i(2'(algorithm_i)), .pc_i, .word_o(saber_word));
  end else begin : gen_saber_direct
    kumiko_rom_saber_direct u_rom (.level_i(2'(algorithm_i)), .pc_i, .word_o(saber_word));
  end

  if (Cfg.schemes.ml_kem) begin : gen_kem
    kumiko_rom_ml_kem u_rom (.level_i(2'(algorithm_i - AlgMlKem512)), .pc_i, .word_o(kem_word));
  end else begin : gen_no_kem
    assign kem_word = '0;
  end

  if (Cfg.schemes.ml_dsa || Cfg.schemes.dilithium) begin : gen_dsa
    logic [2:0] level;

    // Synthesis drops the levels that this never selects.
    always_comb begin
      level = Cfg.schemes.ml_dsa ? 3'd0 : 3'd3;
      for (int n = 0; n < 6; n++) begin
        if ((n < 3 ? Cfg.schemes.ml_dsa : Cfg.schemes.dilithium)
            && algorithm_i == AlgMlDsa44 + 4'(n)) level = 3'(n);
      end
    end

    kumiko_rom_ml_dsa u_rom (.level_i(level), .pc_i, .word_o(dsa_word));
  end else begin : gen_no_dsa
    assign dsa_word = '0;
  end

  kumiko_rom_sha3 u_sha3 (.level_i(2'(algorithm_i)), .pc_i, .word_o(sha3_word));

  assign word_o = algorithm_i < AlgMlKem512 ? saber_word
                : algorithm_i < AlgMlDsa44  ? kem_word
                : algorithm_i < AlgSha3256  ? dsa_word : sha3_word;
endmodule
