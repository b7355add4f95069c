# SPDX-License-Identifier: Apache-2.0
"""Shift-and-add multiplication: the schoolbook and Booth methods, and the parts Toom-Cook shares.

One operand is used whole. The other arrives as a stream of digits, low digit first; each selects a
row (a multiple of the first), and an accumulator adds the row and gives up one product digit.
"""

from dataclasses import dataclass

from kumiko.mulgen.adders import Term, register_sum, segments
from kumiko.mulgen.verilog import Bits, Module, concat, literal


@dataclass(frozen=True)
class Row:
    """The multiple `bits + plus_one`; a negative one is a complement that lacks its one."""

    bits: Bits
    plus_one: Bits | None = None


@dataclass(frozen=True)
class Accumulator:
    """The digit that leaves on the next edge, and the state: high + (carries << length) - bias."""

    digit: Bits
    high: Bits
    carries: Bits | None = None
    length: int = 0
    bias: int = 0


def count_steps(m: Module, steps: int, clear: Bits) -> tuple[Bits, Bits]:
    """A counter from 0, and a flag that is high for exactly `steps` edges after `clear`."""
    m.section(f"The work takes {steps} steps, whatever the operands.")
    step, busy = m.reg("step", max(1, (steps - 1).bit_length())), m.reg("busy")
    m.update(step, f"{step} + {literal(step.width, 1)}", clear=clear, enable=busy)
    m.update(
        busy, f"{step} != {literal(step.width, steps - 1)}", clear=clear, enable=busy, initial=1
    )
    return step, busy


def pick_digit(m: Module, name: str, source: Bits, step: Bits, width: int) -> str:
    """Digit number `step` of `source`, which goes on as its sign. Digits have 1 or 2 bits."""
    padded = m.wire(name, width << step.width, source.resized(width << step.width))
    return f"{padded}[{step}]" if width == 1 else f"{padded}[{{{step}, 1'b0}} +: 2]"


def radix4_row(m: Module, name: str, whole: Bits, digit: Bits, clear: Bits) -> Row:
    """The row for a two-bit digit, one edge later: Booth's, unless the product is carry-less."""
    low, high = digit.bit(0), digit.bit(1)
    one, two = m.reg(f"{name}_one"), m.reg(f"{name}_two")
    width = whole.width + (1 if whole.signed or m.carryless else 2)
    once = f"({one} ? {whole.resized(width)} : {literal(width)})"
    twice = f"({two} ? {concat(whole.resized(width - 1), literal(1))} : {literal(width)})"
    if m.carryless:
        m.update(one, low, clear=clear)
        m.update(two, high, clear=clear)
        return Row(m.wire(f"{name}_row", width, f"{once} ^ {twice}"))
    minus = m.reg(f"{name}_minus")  # also the bit below the next digit
    m.update(one, f"{low} != {minus}", clear=clear)
    m.update(two, f"{low} == {minus} && {high} != {low}", clear=clear)
    m.update(minus, high, clear=clear)
    size = m.wire(f"{name}_size", width, f"{once} | {twice}")
    return Row(m.wire(f"{name}_row", width, f"{minus} ? ~{size} : {size}", signed=True), minus)


def accumulate(
    m: Module, name: str, row: Row, shift: int, clear: Bits, enable: Bits | None = None
) -> Accumulator:
    """On each edge, add `row` and shift right by `shift` bits."""
    if m.cut and segments(row.bits.width)[0] > 1:
        return _accumulate_in_segments(m, name, row, shift, clear, enable)
    width = row.bits.width + 1
    high = m.reg(f"{name}_acc", width - shift, row.bits.signed)
    addends = [high.resized(width), row.bits.resized(width)]
    if row.plus_one:
        addends.append(row.plus_one.resized(width))
    total = m.wire(f"{name}_sum", width, (" ^ " if m.carryless else " + ").join(addends))
    m.update(high, total.part(shift), clear=clear, enable=enable)
    return Accumulator(total.part(0, shift), high)


