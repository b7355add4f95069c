# SPDX-License-Identifier: Apache-2.0
"""A small writer of flat Verilog-2005 modules in which every width is explicit."""

import re
import textwrap
from dataclasses import dataclass

COLUMNS = 100


def literal(width: int, value: int = 0) -> str:
    """`value` modulo 2^width, as a sized number."""
    value %= 1 << width
    return f"{width}'d{value}" if value < 100_000 else f"{width}'h{value:x}"


def concat(*parts: object) -> str:
    """The parts side by side, most significant first."""
    return str(parts[0]) if len(parts) == 1 else "{" + ", ".join(map(str, parts)) + "}"


def bounds(width: int) -> str:
    """The range in a declaration, with the space that follows it."""
    return f"[{width - 1}:0] " if width > 1 else ""


def comment(text: str, indent: str = "") -> str:
    """`text` as wrapped line comments."""
    start = f"{indent}// "
    return textwrap.fill(
        text, COLUMNS, initial_indent=start, subsequent_indent=start, break_on_hyphens=False
    )


def _wrap(statement: str, depth: int) -> list[str]:
    """A statement as indented lines; a long sum gets a line for each addend."""
    indent = "  " * depth
    if len(indent + statement) <= COLUMNS:
        return [indent + statement]
    first, *rest = re.split(r" (?=[-+^|] )", statement)
    hanging = textwrap.TextWrapper(COLUMNS, subsequent_indent=indent + 8 * " ")
    hanging.break_long_words = False
    pieces = [indent + first, *(f"{indent}    {piece}" for piece in rest)]
    return [line for piece in pieces for line in hanging.wrap(piece)]


@dataclass(frozen=True)
class Bits:
    """A signal, or a slice of one that starts at `offset`, read as an integer."""

    name: str
    width: int
    signed: bool = False
    offset: int | None = None

    def __str__(self) -> str:
        if self.offset is None:
            return self.name
        if self.width == 1:
            return f"{self.name}[{self.offset}]"
        return f"{self.name}[{self.offset + self.width - 1}:{self.offset}]"

    def part(self, start: int, width: int | None = None) -> "Bits":
        """At most `width` bits from `start` up; signed only if it includes the sign."""
        width = min(self.width - start, self.width if width is None else width)
        if width == self.width:
            return self
        signed = self.signed and start + width == self.width
        return Bits(self.name, width, signed, (self.offset or 0) + start)

    def bit(self, index: int) -> "Bits":
        """One bit; a negative index counts from the top."""
        return self.part(index % self.width, 1)

    def resized(self, width: int) -> str:
        """An expression of `width` bits with the same value, modulo 2^width."""
        extra = width - self.width
        if extra <= 0:
            return str(self.part(0, width))
        if not self.signed:
            return concat(literal(extra), self)
        return concat(self.bit(-1) if extra == 1 else f"{{{extra}{{{self.bit(-1)}}}}}", self)

    @property
    def extremes(self) -> tuple[int, int]:
        """The least and the greatest value."""
        least = -(1 << self.width - 1) if self.signed else 0
        return least, least + (1 << self.width) - 1


def size_for(least: int, greatest: int) -> tuple[int, bool]:
    """The width and signedness of the narrowest signal that holds a range."""
    if least >= 0:
        return max(1, greatest.bit_length()), False
    return max((~least).bit_length(), max(greatest, 0).bit_length()) + 1, True


