# SPDX-License-Identifier: Apache-2.0
"""`kumiko faults` sorts runs rightly, and each defence of `secure` is what stops some fault."""

import json
import re
from contextlib import contextmanager

import pytest

from kumiko import CoreError, cli, export, paths
from kumiko.assess import faults, probe
from kumiko.assess.crew import Crew
from kumiko.assess.datapath import DATA
from kumiko.spec import masked
from kumiko.spec.profiles import resolve

FULL = pytest.mark.full
KEM = "ML-KEM-512"


def command(capsys, profile, *arguments):
    subject = f"--profile {profile} --alg {KEM} --operation decaps --json --jobs 1".split()
    return cli.main(["faults", *subject, *arguments]), json.loads(capsys.readouterr().out)


def test_a_short_campaign_on_secure(secure, capsys):
    status, report = command(capsys, "secure", "--runs", "16")
    assert (status, report["dangerous"], report["dangers"]) == (0, 0, [])
    assert sum(report[outcome] for outcome in faults.OUTCOMES) == 16
    assert report["kinds"]["skip"]["alarm"] == 4
    assert report["unchanged"] > 0


@FULL
def test_a_skip_gives_away_the_key_of_an_unmasked_build(capsys):
    status, report = command(capsys, "kem", "--runs", "200", "--kind", "skip")
    assert status == 1
    assert "the true key for an invalid ciphertext" in {each["why"] for each in report["dangers"]}
    assert command(capsys, "kem", "--runs", "200", "--kind", "skip", "--jobs", "2")[1] == report


@FULL
def test_no_control_fault_in_a_decapsulation_is_dangerous(secure):
    report = faults.run(secure, faults.Campaign(KEM, "decaps", 1000, kinds=["control"]), jobs=2)
    assert report["dangers"] == []


def register(model, ending):
    (found,) = (each for each in model.storage.registers if each.path.endswith(ending))
    return found


@contextmanager
def decapsulation(model):
    """Gives a function that flips one bit, so many cycles before the end."""
    with Crew(model, 1) as crew:
        bench = faults.Bench(crew, KEM, "decaps", seed=1)

        def strike(ending, early, bit=0, case=0):
            fault = faults.Fault(
                "control", register(model, ending), bit, bench.cycles - early, case
            )
            return bench.inject(crew.probes[0], fault)[0]

        yield strike


def test_the_defences_raise_the_alarm(secure):
    with decapsulation(secure) as strike:
        assert strike("u_core.u_sequencer.u_fetch.pc_q", 3000) == "alarm"
        assert strike("gen_side[0].u_control.running_q", 3000) == "alarm"
        assert strike("u_second.gen_ntt.u_ntt.u_storer.valid_o", 3000) == "alarm"
        assert strike("u_core.u_lifecycle.done_o", 3000) == "alarm"
        assert strike("u_core.u_lifecycle.units_flush_o", 3000) == "alarm"
        for flag in (0, 1):  # the other one still rejects
            assert strike(f"gen_flag[{flag}].u_flag.flag_o", 900) == "unchanged"


def test_an_alarm_zeroizes_and_stays(probed):
    def strike():
        probed.pins.run(500)
        state = probed.memory(register(probed.model, "u_generator.state_q"))
        state[:] = bytes(len(state))  # the masks would be zero from now on

    with pytest.raises(CoreError, match="noticed a fault"):
        probed.during(lambda core: core.keygen(KEM), strike)
    assert not any(any(probed.memory(ram)) for ram in probed.model.storage.rams)
    probed.core.zeroize()
    with pytest.raises(CoreError, match="noticed a fault"):
        probed.core.keygen(KEM)
    probed.core.reset()
    assert not masked.ALARM.of(probed.pins.read_word(masked.MASKS))
    probed.core.keygen(KEM)


@FULL
def test_without_the_alarm_dangerous_runs_appear():
    name = "rtl/bus/kumiko_host_masks.sv"
    text = export.sources(resolve("secure"))[name]
    assert text.count("fault && !wiping_i") == 1
    model = probe.model(resolve("secure"), {name: text.replace("fault && !wiping_i", "1'b0")})
    report = faults.run(model, faults.Campaign(KEM, "decaps", 300, kinds=["control", "skip"]), 2)
    assert report["dangerous_in_control"] > 0


def test_the_table_of_data_registers_names_only_what_exists():
    files = {path.stem: path for path in paths.rtl_dir().rglob("*.sv")}
    for module, names in DATA.items():
        words = re.findall(r"\w+", files[f"kumiko_{module}"].read_text())
        assert set(names.split()) <= set(words), module


@pytest.mark.parametrize("arguments", ["--runs 0", "--runs 5 --kind glitch"])
def test_bad_input_is_refused(arguments):
    assert cli.main(["faults", "--alg", KEM, "--operation", "decaps", *arguments.split()]) == 2
