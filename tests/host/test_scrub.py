# SPDX-License-Identifier: Apache-2.0
"""The sweep for secrets: what an operation leaves in the registers and RAMs of each profile.

Two cores run an operation on the same public data and different secrets. Whatever differs between
them afterwards depends on a secret, and only the held key and the results may.
"""

import hashlib
import random

import curve_oracle
import oracles
import pytest
from builds import each_build
from probed_core import SECRETIVE, ProbedCore

from kumiko.spec import schemes
from kumiko.spec.memory import REGIONS
from kumiko.spec.options import SERIAL
from kumiko.spec.profiles import resolve
from kumiko.spec.registers import Control, Error, Register, Status, Window

MORE = {"secretive": SECRETIVE, "PIP_SP": resolve("PIP_SP")}
MORE["crop"] = resolve("saber", multiplier="crop")
UNIFIED = resolve("unified")
# Key generation's matrix follows from its seed, and is public. It passes through these slots.
MATRIX_SLOTS = {
    ("ml-kem", False): range(12, 16),
    ("ml-dsa", False): range(7, 14),
    ("ml-kem", True): range(8),
    ("ml-dsa", True): range(5),
}
SERIAL_MATRIX_SLOTS = range(6, 8)


@pytest.fixture(scope="module", params=each_build("unified", more=MORE))
def cores(request):
    return [ProbedCore(request.param, seed) for seed in (1, 2)]


def noise(size, *seed):
    return random.Random(repr(seed)).randbytes(size)


def requests(core, alg, number):
    """Each operation on secrets that `number` picks: its name and its request."""
    scheme = schemes.scheme(alg)
    pk, common = core.keygen(alg, bytes(scheme.keygen_coins))
    coins = noise(scheme.keygen_coins, number)
    if isinstance(scheme, schemes.Saber):  # its matrix has a seed of its own
        coins = bytes(32) + coins[32:]
    _, own = core.keygen(alg, coins)
    yield "keygen", core.last_run[0]
    if isinstance(scheme, schemes.Signature):
        sk = common[:32] + own[32:]  # the same matrix
        # The first candidate passes on both cores, so that they end in the same state.
        by_cycles = {}
        for attempt in range(12):
            core.sign(alg, sk, noise(900, number), coins=noise(32, attempt))
            by_cycles[core.cycles] = core.last_run[0]
        yield "sign", by_cycles[min(by_cycles)]
        return
    core.encaps(alg, pk, noise(32, number))
    yield "encaps", core.last_run[0]
    s_bytes = scheme.sk_bytes - scheme.pk_bytes - 64
    sk = own[:s_bytes] + common[s_bytes:-32] + own[-32:]  # the same public key
    core.decaps(alg, sk, noise(scheme.ct_bytes))
    yield "decaps", core.last_run[0]


def agreement(core, alg, number):
    """A request whose scalar `number` picks. ML-KEM's half, and so its matrix, stays the same."""
    kem, scheme = curve_oracle.Kem(alg), schemes.lookup(alg)
    pk, sk = kem.keygen(noise(scheme.keygen_coins))
    ct, _ = kem.encaps(pk, noise(scheme.encaps_coins))
    scalar = noise(scheme.curve.size, number)
    sk = sk[: -len(scalar)] + scalar if scheme.curve.montgomery else scalar + sk[len(scalar) :]
    (core.decaps if kem.lattice else core.derive)(alg, sk, ct)
    return core.last_run[0]


def pairs(cores):
    """The algorithm, the operation, and a request for each core."""
    config = cores[0].config
    for alg in ("LightSaber", "FireSaber", "ML-KEM-512", "ML-KEM-1024", "ML-DSA-44"):
        if config.offers(schemes.scheme(alg).family, "keygen"):
            found = [list(requests(core, alg, n)) for n, core in enumerate(cores)]
            for (name, first), (_, second) in zip(*found, strict=True):
                yield alg, name, (first, second)
    for alg in ("P-256", "X25519MLKEM768", "SecP384r1MLKEM1024"):
        if alg in cores[0].algorithms:
            yield alg, "decaps", [agreement(core, alg, n) for n, core in enumerate(cores)]
    for alg, size in (("SHAKE256", 200), ("SHA2-512", 64)):
        if alg in cores[0].algorithms:
            for number, core in enumerate(cores):
                core.hash(alg, noise(1000, number), size)
            yield alg, "hash", [core.last_run[0] for core in cores]


