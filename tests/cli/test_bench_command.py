# SPDX-License-Identifier: Apache-2.0
"""`kumiko bench`, and the arithmetic behind its columns."""

import json
from pathlib import Path
from xml.etree import ElementTree

import oracles
import pytest

from kumiko import ToolError
from kumiko.bench import host, merit
from kumiko.bench.cycles import first_attempt
from kumiko.bench.floors import floors
from kumiko.driver.timeline import UNITS, WAITING, Timeline
from kumiko.spec import measured, schemes
from kumiko.spec.profiles import PROFILES, resolve


@pytest.mark.parametrize(
    ("profile", "alg", "expected"),
    [
        ("saber", "Saber", (2304, 3072, 3840)),
        ("saber-fast", "Saber", (576, 768, 960)),
        ("saber-tiny", "Saber", (9216, 12288, 15360)),
        ("unified", "Saber", (8832, 11264, 15232)),
        ("unified", "ML-KEM-768", (2496, 3104, 4384)),
        ("hybrid", "ML-KEM-768", (2496, 3104, 4384)),
        ("unified-fast", "ML-DSA-65", (2368, 7392, 3456)),
    ],
)
def test_floors(profile, alg, expected):
    assert floors(resolve(profile), schemes.scheme(alg)) == expected


def test_floors_without_pairs():
    unpaired = resolve("unified", paired=False)
    assert floors(unpaired, schemes.scheme("ML-KEM-768")) == (3840, 4672, 6848)


@pytest.mark.parametrize("alg", ["ML-DSA-44", "ML-DSA-65", "Dilithium2"])
def test_first_attempt_agrees_with_the_oracles_loop(monkeypatch, alg):
    oracle, attempts, verdicts = (oracles.ML_DSA | oracles.DILITHIUM)[alg], [], set()
    expand = oracle._expand_mask_vector
    monkeypatch.setattr(oracle, "_expand_mask_vector", lambda *a: attempts.append(1) or expand(*a))
    monkeypatch.setattr(oracle, "random_bytes", bytes)
    _, sk = oracle.keygen()
    for message in (bytes([number]) for number in range(12)):
        attempts.clear()
        sig = oracle.sign(sk, message)
        verdicts.add(len(attempts) == 1)
        assert first_attempt(schemes.signature(alg), sk, message, sig) == (len(attempts) == 1)
    assert verdicts == {True, False}


def test_timeline_arithmetic():
    waiting, working = 0b00100_00000, 0b00100_00100
    timeline = Timeline([0, waiting, working, working, waiting, working, 0, 0])
    assert timeline.runs("arith") == [(2, 2), (5, 1)]
    assert timeline.runs("arith", WAITING) == [(1, 1), (4, 1)]
    assert timeline.gaps("arith") == [(0, 2), (4, 1), (6, 2)]
    assert timeline.busy() == dict.fromkeys(UNITS, 0) | {"arith": 3 / 8}
    assert "arith    .##.#\n" in timeline.text(step=1)
    assert "arith   .#5\n" in timeline.text(step=2)


def test_report(kumiko, core):
    report = json.loads(kumiko("bench --profile saber --alg saber --keys 1 --json").out)
    keygen = report["results"][0]
    core("saber").keygen("Saber")
    assert (keygen["cycles"], keygen["floor"]) == (core("saber").cycles, 2304)
    assert len(core("saber").timeline) == keygen["cycles"] < keygen["total_cycles"]
    assert 2304 / keygen["cycles"] - 0.001 <= keygen["busy"]["arith"] <= 1
    ratios = {row["design"]: row["ratio"] for row in keygen["published"]}
    assert ratios["Sinha Roy and Basso"] == round(keygen["cycles"] / 5453, 3)
    (merit,) = report["merit"]
    total = sum(row["cycles"] for row in report["results"])
    assert merit["ours"]["lut_cycles"] == total * measured.of("saber", "fpga")["lut"]
    period = measured.of("saber", "asic")["period_with_ram_ns"]
    assert merit["ours"]["time_us"] == pytest.approx(total * period / 1000, abs=0.01)
    exchange = report["saber_exchange"]["saber"]
    assert 0 < exchange["cpu_seconds"] < 1  # wall time would depend on what else runs
    assert 5 < exchange["megabytes"] < 300


def test_the_strongest_peers_in_time_and_area_x_time():
    peers = {
        each.design: each for each in merit.theirs("ML-KEM-768", ["keygen", "encaps", "decaps"])
    }
    assert peers["Truong et al."].time_us == pytest.approx(6030 / 300)
    assert peers["Nguyen et al."].lut_cycles == 7600 * 12_300
    assert peers["Fan et al. (second-hand)"].lut_cycles == pytest.approx(13_800 * 28.7 * 210)
    assert merit.ours("changed", resolve("saber", macs=512), {"keygen": 1}).lut_cycles is None


def test_a_build_that_only_verifies(kumiko):
    build = "--profile boot" if "boot" in PROFILES else "--set operations=verify"
    report = json.loads(kumiko(f"bench {build} --alg ML-DSA-44 --keys 1 --json").out)
    (row,) = report["results"]
    assert (row["operation"], row["published"][0]["cycles"]) == ("verify", 3290)
    assert report["merit"][0]["published"][0]["cycles"] == 3290
    steps = json.loads(kumiko(f"demo {build} --json").out)["steps"]
    assert [(step["operation"], step["ok"]) for step in steps] == [("verify", True)] * 2


@pytest.mark.full
def test_every_profile_is_measured_by_default(kumiko):
    shown = kumiko("bench --alg LightSaber --keys 1").out
    assert shown.count("\nProfile ") == shown.count("of Aikata et al.") == 5


def test_timeline_files(kumiko):
    for name in ("t.svg", "t.png", "t.txt"):
        kumiko("bench --profile saber --alg LightSaber --keys 1 --timeline", name)
    assert "saber, LightSaber decaps" in "".join(ElementTree.parse("t.svg").getroot().itertext())
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")
    assert "##########" in Path("t.txt").read_text()


def test_openssl_column(kumiko):
    try:
        host.openssl_version()
    except ToolError as error:
        pytest.skip(str(error))
    report = json.loads(kumiko("bench --profile unified --alg mlkem512 --openssl --json").out)
    assert len(report["results"]) == 3
    for row in report["results"]:
        assert row["break_even_mhz"] == pytest.approx(row["total_cycles"] / row["openssl_us"], 0.02)


@pytest.mark.parametrize(
    "options",
    ["--alg SHA3-255", "--profile saber --alg ML-KEM-512", "--keys 0", "--timeline t.gif"],
)
def test_bad_options(kumiko, options):
    kumiko(f"bench {options}", status=2)
