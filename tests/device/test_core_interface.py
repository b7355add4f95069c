# SPDX-License-Identifier: Apache-2.0
"""The promises of `kumiko.Core`."""

import hashlib
import io
import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import oracles
import pytest

import kumiko
from kumiko import CoreError, InputError
from kumiko.driver import messages
from kumiko.spec import schemes

SOFTWARE = oracles.Software()
KEM, DSA = "ML-KEM-512", "ML-DSA-44"
KEM_PK, KEM_SK = SOFTWARE.keygen(KEM, bytes(64))
DSA_PK, DSA_SK = SOFTWARE.keygen(DSA, bytes(32))


class Stream:
    """`size` zero bytes, in short reads; then the end, or an error."""

    def __init__(self, size, step=1 << 30, error=None):
        self.left, self.step, self.error = size, step, error

    def read(self, size):
        count = min(size, self.step, self.left)
        if not count and self.error:
            raise self.error
        self.left -= count
        return bytes(count)


def assert_usable(core):
    assert core.decaps(KEM, KEM_SK, bytes(768)) == SOFTWARE.decaps(KEM, KEM_SK, bytes(768))


def test_the_core_holds_one_key_of_each_kind_until_zeroize(core):
    core = core()
    pk, none = core.keygen("ml_kem 512", export=False)
    verifier, also_none = core.keygen("mldsa44", export=False)
    assert none is also_none is None
    ct, ss = core.encaps(KEM, pk)
    assert oracles.ML_DSA[DSA].verify(verifier, b"m", core.sign(DSA, None, b"m"))
    core.hash("SHAKE128", bytes(3000), 3000)
    assert core.decaps(KEM, None, ct) == ss
    with pytest.raises(InputError, match="holds no LightSaber secret key"):
        core.decaps("LightSaber", None, bytes(736))
    assert core.decaps(KEM, None, ct) == ss
    core.zeroize()
    for use in (lambda: core.decaps(KEM, None, ct), lambda: core.sign(DSA, None, b"m")):
        with pytest.raises(InputError, match="holds no"):
            use()