def fix_masks(core):
    """Both cores get the same masks, which are no secret of the operation's."""
    if masks := core.power_up().masks:
        masks.draw = random.Random(0).randbytes
        masks.seed()


def start(core, request):
    core.zeroize()
    fix_masks(core)
    core.load(request)
    core.bus.write_word(Register.COMMAND, request.command)


def until_done(core):
    assert core.bus.run(10**6, until_interrupt=True)
    return Status.ERROR.of(core.bus.read_word(Register.STATUS))


def withdraw(core):
    core.bus.write_word(Register.PIECE, 0)
    assert any(not Status.SCRUBBING.of(core.bus.read_word(Register.STATUS)) for _ in range(300))


def overwrite_keys_and_public_results(core, request):
    """What may differ is made equal, through the bus and with no command."""
    fix_masks(core)
    sizes = {window: len(data) for window, data in request.inputs.items()} | request.results
    for window in sizes.keys() - {Window.COINS, Window.SHARED, Window.DIGEST}:
        core.power_up().fill(window, bytes(sizes[window] + -sizes[window] % 8))


def is_byte_memory(name):
    return ".u_core.u_memory." in name and name.endswith(".words_q")


def is_polynomial_memory(name):
    return (".u_ntt." in name or ".u_serial." in name) and name.endswith(".words_q")


