# SPDX-License-Identifier: Apache-2.0
"""Evaluation points and interpolation formulas for Toom-Cook, over the integers or GF(2)[x].

A polynomial over GF(2) is an int whose bit i is the coefficient of x^i. A point (p, q) stands for
p/q, with its denominator cleared, so that (1, 0) is infinity.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

Point = tuple[int, int]


def carryless_product(a: int, b: int) -> int:
    """The product in GF(2)[x]."""
    return reduce(operator.xor, (a << i for i in range(b.bit_length()) if b >> i & 1), 0)


def carryless_divmod(a: int, b: int) -> tuple[int, int]:
    """Quotient and remainder in GF(2)[x]."""
    quotient = 0
    while (shift := a.bit_length() - b.bit_length()) >= 0:
        quotient ^= 1 << shift
        a ^= b << shift
    return quotient, a


@dataclass(frozen=True)
class Ring:
    """The arithmetic of the limbs, and the points to use in it, cheapest first."""

    subtract: Callable[[int, int], int]
    multiply: Callable[[int, int], int]
    divide: Callable[[int, int], tuple[int, int]]
    points: tuple[Point, ...]

    def product(self, factors: Sequence[int]) -> int:
        return reduce(self.multiply, factors, 1)

    def gcd(self, a: int, b: int) -> int:
        while b:
            a, b = b, self.divide(a, b)[1]
        return abs(a)

    def weights(self, point: Point, limbs: int) -> list[int]:
        """What each limb, lowest first, is multiplied by to evaluate at `point`."""
        p, q = point
        return [self.product([p] * i + [q] * (limbs - 1 - i)) for i in range(limbs)]

    def interpolation(self, count: int) -> list[tuple[list[int], int]]:
        """For each coefficient: the weights of the first `count` points' values, and a divisor.

        This is Lagrange's formula, with each row in lowest terms.
        """
        points = self.points[:count]
        numerators, denominators = zip(*(self._basis(p, points) for p in points), strict=True)
        common = abs(self.product(denominators))
        scales = [self.divide(common, denominator)[0] for denominator in denominators]
        rows = []
        for i in range(count):
            weights = [self.multiply(n[i], s) for n, s in zip(numerators, scales, strict=True)]
            shared = reduce(self.gcd, weights, common)
            *weights, divisor = (self.divide(value, shared)[0] for value in [*weights, common])
            rows.append((weights, divisor))
        return rows

    def _basis(self, point: Point, points: Sequence[Point]) -> tuple[list[int], int]:
        """The polynomial that is zero at all the other points, and its value at this one."""
        polynomial, value = [1], 1
        for p, q in points:
            if (p, q) != point:
                pairs = zip([0, *polynomial], [*polynomial, 0], strict=True)
                polynomial = [self._cross(q, lower, p, same) for lower, same in pairs]
                value = self.multiply(value, self._cross(q, point[0], p, point[1]))
        return polynomial, value

    def _cross(self, a: int, b: int, c: int, d: int) -> int:
        return self.subtract(self.multiply(a, b), self.multiply(c, d))


# 0, infinity, 1, -1, 2, -2, 1/2
INTEGERS = Ring(
    operator.sub, operator.mul, divmod, ((0, 1), (1, 0), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2))
)
# 0, infinity, 1, x, 1/x, x + 1, 1/(x + 1)
BINARY = Ring(
    operator.xor,
    carryless_product,
    carryless_divmod,
    ((0, 1), (1, 0), (1, 1), (2, 1), (1, 2), (3, 1), (1, 3)),
)
