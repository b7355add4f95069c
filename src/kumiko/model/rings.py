# SPDX-License-Identifier: Apache-2.0
"""Polynomial arithmetic modulo x^256 + 1, on plain integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from kumiko.model.codecs import DEGREE, DSA_Q, KEM_Q

SABER_PRIMES = {23: DSA_Q, 24: 2**24 - 2**14 + 1, 25: 2**25 - 2**14 + 1}

Polynomial = list[int]


@dataclass(frozen=True)
class Ring:
    """The NTT of FIPS 203 (7 layers) or FIPS 204 (8 layers), for any prime that has one."""

    q: int
    layers: int

    @cached_property
    def zetas(self) -> list[int]:
        """Powers of the smallest primitive root of unity, in bit-reversed order."""
        count = 1 << self.layers
        root = next(r for r in range(2, self.q) if pow(r, count, self.q) == self.q - 1)
        return [pow(root, int(f"{i:0{self.layers}b}"[::-1], 2), self.q) for i in range(count)]

    def ntt(self, f: Sequence[int]) -> Polynomial:
        """FIPS 203, algorithm 9, and FIPS 204, algorithm 41."""
        f, zetas = list(f), iter(self.zetas[1:])
        for length in (128 >> layer for layer in range(self.layers)):
            for start in range(0, DEGREE, 2 * length):
                zeta = next(zetas)
                for j in range(start, start + length):
                    t = zeta * f[j + length]
                    f[j], f[j + length] = (f[j] + t) % self.q, (f[j] - t) % self.q
        return f

    def intt(self, f: Sequence[int]) -> Polynomial:
        """FIPS 203, algorithm 10, and FIPS 204, algorithm 42."""
        f, zetas = list(f), reversed(self.zetas)
        for length in (128 >> layer for layer in reversed(range(self.layers))):
            for start in range(0, DEGREE, 2 * length):
                zeta = next(zetas)
                for j in range(start, start + length):
                    t = f[j]
                    f[j], f[j + length] = t + f[j + length], zeta * (f[j + length] - t) % self.q
        scale = pow(1 << self.layers, -1, self.q)
        return [value * scale % self.q for value in f]

    def multiply(self, f: Sequence[int], g: Sequence[int]) -> Polynomial:
        """The product in the NTT domain: FIPS 203, algorithm 11, and FIPS 204, algorithm 45."""
        if self.layers == 8:
            return [a * b % self.q for a, b in zip(f, g, strict=True)]
        product = []
        for i in range(DEGREE // 2):
            gamma = (-1) ** i * self.zetas[64 + i // 2]
            (a0, a1), (b0, b1) = f[2 * i : 2 * i + 2], g[2 * i : 2 * i + 2]
            product += [(a0 * b0 + a1 * b1 * gamma) % self.q, (a0 * b1 + a1 * b0) % self.q]
        return product

    def add(self, f: Sequence[int], g: Sequence[int]) -> Polynomial:
        return [(a + b) % self.q for a, b in zip(f, g, strict=True)]

    def subtract(self, f: Sequence[int], g: Sequence[int]) -> Polynomial:
        return [(a - b) % self.q for a, b in zip(f, g, strict=True)]

    def execute(self, op: str, d: Sequence[int], a: Sequence[int], b: Sequence[int]) -> Polynomial:
        """The new contents of slot d. `prepare` changes a slot's form, not its polynomial."""
        match op:
            case "ntt":
                return self.ntt(a)
            case "intt":
                return self.intt(a)
            case "mul":
                return self.multiply(a, b)
            case "mac":
                return self.add(d, self.multiply(a, b))
            case "msub":
                return self.subtract(d, self.multiply(a, b))
            case "add":
                return self.add(d, a)
            case "sub":
                return self.subtract(d, a)
            case "prepare":
                return list(a)
        raise ValueError(f"{op} is not an arithmetic instruction")


@cache
def ring(name: str, saber_prime: int = 23) -> Ring:
    """The ring that an arithmetic instruction names, in a build with that `saber_prime`."""
    if name == "kem":
        return Ring(KEM_Q, 7)
    return Ring(SABER_PRIMES[saber_prime] if name == "saber" else DSA_Q, 8)


def schoolbook(f: Sequence[int], g: Sequence[int]) -> Polynomial:
    """The product over the integers."""
    product = [0] * DEGREE
    shifted = list(g)
    for coefficient in f:
        product = [total + coefficient * term for total, term in zip(product, shifted, strict=True)]
        shifted = [-shifted[-1], *shifted[:-1]]
    return product