def forget_what_is_revealed(core, alg):
    """A masked build reveals a key's public parts, to where no window reaches. These are zeroed.

    They are H(ek) or the public key, or rho, tr and t0, and the challenge c of a signature.
    """
    scheme = schemes.lookup(alg)
    if not core.config.masked or isinstance(scheme, schemes.Hash):
        return
    if isinstance(scheme, schemes.Signature):
        start, end = REGIONS["SIGN_SECRET"].base, REGIONS["SIGN_SECRET"].base + scheme.sk_bytes
        revealed = (start, start + 32), (start + 64, start + 128), (end - 416 * scheme.k, end)
    else:
        revealed = ((384 * scheme.k, scheme.sk_bytes - 32),)
    rams = sorted(filter(is_byte_memory, core.signals))  # they take the words in turn
    stored = len(core.signals[rams[0].replace("words_q", "rdata_o")])  # a word with its parity
    for first, limit in revealed:
        for row, ram in (divmod(word, len(rams)) for word in range(first // 8, limit // 8)):
            core.signals[rams[ram]][row * stored : (row + 1) * stored] = bytes(stored)
    for name, words in core.signals.items():
        if ".u_ball." in name and name.endswith(".words_q"):
            words[:] = bytes(len(words))


def differences(one, other, *but):
    """The signals that differ, apart from the count of cycles and those that `but` accepts."""
    counts = ("cycles", ".link_o", ".unused_link")
    return [
        name
        for name, value in one.signals.items()
        if bytes(value) != bytes(other.signals[name])
        and not any(part in name for part in counts)
        and not any(spared(name) for spared in but)
    ]


def differing_slots(one, other):
    config, found = one.config, set()
    rows = 256 // config.butterflies // (8 if config.ram_ports == 1 else 4)
    rows = 128 if config.meets(SERIAL) else rows
    for name in filter(is_polynomial_memory, one.signals):
        size = rows * len(one.signals[name.replace("words_q", "rdata_o")])
        words = bytes(one.signals[name]), bytes(other.signals[name])
        places = range(0, len(words[0]), size)
        found |= {at // size for at in places if words[0][at:][:size] != words[1][at:][:size]}
    return found


def test_nothing_secret_outlasts_an_operation_and_the_withdrawal_of_its_results(cores):
    for alg, operation, both in pairs(cores):
        what, masked = f"{alg} {operation}", cores[0].config.masked
        public_slots = MATRIX_SLOTS.get((schemes.lookup(alg).family, masked), ())
        public_slots = SERIAL_MATRIX_SLOTS if cores[0].config.meets(SERIAL) else public_slots
        for core, request in zip(cores, both, strict=True):
            start(core, request)
            assert core.bus.run(10**6, until_interrupt=True)
        if not masked:  # whose generator has run for another time
            assert differences(*cores, is_byte_memory, is_polynomial_memory) == [], what
        assert differing_slots(*cores) <= set(public_slots), what
        assert operation == "keygen" or not differing_slots(*cores), what

        for core, request in zip(cores, both, strict=True):
            results = {each: core.result(each, size) for each, size in request.results.items()}
            withdraw(core)
            for window in results.keys() & {Window.SHARED, Window.DIGEST}:
                assert not core.places(results[window]), what
            overwrite_keys_and_public_results(core, request)
            forget_what_is_revealed(core, alg)
        # Two public matrices take different times, in which the masks' generator has run on.
        spared = [lambda name: ".u_generator." in name] * (operation == "keygen")
        assert differences(*cores, is_polynomial_memory, *spared) == [], what


def test_nothing_secret_outlasts_an_abort(cores):
    for alg, operation, both in pairs(cores):
        for core, request in zip(cores, both, strict=True):
            start(core, request)
            core.bus.run(100 if operation == "hash" else 400)
            core.bus.write_word(Register.CONTROL, Control.ABORT())
            assert until_done(core) == Error.ABORTED
            overwrite_keys_and_public_results(core, request)
            forget_what_is_revealed(core, alg)
        # Two public matrices take different times, so key generations stop at different commands.
        spared = [lambda name: name.endswith(".commands_q")] * (operation == "keygen")
        assert differences(*cores, *spared) == [], f"{alg} {operation}"


@pytest.fixture
def core():
    """A new one for each test: results that another left would add to its cycles."""
    return ProbedCore(UNIFIED)


def run_raw(core, request):
    """As a host that never withdraws a result."""
    core.load(request)
    core.bus.write_word(Register.COMMAND, request.command)
    error = until_done(core)
    return error or {window: core.result(window, size) for window, size in request.results.items()}


def test_the_next_operation_clears_results_that_nobody_withdrew(core):
    pk, _ = core.keygen("ML-KEM-512", bytes(64))
    _, shared = core.encaps("ML-KEM-512", pk, noise(32))
    encaps, message = core.last_run[0], noise(1000)
    digest = core.hash("SHA3-512", message)
    hashing = core.last_run[0]
    assert run_raw(core, encaps)[Window.SHARED] == shared
    assert core.places(shared)
    assert run_raw(core, hashing)[Window.DIGEST] == digest
    assert core.places(digest) and not core.places(shared)
    assert run_raw(core, encaps)[Window.SHARED] == shared
    assert not core.places(digest, message)


@pytest.mark.parametrize("pause", [0, 1, 2, 5, 17, 60])
def test_a_withdrawal_gives_way_to_the_next_inputs(core, pause):
    first, second = noise(1000, 1), noise(1000, 2)
    recorded = []
    for message in (first, second):
        core.hash("SHA3-256", message)
        recorded.append(core.last_run[0])
    run_raw(core, recorded[0])
    core.bus.write_word(Register.PIECE, 0)
    core.bus.run(pause)
    assert run_raw(core, recorded[1])[Window.DIGEST] == hashlib.sha3_256(second).digest()


def test_an_abort_at_rest_is_short_and_clears_the_results(core):
    pk, _ = core.keygen("ML-KEM-512", bytes(64))
    _, shared = core.encaps("ML-KEM-512", pk, noise(32))
    run_raw(core, core.last_run[0])
    began = core.bus.now
    core.bus.write_word(Register.CONTROL, Control.ABORT())
    assert until_done(core) == Error.ABORTED
    assert core.bus.now - began < 50
    assert not core.places(shared)


@pytest.mark.parametrize(
    ("longer", "shorter"), [("ML-KEM-1024", "ML-KEM-512"), ("ML-DSA-87", "ML-DSA-44")]
)
def test_a_shorter_key_leaves_nothing_of_a_longer_one(core, longer, shorter):
    coins = bytes(schemes.scheme(shorter).keygen_coins)
    core.keygen(shorter, coins)
    request, cycles = core.last_run[0], core.cycles
    _, sk = core.keygen(longer, noise(len(coins)))
    assert core.places(sk[-32:])
    results = run_raw(core, request)
    assert not core.places(sk[-32:])
    assert tuple(results.values()) == oracles.Software().keygen(shorter, coins)
    assert core.bus.read_word(Register.CYCLES) == cycles


def test_a_key_that_one_word_has_dropped_is_cleared_by_an_abort(core):
    _, sk = core.keygen("ML-KEM-512", noise(64))
    core.bus.write(Window.KEM_SECRET, bytes(4))
    core.power_up().control(Control.ABORT())
    assert not core.places(sk[8:768], sk[-32:])


def test_a_bad_public_key_stays_bad_for_the_next_encapsulation(core):
    """A scrub must not turn the key that lasts between commands into one of zeros."""
    pk, _ = core.keygen("ML-KEM-512", bytes(64))
    core.encaps("ML-KEM-512", pk, noise(32))
    request = core.last_run[0]
    core.load(request)
    core.power_up().fill(Window.KEM_PUBLIC, b"\xff" * len(pk))
    for _ in range(2):
        core.power_up().fill(Window.COINS, coins := noise(32, 7))
        core.bus.write_word(Register.COMMAND, request.command)
        assert until_done(core) == Error.BAD_PUBLIC_KEY
        assert not core.places(coins)


def coefficients(core):
    """Every 24-bit element in the NTT's RAMs."""
    rams = (core.signals[name] for name in filter(is_polynomial_memory, core.signals))
    return {word >> at & 0xFFFFFF for ram in rams for word in ram.cast("Q") for at in (0, 24)}


def memory(core, *but):
    """The byte memory, with zeros for these regions."""
    image = bytearray(core.bus.read(Window.MEMORY, REGIONS["SIGNATURE"].end))
    for region in map(REGIONS.get, but):
        image[region.base : region.end] = bytes(region.size)
    return image


@pytest.mark.parametrize("alg", ["ML-KEM-512", "ML-DSA-44"])
def test_key_generation_leaves_only_the_keys_and_the_matrix(alg):
    core, scheme = ProbedCore(SECRETIVE), schemes.scheme(alg)
    pk, _ = core.keygen(alg, noise(scheme.keygen_coins))
    if alg in oracles.KEMS:
        matrix = oracles.KEMS[alg]._generate_matrix_from_seed(pk[-32:])
    else:
        matrix = oracles.ML_DSA[alg]._expand_matrix_from_seed(pk[:32])
    public = {each for row in matrix._data for entry in row for each in entry.coeffs}
    assert coefficients(core) <= public | {0}
    kind = "KEM" if alg in oracles.KEMS else "SIGN"
    assert not any(memory(core, f"{kind}_SECRET", f"{kind}_PUBLIC"))


def test_the_command_leaves_only_the_held_keys():
    core = ProbedCore(SECRETIVE)
    pk, sk = core.keygen("ML-KEM-512")
    ct, shared = core.encaps("ML-KEM-512", pk)
    core.scrub()
    assert memory(core).rstrip(b"\0") == sk.rstrip(b"\0")
    assert coefficients(core) == {0}
    assert core.decaps("ML-KEM-512", None, ct) == shared


@pytest.mark.full
def test_without_the_option_the_sweep_finds_secrets_until_the_command():
    cores = [ProbedCore(resolve("kem", scrub=False), seed) for seed in (1, 2)]
    for number, core in enumerate(cores):
        pk, _ = core.keygen("ML-KEM-512", bytes(64))
        assert core.places(core.encaps("ML-KEM-512", pk, noise(32, number))[1])
    assert differing_slots(*cores)
    for core in cores:
        core.scrub()
    assert differences(*cores) == []
