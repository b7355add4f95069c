# SPDX-License-Identifier: Apache-2.0
"""Checks a multiplier against Python's integers, without the generated test bench."""

import itertools
import random
import subprocess
from pathlib import Path

from kumiko.mulgen import METHODS, Multiplier, Options

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "mulgen"
KINDS = {"unsigned": {}, "signed": {"signed": True}, "carryless": {"carryless": True}}
VARIANTS = [(m, kind) for m in METHODS for kind in KINDS if (m, kind) != ("booth", "carryless")]

_BENCH = """
module oracle;
  reg clk = 0, rst;
  reg [{wa}-1:0] a;
  reg [{wb}-1:0] b;
  wire [{wc}-1:0] c;
  reg [{wa}+{wb}-1:0] pairs [0:{count}-1];
  integer n;
  {module} dut (.clk(clk), .rst(rst), .a(a), .b(b), .c(c));
  task tick; begin #1 clk = 1; #1 clk = 0; end endtask
  initial begin
    $readmemh("pairs.hex", pairs);
    for (n = 0; n < {count}; n = n + 1) begin
      rst = {asserted};
      tick;
      rst = !rst;
      {{a, b}} = pairs[n];
      repeat ({cycles}) tick;
      $display("%h", c);
      repeat (3) tick;
      $display("%h", c);
    end
  end
endmodule
"""


def run(command, folder=None):
    """The output of a program that must succeed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-3000:]
    return done.stdout + done.stderr


def expected(options: Options, a: int, b: int, modulus: int | None = None) -> int:
    if options.carryless:
        product = 0
        for i in range(options.width_b):
            product ^= (b >> i & 1) * a << i
        while modulus and product.bit_length() >= modulus.bit_length():
            product ^= modulus << product.bit_length() - modulus.bit_length()
        return product
    if options.signed:
        a -= a >> options.width_a - 1 << options.width_a
        b -= b >> options.width_b - 1 << options.width_b
    return a * b % (modulus or 1 << options.width_a + options.width_b)


def operands(options: Options, randoms: int = 3) -> list[tuple[int, int]]:
    """Extreme pairs, among them those that push the value at -1 or -2 to its ends; random ones."""
    widths = options.width_a, options.width_b
    limb = -(-max(widths) // {"toom3": 3, "toom4": 4}.get(options.method, 2))
    even = sum((1 << limb) - 1 << i * limb for i in (0, 2))
    a_sign, b_sign = (1 << width - 1 for width in widths)
    pairs = [(0, -1), (-1, 1), (-1, -1), (a_sign, b_sign), (a_sign - 1, b_sign)]
    pairs += itertools.combinations_with_replacement((even, ~even), 2)
    draw = random.Random(options.module).getrandbits
    pairs += [(draw(widths[0]), draw(widths[1])) for _ in range(randoms)]
    return [(a % (1 << widths[0]), b % (1 << widths[1])) for a, b in pairs]


def check(multiplier: Multiplier, pairs, folder: Path, modulus: int | None = None) -> None:
    """From power-up and one edge of reset, each product is there on time and stays."""
    o = multiplier.options
    (folder / "pairs.hex").write_text("".join(f"{a << o.width_b | b:x}\n" for a, b in pairs))
    bench = _BENCH.format(
        wa=o.width_a,
        wb=o.width_b,
        wc=o.width_c,
        count=len(pairs),
        module=multiplier.module,
        cycles=multiplier.cycles,
        asserted=int(o.reset != "low"),
    )
    (folder / "all.v").write_text(multiplier.verilog + bench)
    assert run(["iverilog", "-g2005", "-o", "all", "all.v"], folder) == ""
    seen = [int(line, 16) for line in run(["vvp", "all"], folder).split()]
    wanted = [expected(o, a, b, modulus) for a, b in pairs]
    assert seen[::2] == wanted, o.command
    assert seen[1::2] == wanted, o.command
