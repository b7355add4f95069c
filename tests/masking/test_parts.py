# SPDX-License-Identifier: Apache-2.0
"""The masks are Trivium's, and rounding is exact for every pair of shares."""

import ctypes
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from kumiko import export
from kumiko.sim import build

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def parts():
    sources = export.module_sources("kumiko_trivium", {})
    sources |= export.module_sources("kumiko_share_scale", {})
    sources["parts.sv"] = (HERE / "parts.sv").read_text()
    harness = {"parts.cpp": (HERE / "parts.cpp").read_text()}
    return ctypes.CDLL(
        str(build.library(build.Design("two masked parts", "parts", sources, harness)))
    )


def trivium(key, iv, count):
    """Bit by bit, as the specification has it. The first 1,152 bits are dropped."""

    def bits(data):
        return [int.from_bytes(data, "little") >> 79 - n & 1 for n in range(80)]

    s, stream = [None, *bits(key), *[0] * 13, *bits(iv), *[0] * 112, 1, 1, 1], 0
    for n in range(1152 + 8 * count):
        t1, t2, t3 = s[66] ^ s[93], s[162] ^ s[177], s[243] ^ s[288]
        stream |= (t1 ^ t2 ^ t3) << n
        t1 ^= s[91] & s[92] ^ s[171]
        t2 ^= s[175] & s[176] ^ s[264]
        t3 ^= s[286] & s[287] ^ s[69]
        s = [None, t3, *s[1:93], t1, *s[94:177], t2, *s[178:288]]
    return (stream >> 1152).to_bytes(count, "little")


def test_the_generator_is_trivium(parts):
    assert trivium(bytes(10), bytes(10), 8).hex() == "fbe0bf265859051b"  # eSTREAM's vector
    seed, stream = random.Random(1).randbytes(20), ctypes.create_string_buffer(50 * 8)
    parts.generate(seed, 8, stream)
    assert stream.raw == bytes(150) + trivium(seed[:10], seed[10:], 256)[6:]  # 1,200 are dropped


@pytest.mark.parametrize(
    ("kind", "q", "parts_of_q", "dropped_bits"),
    [
        (1, 3329, 1, 25 - 11),
        pytest.param(2, 8380417, 16, 25, marks=pytest.mark.full),
        pytest.param(3, 8380417, 44, 25, marks=pytest.mark.full),
    ],
)
def test_no_two_shares_err_enough_to_change_a_rounding(parts, kind, q, parts_of_q, dropped_bits):
    """A multiple of 1 / q is at least 1 / 2q from any half, since q is odd. That is the margin."""
    scaled = np.zeros(q, np.uint32)
    parts.scale(kind, q, ctypes.c_void_p(scaled.ctypes.data))
    errors = scaled.astype(np.int64) * q - (np.arange(q) * parts_of_q << 25)
    least, most = (2 * Fraction(int(each), q) + 1 for each in (errors.min(), errors.max()))
    margin = Fraction(1 << dropped_bits, 2 * q)
    assert -margin < least <= most < margin
