# SPDX-License-Identifier: Apache-2.0
"""Round-3 Saber in software, sharing nothing with the package. Called as `Core` is.

Polynomials multiply as big integers with 40 bits for each coefficient.
"""

from hashlib import sha3_256, sha3_512, shake_128

LEVELS = {"LightSaber": (2, 10, 3), "Saber": (3, 8, 4), "FireSaber": (4, 6, 6)}  # l, mu, eT


def pack(values, bits):
    number = sum(value % (1 << bits) << bits * n for n, value in enumerate(values))
    return number.to_bytes(len(values) * bits // 8, "little")


def unpack(data, bits):
    """The polynomials in `data`."""
    numbers = (
        int.from_bytes(data[start : start + 32 * bits], "little")
        for start in range(0, len(data), 32 * bits)
    )
    return [[number >> bits * n & (1 << bits) - 1 for n in range(256)] for number in numbers]


def inner_product(publics, secrets):
    def wide(poly):
        return int.from_bytes(b"".join((c % 8192).to_bytes(5, "little") for c in poly), "little")

    total = sum(wide(a) * wide(s) for a, s in zip(publics, secrets, strict=True))
    data = total.to_bytes(5 * 512, "little")
    terms = [int.from_bytes(data[5 * n : 5 * n + 5], "little") for n in range(512)]
    return [terms[n] - terms[n + 256] for n in range(256)]


def matrix(seed, rank):
    entries = unpack(shake_128(seed).digest(416 * rank * rank), 13)
    return [entries[row * rank : (row + 1) * rank] for row in range(rank)]


def secret(seed, rank, mu):
    half = mu // 2
    draws = unpack(shake_128(seed).digest(32 * mu * rank), mu)
    return [[(v % (1 << half)).bit_count() - (v >> half).bit_count() for v in p] for p in draws]


def rounded(rows, s):
    return b"".join(pack([c + 4 >> 3 for c in inner_product(row, s)], 10) for row in rows)


def encrypt(alg, pk, m, r):
    rank, mu, et = LEVELS[alg]
    s = secret(r, rank, mu)
    pairs = zip(inner_product(unpack(pk[:-32], 10), s), unpack(m, 1)[0], strict=True)
    sealed = pack([v + 4 - 512 * bit >> 10 - et for v, bit in pairs], et)
    return rounded(matrix(pk[-32:], rank), s) + sealed


def shared(key, ct):
    return sha3_256(key + sha3_256(ct).digest()).digest()


class Saber:
    def keygen(self, alg, coins):
        rank, mu, _ = LEVELS[alg]
        seed, s = shake_128(coins[:32]).digest(32), secret(coins[32:64], rank, mu)
        pk = rounded(zip(*matrix(seed, rank), strict=True), s) + seed
        return pk, b"".join(pack(p, 13) for p in s) + pk + sha3_256(pk).digest() + coins[64:]

    def encaps(self, alg, pk, coins):
        m = sha3_256(coins).digest()
        derived = sha3_512(m + sha3_256(pk).digest()).digest()
        ct = encrypt(alg, pk, m, derived[32:])
        return ct, shared(derived[:32], ct)

    def decaps(self, alg, sk, ct):
        rank, _, et = LEVELS[alg]
        products = inner_product(unpack(ct[: 320 * rank], 10), unpack(sk[: 416 * rank], 13))
        pairs = zip(products, unpack(ct[320 * rank :], et)[0], strict=True)
        m = pack([v + 260 - (1 << 9 - et) - (c << 10 - et) >> 9 for v, c in pairs], 1)
        derived = sha3_512(m + sk[-64:-32]).digest()
        genuine = encrypt(alg, sk[416 * rank : -64], m, derived[32:]) == ct
        return shared(derived[:32] if genuine else sk[-32:], ct)
