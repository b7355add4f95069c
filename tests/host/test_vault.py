# SPDX-License-Identifier: Apache-2.0
"""The vault: what its commands do, and that a seed and its key never come back out."""

import random

import oracles
import pytest
import saber_oracle
from probed_core import SECRETIVE, ProbedCore

from kumiko import Core, InputError, KeyPort, RandomPort, Slot, export
from kumiko.asm import assemble
from kumiko.driver.protocol import Request
from kumiko.export import outline
from kumiko.sim.bus import BusError
from kumiko.spec import isa, registers, schemes
from kumiko.spec.profiles import resolve
from kumiko.spec.registers import (
    Coins,
    Command,
    Control,
    Error,
    Keys,
    Operation,
    Origin,
    Register,
    SlotInfo,
    Slots,
    Status,
    Window,
)
from kumiko.spec.tops import TOPS

KEM, DSA, SOFTWARE = "ML-KEM-512", "ML-DSA-44", oracles.Software()
SEEDS = {alg: random.Random(alg).randbytes(size) for alg, size in ((KEM, 64), (DSA, 32))}
KEYS = {alg: SOFTWARE.keygen(alg, seed) for alg, seed in SEEDS.items()}
CT, SS = SOFTWARE.encaps(KEM, KEYS[KEM][0], bytes(32))
COINS = bytes(range(32))


@pytest.fixture
def vault():
    """Slot 0 holds a KEM's seed, and slot 2 a signature scheme's."""
    core = ProbedCore(SECRETIVE)
    assert core.store_key(0, KEM, SEEDS[KEM]) == KEYS[KEM][0]
    assert core.store_key(Slot(2), DSA, SEEDS[DSA]) == KEYS[DSA][0]
    return core


def command(operation, alg=KEM, slot=0, flags=0):
    code = Command.ALGORITHM(isa.ALGORITHMS.index(alg))
    return Command.OPERATION(operation) | code | Command.SLOT(slot) | flags


def attempt(core, word, inputs=None):
    return core.power_up().run(Request(word, inputs or {})).error


def raw(core, word):
    """A command that no driver has looked at."""
    core.bus.write_word(Register.COMMAND, word)
    while Status.BUSY.of(status := core.bus.read_word(Register.STATUS)):
        core.bus.run(100)
    return Status.ERROR.of(status)


def secret_parts(alg):
    sk = KEYS[alg][1]
    return (sk[:768], sk[-32:]) if alg == KEM else (sk[32:64], sk[128:])


def test_a_slot_is_expanded_on_use_and_only_once(vault):
    message = bytes(3000)  # in several pieces
    signature = SOFTWARE.sign(DSA, KEYS[DSA][1], message, coins=COINS)
    uses = {
        KEM: lambda: vault.decaps(KEM, Slot(0), CT) == SS,
        DSA: lambda: vault.sign(DSA, Slot(2), message, coins=COINS) == signature,
    }
    for alg, use in uses.items():
        assert use()
        held = vault.cycles
        vault.keygen(alg, SEEDS[alg][::-1])
        expansion = vault.cycles
        assert use() and 0.8 * expansion < vault.cycles - held < 1.1 * expansion
        assert use() and vault.cycles == held


def test_an_expansion_never_answers_for_the_held_key(vault):
    vault.keygen(KEM)
    assert raw(vault, command(Operation.KEYGEN, flags=Command.USE_SLOT())) == Error.OK
    vault.bus.write(Window.CIPHERTEXT, CT)
    assert raw(vault, command(Operation.DECAPS)) == Error.NO_KEY
    assert raw(vault, command(Operation.CHECK_KEY, DSA)) == Error.NO_KEY
    assert vault.bus.read_word(Register.KEM_TAG) == 0


def test_an_empty_slot_can_be_locked(vault):
    assert raw(vault, command(Operation.LOCK_KEY, slot=1)) == Error.OK
    assert vault.bus.read_word(Register.SLOTS) == Slots.FILLED(0b101) | Slots.LOCKED(0b010)
    vault.bus.write(Window.COINS, SEEDS[KEM])
    assert raw(vault, command(Operation.STORE_KEY, slot=1)) == Error.LOCKED


def test_slot_info_names_each_seeds_algorithm(vault):
    vault.store_key(1, KEM)
    vault.erase_key(1)
    for slot, alg in ((0, KEM), (1, None), (2, DSA), (15, None)):
        vault.bus.write_word(Register.SLOT_INFO, SlotInfo.INDEX(slot))
        code = isa.ALGORITHMS.index(alg) if alg else 0
        assert vault.bus.read_word(Register.SLOT_INFO) == slot | SlotInfo.ALGORITHM(code)


