# SPDX-License-Identifier: Apache-2.0
"""Sums of shifted terms: in one step, or in two with the carry chain cut."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kumiko.mulgen.verilog import Bits, Module, concat, literal, size_for


@dataclass(frozen=True)
class Term:
    """`bits` times 2^shift, subtracted if `negative`."""

    bits: Bits
    shift: int = 0
    negative: bool = False


def scaled(m: Module, bits: Bits, factor: int, shift: int = 0) -> list[Term]:
    """Terms for bits * factor * 2^shift, so that no constant needs a multiplier."""
    terms = []
    while factor:
        if factor & 1:
            negative = not m.carryless and factor & 3 == 3 and factor != 3
            terms.append(Term(bits, shift, negative))
            factor += 1 if negative else -1
        factor >>= 1
        shift += 1
    return terms


def extremes(m: Module, terms: Sequence[Term]) -> tuple[int, int]:
    """Bounds on a sum."""
    if m.carryless:
        return 0, (1 << max(term.bits.width + term.shift for term in terms)) - 1
    least = greatest = 0
    for term in terms:
        low, high = term.bits.extremes
        least += (-high if term.negative else low) << term.shift
        greatest += (-low if term.negative else high) << term.shift
    return least, greatest


def segments(width: int) -> tuple[int, int]:
    """How many segments a cut carry chain has, and their length.

    About the square root each, which balances the chain inside a segment and the one across them.
    """
    count = max(1, math.isqrt(width))
    length = -(-width // count)
    return -(-width // length), length


def add(m: Module, terms: Sequence[Term], width: int, constant: int = 0) -> str:
    """An expression for the sum, modulo 2^width."""
    return (" ^ " if m.carryless else " + ").join(_rows(terms, width, constant))


def add_wide(
    m: Module, name: str, terms: Sequence[Term], width: int, constant: int = 0
) -> tuple[str, int]:
    """Like `add`, for terms that hold still. Also gives the edges that the sum takes to settle."""
    count, length = segments(width)
    if not m.cut or count < 2 or len(_rows(terms, width, constant)) < 2:
        return add(m, terms, width, constant), 0
    padded = count * length
    rows = _rows(terms, padded, constant)
    x, y = _compress(m, name, [m.wire(f"{name}_in{i}", padded, r) for i, r in enumerate(rows)])
    part, total = m.reg(f"{name}_part", padded), m.reg(f"{name}_sum", padded)
    makes, passes = m.reg(f"{name}_makes", count), m.reg(f"{name}_passes", count)
    carry = m.wire(f"{name}_carry", count, f"(({makes} | {passes}) + {makes}) ^ {passes}")
    at = f"[{length}*i +: {length}]"
    stages = f"""
        always @(posedge clk) begin : {name}_stage1  // each segment makes or passes on a carry
          integer i;
          for (i = 0; i < {count}; i = i + 1) begin
            {{{makes}[i], {part}{at}}} <=
                {{1'b0, {x}{at}}} + {{1'b0, {y}{at}}};
            {passes}[i] <= &({x}{at} ^ {y}{at});
          end
        end
        always @* begin : {name}_stage2  // each segment takes the carry that reaches it
          integer i;
          for (i = 0; i < {count}; i = i + 1)
            {total}{at} =
                {carry}[i] ? {part}{at} + {length}'d1 : {part}{at};
        end"""
    m.block(stages, total)
    return total.resized(width), 1


def register_sum(
    m: Module,
    name: str,
    terms: Sequence[Term],
    size: tuple[int, bool] | None = None,
    constant: int = 0,
) -> tuple[Bits, int]:
    """A register that settles to the sum, and the edges that this takes.

    `size` is its width and signedness; by default it holds every possible sum.
    """
    least, greatest = extremes(m, terms)
    width, signed = size or size_for(least + constant, greatest + constant)
    value, edges = add_wide(m, name, terms, width, constant)
    return m.update(m.reg(name, width, signed), value), edges + 1


def _compress(m: Module, name: str, rows: list[Bits]) -> list[Bits]:
    """Reduce rows to two with a tree of carry-save adders."""
    for index in range(len(rows) - 2):
        x, y, z, *rows = rows
        most = m.wire(f"{name}_maj{index}", x.width, f"{x} & {y} | {z} & ({x} | {y})")
        rows.append(m.wire(f"{name}_xor{index}", x.width, f"{x} ^ {y} ^ {z}"))
        rows.append(m.wire(f"{name}_up{index}", x.width, f"{most} << 1"))
    return rows


def _rows(terms: Sequence[Term], width: int, constant: int) -> list[str]:
    """Unsigned rows of `width` bits with the same sum; terms that do not overlap share a row.

    Nothing is sign-extended: a bit of negative weight is inverted, as -x = ~x - 1, and all the
    -1s go into the constant.
    """
    rows: list[tuple[int, list[str]]] = []  # the bits filled so far, and with what
    for term in sorted(terms, key=lambda term: term.shift):
        if term.shift >= width:
            continue
        bits = term.bits.part(0, width - term.shift)
        fields, offset = _unsigned(bits, term.negative)
        constant += offset << term.shift
        index = next((i for i, row in enumerate(rows) if row[0] <= term.shift), len(rows))
        if index == len(rows):
            rows.append((0, []))
        filled, below = rows[index]
        rows[index] = (term.shift + bits.width, fields + _zeros(term.shift - filled) + below)
    texts = [concat(*_zeros(width - filled), *fields) for filled, fields in rows]
    if constant % (1 << width) or not texts:
        texts.append(literal(width, constant))
    return texts


def _unsigned(bits: Bits, negative: bool) -> tuple[list[str], int]:
    """Fields of an unsigned number, and what must be added to it to give the term."""
    least, greatest = bits.extremes
    same, inverse = ("~", "") if negative else ("", "~")
    fields = [f"{same}{bits}"]
    if bits.signed:
        fields = [f"{inverse}{bits.bit(-1)}"]
        if bits.width > 1:
            fields.append(f"{same}{bits.part(0, bits.width - 1)}")
    return fields, -greatest if negative else least


def _zeros(width: int) -> list[str]:
    return [literal(width)] if width else []
