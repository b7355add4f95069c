# SPDX-License-Identifier: Apache-2.0
"""The profile `secure` gives the standards' results, and keeps the promises of docs/masking.md."""

import random
import statistics
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from oracles import Software

from kumiko import Core, CoreError, InputError, Slot, export, kat
from kumiko.assess import inputs
from kumiko.formats import vectors
from kumiko.sim.bus import BusError
from kumiko.spec import masked, schemes
from kumiko.spec.profiles import resolve
from kumiko.spec.registers import Window

FULL = pytest.mark.full
KEM, DSA = "ML-KEM-512", "ML-DSA-44"
CORNERS = sorted((Path(__file__).parents[1] / "vectors/corners").glob("ml-*.jsonl.gz"))
VECTORS = [f"ml-kem.{each}" for each in ("keygen", "encaps", "decaps", "keycheck")]
VECTORS += [f"ml-dsa.{each}" for each in ("keygen", "sign", "verify")]
LIMITS = {"ML-KEM-768": (9_000, 10_000, 11_500), "ML-DSA-65": (22_000, 39_000, 15_000)}
software = Software()


def data(size, seed=0):
    return random.Random(f"{size} {seed}").randbytes(size)


@cache
def keys(alg):
    return software.keygen(alg, data(schemes.scheme(alg).keygen_coins))


@cache
def first_attempt_coins(alg):
    """Coins whose first candidate is accepted: the reference then expands only one mask."""
    from oracles import ML_DSA

    reference, masks = ML_DSA[alg], []
    expand = reference._expand_mask_vector
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reference, "_expand_mask_vector", lambda *a: masks.append(a) or expand(*a))
        for coins in (data(32, n) for n in range(100)):
            masks.clear()
            software.sign(alg, keys(alg)[1], inputs.MESSAGE, coins=coins)
            if len(masks) == 1:
                return coins
    raise AssertionError("no signature took one attempt")


def cycles_of_checked_operations(core, alg):
    scheme, (pk, sk), spent = schemes.scheme(alg), keys(alg), []

    def check(operation, expected, *arguments, **options):
        assert getattr(core, operation)(alg, *arguments, **options) == expected, operation
        spent.append(core.cycles)

    check("keygen", (pk, sk), data(scheme.keygen_coins))
    if isinstance(scheme, schemes.Signature):
        coins = first_attempt_coins(alg)
        signature = software.sign(alg, sk, inputs.MESSAGE, coins=coins)
        check("sign", signature, None, inputs.MESSAGE, coins=coins)
        check("verify", True, pk, inputs.MESSAGE, signature)
    else:
        ct, ss = software.encaps(alg, pk, data(32))
        check("encaps", (ct, ss), pk, data(32))
        check("decaps", ss, None, ct)
        invalid = ct[:-1] + bytes([ct[-1] ^ 0x80])
        check("decaps", software.decaps(alg, sk, invalid), sk, invalid)
        assert spent.pop() == spent[-1]
    return spent


@pytest.mark.parametrize("alg", [each.name for each in (*schemes.ML_KEM, *schemes.ML_DSA)])
def test_results_and_cycles_do_not_depend_on_the_masks(probed, alg):
    found = []
    for seed in range(2 if alg in (KEM, DSA) else 1):
        probed.mask_with(random.Random(seed))
        found.append(cycles_of_checked_operations(probed.core, alg))
    assert found[0] == found[-1]
    assert all(map(int.__le__, found[0], LIMITS.get(alg, ())))


def assert_all_pass(core, records):
    report = kat.run(core, records)
    assert [f"{record.alg} {record.id}: {problem}" for record, problem in report.failures] == []
    assert report.passed == len(records) > 0


@FULL
@pytest.mark.parametrize("path", CORNERS, ids=lambda path: path.name)
def test_corners(core, path):
    """Here and below, the RTL's assertions are on, and every operation has masks of its own."""
    assert_all_pass(core("secure"), vectors.read(path))


@FULL
@pytest.mark.parametrize("name", VECTORS)
def test_outside_vectors(core, shared, name):
    assert_all_pass(core("secure"), vectors.read(shared / "vectors" / f"{name}.jsonl.gz"))


