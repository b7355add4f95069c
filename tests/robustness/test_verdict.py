# SPDX-License-Identifier: Apache-2.0
"""The verdict word: good only right after a good signature, whatever single bit is flipped."""

import oracles
import pytest
from probed_core import ProbedCore

from kumiko.spec.profiles import resolve
from kumiko.spec.registers import GOOD_VERDICT, Control, Register, Status, Window

ALG, SOFTWARE = "ML-DSA-44", oracles.Software()
PK, SK = SOFTWARE.keygen(ALG, bytes(32))
SIGNATURE = SOFTWARE.sign(ALG, SK, b"text", coins=bytes(32))


@pytest.fixture(scope="module")
def probed():
    return ProbedCore(resolve("unified"))


def verdict(core):
    return core.bus.read_word(Register.VERDICT)


@pytest.mark.parametrize(
    ("place", "word"),
    [
        (Window.SIGNATURE, 0),
        (Window.SIGN_PUBLIC, 0),
        (Window.MESSAGE, 0),
        (Register.PIECE, 0),
        (Register.COMMAND, 0),
        (Register.CONTROL, Control.ABORT()),
        (Register.CONTROL, Control.ZEROIZE()),
    ],
)
def test_the_word_ends_with_the_next_write(probed, place, word):
    assert probed.verify(ALG, PK, b"text", SIGNATURE)
    assert verdict(probed) == GOOD_VERDICT
    probed.bus.write_word(place, word)
    probed.bus.run(3000)
    assert verdict(probed) == 0


def test_no_other_ending_gives_the_word(probed):
    assert not probed.verify(ALG, PK, b"other", SIGNATURE)
    assert verdict(probed) == 0
    probed.sign(ALG, SK, b"text", coins=bytes(32))
    assert verdict(probed) == 0


def flip(core, suffix, bit=0):
    (name,) = (name for name in core.signals if name.endswith(suffix))
    core.signals[name][0] ^= 1 << bit


@pytest.mark.parametrize(
    "register", ["u_verdict.passed_q", "u_control.valid_q", "u_control.error_q", "u_control.done_q"]
)
def test_a_flipped_bit_after_a_rejection(probed, register):
    assert not probed.verify(ALG, PK, b"other", SIGNATURE)
    flip(probed, register)
    probed.bus.run(1)
    assert (verdict(probed) ^ GOOD_VERDICT).bit_count() >= 8
    probed.reset()


@pytest.mark.full
def test_a_lost_fail_flag_fools_status_and_not_the_word():
    fault = "kumiko_lifecycle", "status_o <= status_i;", "status_o <= StatusOk;"
    core = ProbedCore(resolve("unified", schemes="ml-dsa", operations="verify"), fault=fault)
    assert core.verify(ALG, PK, b"text", SIGNATURE)
    request = core.last_run[0]
    core.load(request)
    core.bus.write(Window.MESSAGE, bytes(8))
    core.bus.write_word(Register.COMMAND, request.command)
    assert core.bus.run(10**6, until_interrupt=True)
    assert Status.ERROR.of(core.bus.read_word(Register.STATUS)) == 0
    assert (verdict(core) ^ GOOD_VERDICT).bit_count() >= 8
    assert not core.verify(ALG, PK, b"other", SIGNATURE)