def test_randomness_comes_from_the_system_by_default(core):
    core = core()
    assert core.keygen(KEM) != core.keygen(KEM)
    assert core.encaps(KEM, KEM_PK) != core.encaps(KEM, KEM_PK)
    assert core.sign(DSA, DSA_SK, b"") != core.sign(DSA, DSA_SK, b"")


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("keygen", ("Kyber768",), "unknown algorithm"),
        ("keygen", (None,), "unknown algorithm"),
        ("keygen", (KEM, bytes(32)), "64 bytes, not 32"),
        ("encaps", (KEM, KEM_PK.hex()), "must be bytes, not str"),
        ("encaps", (KEM, KEM_PK[:-34] + b"\xff\xff" + KEM_PK[-32:]), "modulus check"),
        ("decaps", (KEM, KEM_SK[:-33] + bytes(33), bytes(768)), "hash check"),
        ("decaps", (KEM, KEM_SK, bytes(769)), "768 bytes, not 769"),
        ("sign", (KEM, KEM_SK, b""), "not a signature scheme"),
        ("sign", (DSA, DSA_SK, "text"), "bytes or a binary file"),
        ("sign", (DSA, DSA_SK, io.StringIO("text")), "must be bytes, not str"),
        ("sign", (DSA, DSA_SK, b"", bytes(256)), "at most 255 bytes"),
        ("sign", (DSA, DSA_SK, b"", b"", "SHA-1"), "unknown pre-hash"),
        ("sign", ("Dilithium2", bytes(2528), b"", b"c"), "no context"),
        ("sign_mu", (DSA, DSA_SK, bytes(63)), "64 bytes, not 63"),
        ("sign_mu", (DSA, DSA_SK, bytes(64), True, b"\1" * 32), "takes no coins"),
        ("verify", (DSA, DSA_PK[1:], b"", b""), "1312 bytes, not 1311"),
        ("verify", (DSA, DSA_PK, b"", b"", bytes(256)), "at most 255 bytes"),
        ("hash", ("SHAKE128", b"", -1), "length is 0 to"),
        ("hash", ("SHAKE128", b"", 1 << 40), "length is 0 to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_leave_the_core_usable(core, method, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(core(), method)(*arguments)
    assert_usable(core())


def test_signatures_of_the_wrong_length_are_false(core):
    sig = SOFTWARE.sign(DSA, DSA_SK, b"m", bytes(255), deterministic=True)
    assert core().verify(DSA, bytearray(DSA_PK), memoryview(b"m"), sig, bytes(255)) is True
    for wrong in (b"", sig[:-1], sig + b"\0"):
        assert core().verify(DSA, DSA_PK, b"m", wrong, bytes(255)) is False


def test_each_prehash_has_its_own_oid():
    scheme = schemes.signature(DSA)
    framed = b"".join(messages.framed(scheme, io.BytesIO(b"m"), b"c", "shake256"))
    oid = bytes.fromhex("060960864801650304020c")
    assert framed == b"\1\1c" + oid + hashlib.shake_256(b"m").digest(64)
    ends = [b"".join(messages.framed(scheme, b"", b"", name))[12] for name in messages.PREHASHES]
    assert ends == list(range(1, 13))


@pytest.mark.parametrize("profile", ["unified", "saber-fast"])
def test_inputs_and_outputs_around_the_size_of_a_piece(core, profile):
    for size in (0, 1, 1016, 1023, 1024, 1025, 2047, 2048, 2049, 66_000):
        expected = hashlib.shake_256(bytes(size)).digest(size)
        assert core(profile).hash("SHAKE256", Stream(size, step=333), size) == expected, size


def test_long_messages_are_signed_and_verified_in_pieces(core):
    for size in (1021, 1022, 1023, 5000):  # M' is two bytes longer
        sig = core().sign(DSA, DSA_SK, Stream(size, step=700), deterministic=True)
        assert sig == SOFTWARE.sign(DSA, DSA_SK, bytes(size), deterministic=True)
        assert core().verify(DSA, DSA_PK, Stream(size), sig)
        assert not core().verify(DSA, DSA_PK, Stream(size), b"\xff" * len(sig))


def test_a_message_is_streamed_in_constant_memory(core):
    core, size = core(), 3_000_000
    tracemalloc.start()
    try:
        sig = core.sign(DSA, DSA_SK, Stream(size), deterministic=True)
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()
    assert oracles.ML_DSA[DSA].verify(DSA_PK, bytes(size), sig)


@pytest.mark.parametrize("error", [OSError("unplugged"), KeyboardInterrupt()], ids=repr)
def test_an_interrupted_message_leaves_the_core_usable(core, error):
    with pytest.raises(type(error)):
        core().sign(DSA, DSA_SK, Stream(3000, error=error))
    assert core().verify(DSA, DSA_PK, b"", core().sign(DSA, None, b""))


def test_threads_can_share_a_core_or_have_their_own(core):
    with kumiko.Core("saber", power_up_seed=7) as other, ThreadPoolExecutor(4) as pool:
        cores = [core("saber"), other]
        digests = list(pool.map(lambda n: cores[n % 2].hash("SHA3-256", bytes(99 * n)), range(40)))
    assert digests == [hashlib.sha3_256(bytes(99 * n)).digest() for n in range(40)]
    with pytest.raises(CoreError, match="closed"):
        other.hash("SHA3-256", b"")


def test_the_waveform_and_the_toggle_count_agree(core, tmp_path):
    wave = tmp_path / "run.vcd"
    with kumiko.Core("saber", wave=wave, count_toggles=True) as traced:
        assert traced.hash("SHA3-256", b"abc") == core("saber").hash("SHA3-256", b"abc")
        assert traced.cycles == core("saber").cycles
        counted = traced.power_up().bus.toggles
        assert 24 * 400 < traced.toggles < counted
    text = wave.read_text()
    assert " s_axil_awaddr_i " in text
    values, toggles = {}, 0
    for vector, scalar, code in re.findall(r"^(?:b([01]+) |([01]))(\S+)$", text, re.MULTILINE):
        value = int(vector or scalar, 2)
        toggles += (values.get(code, value) ^ value).bit_count()
        values[code] = value
    assert toggles == counted