@FULL
@pytest.mark.parametrize("alg", LIMITS)
def test_the_median_key_keeps_the_limits(core, alg):
    spent = []
    for seed in range(5):
        core("secure").keygen(alg, data(schemes.scheme(alg).keygen_coins, seed))
        spent.append(core("secure").cycles)
    assert statistics.median(spent) <= LIMITS[alg][0]


@pytest.mark.parametrize("alg", [KEM, pytest.param(DSA, marks=FULL)])
def test_the_self_test_and_the_checks(probed, alg):
    core, scheme, sk = probed.core, schemes.scheme(alg), keys(alg)[1]
    core.self_test(alg)
    core.check_key(alg, sk)
    assert core.keygen(alg, data(scheme.keygen_coins), pairwise=True) == keys(alg)
    at = 0 if alg == KEM else 128
    for damage in (bytes([sk[at] ^ 1, sk[at + 1]]), b"\xff\xff"):  # another s, and none at all
        with pytest.raises(InputError, match="damaged"):
            core.check_key(alg, sk[:at] + damage + sk[at + 2 :])


def test_every_field_of_the_ciphertext_is_compared(probed):
    pk, sk = keys(KEM)
    ct, _ = software.encaps(KEM, pk, data(32))
    for at in (0, 2, 318, 320, 639, 640, 642, 767):
        invalid = ct[:at] + bytes([ct[at] ^ 1]) + ct[at + 1 :]
        assert probed.core.decaps(KEM, sk, invalid) == software.decaps(KEM, sk, invalid)


@FULL
@pytest.mark.parametrize("alg", [KEM, DSA])
def test_the_vault(core, alg):
    running, scheme = core("secure", key_slots=2), schemes.scheme(alg)
    pk, sk = keys(alg)
    assert running.store_key(1, alg, data(scheme.keygen_coins)) == pk
    running.keygen(alg)
    if alg == KEM:
        ct, ss = software.encaps(alg, pk, data(32))
        assert running.decaps(alg, Slot(1), ct) == ss
    else:
        signature = running.sign(alg, Slot(1), b"text", coins=data(32))
        assert signature == software.sign(alg, sk, b"text", coins=data(32))
    assert running.public_key(alg, 1) == pk
    running.erase_key(1)
    with pytest.raises(InputError, match="holds no"):
        running.public_key(alg, 1)


def rams(probed):
    return {each.path: bytes(probed.memory(each)) for each in probed.model.storage.rams}


def test_a_key_rests_in_shares_that_each_use_refreshes(probed):
    pk, sk = keys(KEM)
    ct, ss = software.encaps(KEM, pk, data(32))
    probed.mask_with(random.Random(1), splits=False)  # it comes in plain
    seen = []
    for key in (sk, None):
        assert probed.core.decaps(KEM, key, ct) == ss
        contents = rams(probed)
        for secret in (sk[:8], sk[760:768], sk[-8:], ss[:8]):
            assert not any(secret in content for content in contents.values())
        first, second = (np.frombuffer(c, np.uint8) for p, c in contents.items() if "u_lanes" in p)
        assert (first ^ second).tobytes().startswith(sk)
        seen.append(first[:768])
    assert (seen[0] != seen[1]).mean() > 0.9


def test_zeroize_leaves_nothing(probed):
    """Two runs with other secrets and masks are cut short, and then agree in every flip-flop."""
    states = []
    for seed in (1, 2):
        probed.mask_with(random.Random(seed))

        def stop():
            probed.pins.run(1500)
            probed.core.power_up().control(4)

        with pytest.raises(CoreError, match="zeroized"):
            probed.during(
                lambda core, seed=seed: core.encaps(KEM, keys(KEM)[0], data(32, seed)), stop
            )
        registers = probed.model.storage.registers
        states.append(rams(probed) | {e.path: bytes(probed.memory(e)) for e in registers})
    assert [path for path in states[0] if states[0][path] != states[1][path]] == []


