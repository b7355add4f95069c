# SPDX-License-Identifier: Apache-2.0
"""Toom-Cook multiplication with 2 (Karatsuba), 3 or 4 limbs.

The sub-products are formed side by side and leave their accumulators as streams, two bits a cycle,
low bits first. Interpolation works on those streams. Read from the low end, exact division by an
odd number needs only a small carry, so its size and delay do not grow with the operands.

Digit t passes these registers, one an edge: the limb's digit, the row selection, the sub-product's
digit, the weighted sum, the coefficient. Until it arrives they all pass on zeros.
"""

from collections.abc import Sequence
from dataclasses import replace

from kumiko.mulgen.adders import Term, add, extremes, register_sum, scaled
from kumiko.mulgen.points import BINARY, INTEGERS
from kumiko.mulgen.serial import accumulate, count_steps, pick_digit, radix4_row
from kumiko.mulgen.verilog import Bits, Module, concat, size_for

LEAD_IN = 4  # edges before the first digit reaches the coefficients


def toom_cook(parts: int, m: Module, a: Bits, b: Bits, clear: Bits) -> tuple[Bits, int]:
    """Multiply with the wider operand in `parts` limbs. Gives the product and its cycles."""
    whole, serial = (a, b) if a.width <= b.width else (b, a)
    limb = _limb_width(serial.width, parts)
    us, vs = _limbs(whole, limb, parts), _limbs(serial, limb, parts)
    ring = BINARY if m.carryless else INTEGERS
    count = len(us) + len(vs) - 1
    formulas = ring.interpolation(count)
    sizes = [_coefficient_size(m, us, vs, i) for i in range(count)]
    twos = [(divisor & -divisor).bit_length() - 1 for _, divisor in formulas]
    digits = max((size[0] + two + 1) // 2 for size, two in zip(sizes, twos, strict=True))

    step, busy = count_steps(m, LEAD_IN + digits, clear)
    m.section(
        f"With X = {'x' if m.carryless else 2}^{limb}, the operands are polynomials in X: {whole} "
        f"has the limbs u0 to u{len(us) - 1} and {serial} has v0 to v{len(vs) - 1}. Their product "
        f"is found from its values at {count} points. The limbs v are read two bits a step."
    )
    us = [m.wire(f"u{i}", u.width, u, u.signed) for i, u in enumerate(us)]
    picks = [pick_digit(m, f"v{i}_bits", v, step, 2) for i, v in enumerate(vs)]
    streams = [m.update(m.reg(f"v{i}", 2), pick, clear=clear) for i, pick in enumerate(picks)]

    values = []
    for i, point in enumerate(ring.points[:count]):
        left = list(zip(ring.weights(point, len(us)), us, strict=True))
        right = list(zip(ring.weights(point, len(vs)), streams, strict=True))
        m.section(f"Sub-product w{i} = {_formula(m, left)} * {_formula(m, right)}")
        values.append(_sub_product(m, f"w{i}", _terms(m, left), _terms(m, right), clear))

    terms = []
    for i, (weights, divisor) in enumerate(formulas):
        mix = list(zip(weights, values, strict=True))
        over = f" / {_constant(m, divisor)}" if divisor > 1 else ""
        m.section(f"Coefficient c{i} = {_formula(m, mix)}{over}")
        digit = _interpolate(m, f"c{i}", _terms(m, mix), divisor >> twos[i], clear)
        kept = m.shift_in(f"c{i}", 2 * digits - twos[i], digit, busy)  # drops the factors of two
        terms.append(Term(replace(kept.part(0, sizes[i][0]), signed=sizes[i][1]), i * limb))

    m.section("The product is c0 + c1 X + c2 X^2 + ...")
    product, edges = register_sum(m, "product", terms, (a.width + b.width, False))
    return product, LEAD_IN + digits + edges


def _limb_width(width: int, parts: int) -> int:
    rounded_up = -(-width // parts)
    leaves_top_limb = rounded_up * (parts - 1) < width
    return rounded_up if leaves_top_limb else max(1, width // parts)


def _limbs(operand: Bits, limb: int, parts: int) -> list[Bits]:
    """The top limb takes the rest, and the sign. A narrow operand has fewer than `parts`."""
    *starts, top = range(0, operand.width, limb)[:parts]
    return [*(operand.part(start, limb) for start in starts), operand.part(top)]


def _coefficient_size(m: Module, us: list[Bits], vs: list[Bits], index: int) -> tuple[int, bool]:
    pairs = [(u, vs[index - i]) for i, u in enumerate(us) if 0 <= index - i < len(vs)]
    if m.carryless:
        return max(u.width + v.width - 1 for u, v in pairs), False
    corners = [[x * y for x in u.extremes for y in v.extremes] for u, v in pairs]
    return size_for(sum(map(min, corners)), sum(map(max, corners)))


def _terms(m: Module, weighted: Sequence[tuple[int, Bits]]) -> list[Term]:
    return [term for weight, bits in weighted for term in scaled(m, bits, weight)]


def _is_plain(terms: Sequence[Term]) -> bool:
    return list(terms) == [Term(terms[0].bits)]


def _sub_product(m: Module, name: str, left: list[Term], right: list[Term], clear: Bits) -> Bits:
    """The digits of (a sum of limbs) times (a sum of streams).

    The left sum settles within two edges, which is when the first row is selected.
    """
    whole = left[0].bits if _is_plain(left) else register_sum(m, f"{name}_u", left)[0]
    row = radix4_row(m, name, whole, _to_digits(m, f"{name}_v", right, 1, clear), clear)
    digit = accumulate(m, name, row, 2, clear).digit
    return m.update(m.reg(name, 2), digit, clear=clear)


def _interpolate(m: Module, name: str, terms: list[Term], divisor: int, clear: Bits) -> Bits:
    """The digits of a sum of streams over an odd divisor, one edge later."""
    mix = m.reg(f"{name}_mix", *size_for(*extremes(m, terms)))
    m.update(mix, add(m, terms, mix.width), clear=clear)
    return _to_digits(m, name, [Term(mix)], divisor, clear)


def _to_digits(m: Module, name: str, terms: list[Term], divisor: int, clear: Bits) -> Bits:
    """Turn a stream of oversized digits into two-bit ones, dividing exactly by an odd number.

    Each digit q is the one for which carry + input - q * divisor ends in two zeros. The rest is
    the next carry.
    """
    least, greatest = extremes(m, terms)
    if divisor == 1 and _is_plain(terms) and (least, greatest) == (0, 3):
        return terms[0].bits
    if m.carryless:
        size = max(1, greatest.bit_length() - 2, divisor.bit_length() - 1), False
    else:  # the range that carry -> (carry + input - q * divisor) / 4 never leaves
        size = size_for(-((3 * divisor - least) // 3), greatest // 3)
    carry = m.reg(f"{name}_rest", *size)
    terms = [*terms, Term(carry)]
    width = carry.width + 2
    if divisor == 1:
        total = m.wire(f"{name}_next", width, add(m, terms, width))
        digit = total.part(0, 2)
    else:
        digit = low = m.wire(f"{name}_low", 2, add(m, terms, 2))
        if divisor & 2:  # in both rings, 3 is its own inverse in two bits
            digit = m.wire(f"{name}_digit", 2, concat(f"^{low}", low.bit(0)))
        terms += scaled(m, digit, divisor if m.carryless else -divisor)
        total = m.wire(f"{name}_next", width, add(m, terms, width))
    m.update(carry, total.part(2), clear=clear)
    return digit


def _constant(m: Module, value: int) -> str:
    if not m.carryless:
        return str(value)
    powers = [i for i in reversed(range(value.bit_length())) if value >> i & 1]
    text = "+".join({0: "1", 1: "x"}.get(i, f"x^{i}") for i in powers)
    return f"({text})" if len(powers) > 1 else text


def _formula(m: Module, weighted: Sequence[tuple[int, Bits]]) -> str:
    """A weighted sum as a reader would write it."""
    parts = [
        f"{'-' if weight < 0 else '+'} {_constant(m, abs(weight)) + ' ' if abs(weight) > 1 else ''}"
        f"{bits}"
        for weight, bits in weighted
        if weight
    ]
    text = " ".join(parts).removeprefix("+ ")
    return f"({text})" if len(parts) > 1 else text
