# SPDX-License-Identifier: Apache-2.0
"""RAM addresses and enables, cycle by cycle, do not depend on a secret."""

import hashlib
import random

import pytest
from probed_core import BUILDS, ProbedCore

from kumiko.spec import schemes
from kumiko.spec.profiles import resolve
from kumiko.spec.registers import Register

SMALLEST = ["LightSaber", "ML-KEM-512"]
LARGER = ["Saber", "FireSaber", "ML-KEM-768", "ML-KEM-1024"]
PORT = ("we", "waddr", "re", "raddr")


def trace(core, alg, sk, ct):
    """The shared secret, and in each cycle the port of every RAM, used or not."""
    shared = core.decaps(alg, sk, ct)
    return shared, replay(core)


def replay(core):
    """Runs the last operation again, a cycle at a time."""
    (request, results), cycles = core.last_run, core.cycles
    watched = [core.signals[f"{ram}.{pin}"] for ram in core.rams() for pin in PORT]
    core.load(request)
    core.bus.write_word(Register.COMMAND, request.command)
    samples = []
    while not core.bus.run(1):
        samples.append(b"".join(watched))
    assert abs(len(samples) - cycles) < 5
    assert {window: core.result(window, len(data)) for window, data in results.items()} == results
    return samples


def with_secret_of(alg, sk, other):
    """The key with the other's secret vector and z. Its public key and that key's hash stay."""
    scheme = schemes.kem(alg)
    vector = scheme.sk_bytes - scheme.pk_bytes - 64
    return other[:vector] + sk[vector:-32] + other[-32:]


@pytest.fixture(scope="module", params=BUILDS)
def probed(request):
    return ProbedCore(request.param)


def cases(core, alg):
    draw, scheme = random.Random(alg).randbytes, schemes.kem(alg)
    pk, sk = core.keygen(alg, draw(scheme.keygen_coins))
    _, other = core.keygen(alg, draw(scheme.keygen_coins))
    for _ in range(2):  # different messages
        ct, ss = core.encaps(alg, pk, draw(32))
        yield sk, ct, ss
    yield sk, bytes([ct[0] ^ 1]) + ct[1:], None
    yield sk, ct[:-1] + bytes([ct[-1] ^ 0x80]), None
    yield sk, draw(len(ct)), None
    yield with_secret_of(alg, sk, other), ct, None
    yield with_secret_of(alg, sk, bytes(len(sk))), ct, None


def rejection_secret(alg, sk, ct):
    if alg.startswith("ML-KEM"):
        return hashlib.shake_256(sk[-32:] + ct).digest(32)
    return hashlib.sha3_256(sk[-32:] + hashlib.sha3_256(ct).digest()).digest()


@pytest.mark.parametrize(
    "levels", [SMALLEST, pytest.param(LARGER, marks=pytest.mark.full)], ids=str
)
def test_one_trace_for_all_secrets_and_ciphertexts(probed, levels):
    built = [alg for alg in levels if alg in probed.algorithms]
    if not built:
        pytest.skip("this build has no KEM")
    for alg in built:
        first = None
        for sk, ct, ss in cases(probed, alg):
            shared, samples = trace(probed, alg, sk, ct)
            assert shared == (ss or rejection_secret(alg, sk, ct))
            first = first or samples
            assert len(samples) == len(first)
            assert [cycle for cycle, seen in enumerate(samples) if seen != first[cycle]][:5] == []
        assert len(set(first)) > 100  # the probes see the RAMs at work


def test_one_trace_for_all_hash_inputs_of_a_length(probed):
    traces = set()
    for text in (bytes(300), b"\xff" * 300, random.Random(1).randbytes(300)):
        assert probed.hash("SHAKE256", text, 200) == hashlib.shake_256(text).digest(200)
        traces.add(tuple(replay(probed)))
    (samples,) = traces
    assert len(set(samples)) > 10


@pytest.mark.full
def test_the_trace_shows_an_address_that_depends_on_the_verdict():
    fault = "kumiko_ranges", "= second_asked_q ||", "= second_asked_q && !secret_q ||"
    core = ProbedCore(resolve("saber"), fault=fault)
    runs = [(ss, *trace(core, "Saber", sk, ct)) for sk, ct, ss in cases(core, "Saber")]
    assert all(ss in (None, shared) for ss, shared, _ in runs)
    assert len({len(samples) for *_, samples in runs}) == 1
    assert len({tuple(samples) for *_, samples in runs}) == 2
