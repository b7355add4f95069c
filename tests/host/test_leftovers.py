# SPDX-License-Identifier: Apache-2.0
"""Zeroize, reset and power-up, judged by every signal and RAM word of the simulated core.

Two cores power up with different random contents and work on different secrets. Once both are
cleared they must be equal bit for bit, so nothing in them can depend on a secret.
"""

import random

import pytest
from probed_core import BUILDS, ProbedCore, complete, operations

from kumiko.kat import first_record
from kumiko.sim.bus import BusError
from kumiko.spec.profiles import resolve
from kumiko.spec.registers import Control, Register, Status, Window

LONG = 3000  # cycles; more than a wipe takes


def differences(one, other):
    return [
        name for name, value in one.signals.items() if bytes(value) != bytes(other.signals[name])
    ]


class Twins:
    def __init__(self, config, fault=None):
        self.cores = [ProbedCore(config, seed, fault) for seed in (1, 2)]
        self.operations = [operations(core, seed) for seed, core in enumerate(self.cores)]

    def assert_clean(self, when):
        for core in self.cores:
            for ram in core.rams():
                for part in (f"{ram}.words_q", f"{ram}.rdata_o"):
                    assert not bytes(core.signals[part]).strip(b"\0"), f"{part}, {when}"
        left = differences(*self.cores)
        assert not left, f"{when}: {left}"
        for core in self.cores:
            assert not Status.VALID.of(core.bus.read_word(Register.STATUS)), when
            assert core.bus.read_word(Register.KEYS) == 0, when
            for window in Window:
                if window == Window.MEMORY and core.config.debug_memory:
                    assert core.bus.read(window, 4096) == bytes(4096), when
                    continue
                with pytest.raises(BusError):
                    core.bus.read(window, 4)


@pytest.fixture(scope="module", params=BUILDS)
def twins(request):
    return Twins(request.param)


def zeroize(core):
    core.zeroize()


def zeroize_held(core):
    for _ in range(LONG // 3):
        core.bus.write_word(Register.CONTROL, Control.ZEROIZE())
    core.zeroize()


def zeroize_then_abort(core):
    core.bus.write_word(Register.CONTROL, Control.ZEROIZE())
    core.bus.run(100)
    core.power_up().control(Control.ABORT())


def reset(core):
    core.reset()


def reset_held(core):
    core.bus.reset(LONG)
    core.bus.run(100)  # and again, in the middle of the wipe
    core.reset()


def interrupt_everything(twins, clear, times, seed):
    rng = random.Random(seed)
    for pair in zip(*twins.operations, strict=True):
        name, length = pair[0][0], min(cycles for *_, cycles in pair)
        longest = max(cycles for *_, cycles in pair)
        moments = [rng.randrange(length) for _ in range(times)]
        for moment in (*moments, rng.choice([0, 1, 2, 3, length - 3, length - 2, longest + 5])):
            for core, (_, request, *_) in zip(twins.cores, pair, strict=True):
                core.load(request)
                core.bus.write_word(Register.COMMAND, request.command)
                core.bus.run(moment)
            assert differences(*twins.cores) or "self_test" in name  # which has no secret
            for core in twins.cores:
                clear(core)
            twins.assert_clean(f"{name}, cycle {moment}")

        for core, (_, request, results, cycles) in zip(twins.cores, pair, strict=True):
            outcome = core.power_up().run(request)
            assert (outcome.results, outcome.cycles) == (results, cycles), name


CLEARINGS = [zeroize, zeroize_held, zeroize_then_abort, reset, reset_held]


def only(*names):
    chosen = [each for each in BUILDS if each.id in names]
    return pytest.mark.parametrize("twins", chosen, indirect=True, scope="module")


@pytest.mark.parametrize("clear", [zeroize, reset])
def test_nothing_is_left_and_the_next_operation_is_right(twins, clear):
    interrupt_everything(twins, clear, times=1, seed=CLEARINGS.index(clear))


@only("unified", "secure")  # the other builds control a wipe as `unified` does
@pytest.mark.parametrize("clear", [zeroize_held, zeroize_then_abort, reset_held])
def test_nothing_is_left_by_a_clearing_that_is_held_or_cut_short(twins, clear):
    interrupt_everything(twins, clear, times=1, seed=CLEARINGS.index(clear))


@pytest.mark.full
@only("secretive", "saber", "saber-tiny", "kem", "kem-tiny")  # one for each arithmetic unit
@pytest.mark.parametrize("clear", [zeroize, reset])
def test_nothing_is_left_at_many_more_cycles(twins, clear):
    interrupt_everything(twins, clear, times=12, seed=100)


@pytest.mark.parametrize("clear", [zeroize, reset])
def test_nothing_is_left_of_a_transfer(twins, clear):
    """Inputs that end in the middle of a lane, and a result that has just been read."""
    draw = random.Random(1).randbytes
    only_verifies = twins.cores[0].config.operations == ("verify",)
    for size in (4, 8, 44):
        for core in twins.cores:
            core.hash("SHA3-512", draw(64))
            core.bus.write(Window.SIGNATURE if only_verifies else Window.COINS, draw(size))
            if core.config.programmable:
                core.bus.write(Window.PROGRAM, draw(2048))
            clear(core)
        twins.assert_clean(f"{size} bytes")
    for core in twins.cores:
        core.hash("SHA3-512", draw(64))
        clear(core)
    twins.assert_clean("after a read")


def test_power_up_contents_do_not_matter(twins):
    config = twins.cores[0].config
    cores = [ProbedCore(config, seed) for seed in (3, 4, 5)]
    for ram in cores[0].rams():
        assert len({core.at_power_up[f"{ram}.words_q"] for core in cores}) == len(cores)
    assert differences(*cores[:2]) == differences(*cores[1:]) == []
    for core in cores[:2]:
        assert operations(core, seed=0) == twins.operations[0]
    alg = complete(cores[2])[0]
    if alg in first_record.DIGESTS and "keygen" in config.operations:
        assert first_record.matches(cores[2], alg)


@pytest.mark.full
def test_the_inspection_finds_a_register_that_is_never_cleared():
    fault = "kumiko_sponge", "copy || swap || flush_i;", "copy || swap;"
    with pytest.raises(AssertionError, match=r"gen_copy\.lane_q"):
        interrupt_everything(Twins(resolve("saber"), fault), zeroize, times=1, seed=1)
