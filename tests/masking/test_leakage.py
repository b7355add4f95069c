# SPDX-License-Identifier: Apache-2.0
"""`kumiko leakage` finds no leak in `secure`, finds one wherever there is one, and counts right."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from kumiko import cli, export
from kumiko.assess import leakage, probe
from kumiko.assess.tally import Tally
from kumiko.spec.profiles import resolve

FULL = pytest.mark.full
KEM, DSA = "ML-KEM-512", "ML-DSA-44"


def command(capsys, *arguments):
    status = cli.main(["leakage", "--json", "--jobs", "1", *map(str, arguments)])
    return status, json.loads(capsys.readouterr().out or "null")


def test_a_short_run_finds_no_leak(secure, capsys, tmp_path):
    subject = f"--profile secure --alg {KEM} --operation decaps".split()
    status, report = command(capsys, *subject, "--traces", 70, "-o", tmp_path)
    assert (status, report["leaks"], report["replayed"]) == (0, False, [])
    assert 3 < report["max_t"] < report["threshold"]
    assert report["bits"] > sum(each.bits for each in secure.storage.registers)
    stored = json.loads((tmp_path / "leakage.json").read_text())
    assert {len(row) for row in stored.pop("t_by_cycle").values()} == {report["cycles"]}
    assert stored == report
    page = (tmp_path / "leakage.html").read_text()
    assert "No leak was found" in page
    assert report["worst"][0]["signal"] in page


def test_with_masks_off_it_leaks(secure, capsys):
    subject = f"--profile secure --alg {KEM} --operation keygen --masks-off".split()
    status, report = command(capsys, *subject, "--traces", 60)
    assert (status, report["leaks"]) == (1, True)
    assert report["max_t"] > report["threshold"]


@FULL
@pytest.mark.parametrize(
    ("alg", "operation"),
    [(KEM, "keygen"), (KEM, "encaps"), (KEM, "decaps"), (DSA, "keygen"), (DSA, "sign")],
)
def test_no_operation_leaks(secure, alg, operation):
    report = leakage.run(secure, leakage.Test(alg, operation, 300), jobs=2)
    assert not report["leaks"], report["worst"][:5]


@FULL
def test_an_unmasked_build_leaks_its_verdict():
    report = leakage.run(probe.model(resolve("kem")), leakage.Test(KEM, "decaps", 100))
    assert report["leaks"]
    assert max(report["t_by_cycle"]["BYTES"]) > report["threshold"]
    assert max(report["t_by_cycle"]["sequencer"]) == 0


@FULL
def test_one_register_that_holds_both_shares_in_turn_is_found():
    """Its values are uniform. Only its toggles leak."""
    name = "rtl/masked/kumiko_masked_unit.sv"
    planted = """
  logic turn_q, spy_q;
  always_ff @(posedge clk_i) turn_q <= !flush_i && !turn_q;
  always_ff @(posedge clk_i) spy_q <= lanes[turn_q][0];
endmodule"""
    text = export.sources(resolve("secure"))[name].replace("endmodule", planted)
    model = probe.model(resolve("secure"), {name: text})
    report = leakage.run(model, leakage.Test(KEM, "keygen", 300), jobs=2)
    assert report["leaking_signals"] == 1
    assert report["worst"][0]["signal"].endswith("spy_q")
    assert report["worst"][0]["test"] in ("toggle", "distance")


def welch(fixed, varied):
    spread = fixed.var(axis=0, ddof=1) + varied.var(axis=0, ddof=1)
    difference = abs(fixed.mean(axis=0) - varied.mean(axis=0))
    return difference / np.sqrt(np.maximum(spread, 1 / len(fixed)) / len(fixed))


def test_the_counters_give_the_t_of_the_whole_traces(probed):
    """The same traces are counted, and are kept whole for NumPy."""
    cycles, count = 120, 9
    signals = [
        e for e in probed.model.storage.registers if ".u_unit.gen_side[0].u_lanes." in e.path
    ]
    words, none = probed.words(signals), probed.words(())

    def trace(group, number, hook):
        probed.core.reset()
        probed.mask_with(random.Random(number))
        coins = random.Random(number * group).randbytes(64)
        probed.observe(lambda core: core.keygen(KEM, coins), hook)

    def watched(group, number):
        rows = []
        trace(group, number, lambda: rows.append(probed.watch(words, cycles)))
        return rows[0]

    tally, kept = Tally(watched(0, 99), count, 1 << 26), [[], []]
    for number in range(2 * count):
        group = number % 2
        kept[group].append(watched(group, number))
        trace(group, number, lambda g=group: tally.count(probed, words, g, none, none))
    by_part, peaks = tally.judge(probed, np.zeros(len(words), np.uint32))

    bits = np.array(kept)[..., None] >> np.arange(64, dtype=np.uint64) & np.uint64(1)
    values, toggles = bits[:, :, 1:], bits[:, :, 1:] ^ bits[:, :, :-1]
    expected = [welch(*each.astype(float)).max(axis=-1) for each in (values, toggles)]
    expected += [welch(*each.sum(axis=-1).astype(float)) for each in (values, toggles)]
    assert np.max(expected) > 2
    assert np.allclose(peaks["t"].T, np.max(expected, axis=1), rtol=1e-4)
    assert np.allclose(by_part[0], np.max(expected, axis=(0, 2)), rtol=1e-4)


@FULL
def test_memory_workers_and_an_interruption_do_not_change_the_report(monkeypatch):
    model, test = probe.model(resolve("kem")), leakage.Test(KEM, "encaps", 60)
    whole = leakage.run(model, test)
    small = replace(test, memory=1 << 25)
    assert leakage.run(model, small, jobs=2)["t_by_cycle"] == whole["t_by_cycle"]

    batch, batches = leakage._Run._batch, []

    def counted(run, *arguments):
        batches.append(arguments[1])
        run.crew.interrupted = len(batches) == 2
        return batch(run, *arguments)

    monkeypatch.setattr(leakage._Run, "_batch", counted)
    with pytest.raises(KeyboardInterrupt):
        leakage.run(model, test)
    assert leakage.run(model, test) == whole
    assert batches == list(range(0, 60, 10))


def test_the_threshold_grows_with_the_tests_and_falls_with_the_traces():
    assert leakage.threshold(10**7, 10**6) == pytest.approx(6.47, abs=0.01)
    assert leakage.threshold(10**9, 10**6) == pytest.approx(7.13, abs=0.01)
    assert leakage.threshold(5 * 10**9, leakage.MIN_TRACES) < leakage.MIN_TRACES / 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (f"--alg {KEM} --operation sign --traces 100", "must be one of keygen, encaps, decaps"),
        (f"--alg {DSA} --operation verify --traces 100", "no secret"),
        (f"--alg {KEM} --operation decaps --traces 10", "at least 60"),
        (f"--alg {KEM} --operation decaps --traces 100 --jobs 0", "--jobs"),
        (f"--alg {KEM} --operation decaps --traces 100 --memory 1", "16 MB"),
        ("--alg Saber --operation decaps --traces 100 --profile secure", "not in this build"),
        ("--alg SHAKE128 --operation keygen --traces 100", "hash function"),
    ],
)
def test_bad_input_is_refused(capsys, arguments, complaint):
    assert cli.main(["leakage", *arguments.split()]) == 2
    assert complaint in capsys.readouterr().err