def test_the_vaults_tag_lasts_until_a_slot_changes(vault):
    for word, lasts in (
        (command(Operation.KEYGEN, flags=Command.USE_SLOT()), True),
        (command(Operation.LOCK_KEY, slot=2), True),
        (command(Operation.STORE_KEY, slot=2), True),  # refused
        (command(Operation.DROP_KEY), True),
        (command(Operation.STORE_KEY), False),
        (command(Operation.ERASE_KEY), False),
    ):
        vault.bus.write_word(Register.VAULT_TAG, 7)
        vault.bus.write(Window.COINS, SEEDS[KEM])
        raw(vault, word)
        assert vault.bus.read_word(Register.VAULT_TAG) == 7 * lasts, hex(word)
    vault.bus.write_word(Register.VAULT_TAG, 7)
    vault.zeroize()
    assert vault.bus.read_word(Register.VAULT_TAG) == 0


def test_drop_key_clears_that_key_and_leaves_the_other_expansion(vault):
    sk = vault.keygen(KEM)[1]
    assert vault.places(sk[:768])
    assert raw(vault, command(Operation.DROP_KEY)) == Error.OK
    assert not vault.places(sk[:768], sk[-32:])
    assert Keys.SIGN_HELD.of(vault.bus.read_word(Register.KEYS))
    assert raw(vault, command(Operation.DROP_KEY, DSA)) == Error.OK
    assert not vault.places(*secret_parts(DSA))
    assert vault.decaps(KEM, Slot(0), CT) == SS


def test_the_held_key_is_never_taken_for_another_slots(vault):
    pk, sk = SOFTWARE.keygen(KEM, bytes(64))
    ct, ss = SOFTWARE.encaps(KEM, pk, bytes(32))
    vault.store_key(1, KEM, bytes(64))
    assert vault.decaps(KEM, Slot(0), CT) == SS
    assert vault.decaps(KEM, Slot(1), ct) == ss
    assert vault.decaps(KEM, Slot(0), CT) == SS
    assert vault.decaps(KEM, sk, ct) == ss
    assert vault.decaps(KEM, Slot(0), CT) == SS
    vault.store_key(0, KEM, bytes(64), replace=True)
    assert vault.decaps(KEM, Slot(0), ct) == ss


def test_every_length_of_seed_and_of_coins(vault):
    seed = random.Random(1).randbytes(96)
    pk = vault.store_key(1, "LightSaber", seed, pairwise=True)
    assert pk == saber_oracle.Saber().keygen("LightSaber", seed)[0]
    vault.keygen(KEM)
    assert vault.public_key("LightSaber", 1) == pk
    vault.check_key(KEM, Slot(0))

    vault.keygen("Dilithium2", seed[:32])
    expected = vault.sign("Dilithium2", None, b"", coins=seed[32:])
    vault.store_key(1, "Dilithium2", seed[:32], replace=True)
    vault.keygen(DSA)
    assert vault.sign("Dilithium2", Slot(1), b"", coins=seed[32:]) == expected


def test_refusals(vault):
    for call, message in (
        (lambda: vault.decaps(KEM, Slot(1), CT), "slot 1 holds no ML-KEM-512 key"),
        (lambda: vault.decaps(KEM, Slot(2), CT), "slot 2 holds no"),
        (lambda: vault.sign("ML-DSA-65", Slot(2), b""), "slot 2 holds no ML-DSA-65 key"),
        (lambda: vault.erase_key(1), "slot 1 is empty"),
        (lambda: vault.store_key(3, KEM), "slots 0 to 2"),
        (lambda: vault.store_key(0, KEM, bytes(32)), "64 bytes"),
        (lambda: vault.store_key(-1, KEM), "whole number"),
        (lambda: Slot("0"), "whole number"),
        (lambda: Core(lazy=True).store_key(0, KEM), "no vault"),
    ):
        with pytest.raises(InputError, match=message):
            call()
    vault.power_up().control(Control.ABORT())  # a refused command has left its inputs
    use = Command.USE_SLOT()
    for word, error in (
        (command(Operation.KEYGEN, flags=use | Command.EXPORT_KEY()), Error.UNKNOWN_COMMAND),
        (command(Operation.STORE_KEY, flags=Command.EXPORT_KEY()), Error.UNKNOWN_COMMAND),
        (command(Operation.KEYGEN, flags=use | Command.ORIGIN(Origin.RAM)), Error.UNKNOWN_COMMAND),
        (command(Operation.ENCAPS, flags=use), Error.UNKNOWN_COMMAND),
        (command(Operation.KEYGEN, slot=1), Error.UNKNOWN_COMMAND),
        (command(Operation.STORE_KEY), Error.MISSING_INPUT),
        (command(Operation.DECAPS, flags=use), Error.MISSING_INPUT),
        (command(Operation.STORE_KEY, flags=Command.COINS(Coins.KEY_PORT)), Error.NOT_BUILT),
        *((command(Operation.KEYGEN, slot=n, flags=use), Error.NOT_BUILT) for n in (3, 4, 8)),
    ):
        assert attempt(vault, word) == error, hex(word)
    assert vault.decaps(KEM, Slot(0), CT) == SS


