# SPDX-License-Identifier: Apache-2.0
"""The manual's figures say what the RTL does."""

import hashlib
import json
import tomllib
from pathlib import Path

import pytest
from kyber_py.ml_kem import ML_KEM_512

import kumiko
from kumiko.spec import isa
from kumiko.spec.registers import (
    Command,
    Control,
    Events,
    Operation,
    Piece,
    Register,
    Status,
    Window,
)

ROOT = Path(__file__).parents[2]
FIGURES = ROOT / "docs" / "figures"


def columns(name):
    """A waveform as {lane: value} for each column. A lane of accesses is None between them."""
    lanes = {}
    for lane in filter(None, json.loads((FIGURES / f"{name}.json").read_text())["signal"]):
        labels, values = iter(lane.get("data", ())), []
        for mark in lane["wave"]:
            known = {"0": 0, "1": 1, "z": None}
            values.append(values[-1] if mark in ".|" else known.get(mark, mark))
            if isinstance(values[-1], str):
                values[-1] = next(labels)
        lanes[lane["name"]] = values
    return [dict(zip(lanes, each, strict=True)) for each in zip(*lanes.values(), strict=True)]


def replay(name, written, expected):
    """Makes each column's access, with the next of `written` or `expected`, and compares the rest.

    A column without an access lets time pass: until the interrupt if it shows one, else a little.
    """
    written, expected = iter(written), iter(expected)
    with kumiko.Core("unified") as core:
        bus = core.power_up().bus
        for number, column in enumerate(columns(name)):
            write, read = column.pop("host writes"), column.pop("host reads")
            if write in Window.__members__:
                bus.write(Window[write], next(written))
            elif write == "resume":
                bus.write_word(Register.CONTROL, Control.RESUME())
            elif write:
                bus.write_word(Register[write], next(written))
            elif read:
                data = next(expected)
                assert bus.read(Window[read], len(data)) == data
            else:
                bus.run(100_000 if column["irq_o"] else 100, until_interrupt=True)
            irq, status = bus.run(8), bus.read_word(Register.STATUS)
            found = {
                lane: getattr(Status, lane.removeprefix("STATUS.").upper()).of(status)
                for lane in column.keys() - {"irq_o"}
            }
            assert found | {"irq_o": irq} == column, f"column {number}"
    assert [*written, *expected] == []


def command(operation, alg):
    return Command.OPERATION(operation) | Command.ALGORITHM(isa.ALGORITHMS.index(alg))


def test_the_waveform_of_a_command():
    pk, coins = ML_KEM_512.key_derive(bytes(64))[0], bytes(range(32))
    shared, ciphertext = ML_KEM_512._encaps_internal(pk, coins)
    encaps = command(Operation.ENCAPS, "ML-KEM-512")
    replay("command", [pk, coins, encaps, Events.ATTENTION(), coins, encaps], [ciphertext, shared])


def test_the_waveform_of_a_streamed_message():
    first, last = b"a" * 1024, b"b" * 1000
    digest = hashlib.shake_256(first + last).digest(2048)
    output = Piece.OUTPUT_LENGTH(1024)
    written = [first, Piece.INPUT_LENGTH(1024) | Piece.MORE_INPUT()]
    written += [command(Operation.HASH, "SHAKE256")]
    written += [last, Piece.INPUT_LENGTH(1000) | output | Piece.MORE_OUTPUT(), output]
    replay("message", written, [digest[:1024], digest[1024:]])


@pytest.mark.parametrize("part", ["frames", "boxes"])
def test_the_block_diagram_names_modules_that_exist(part):
    plan = tomllib.loads((FIGURES / "blocks.toml").read_text())
    named = {each["module"] for each in plan[part] if "module" in each}
    assert named and named <= {path.stem for path in (ROOT / "rtl").rglob("*.sv")}