def test_no_secret_work_without_a_seed(probed):
    core, masks = probed.core, probed.core.power_up().masks
    signature = software.sign(DSA, keys(DSA)[1], b"text", deterministic=True)
    masks.seed = lambda: None
    for words in range(5):
        assert not masked.SEEDED.of(probed.pins.read_word(masked.MASKS))
        with pytest.raises(CoreError, match="missing_input"):
            core.keygen(KEM)
        if words == 0:
            assert core.verify(DSA, keys(DSA)[0], b"text", signature)
            assert len(core.hash("SHA3-256", b"")) == 32
        probed.pins.write_word(masked.SEED, words)
    assert core.keygen(KEM, data(64)) == keys(KEM)
    with pytest.raises(BusError):
        probed.pins.read_word(masked.SEED)
    core.zeroize()
    assert not masked.SEEDED.of(probed.pins.read_word(masked.MASKS))


def test_share_1_of_a_held_key_cannot_be_replaced(probed):
    _, sk = probed.core.keygen(KEM, data(64))
    probed.pins.write_word(masked.MASKS, masked.SHARE())
    probed.pins.write(Window.KEM_SECRET, bytes(len(sk)))
    with pytest.raises(InputError, match="holds no"):
        probed.core.decaps(KEM, None, bytes(768))


def revealed(probed, action):
    """What each cell that joins shares gives, but for its zeros between two values."""
    action(probed.core)
    cycles, rows = probed.core.cycles, []
    cells = [
        e for e in probed.model.storage.registers if ".u_public_" in e.path and e.name == "value_o"
    ]
    probed.observe(action, lambda: rows.append(probed.watch(probed.words(cells), cycles)))
    names = (each.path.split(".")[-2].removeprefix("u_public_") for each in cells)
    return {name: column[column != 0] for name, column in zip(names, rows[0].T, strict=True)}


def fields(content, bits):
    number = int.from_bytes(content, "little")
    return {number >> at & (1 << bits) - 1 for at in range(0, 8 * len(content), bits)} - {0}


def test_ml_kem_reveals_only_what_is_public(probed):
    pk, sk = keys(KEM)
    ct, _ = software.encaps(KEM, pk, data(32))
    for action, lanes, values in (
        (lambda core: core.keygen(KEM, data(64)), pk[-32:], fields(pk[:-32], 12)),
        (lambda core: core.encaps(KEM, pk, data(32)), ct, set()),
        (lambda core: core.decaps(KEM, sk, ct), sk[768:-32], set()),
        (lambda core: core.decaps(KEM, sk, bytes(768)), sk[768:-32], set()),
    ):
        seen = revealed(probed, action)
        assert seen["lane"].tobytes() == lanes
        assert set(seen["value"].tolist()) == values
        assert len(seen["decision"]) == 0


def test_a_rejected_attempt_reveals_only_w1_and_its_verdict(probed):
    scheme, sk = schemes.signature(DSA), keys(DSA)[1]
    coins = next(each for n in range(9) if (each := data(32, n)) != first_attempt_coins(DSA))
    signature = software.sign(DSA, sk, inputs.MESSAGE, coins=coins)
    seen = revealed(probed, lambda core: core.sign(DSA, sk, inputs.MESSAGE, coins=coins))
    rejections = len(seen["decision"])
    assert rejections > 0

    # Nothing of more than w1's size comes before the last verdict, and then z comes first.
    large = seen["value"][np.argmax(seen["value"] >= 44) :].tolist()
    z = fields(signature[32 : 32 + 576 * scheme.ell], 18)
    z = {(scheme.gamma1 - each) % scheme.q for each in z}
    assert set(large[: len(z) // 2]) <= z
    key_lanes = 4 + 8 + 52 * scheme.k
    assert len(seen["lane"]) == key_lanes + (rejections + 1) * 24 * scheme.k
    assert fields(sk[32:64] + sk[128:896], 64).isdisjoint(seen["lane"].tolist())


@pytest.mark.parametrize(
    "options", [{"schemes": "saber"}, {"scrub": False}, {"programmable": True}, {"butterflies": 4}]
)
def test_options_that_masks_exclude(options):
    with pytest.raises(InputError, match="masked"):
        resolve("secure", **options)


def test_the_top_with_dma_is_refused():
    with pytest.raises(InputError, match="masked excludes"):
        export.sources(resolve("secure"), "kumiko_axi")
    with pytest.raises(InputError, match="masked excludes"):
        Core("secure", top="axi")
