# SPDX-License-Identifier: Apache-2.0
"""Reduction of a product modulo the NIST primes and binary polynomials (FIPS 186-4, appendix D)."""

import math
from dataclasses import dataclass

from kumiko.mulgen.adders import Term, add, add_wide, extremes, register_sum, scaled
from kumiko.mulgen.verilog import Bits, Module


@dataclass(frozen=True)
class Modulus:
    """2^width is congruent to the sum of sign * 2^exponent over `folds`; x for 2 if `binary`."""

    width: int
    folds: tuple[tuple[int, int], ...]
    binary: bool = False

    @property
    def excess(self) -> int:
        return sum(sign << exponent for sign, exponent in self.folds)

    @property
    def value(self) -> int:
        return (1 << self.width) + (self.excess if self.binary else -self.excess)


def _polynomial(width: int, *exponents: int) -> Modulus:
    return Modulus(width, tuple((1, exponent) for exponent in exponents), binary=True)


MODULI = {
    "P-192": Modulus(192, ((1, 64), (1, 0))),
    "P-224": Modulus(224, ((1, 96), (-1, 0))),
    "P-256": Modulus(256, ((1, 224), (-1, 192), (-1, 96), (1, 0))),
    "P-384": Modulus(384, ((1, 128), (1, 96), (-1, 32), (1, 0))),
    "P-521": Modulus(521, ((1, 0),)),
    "B-163": _polynomial(163, 7, 6, 3, 0),
    "B-233": _polynomial(233, 74, 0),
    "B-283": _polynomial(283, 12, 7, 5, 0),
    "B-409": _polynomial(409, 87, 0),
    "B-571": _polynomial(571, 10, 5, 2, 0),
}


def reduce_product(m: Module, product: Bits, name: str) -> tuple[Bits, int]:
    """The least residue of a product up to twice as wide as the modulus, and its edges."""
    modulus = MODULI[name]
    if product.width < 2 * modulus.width:
        product = m.wire("product_wide", 2 * modulus.width, product.resized(2 * modulus.width))
    if modulus.binary:
        m.section(f"Reduce modulo {name}. Folding the high part down twice leaves none.")
        terms = _fold(product, modulus)
        width = extremes(m, terms)[1].bit_length()
        once = m.wire("folded", width, add(m, terms, width))
        return register_sum(m, "residue", _fold(once, modulus), (modulus.width, False))

    m.section(
        f"Reduce modulo p = {name}. Each high word is congruent to a few signed copies of itself "
        "in the low words. The constant includes a multiple of p that keeps the sum positive."
    )
    terms = _fold_words(m, product, modulus)
    lift = -(extremes(m, terms)[0] // modulus.value) * modulus.value
    once, first = register_sum(m, "folded", terms, constant=lift)
    m.section(f"Fold the few bits above 2^{modulus.width} too, which leaves less than 2p.")
    twice, second = register_sum(m, "refolded", _fold(once, modulus), (modulus.width + 1, False))
    m.section("Subtract p, and keep the difference unless it is negative.")
    value, third = add_wide(m, "less_p", [Term(twice)], twice.width, -modulus.value)
    less = m.wire("less_p", twice.width, value)
    choice = f"{less.bit(-1)} ? {twice.resized(modulus.width)} : {less.resized(modulus.width)}"
    return m.update(m.reg("residue", modulus.width), choice), first + second + third + 1


def _fold(value: Bits, modulus: Modulus) -> list[Term]:
    high = value.part(modulus.width)
    folded = [Term(high, exponent, sign < 0) for sign, exponent in modulus.folds]
    return [Term(value.part(0, modulus.width)), *folded]


def _fold_words(m: Module, product: Bits, modulus: Modulus) -> list[Term]:
    """Solinas' reduction: with t = 2^word, each power of t as a polynomial in t, modulo p."""
    word = math.gcd(modulus.width, *(exponent for _, exponent in modulus.folds))
    terms = [Term(product.part(0, modulus.width))]
    power = [0] * (modulus.width // word - 1) + [1]
    for start in range(modulus.width, product.width, word):
        *power, overflow = [0, *power]
        for sign, exponent in modulus.folds:
            power[exponent // word] += sign * overflow
        for index, factor in enumerate(power):
            terms += scaled(m, product.part(start, word), factor, index * word)
    return terms