class Module:
    """Collects the ports and statements of one module.

    `carryless` makes every sum an XOR. `cut` asks for carry chains to be cut into segments.
    """

    def __init__(self, name: str, *, carryless: bool, cut: bool) -> None:
        self.name = name
        self.carryless = carryless
        self.cut = cut and not carryless
        self._ports: list[str] = []
        self._lines: list[str] = []
        self._signals: list[Bits] = []
        self._reads: list[str] = []
        self._updates: dict[str, list[tuple[str, str]]] = {}  # of this paragraph, by their clear

    def input(self, name: str, width: int = 1, signed: bool = False) -> Bits:
        self._ports.append(f"input  wire {bounds(width)}{name}")
        return self._declare(name, width, signed)

    def output(self, name: str, width: int, value: object) -> None:
        self._ports.append(f"output wire {bounds(width)}{name}")
        self._end_paragraph()
        self._statement(f"assign {name} = {value};", value)

    def section(self, text: str) -> None:
        """Start a paragraph of code with a comment."""
        self._end_paragraph()
        self._lines += ["", comment(text, "  ")]

    def wire(self, name: str, width: int, value: object, signed: bool = False) -> Bits:
        self._statement(f"wire {bounds(width)}{name} = {value};", value)
        return self._declare(name, width, signed)

    def reg(self, name: str, width: int = 1, signed: bool = False) -> Bits:
        """Declare a variable, to be driven by `update` or `block`."""
        self._statement(f"reg  {bounds(width)}{name};")
        return self._declare(name, width, signed)

    def update(
        self,
        reg: Bits,
        value: object,
        *,
        clear: object = None,
        enable: object = None,
        initial: int = 0,
    ) -> Bits:
        """On each rising edge: `initial` if `clear`, or else `value` if `enable`."""
        step = f"{reg} <= {value};" if enable is None else f"if ({enable}) {reg} <= {value};"
        start = f"{reg} <= {literal(reg.width, initial)};"
        self._updates.setdefault(str(clear or ""), []).append((start, step))
        self._reads += ["clk", str(value), str(clear or ""), str(enable or "")]
        return reg

    def shift_in(self, name: str, width: int, digit: Bits, enable: object) -> Bits:
        """A register that keeps the last `width` bits of a stream of digits, low digit first."""
        reg = self.reg(name, width)
        if width <= digit.width:
            return self.update(reg, digit.part(digit.width - width), enable=enable)
        return self.update(reg, concat(digit, reg.part(digit.width)), enable=enable)

    def block(self, text: str, result: Bits | None = None) -> None:
        """Add statements as they are. All that they mention counts as read, except `result`."""
        self._lines.append(textwrap.indent(textwrap.dedent(text).strip("\n"), "  "))
        self._reads.append(re.sub(rf"\b{result}\b", "", text) if result else text)

    def text(self) -> str:
        """The finished module."""
        self._end_paragraph()
        if unread := self._unread():
            self.section("Bits that no result depends on, gathered here to keep lint tools quiet.")
            self.wire("unused_bits", 1, "^" + concat(*unread))
        ports = ",\n".join(f"  {port}" for port in self._ports)
        body = "\n".join(self._lines).lstrip("\n")
        return f"module {self.name} (\n{ports}\n);\n{body}\nendmodule\n"

    def _declare(self, name: str, width: int, signed: bool) -> Bits:
        self._signals.append(Bits(name, width, signed))
        return self._signals[-1]

    def _statement(self, text: str, reads: object = "") -> None:
        self._reads.append(str(reads))
        self._lines += _wrap(text, 1)

    def _end_paragraph(self) -> None:
        for clear, updates in self._updates.items():
            starts, steps = zip(*updates, strict=True)
            if clear:
                self._lines += ["  always @(posedge clk)", f"    if ({clear}) begin"]
                self._lines += [line for start in starts for line in _wrap(start, 3)]
                self._lines += ["    end else begin"]
                self._lines += [*(line for step in steps for line in _wrap(step, 3)), "    end"]
            else:
                self._lines += ["  always @(posedge clk) begin"]
                self._lines += [*(line for step in steps for line in _wrap(step, 2)), "  end"]
        self._updates.clear()

    def _unread(self) -> list[Bits]:
        read: dict[str, int] = {}
        mention = r"(?<![\w'])([a-z_]\w*)(?:\[(\d+)(?::(\d+))?\])?"
        for name, top, bottom in re.findall(mention, " ".join(self._reads)):
            mask = (2 << int(top)) - (1 << int(bottom or top)) if top else -1
            read[name] = read.get(name, 0) | mask
        unread = []
        for signal in self._signals:
            mask = ~read.get(signal.name, 0) % (1 << signal.width)
            for run in re.finditer("1+", f"{mask:b}"[::-1]):
                unread.append(signal.part(run.start(), len(run.group())))
        return unread
