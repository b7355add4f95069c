# SPDX-License-Identifier: Apache-2.0
"""The model names what the core would hang on or leave undefined, and never crashes."""

import random

import pytest

from kumiko.asm import assemble
from kumiko.errors import InputError
from kumiko.model import Arguments, Machine, ProgramFault, machine
from kumiko.programs import rom_program

SHAKE = "hash shake128, 0, 8 | finish"
ONES = "unpack plain1, secret, 0"
FAULTS = [
    ("unified", "mul 0, 1, 2", "word 0 .mul 0, 1, 2.: slot 2 must be prepared"),
    ("unified", "prepare 1, 1 | ntt 0, 1", "word 1 .*slot 1 is prepared"),
    ("unified", "prepare 1, 1 | pack compress4, 0, 1", "slot 1 is prepared"),
    ("unified", "unpack z20, 1, 0 | ntt 1, 1", "another ring"),
    ("unified", "squeeze 0, 8", "needs a finished hash"),
    ("unified", f"{SHAKE} | absorb 0, 8", "not yet finished"),
    ("unified", f"{SHAKE} | sample uniform12, 0 | skip 8", "needs a finished hash"),
    ("unified", "hash sha3_256, 0, 8 | finish | squeeze 0, 40", "past the end of a sha3_256"),
    ("unified", "hash sha3_256, 0, 0 | absorb.host 0 | finish 1", "inside a lane"),
    ("unified", "unpack field1, encode, 0", "no pack takes"),
    ("unified", "unpack field1, encode, 0 | pack t1, 64, 0", "does not take"),
    ("unified", "pack usehint32, 0, 0", "needs a polynomial"),
    ("unified", "unpack field1, encode, 24 | pack usehint32, 0, 0", "its own input comes from"),
    ("unified", "copy 8, 0, 16", "only from below"),
    ("unified", "packhints 0, 64, 128, 80", "must not overlap"),
    ("unified", "jump 9", "word 9 is past the end"),
    ("unified", "again: jump again", "does not stop"),
    ("unified", f".word {11 << 59 | 1}", "no instruction assembles"),
    ("saber", "zero SIGN_SECRET, 8", "outside this build's memory"),
    ("saber", "unpack plain1, factor, 0", "one secret, then one factor"),
    ("saber", f"{ONES} | {ONES}", "one secret, then one factor"),
    ("saber", f"{ONES} | unpack plain1, last, 0", "the multiplier's sum"),
    ("saber", "pack round10, 0", "no finished sum"),
    ("saber", f"{SHAKE} | sample plain4, secret", "between -5 and 5"),
]


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setattr(machine, "MAX_STEPS", 2000)


@pytest.mark.parametrize(("profile", "lines", "message"), FAULTS)
def test_faults(profile, lines, message):
    words = assemble(f".ring kem | {lines} | stop ok".replace("|", "\n"), check=False)
    with pytest.raises(ProgramFault, match=message):
        Machine(profile).start(words, arguments=Arguments(input_length=3))


def test_unknown_names():
    with pytest.raises(InputError, match="KEM_SECRET"):
        Machine().read("KEY", 8)
    with pytest.raises(InputError, match="forward"):
        Machine().start([0], "encaps")


@pytest.mark.parametrize(("profile", "alg"), [("unified", "ML-DSA-44"), ("saber", "LightSaber")])
def test_damaged_words_give_a_status_or_a_fault(profile, alg):
    rng, outcomes = random.Random(1), set()
    program = rom_program(alg, Machine(profile).config)
    preamble = assemble(SHAKE.replace("|", "\n"), check=False)
    stop = assemble("stop ok")
    for _ in range(600):
        word = rng.choice(program) ^ 1 << rng.randrange(64)
        try:
            outcomes.add(Machine(profile).start([*preamble, word, *stop]))
        except ProgramFault:
            outcomes.add("fault")
    assert outcomes >= {"ok", "illegal_instruction", "fault"}
