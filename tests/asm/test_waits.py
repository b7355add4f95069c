# SPDX-License-Identifier: Apache-2.0
"""The waits that the assembler gives to a ROM program, whose core compares no addresses.

In simulation, the assertion `rom_waits_suffice` compares each with the hazards that do occur.
"""

import pytest

from kumiko.asm import analysis, assemble

SHAKE = "hash shake128, COINS, 32\nfinish\n"


def waits(source):
    """What the instruction that is labelled `here` waits for."""
    lines = [line for line in source.splitlines() if line]
    (at,) = (number for number, line in enumerate(lines) if "here:" in line)
    words = assemble(".algorithm ML-KEM-512\n" + "\n".join([*lines, "stop ok"]))
    return analysis.waits(tuple(words))[at]


LOAD_0, LOAD_1 = "unpack modq12, 0, KEM_PUBLIC\n", "unpack modq12, 1, KEM_PUBLIC\n"
CASES = {
    "read after write": (LOAD_0 + "here: ntt 2, 0", {"decode": 1}),
    "write after write": (LOAD_0 + "here: ntt 0, 2", {"decode": 1}),
    "write after read": ("ntt 2, 0\nhere: " + LOAD_0, {"arith": 1}),
    "read after read": ("ntt 2, 0\nhere: pack modq12, KEM_PUBLIC, 0", {}),
    "other slots": (LOAD_0 + "here: ntt 2, 1", {}),
    "the same unit": ("ntt 2, 0\nhere: ntt 3, 2", {}),
    "an older command": (LOAD_0 + LOAD_1 + "here: ntt 2, 0", {"decode": 2}),
    "the younger of two": (LOAD_0 + LOAD_1 + "here: mul 2, 0, 1", {"decode": 1}),
    "the oldest in a queue": (LOAD_0 + LOAD_1 * 3 + "here: ntt 2, 0", {"decode": 4}),
    "one that has left its queue": (LOAD_0 + LOAD_1 * 4 + "here: ntt 2, 0", {}),
    "two units": (
        LOAD_0 + "ntt 1, 0\nhere: pack modq12, KEM_PUBLIC, 1",
        {"decode": 1, "arith": 1},
    ),
    "the last lane": (LOAD_0 + "here: zero KEM_PUBLIC + 376, 8", {"decode": 1}),
    "the next lane": (LOAD_0 + "here: zero KEM_PUBLIC + 384, 8", {}),
    "a source": (SHAKE + "squeeze MU, 32\nhere: copy SHARED, MU, 32", {"hash": 1}),
    "a sample takes a place in HASH": (
        SHAKE + "sample uniform12, 0\nhere: zero COINS, 8",
        {"hash": 3},
    ),
    "the host's length is unknown": (
        "hash shake128, COINS, 0\nabsorb.host MESSAGE\nhere: zero MESSAGE + 1016, 8",
        {"hash": 1},
    ),
    "a barrier": (LOAD_0 + "barrier\nhere: ntt 2, 0", {}),
    "an index": (LOAD_1 + "set i, 1\nhere: ntt 4, 0[i]", {"decode": 1}),
    "the last turn of a loop": (
        "here: " + LOAD_0 + "ntt 2, 0\nloop i, 2, here",
        {"arith": 1},
    ),
    "the stricter side of a branch": (
        LOAD_0 + "bflag pairwise, here\n" + LOAD_1 + "here: ntt 2, 0",
        {"decode": 1},
    ),
    "the stricter of two callers": (
        f"{LOAD_0}{LOAD_1}call here\n{LOAD_0}call here\nstop ok\nhere: ntt 2, 0\nret",
        {"decode": 1},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_instruction_waits_for_the_youngest_conflict(case):
    source, expected = CASES[case]
    assert waits(source) == expected


def test_usage_follows_only_the_paths_that_can_be_taken():
    source = ".algorithm ML-KEM-512\ntop: ntt 1[j], 0\nloop j, 3, top\nbflag pairwise, more\n"
    words = assemble(source + "stop ok\nmore: ntt 9, 0\nstop ok")
    plain = analysis.usage(words, "keygen", flags_off=["pairwise"])
    assert (plain.pcs, plain.slots, max(plain.index_limits)) == ({0, 1, 2, 3}, 4, 2)
    assert analysis.usage(words, "keygen").slots == 10
