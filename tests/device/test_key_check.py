# SPDX-License-Identifier: Apache-2.0
"""The key check, and the bound on signing attempts."""

import random

import oracles
import pytest

from kumiko.asm import assemble
from kumiko.bench.cycles import measure
from kumiko.errors import InputError
from kumiko.programs import rom_program
from kumiko.spec import isa, schemes
from kumiko.support import paths

SMALLEST = ("LightSaber", "ML-KEM-512", "ML-DSA-44")
ALL = [
    pytest.param(each.name, marks=[] if each.name in SMALLEST else [pytest.mark.full])
    for each in schemes.SCHEMES
]


def flipped(key, byte, bit=0):
    return key[:byte] + bytes([key[byte] ^ 1 << bit]) + key[byte + 1 :]


def parts(scheme):
    """The first and last byte of each part of a secret key that the others determine."""
    if isinstance(scheme, schemes.Signature):
        short = 32 * scheme.eta_bits
        sizes = {"rho": 32, "K": 32, "tr": scheme.tr_bytes, "s1": short * scheme.ell}
        sizes |= {"s2": short * scheme.k, "t0": 416 * scheme.k}
    else:
        sizes = {"s": scheme.sk_bytes - scheme.pk_bytes - 64, "pk": scheme.pk_bytes, "hash": 32}
    start = 0
    for name, size in sizes.items():
        if name != "K":
            yield from ((name, start), (name, start + size - 2))
        start += size


@pytest.mark.parametrize("alg", ALL)
def test_a_flipped_bit_in_any_part_is_found_and_the_key_is_dropped(core, alg):
    running, scheme = core("unified"), schemes.scheme(alg)
    _, sk = running.keygen(alg, bytes(scheme.keygen_coins))
    running.check_key(alg, sk)
    running.check_key(alg, None)
    for _, byte in parts(scheme):
        with pytest.raises(InputError, match="damaged"):
            running.check_key(alg, flipped(sk, byte, 3))
        with pytest.raises(InputError, match="holds no"):
            running.check_key(alg, None)


def test_a_checked_key_is_held_unchanged(core):
    running, software = core("unified"), oracles.Software()
    pk, sk = software.keygen("ML-KEM-512", bytes(64))
    ct, ss = software.encaps("ML-KEM-512", pk, bytes(32))
    running.check_key("ML-KEM-512", sk)
    assert running.decaps("ML-KEM-512", None, ct) == ss
    _, sk = software.keygen("ML-DSA-44", bytes(32))
    running.check_key("ML-DSA-44", sk)
    expected = software.sign("ML-DSA-44", sk, b"text", coins=bytes(32))
    assert running.sign("ML-DSA-44", None, b"text", coins=bytes(32)) == expected


@pytest.mark.parametrize("vector", ["s1", "s2"])
@pytest.mark.parametrize(("value", "good"), [(-2, True), (-3, False)])
def test_the_range_is_checked_in_a_key_that_is_otherwise_consistent(core, vector, value, good):
    oracle = oracles.ML_DSA["ML-DSA-44"]
    rho, key, _, s1, s2, _ = oracle._unpack_sk(oracle.key_derive(bytes(32))[1])
    {"s1": s1, "s2": s2}[vector][3, 0].coeffs[255] = value
    t1, t0 = ((oracle._expand_matrix_from_seed(rho) @ s1.to_ntt()).from_ntt() + s2).power_2_round(
        13
    )
    tr = oracle._h(oracle._pack_pk(rho, t1), 64)
    sk = oracle._pack_sk(rho, key, tr, s1, s2, t0)
    if good:
        core("unified").check_key("ML-DSA-44", sk)
    else:
        with pytest.raises(InputError, match="damaged"):
            core("unified").check_key("ML-DSA-44", sk)


