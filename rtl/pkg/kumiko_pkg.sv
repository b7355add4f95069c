// Types that the core's units share, and the sizes that follow from a build's options.
package kumiko_pkg;
  import kumiko_isa_pkg::*;

  typedef enum logic [1:0] {
    MulSchoolbook = 2'd0,
    MulCrop       = 2'd1,
    MulToom       = 2'd2,
    MulNtt        = 2'd3
  } multiplier_e;

  typedef struct packed {logic dilithium, ml_dsa, ml_kem, saber;} schemes_t;

  // A build's options; docs/profiles.md describes each.
  typedef struct packed {
    schemes_t    schemes;
    multiplier_e multiplier;
    int unsigned macs;
    int unsigned toom_macs;
    int unsigned butterflies;
    int unsigned saber_prime;
    int unsigned keccak_rounds;
    logic        squeeze_buffer;
    int unsigned data_width;
    int unsigned ram_ports;
    int unsigned ram_width;
    int unsigned ram_split;
    logic        ram_register;
    logic        store_matrix;
    logic        programmable;
  } config_t;

  function automatic config_t default_config();
    return '{
        schemes: '1,
        multiplier: MulNtt,
        macs: 256,
        toom_macs: 4,
        butterflies: 2,
        saber_prime: 23,
        keccak_rounds: 1,
        squeeze_buffer: 1'b1,
        data_width: 64,
        ram_ports: 2,
        ram_width: 64,
        ram_split: 1,
        ram_register: 1'b0,
        store_matrix: 1'b0,
        programmable: 1'b0
    };
  endfunction

  function automatic bit signs(schemes_t schemes);
    return (schemes & 4'b1100) != '0;  // ML-DSA or Dilithium
  endfunction

  function automatic int unsigned slots(schemes_t schemes);  // polynomials in the NTT's memory
    return signs(schemes) ? 48 : 16;
  endfunction

  typedef logic [63:0] lane_t;  // byte 0 is bits 7:0
  typedef logic [11:0] addr_t;  // counts lanes
  typedef logic [9:0] len_t;  // counts lanes
  typedef logic [6:0] slot_t;

  // An issued instruction, with its index registers applied.
  typedef struct packed {
    opcode_e     opcode;
    logic [5:0]  mode;
    target_e     target;
    addr_t       addr;
    addr_t       source;
    len_t        len;
    slot_t       d, a, b;
    logic [18:0] imm;
  } command_t;

  // The sweep that clears every RAM: `write` clears word `addr`; then `read` loads word 0 into
  // the output register. All other state is held in reset meanwhile.
  typedef struct packed {
    logic  write;
    logic  read;
    addr_t addr;
  } wipe_t;

  // One bit for each unit.
  typedef struct packed {logic bytes, encode, arith, decode, hash;} units_t;

  // What the host gives with a command, and again each time that it resumes one.
  typedef struct packed {
    logic [4:0]  flags;          // indexed by flag_e
    logic [10:0] input_length;   // bytes in MESSAGE
    logic [10:0] output_length;  // bytes wanted in DIGEST
  } arguments_t;

  typedef enum logic [1:0] {
    FromRom  = 2'd0,
    FromRam  = 2'd1,
    FromHost = 2'd2
  } origin_e;
endpackage
