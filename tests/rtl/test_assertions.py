# SPDX-License-Identifier: Apache-2.0
"""The RTL's assertions are on in the simulations and the proofs, and they fire."""

import ctypes
import random
import re

import prove
import pytest
from pins import Pins, RtlAssertion, planted, rtl

import kumiko
from kumiko import export
from kumiko.errors import CoreError
from kumiko.spec.profiles import resolve


@pytest.fixture
def fired(capfd):
    """Gives the label of the first assertion that has failed."""

    def label():
        ctypes.CDLL(None).fflush(None)
        return re.search(r"Assertion failed in [\w.\[\]]*?(\w+):", "".join(capfd.readouterr()))[1]

    return label


def traffic(dut):
    rng = random.Random(1)
    dut.reset()
    for _ in range(200):
        offers, takes = rng.random() < 0.6, rng.random() < 0.5
        dut.set(in_valid_i=offers, in_data_i=rng.getrandbits(8), out_ready_i=takes)
        dut.tick()


QUEUE_FAULTS = {
    "valid_stays": ("out_valid_o = !empty;", "out_valid_o = !empty && in_valid_i;"),
    "data_stays": ("push && tail ==", "in_valid_i && tail =="),
    "no_push_when_full": ("in_valid_i && in_ready_o;", "in_valid_i;"),
    "no_pop_when_empty": ("(out_valid_o && out_ready_i)", "(out_ready_i)"),
}


def test_a_sound_queue_raises_none():
    traffic(Pins("kumiko_fifo", rtl("prim")))


@pytest.mark.parametrize("label", QUEUE_FAULTS)
def test_a_fault_in_a_queue(fired, label):
    with pytest.raises(RtlAssertion):
        traffic(Pins("kumiko_fifo", planted(rtl("prim"), "kumiko_fifo", *QUEUE_FAULTS[label])))
    assert fired() == label


WIPE_WRITE, WIPE_READ = 1 << 13, 1 << 12  # above the address, in a wipe_t


@pytest.mark.parametrize(
    ("label", "swept", "misuse"),
    [
        ("wipe_reaches_the_last_word", 4, {}),
        ("write_within_depth", 5, {"we_i": 1, "waddr_i": 5}),
        ("read_within_depth", 5, {"re_i": 1, "raddr_i": 7}),
        ("one_port_one_access", 5, {"we_i": 1, "re_i": 1}),
    ],
)
def test_misuse_of_a_ram(fired, label, swept, misuse):
    ram = Pins("kumiko_ram", rtl("prim"), Width=8, Depth=5, Ports=1)
    with pytest.raises(RtlAssertion):
        for wipe in (*(WIPE_WRITE | address for address in range(swept)), WIPE_READ):
            ram.set(wipe_i=wipe)
            ram.tick()
        ram.set(wipe_i=0, **misuse)
        ram.tick()
    assert fired() == label


# Each breaks one block of a whole core, whose simulation must then stop at that assertion.
CORE_FAULTS = {
    "rom_waits_suffice": ("kumiko_execute", "waits_o   <= word_i.waits;", "waits_o   <= '0;"),
    "no_push_when_full": ("kumiko_queues", "ready_o  = (units_i & full) == '0;", "ready_o = 1;"),
    "wipe_reaches_the_last_word": ("kumiko_core", ".Words(WipeWords)", ".Words(WipeWords - 1)"),
}


@pytest.mark.full
@pytest.mark.parametrize("label", CORE_FAULTS)
def test_a_fault_in_a_whole_core(fired, monkeypatch, label):
    sources = planted(export.sources(resolve("saber")), *CORE_FAULTS[label])
    monkeypatch.setattr(export, "sources", lambda _: sources)
    with pytest.raises(CoreError, match="assertion"), kumiko.Core("saber") as core:
        core.keygen("Saber")
    assert fired() == label


def test_a_proof_refutes_an_assertion_of_the_rtl(tool, tmp_path):
    """The circuit is unchanged and the harness holds, so only that assertion can fail."""
    for program in prove.programs():
        tool(program)
    fault = prove.Fault("fifo_pointers", "assert (!(push_i && full_o));", "assert (!full_o);")
    assert prove.run(prove.load()["fifo-3"], tmp_path, fault) == "FAIL"