def test_a_coefficient_of_s_must_be_reduced(core):
    _, sk = oracles.Software().keygen("ML-KEM-512", bytes(64))
    s = int.from_bytes(sk[:768], "little")
    place = next(at for at in range(0, 6144, 12) if s >> at & 0xFFF < 4096 - 3329)
    unreduced = (s + (3329 << place)).to_bytes(768, "little") + sk[768:]
    with pytest.raises(InputError, match="damaged"):
        core("unified").check_key("ML-KEM-512", unreduced)


@pytest.mark.parametrize("profile", ["saber", pytest.param("saber-tiny", marks=pytest.mark.full)])
def test_the_other_multipliers_check_keys_too(core, profile):
    running = core(profile)
    _, sk = running.keygen("Saber", bytes(96))
    running.check_key("Saber", sk)
    with pytest.raises(InputError, match="damaged"):
        running.check_key("Saber", flipped(sk, 0))


@pytest.mark.parametrize("name", ["s1-out-of-range", "tr-bit", "t0-bit", "erased-ff", "t0-extreme"])
def test_damaged_key_files(core, shared, name):
    running, folder = core("unified"), shared / "inputs"
    running.check_key("ML-DSA-44", (folder / "good44.sk").read_bytes())
    with pytest.raises(InputError, match="damaged"):
        running.check_key("ML-DSA-44", (folder / f"{name}.sk").read_bytes())


def hopeless_key():
    """An ML-DSA-44 key whose t0 is so large that hardly any attempt has few enough hints."""
    _, sk = oracles.Software().keygen("ML-DSA-44", bytes(32))
    rng = random.Random(1)
    t0 = sum(rng.choice((0, 8191)) << 13 * n for n in range(1024))
    return sk[:-1664] + t0.to_bytes(1664, "little")


def most_attempts(scheme):
    """Before attempt n, from 0, the program has drawn n * l + 1 masks."""
    return -(-(isa.SPENT_NONCES - 1) // scheme.ell)


def test_the_bound_is_above_the_standards_and_below_the_nonces_wrap():
    attempts = {each.ell: most_attempts(each) for each in schemes.SIGNATURES}
    assert attempts == {4: 1536, 5: 1229, 7: 878}


def test_the_guides_time_out_covers_every_attempt(core):
    page = (paths.checkout() / "docs/reference/programming.md").read_text()
    assert "`unified`, 60 million cycles" in " ".join(page.split())
    for alg in ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87"):
        one_attempt = measure(core("unified"), alg, keys=1, messages=0)[1].cycles
        assert most_attempts(schemes.signature(alg)) * one_attempt < 60_000_000


def test_signing_gives_up_when_its_nonces_are_spent(core):
    """The ROM's signing, entered with all but a few of the nonces used."""
    running = core("unified", programmable=True, debug_memory=True)
    words = list(rom_program("ML-DSA-44", running.config))
    start = words[isa.ENTRIES.index("self_test")] % (1 << isa.FIELDS["imm"][1])
    padding = "barrier\n" * start
    spend = "again: hash shake256, COINS, 0\nfinish.count\n"
    spend += "loop i, 31, again\nloop j, 18, again\nloop k, 11, again\n"  # 6,138 of 6,144
    added = assemble(padding + spend + "jump again", check=False)
    words = [words[0], added[-1], *words[2:start], *added[start:-1], words[1]]
    with running.program(words), pytest.raises(InputError, match="too_many_attempts"):
        running.sign("ML-DSA-44", hopeless_key(), b"", deterministic=True)


@pytest.mark.full
def test_signing_with_a_hopeless_key_ends_within_the_guides_time(core):
    """Some messages do get a signature. This one needs over 1,536 attempts in dilithium-py too."""
    running = core("unified-fast")
    with pytest.raises(InputError, match="too_many_attempts"):
        running.sign("ML-DSA-44", hopeless_key(), b"b", deterministic=True)
    spent = running.cycles
    _, sk = running.keygen("ML-DSA-44", bytes(32))
    one_attempt = min(
        running.sign("ML-DSA-44", sk, bytes([n]), deterministic=True) and running.cycles
        for n in range(16)
    )
    assert 1536 * one_attempt / 2 < spent < 1536 * one_attempt
