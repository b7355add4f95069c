# SPDX-License-Identifier: Apache-2.0
"""NTRU (round 3) around a multiplier: every polynomial product is the multiplier's."""

import hashlib
from functools import cached_property

import numpy as np


def _fields(data, width, count):
    number = int.from_bytes(data, "little")
    return np.array([(number >> (i * width)) % (1 << width) for i in range(count)])


def _centred(values, modulus):
    return (values + modulus // 2) % modulus - modulus // 2


def _mod_phi(values, modulus):
    return _centred(values - values[-1], modulus)


class Ntru:
    def __init__(self, name, multiplier):
        self.multiplier, self.hrss = multiplier, "hrss" in name
        self.n, self.width = multiplier.options.length, multiplier.options.width
        self.q = 1 << self.width
        self.half_weight = self.q // 16 - 1
        self.ternary_bytes = -(-(self.n - 1) // 5)
        self.packed_bytes = -(-self.width * (self.n - 1) // 8)
        self.pair_bytes = self.n - 1 + (self.n - 1 if self.hrss else -(-30 * (self.n - 1) // 8))
        self.one = np.eye(1, self.n, dtype=int)[0]
        self.x_minus_one = np.roll(self.one, 1) - self.one

    def times(self, a, b):
        """Centred modulo q, which makes a product of ternary polynomials exact: n < q / 2."""
        product = self.multiplier.multiply(_centred(a, self.q).tolist(), b.tolist())
        return _centred(np.array(product), self.q)

    def inverse(self, a, prime):
        """In the field modulo (prime, Phi): the product of a's other conjugates, over its norm."""

        def times(x, y):
            return _mod_phi(self.times(x, y), prime)

        def conjugate(x, power):
            return x[np.arange(self.n) * pow(prime, -power, self.n) % self.n]

        a = _mod_phi(a, prime)
        run, count = a, 1  # the product of the first `count` conjugates
        for bit in f"{self.n - 2:b}"[1:]:
            run, count = times(run, conjugate(run, count)), 2 * count
            if bit == "1":
                run, count = times(a, conjugate(run, 1)), count + 1
        others = conjugate(run, 1)
        return _mod_phi(others * times(a, others)[0], prime)

    def sample(self, coins):
        def iid(data):
            return _centred(np.array([*data, 0]), 3)

        first, rest = coins[: self.n - 1], coins[self.n - 1 : self.pair_bytes]
        if self.hrss:
            return iid(first), iid(rest)
        tags = np.repeat([1, 2, 0], [*[self.half_weight] * 2, self.n - 1 - 2 * self.half_weight])
        words = np.sort(_centred(4 * _fields(rest, 30, self.n - 1) + tags, 1 << 32))
        return iid(first), iid(words % 4)

    def pack_ternary(self, a):
        digits = np.zeros(5 * self.ternary_bytes, dtype=int)
        digits[: self.n - 1] = a[:-1] % 3
        return bytes((digits.reshape(-1, 5) @ 3 ** np.arange(5)).tolist())

    def unpack_ternary(self, data):
        digits = [byte // 3**place for byte in data for place in range(5)]
        return _centred(np.array([*digits[: self.n - 1], 0]), 3)

    def pack(self, a):
        number = sum(int(value) << (i * self.width) for i, value in enumerate(a[:-1] % self.q))
        return number.to_bytes(self.packed_bytes, "little")

    def unpack(self, data, sums_to_zero=True):
        values = _fields(data, self.width, self.n - 1)
        return np.append(values, -values.sum() if sums_to_zero else 0)

    @cached_property
    def over_x_minus_one(self):
        return self.inverse(self.x_minus_one, 3)

    def lift(self, m):
        if not self.hrss:
            return m
        return self.times(self.x_minus_one, _mod_phi(self.times(m, self.over_x_minus_one), 3))

    def shared_secret(self, r, m):
        return hashlib.sha3_256(self.pack_ternary(r) + self.pack_ternary(m)).digest()

    def keygen(self, coins):
        f, g = self.sample(coins)
        if self.hrss:
            for each in (f, g):
                each[::2] *= -1 if each[:-1] @ each[1:] < 0 else 1
            g = self.times(self.x_minus_one, g)
        gf = self.times(3 * g, f)
        v = self.inverse(gf, 2)
        for _ in range(4):
            v = self.times(v, 2 * self.one - self.times(gf, v))
        h = self.times(self.times(v, 3 * g), 3 * g)
        h_inverse = _mod_phi(self.times(self.times(v, f), f), self.q)
        ternary = self.pack_ternary(f) + self.pack_ternary(self.inverse(f, 3))
        return self.pack(h), ternary + self.pack(h_inverse) + coins[self.pair_bytes :]

    def encaps(self, pk, coins):
        r, m = self.sample(coins)
        return self.pack(self.times(r, self.unpack(pk)) + self.lift(m)), self.shared_secret(r, m)

    def decaps(self, sk, ct):
        size = self.ternary_bytes
        f, f_inverse = self.unpack_ternary(sk[:size]), self.unpack_ternary(sk[size : 2 * size])
        h_inverse, c = self.unpack(sk[2 * size : -32], sums_to_zero=False), self.unpack(ct)
        m = _mod_phi(self.times(f_inverse, _centred(self.times(f, c), 3)), 3)
        r = _mod_phi(self.times(h_inverse, c - self.lift(m)), self.q)
        balanced = self.hrss or sum(m == 1) == sum(m == -1) == self.half_weight
        if self.pack(c) == ct and max(abs(r)) <= 1 and balanced:
            return self.shared_secret(r, m)
        return hashlib.sha3_256(sk[-32:] + ct).digest()
