# SPDX-License-Identifier: Apache-2.0
"""The model of the formats against kyber-py and dilithium-py, which share no code with it."""

import hashlib
import io
import random

import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing as DsaRing
from dilithium_py.utilities import utils
from kyber_py.polynomials.polynomials import PolynomialRing as KemRing

from kumiko.model.codecs import DSA_Q, KEM_Q, pack, unpack
from kumiko.spec.codecs import PACK_FORMATS, UNPACK_FORMATS

READS = {form.name: form for form in UNPACK_FORMATS}
WRITES = {form.name: form for form in PACK_FORMATS}
KEM, DSA = KemRing(), DsaRing()
SEEDS = [bytes([n]) * 32 for n in range(8)]


def read(name, data, modulus):
    return [value % modulus for value in unpack(READS[name], io.BytesIO(data).read)[0]]


def residues(polynomial, modulus):
    return [value % modulus for value in polynomial.coeffs]


def noise(seed, size=2048):
    return hashlib.shake_256(seed).digest(size)


def edges(step):
    """Polynomials that hold every multiple of the step and its neighbours, and random values."""
    values = [(at + near) % DSA_Q for at in range(0, DSA_Q, step) for near in (-1, 0, 1)]
    values += random.Random(step).sample(range(DSA_Q), 512)
    return [values[at : at + 256] for at in range(0, len(values) - 255, 256)]


@pytest.mark.parametrize("bits", [1, 4, 5, 10, 11])
def test_compression_of_every_value(bits):
    for start in range(0, KEM_Q, 256):
        x = [(start + i) % KEM_Q for i in range(256)]
        data = KEM(x.copy()).compress(bits).encode(bits)
        assert pack(WRITES[f"compress{bits}"], x) == (data, False)
        expected = KEM.decode(data, bits).decompress(bits)
        assert read(f"decompress{bits}", data, KEM_Q) == expected.coeffs


@pytest.mark.parametrize("seed", SEEDS)
def test_ml_kem_samplers_and_keys(seed):
    data = noise(seed)
    assert read("uniform12", data, KEM_Q) == KEM.ntt_sample(data).coeffs
    for eta in (2, 3):
        assert read(f"cbd{eta}", data, KEM_Q) == residues(KEM.cbd(data[: 64 * eta], eta), KEM_Q)
    key = KEM.decode(data[:384], 12)
    assert read("modq12", data, KEM_Q) == read("checked12", data, KEM_Q) == key.coeffs
    assert pack(WRITES["modq12"], key.coeffs) == (key.encode(12), False)
    assert unpack(READS["checked12"], io.BytesIO(data).read)[1]
    assert not unpack(READS["checked12"], io.BytesIO(key.encode(12)).read)[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_ml_dsa_samplers(seed):
    matrix = hashlib.shake_128(seed + bytes(2)).digest(2048)
    assert read("uniform23", matrix, DSA_Q) == DSA.rejection_sample_ntt_poly(seed, 0, 0).coeffs
    for eta in (2, 4):
        expected = DSA.rejection_bounded_poly(seed, 0, eta)
        assert read(f"bounded{eta}", noise(seed + bytes(2)), DSA_Q) == residues(expected, DSA_Q)
    for tau in (39, 49, 60):
        expected = DSA.sample_in_ball(seed, tau)
        assert read(f"ball{tau}", noise(seed), DSA_Q) == residues(expected, DSA_Q)


@pytest.mark.parametrize(
    ("name", "decode"),
    [
        ("z18", lambda data: DSA.bit_unpack_z(data, 1 << 17)),
        ("z20", lambda data: DSA.bit_unpack_z(data, 1 << 19)),
        ("eta2", lambda data: DSA.bit_unpack_s(data, 2)),
        ("eta4", lambda data: DSA.bit_unpack_s(data, 4)),
        ("t0", DSA.bit_unpack_t0),
    ],
)
def test_ml_dsa_encodings_both_ways(name, decode):
    for seed in SEEDS:
        data = noise(seed, READS[name].size)
        if name.startswith("eta"):  # keep every field within eta
            data = bytes(byte & 0x77 for byte in data) if name == "eta4" else b"\xdb\xb6\x6d" * 32
        x = residues(decode(data), DSA_Q)
        assert read(name, data, DSA_Q) == x
        if name != "t0":
            assert pack(WRITES[name], x) == (data, False)


def test_power2round():
    for x in edges(4096 * 63):
        high, low = DSA(x).power_2_round(13)
        assert pack(WRITES["t1"], x)[0] == high.bit_pack_t1()
        assert pack(WRITES["t0"], x)[0] == low.bit_pack_t0()
        assert read("t1", high.bit_pack_t1(), DSA_Q) == [value << 13 for value in high.coeffs]


@pytest.mark.parametrize("level", [32, 88])
def test_decompose_and_hints(level):
    gamma2 = (DSA_Q - 1) // level
    for x in edges(gamma2):
        high, low = DSA(x).decompose(2 * gamma2)
        assert pack(WRITES[f"high{level}"], x)[0] == high.bit_pack_w(gamma2)
        for hint in (0, 1):
            used = DSA([utils.use_hint(hint, value, 2 * gamma2, DSA_Q) for value in x])
            assert pack(WRITES[f"usehint{level}"], x, [hint] * 256)[0] == used.bit_pack_w(gamma2)
        shifts = random.Random(level).choices((-gamma2, -1, 0, 1, gamma2), k=256)
        moved = [(value + shift) % DSA_Q for value, shift in zip(x, shifts, strict=True)]
        hints = [utils.make_hint(z, r, 2 * gamma2, DSA_Q) for z, r in zip(shifts, x, strict=True)]
        assert read("field1", pack(WRITES[f"makehint{level}"], moved, high.coeffs)[0], 2) == hints
        for value, rest in zip(x[:40], low.coeffs, strict=False):
            for bound in {max(1, abs(rest)), abs(rest) + 1}:
                failed = pack(WRITES[f"low{level}"], [value] * 256, bound=bound)[1]
                assert failed == utils.check_norm_bound(rest, bound, DSA_Q)


@pytest.mark.parametrize("value", [0, 99, 100, DSA_Q - 99, DSA_Q - 100, DSA_Q // 2, DSA_Q // 2 + 1])
def test_norm(value):
    failed = pack(WRITES["norm"], [0] * 255 + [value], bound=100)[1]
    assert failed == utils.check_norm_bound(value, 100, DSA_Q)
