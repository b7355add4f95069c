# SPDX-License-Identifier: Apache-2.0
"""Simulation models of the ECP5's block RAM and multiplier, which Yosys has only as black boxes.

They cover the modes that Yosys uses: no output registers, rising clocks, and a multiplier
without registers. Any other mode stops the simulator.
"""


def _pins(name, count):
    """One pin for each bit, the highest first."""
    return ", ".join(f"{name}{i}" for i in reversed(range(count)))


def _ram_port(p):
    return f"""
  wire [13:0] addr_{p} = {{{_pins(f"AD{p}", 14)}}};
  wire [35:0] data_{p} = DATA_WIDTH_{p} == 36 ? wide_data : 36'({{{_pins(f"DI{p}", 18)}}});
  wire [3:0] lanes_{p} = DATA_WIDTH_{p} >= 18 ? addr_{p}[3:0] : 4'hf;  // the enable of each 9 bits
  int first_{p};
  logic [35:0] out_{p};
  assign first_{p} = first_bit(addr_{p}, DATA_WIDTH_{p});

  always @(posedge CLK{p}) if (CE{p}) begin
    for (int i = 0; i < DATA_WIDTH_{p}; i++) begin
      if (WE{p} && lanes_{p}[i/9]) bits[first_{p}+i] <= data_{p}[i];
      if (!WE{p} || WRITEMODE_{p} == "READBEFOREWRITE") out_{p}[i] <= bits[first_{p}+i];
      else if (WRITEMODE_{p} == "WRITETHROUGH") out_{p}[i] <= data_{p}[i];
    end
    if (RST{p}) out_{p} <= '0;
  end

  initial if (REGMODE_{p} != "NOREG" || CLK{p}MUX != "CLK{p}") $fatal;
  always @(posedge CLK{p}) if (RST{p} && RESETMODE != "SYNC") $fatal;
"""


def _ram_pins(p):
    inputs = f"{_pins(f'DI{p}', 18)}, {_pins(f'AD{p}', 14)}, {_pins(f'CS{p}', 3)}"
    return f"input {inputs}, CE{p}, OCE{p}, CLK{p}, WE{p}, RST{p}, output {_pins(f'DO{p}', 18)}"


_ROWS = [f"INITVAL_{row:02X}" for row in range(64)]
_DP16KD = f"""
module DP16KD ({_ram_pins("A")}, {_ram_pins("B")});
  parameter int DATA_WIDTH_A = 18, DATA_WIDTH_B = 18;
  parameter string REGMODE_A = "NOREG", REGMODE_B = "NOREG", CLKAMUX = "CLKA", CLKBMUX = "CLKB";
  parameter string WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", RESETMODE = "SYNC";
  parameter string ASYNC_RESET_RELEASE = "", CSDECODE_A = "", CSDECODE_B = "", GSR = "";
  parameter logic [319:0] {", ".join(f"{row} = 0" for row in _ROWS)};

  logic [18*1024-1:0] bits;
  logic [20*1024-1:0] start;  // each 18 bits are padded to 20
  initial begin
    start = {{{", ".join(reversed(_ROWS))}}};
    for (int word = 0; word < 1024; word++) bits[18*word+:18] = start[20*word+:18];
  end

  // Ports of 1, 2 and 4 bits leave every ninth bit out.
  function automatic int first_bit(logic [13:0] addr, int width);
    if (width < 9) return 9 * (addr / 8) + addr % 8 / width * width;
    return addr / (width / 9 * 8) * width;
  endfunction

  // With 36 bits, A only writes and B only reads, each through the data pins of both.
  wire [35:0] wide_data = {{{_pins("DIB", 18)}, {_pins("DIA", 18)}}};
  {_ram_port("A")}{_ram_port("B")}
  assign {{{_pins("DOB", 18)}, {_pins("DOA", 18)}}} =
      DATA_WIDTH_B == 36 ? out_B : {{out_B[17:0], out_A[17:0]}};
endmodule
"""

_MULT18X18D = f"""
module MULT18X18D (
  input {_pins("A", 18)}, {_pins("B", 18)}, {_pins("C", 18)}, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
  output {_pins("P", 36)}
);
  wire [35:0] a = {{{{18{{SIGNEDA && A17}}}}, {_pins("A", 18)}}};
  wire [35:0] b = {{{{18{{SIGNEDB && B17}}}}, {_pins("B", 18)}}};
  assign {{{_pins("P", 36)}}} = a * b;
endmodule
"""

TEXT = _DP16KD + _MULT18X18D