def _accumulate_in_segments(
    m: Module, name: str, row: Row, shift: int, clear: Bits, enable: Bits | None
) -> Accumulator:
    """Each segment keeps its own carry and hands its low digit to the segment below.

    Segments are unsigned, so a signed accumulator holds its value plus a bias B, the weight of the
    row's sign. Inverting that sign adds B and the digit fed in at the top adds (2^shift - 2) B, so
    the shift leaves B again.
    """
    count, length = segments(row.bits.width)
    width = count * length
    bias = 1 << width - 1 if row.bits.signed else 0
    value = row.bits.resized(width)
    if bias:
        value = concat(f"~{row.bits.bit(-1)}", row.bits.resized(width - 1))
    addend = m.wire(f"{name}_addend", width, value)
    high, high_d = m.reg(f"{name}_acc", width), m.reg(f"{name}_acc_d", width)
    carry, carry_d = m.reg(f"{name}_saved", count), m.reg(f"{name}_saved_d", count)
    digit = m.reg(f"{name}_out", shift)
    at = f"[{length}*i +: {length}]"
    plus_one = f" + {{{length + shift}'d0, i == 0 && {row.plus_one}}}" if row.plus_one else ""
    note = f"  // with the inverted sign, keeps a bias of 2^{width - 1}" if bias else ""
    m.block(f"""
        always @* begin : {name}_segments  // each saves its carry and hands its low digit down
          integer i;
          {digit} = {literal(shift, (1 << shift - 1) - 1 if bias else 0)};{note}
          for (i = {count - 1}; i >= 0; i = i - 1)
            {{{carry_d}[i], {high_d}{at}, {digit}}} =
                {{{shift}'d0, {carry}[i], {high}{at}}}
                + {{1'b0, {digit}, {addend}{at}}}{plus_one};
        end""")
    m.update(high, high_d, clear=clear, enable=enable, initial=bias)
    m.update(carry, carry_d, clear=clear, enable=enable)
    return Accumulator(digit, high, carry, length, bias)


def schoolbook(m: Module, a: Bits, b: Bits, clear: Bits) -> tuple[Bits, int]:
    """One bit of the narrower operand per cycle. Gives the product and its cycles."""
    whole, serial = (a, b) if a.width >= b.width else (b, a)
    step, busy = count_steps(m, serial.width + 1, clear)
    m.section(f"Each bit of {serial} selects a row: {whole} or nothing.")
    bit = m.wire("mul_bit", 1, pick_digit(m, "mul_bits", serial, step, 1))
    take = m.update(m.reg("mul_take"), bit, clear=clear)
    value, minus = f"{take} ? {whole} : {literal(whole.width)}", None
    if serial.signed:
        m.section("The sign bit has a negative weight, so its row is subtracted.")
        last = f"{step} == {literal(step.width, serial.width - 1)}"
        minus = m.update(m.reg("mul_minus"), f"{bit} && {last}", clear=clear)
        value = f"{minus} ? ~{whole} : {value}"
    row = Row(m.wire("mul_row", whole.width, value, whole.signed), minus)
    product, edges = _sum_rows(m, row, 1, serial.width, a.width + b.width, clear, busy)
    return product, serial.width + 1 + edges


def booth(m: Module, a: Bits, b: Bits, clear: Bits) -> tuple[Bits, int]:
    """Two bits of the narrower operand per cycle. Gives the product and its cycles."""
    whole, serial = (a, b) if a.width >= b.width else (b, a)
    digits = (serial.width + (1 if serial.signed else 2)) // 2
    step, busy = count_steps(m, digits + 1, clear)
    m.section(f"Two bits of {serial} and the one below select -2, -1, 0, 1 or 2 times {whole}.")
    digit = m.wire("mul_digit", 2, pick_digit(m, "mul_bits", serial, step, 2))
    row = radix4_row(m, "mul", whole, digit, clear)
    product, edges = _sum_rows(m, row, 2, digits, a.width + b.width, clear, busy)
    return product, digits + 1 + edges


def _sum_rows(
    m: Module, row: Row, shift: int, digits: int, width: int, clear: Bits, busy: Bits
) -> tuple[Bits, int]:
    """The product of `width` bits, and the edges that it needs after the last row."""
    m.section("Add the row and shift right. What drops out is the low part of the product.")
    state = accumulate(m, "mul", row, shift, clear, busy)
    low = m.shift_in("mul_low", shift * digits, state.digit, busy)
    signed, edges, high = row.bits.signed, 0, state.high
    if width <= low.width:
        return low.part(0, width), 0
    if state.carries:
        m.section("Second stage: add the saved carries to the high part.")
        spread = m.reg("mul_carries", high.width)
        loop = f"""
            always @* begin : mul_spread
              integer i;
              {spread} = {literal(spread.width)};
              for (i = 0; i < {state.carries.width}; i = i + 1)
                {spread}[{state.length}*i] = {state.carries}[i];
            end"""
        m.block(loop, spread)
        terms = [Term(high), Term(spread, state.length)]
        high, edges = register_sum(m, "mul_high", terms, (width - low.width, signed), -state.bias)
    return m.wire("product", width, concat(high.resized(width - low.width), low)), edges