def test_erasing_leaves_nothing_of_the_slot_and_all_of_the_others(vault):
    assert vault.decaps(KEM, Slot(0), CT) == SS
    assert vault.places(SEEDS[KEM]) and vault.places(*secret_parts(KEM))
    vault.erase_key(0)
    assert vault.places(SEEDS[KEM], *secret_parts(KEM)) == set()
    assert vault.bus.read_word(Register.SLOTS) == Slots.FILLED(0b100)
    with pytest.raises(InputError, match="holds no"):
        vault.decaps(KEM, None, CT)
    assert vault.bus.read_word(Register.KEYS) & Keys.SIGN_HELD()
    assert vault.public_key(DSA, 2) == KEYS[DSA][0]


def test_a_shorter_seed_leaves_nothing_of_a_longer_one(vault):
    vault.store_key(0, DSA, bytes(32), replace=True)
    assert not [name for name in vault.places(SEEDS[KEM]) if ".u_seeds." in name]
    with pytest.raises(InputError, match="holds no"):
        vault.decaps(KEM, None, CT)


def test_a_lock_lasts_until_reset_and_zeroize_still_erases(vault):
    vault.lock_key(0)
    for change in (lambda: vault.erase_key(0), lambda: vault.store_key(0, KEM)):
        with pytest.raises(InputError, match="slot 0 is locked"):
            change()
    assert vault.decaps(KEM, Slot(0), CT) == SS
    vault.zeroize()
    assert vault.places(*SEEDS.values(), *secret_parts(KEM), *secret_parts(DSA)) == set()
    assert vault.bus.read_word(Register.SLOTS) == Slots.LOCKED(1)
    with pytest.raises(InputError, match="slot 0 is locked"):
        vault.store_key(0, KEM)
    vault.store_key(1, KEM, SEEDS[KEM])
    vault.reset()
    assert vault.state() == ProbedCore(SECRETIVE, seed=2).state()


def test_self_tests_and_scrubs_leave_the_slots_alone(vault):
    vault.self_test(KEM)
    vault.scrub()
    assert vault.bus.read_word(Register.KEYS) == 0
    assert all(".u_seeds." in n or "slot_word" in n for n in vault.places(*SEEDS.values()))
    assert vault.decaps(KEM, Slot(0), CT) == SS
    assert vault.public_key(DSA, 2) == KEYS[DSA][0]


def test_no_address_shows_a_slots_secrets_before_during_or_after_its_use(vault):
    """Only the registers and the valid results answer at all, so no secret can hide in a sweep."""
    space, first = 1 << registers.ADDRESS_BITS, max(Register) + 8

    def sweep(addresses):
        found = {}
        for address in addresses:
            try:
                found[address] = vault.bus.read(address, 4)
            except BusError:
                continue
        secrets = b"".join((*SEEDS.values(), *secret_parts(KEM), *secret_parts(DSA)))
        assert not [word for word in found.values() if 0 not in word and word in secrets]
        return {address for address in found if address >= first}

    raw(vault, command(Operation.KEYGEN, DSA, 2, Command.USE_SLOT()))
    everywhere = range(0, space, 4)
    samples = [*range(0, first, 4), *Window, *range(Window.MEMORY, Window.MEMORY + 32768, 1024)]
    assert sweep(everywhere) == set(range(Window.SIGN_PUBLIC, Window.SIGN_PUBLIC + 1312, 4))
    vault.keygen(KEM)
    vault.bus.write(Window.CIPHERTEXT, CT)
    vault.bus.write_word(Register.COMMAND, command(Operation.DECAPS, flags=Command.USE_SLOT()))
    while (shown := sweep(samples)) == set():
        pass
    assert shown == {Window.SHARED} and vault.bus.read(Window.SHARED, 32) == SS
    assert sweep(everywhere) == set(range(Window.SHARED, Window.SHARED + 32, 4))


def test_a_program_runs_only_after_the_slots_secrets_have_left_the_memory(vault):
    copier = assemble("copy DIGEST, KEM_SECRET, 768\nstop ok")
    _, own = vault.keygen(KEM)  # covers the expansion, but the vault has been used
    assert Keys.VAULT_USED.of(vault.bus.read_word(Register.KEYS))
    for origin in (Origin.RAM, Origin.HOST):
        word = command(Operation.SELF_TEST, flags=Command.ORIGIN(origin))
        assert attempt(vault, word) == Error.LOCKED
    with vault.program(copier):
        assert vault.hash("SHAKE128", b"", 768) == own[:768]
    vault.decaps(KEM, Slot(0), CT)
    with vault.program(copier):
        assert vault.hash("SHAKE128", b"", 768) == bytes(768)
        with pytest.raises(InputError, match="cannot use a slot"):
            vault.decaps(KEM, Slot(0), CT)
    assert not any(vault.bus.read(Window.MEMORY + 8192, 4896))


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.full)])
def test_an_abort_leaves_a_slot_whole_or_empty(vault, step):
    outcomes = set()
    for delay in range(0, 280, step):
        vault.bus.write(Window.COINS, SEEDS[KEM])
        vault.bus.write_word(Register.COMMAND, command(Operation.STORE_KEY, slot=1))
        vault.bus.run(delay)
        vault.power_up().control(Control.ABORT())
        assert Status.ERROR.of(vault.bus.read_word(Register.STATUS)) == Error.ABORTED
        filled = Slots.FILLED.of(vault.bus.read_word(Register.SLOTS)) >> 1 & 1
        outcomes.add(filled)
        if filled:
            assert vault.public_key(KEM, 1) == KEYS[KEM][0]
            vault.erase_key(1)
        (seeds,) = (ram for ram in vault.rams() if ram.endswith(".u_seeds"))
        assert not any(vault.signals[f"{seeds}.words_q"][128:256])
    assert outcomes == {0, 1}
    assert vault.decaps(KEM, Slot(0), CT) == SS


def test_an_abort_drops_the_word_that_is_on_its_way(vault):
    """The sweep starts at once, and its zeros share the mover's way into the memory."""
    (word,) = (view for name, view in vault.signals.items() if name.endswith(".u_mover.word_q"))
    moving = []
    for delay in range(120, 126):  # each step of a word that goes into the slot
        vault.bus.write(Window.COINS, SEEDS[KEM])
        vault.bus.write_word(Register.COMMAND, command(Operation.STORE_KEY, slot=1))
        vault.bus.run(delay)
        moving.append(any(word))
        vault.bus.write_word(Register.CONTROL, Control.ABORT())
        assert not any(word), delay
        vault.power_up().control(Control.ABORT())  # waits for the sweep
    assert any(moving)


@pytest.mark.full
def test_no_secret_stays_in_the_dma_engine_or_behind_a_side_port():
    config = resolve("unified", schemes="ml-kem", key_slots=1, scrub=True)
    core, (pk, sk) = ProbedCore(config, top="axi"), KEYS[KEM]
    ct, ss = SOFTWARE.encaps(KEM, pk, COINS)
    for job, result in (
        (lambda: core.keygen(KEM, SEEDS[KEM]), (pk, sk)),
        (lambda: core.encaps(KEM, pk, COINS), (ct, ss)),
        (lambda: core.encaps(KEM, pk, RandomPort(COINS)), (ct, ss)),
        (lambda: core.decaps(KEM, sk, ct), ss),
        (lambda: core.store_key(0, KEM, KeyPort(SEEDS[KEM])), pk),
    ):
        assert job() == result
        found = core.places(SEEDS[KEM], COINS, ss, *secret_parts(KEM))
        assert found and {name for name in found if not name.endswith(".words_q")} == set()
        assert all(".u_core.u_memory." in name or ".u_seeds." in name for name in found)
    core.tamper()
    assert core.places(SEEDS[KEM], COINS, ss, *secret_parts(KEM)) == set()


@pytest.mark.parametrize("top", TOPS)
def test_every_top_has_the_vault_that_was_asked_for(top):
    module = TOPS[top].module
    for slots, expected in ((0, []), (3, [3 * 128])):
        sources = export.sources(resolve("saber", key_slots=slots), module)
        rams = [ram for ram in outline.elaborate(module, sources).rams if "u_seeds" in ram.instance]
        assert [ram.width * ram.depth // 8 for ram in rams] == expected


@pytest.mark.full
@pytest.mark.parametrize(
    ("profile", "options"),
    [("unified-fast", {"key_slots": 16}), ("unified", {"key_slots": 1, "schemes": "ml-kem"})],
)
def test_other_builds(profile, options):
    with Core(profile, **options) as core:
        last = core.config.key_slots - 1
        for scheme in (each for each in schemes.SCHEMES if each.name in core.algorithms):
            seed = random.Random(scheme.name).randbytes(scheme.keygen_coins)
            pk = core.store_key(last, scheme.name, seed, replace=True)
            assert pk == core.keygen(scheme.name, seed)[0]
            if isinstance(scheme, schemes.Signature):
                assert core.verify(scheme.name, pk, b"", core.sign(scheme.name, Slot(last), b""))
            else:
                ct, ss = core.encaps(scheme.name, pk)
                assert core.decaps(scheme.name, Slot(last), ct) == ss
        core.erase_key(last)
