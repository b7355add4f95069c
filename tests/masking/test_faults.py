# SPDX-License-Identifier: Apache-2.0
"""`kumiko faults` sorts runs rightly, and each defence of `secure` is what stops some fault."""

import itertools
import json
import random
import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from masked_inputs import DSA, FULL, KEM, data, keys
from oracles import ML_DSA

from kumiko import CoreError, cli
from kumiko.assess import faults, injection, inputs, netlist
from kumiko.assess.datapath import DATA
from kumiko.assess.hosts import Hosts
from kumiko.assess.injection import Fault
from kumiko.assess.swarm import Job, bits_of
from kumiko.spec import isa
from kumiko.spec.profiles import resolve
from kumiko.spec.registers import Command, Operation, Piece, Register, Window
from kumiko.support import paths

HASH = "SHA3-256"
OPERATIONS = [(KEM, each) for each in ("keygen", "encaps", "decaps")]
OPERATIONS += [(DSA, each) for each in ("keygen", "sign", "verify")]


@pytest.fixture(scope="module")
def once(tool):
    """`secure` without `recompute`."""
    tool("yosys")
    return Hosts(netlist.of(resolve("secure", recompute=False)))


@cache
def bench_of(hosts, alg, operation, **how):
    return faults.Bench(hosts, inputs.subject(hosts.swarm.netlist.config, alg, operation, **how))


@contextmanager
def without(hosts, alarms):
    """In this block, these flip-flops stay at zero."""
    registers = hosts.swarm.netlist.registers.items()
    slices = [n for path, bits in registers if re.search(alarms, path) for n in bits]
    assert slices
    hosts.swarm.force(zeroed=slices)
    try:
        yield
    finally:
        hosts.swarm.force()


def dangers(hosts, bench, strikes):
    verdicts = bench.injector.verdicts(hosts, strikes)
    return Counter(why for outcome, why in verdicts if outcome == "dangerous")


def some(bench, kind, targets="", count=400):
    aimed = (each for each in bench.faults([kind]) if re.search(targets, each.signal))
    return list(itertools.islice(aimed, count))


def command(capsys, arguments):
    status = cli.main(["faults", "--json", "--jobs", "1", *arguments.split()])
    return status, json.loads(capsys.readouterr().out)


# ---- The command


def test_a_short_campaign_on_secure(secure, capsys):
    status, report = command(capsys, f"--profile secure --alg {HASH} --operation hash --runs 900")
    assert (status, report["dangerous_inside"]) == (0, 0)
    assert sum(report[outcome] for outcome in injection.OUTCOMES) == 900
    assert report["kinds"].keys() == set(faults.KINDS) - {"aimed"}
    assert report["kinds"]["skip"]["alarm"] > 100
    assert report["unchanged"] > 0
    # A flip on the way changes the message or the digest, and is counted apart.
    assert report["dangerous"] >= report["kinds"]["transit"]["dangerous"] > 0


@FULL
def test_a_skip_gives_away_the_key_of_an_unmasked_build(capsys, tool, monkeypatch):
    tool("yosys")
    campaign = f"--profile kem --alg {KEM} --operation decaps --runs 1200 --kind skip"
    status, report = command(capsys, campaign)
    assert status == 1
    found = {each["why"] for each in report["dangers"]}
    assert {"the true key for an invalid ciphertext", "a wrong secret"} <= found
    assert command(capsys, f"{campaign} --jobs 2")[1] == report

    one_pass, passes = injection.Injector.one_pass, []

    def interrupted(injector, hosts, left):
        passes.append(len(left))
        if len(passes) == 2:
            raise KeyboardInterrupt
        return one_pass(injector, hosts, left)

    monkeypatch.setattr(injection.Injector, "one_pass", interrupted)
    with pytest.raises(KeyboardInterrupt):
        faults.run(netlist.of(resolve("kem")), faults.Campaign(KEM, "decaps", 1200, 1, ["skip"]))
    assert command(capsys, campaign)[1] == report
    assert passes[2] == passes[1] < passes[0]


@FULL
def test_a_reused_copy_gives_the_verdict_of_a_whole_run(once, monkeypatch):
    bench = bench_of(once, KEM, "encaps")
    strikes = [each for kind in ("control", "data", "ram") for each in some(bench, kind, count=120)]
    quick = bench.injector.verdicts(once, strikes)
    monkeypatch.setattr(injection.Injector, "_review", lambda *_: {})
    assert bench.injector.verdicts(once, strikes) == quick
    assert {each.outcome for each in quick} >= {"unchanged", "alarm", "dangerous"}


@FULL
@pytest.mark.parametrize("top", ["axi", "apb", "ahb", "wishbone"])
def test_every_top_is_driven_through_its_own_port(tool, capsys, top):
    tool("yosys")
    subject = f"--profile boot --top {top} --alg {HASH} --operation hash"
    # The DMA engine's buffers are mostly empty, so only one flip in 200 meets data there.
    status, report = command(capsys, f"{subject} --runs 4000 --kind port --kind transit")
    assert (status, report["top"]) == (0, top)
    assert report["kinds"]["port"]["unchanged"] > 0
    assert "a wrong digest" in {each["why"] for each in report["dangers"]}


@pytest.mark.parametrize(
    "arguments",
    [
        *("--runs 0", "--runs 5 --kind glitch", "--runs 5 --checked", "--runs 5 --top uart"),
        *("--runs 5 --key slot", "--runs 5 --key lost"),
    ],
)
def test_bad_input_is_refused(arguments):
    assert cli.main(["faults", "--alg", KEM, "--operation", "decaps", *arguments.split()]) == 2


def test_the_table_of_data_registers_names_only_what_exists():
    files = {path.stem: path for path in paths.rtl_dir().rglob("*.sv")}
    for module, names in DATA.items():
        words = re.findall(r"\w+", files[f"kumiko_{module}"].read_text())
        assert set(names.split()) <= set(words), module


# ---- What `recompute` stops


def test_only_the_comparison_of_two_runs_stops_flips_in_data(hosts):
    bench = bench_of(hosts, HASH, "hash")
    strikes = some(bench, "data", r"u_units\.u_hash\.", 200)
    assert not dangers(hosts, bench, strikes)
    with without(hosts, r"u_flag\.flag_o"):
        assert dangers(hosts, bench, strikes)["a wrong digest"] > 20


@FULL
@pytest.mark.parametrize(("alg", "operation"), OPERATIONS)
def test_no_fault_inside_is_dangerous(secure, alg, operation):
    campaign = faults.Campaign(alg, operation, 1000, seed=2, kinds=faults.INSIDE)
    assert faults.run(secure, campaign)["dangers"] == []


def flips_of_the_held_key(bench):
    (path,) = {each.signal for each in some(bench, "data", r"side\[0\]\.u_lanes\.lane_o", 1)}
    return [Fault("data", path, cycle % 64, cycle, cycle % 8) for cycle in range(0, 1600, 5)]


def aimed_at(register):
    def flips(bench):
        found = (each for path, each in bench.aimed.items() if path.endswith(register))
        return list(itertools.chain(*found))[:500]

    return flips


# The subject, the flips, and what one of them gives without `recompute`.
CHOSEN = {
    "a message's bit": (DSA, "verify", aimed_at("u_public.rd_data_o"), "a forgery"),
    "the re-encryption": (
        *(KEM, "decaps", aimed_at("u_back.kept_q")),
        "the true key for an invalid ciphertext",
    ),
}


@FULL
@pytest.mark.parametrize("name", CHOSEN)
def test_a_chosen_flip_is_silent_only_without_recompute(hosts, once, name):
    alg, operation, flips, danger = CHOSEN[name]
    bench = bench_of(once, alg, operation)
    assert dangers(once, bench, flips(bench))[danger]
    bench = bench_of(hosts, alg, operation)
    outcomes = {each.outcome for each in bench.injector.verdicts(hosts, flips(bench))}
    assert "alarm" in outcomes
    assert outcomes <= {"unchanged", "alarm"}


@FULL
def test_a_flip_damages_the_held_key_only_without_its_parity(hosts, once):
    """Every masked build carries a key's parity through its refresh, so that must be off too."""
    bench, danger = bench_of(once, KEM, "decaps"), "a key that misbehaves later"
    flips = flips_of_the_held_key(bench)
    with without(once, r"\.u_lanes\.u_\w+\.fault_o"):
        assert dangers(once, bench, flips)[danger]
    assert not dangers(once, bench, flips)[danger]
    assert not dangers(hosts, bench_of(hosts, KEM, "decaps"), flips)


# ---- The other defences. `recompute` would stand in for most of them, so it is off.

# By defence: the flip-flops that report for it, and the kind and targets of the faults it stops.
DEFENCES = {
    "shadow sequencer": (r"u_shadow_sequencer\.fault_o", "skip", ""),
    "shadow units": (r"u_shadow_units\.fault_o", "control", r"u_units\.u_(hash|decode|encode)\."),
    "shadow host": (r"u_shadow_host\.fault_o", "control", r"u_subsystem\.u_host\."),
    "second ARITH": (r"u_arith\.fault_o", "control", r"u_arith\.u_share0\."),
    "shadow control": (r"u_shadow_control\.fault_o", "control", r"u_engine\.u_control\."),
    "state codes": (r"u_code\.fault_o", "control", r"u_lifecycle\.|u_loads\.|u_memory\.u_public\."),
    "parity": (r"(u_check|u_parity)\.fault_o", "data", r"\.rdata_o"),
}


@FULL
@pytest.mark.parametrize("defence", DEFENCES)
def test_without_a_defence_dangerous_runs_appear(once, defence):
    alarms, kind, targets = DEFENCES[defence]
    bench = bench_of(once, KEM, "encaps")
    strikes = some(bench, kind, targets)
    assert not dangers(once, bench, strikes)
    with without(once, alarms):
        assert dangers(once, bench, strikes)


@FULL
def test_the_shadow_sees_a_beat_that_differs_only_in_its_slot(hosts):
    """No handshake changes. The comparison of two runs would see the result, so it is off."""
    bench, flags = bench_of(hosts, KEM, "encaps"), r"u_flag\.flag_o"
    flips = some(bench, "control", r"u_units\.u_decode\.cut_job_q", 100)
    strikes = [replace(each, bit=0) for each in flips]  # the lowest bit of the slot
    with without(hosts, flags):
        assert not dangers(hosts, bench, strikes)
    with without(hosts, rf"{flags}|u_shadow_units\.fault_o"):
        assert dangers(hosts, bench, strikes)


@FULL
def test_the_watchdog_ends_the_hangs_that_the_shadows_would_have_seen(once):
    """It is a second line: with the shadows in place, no single fault has got as far."""
    bench, shadows = bench_of(once, KEM, "encaps"), r"u_shadow_(units|sequencer)\.fault_o"
    strikes, hangs = some(bench, "control", r"u_units\.u_(hash|decode|encode)\."), []
    for alarms in (shadows, rf"{shadows}|u_masks\.waited_q"):
        with without(once, alarms):
            hangs.append(dangers(once, bench, strikes)["no end in time"])
    assert hangs[0] < hangs[1]


@pytest.mark.parametrize("targets", [r"u_units\..*_req_o", pytest.param("", marks=FULL)])
def test_no_control_flip_spoils_a_transfer(hosts, targets):
    """The units are flushed while the host fills the first piece, and while it reads the digest."""
    bench = bench_of(hosts, HASH, "hash")
    course, every = bench.courses[0], some(bench, "control", count=bench.targets("control"))
    cycles = [-100, *range(course.working[-1] + 8, course.span.stop, 8)[:2]]
    chosen = [each for each in every if re.search(targets, each.signal)]
    assert chosen
    assert not dangers(hosts, bench, [replace(e, cycle=int(c)) for e in chosen for c in cycles])


def test_the_ports_parity_ends_the_hangs_of_an_idle_bus(hosts):
    bench = bench_of(hosts, HASH, "hash")
    ports = some(bench, "port", r"^u_port\.(\w+_full|reads|writes)_q", 40)
    strikes = [replace(each, cycle=100) for each in ports]
    assert not dangers(hosts, bench, strikes)
    swarm, parity = hosts.swarm, hosts.swarm.netlist.slices("u_port.parity_q")
    flip = swarm.flip
    with pytest.MonkeyPatch.context() as patch:  # a second flip makes the parity fit
        patch.setattr(swarm, "flip", lambda n, copy: [flip(e, copy) for e in (n, *parity)])
        assert dangers(hosts, bench, strikes)


@FULL
def test_either_flag_alone_still_rejects(once):
    bench = bench_of(once, KEM, "decaps")
    invalid = [n for n, case in enumerate(bench.injector.scenario.cases) if case.valid]
    cycles = range(bench.cycles - 2000, bench.cycles, 8)

    def flips(flag):
        (flag,) = some(bench, "control", rf"gen_flag\[{flag}\]\.u_flag\.flag_o", 1)
        return [replace(flag, cycle=c, case=n) for c, n in zip(cycles, itertools.cycle(invalid))]

    assert not dangers(once, bench, flips(0) + flips(1))
    with without(once, r"gen_flag\[1\]\.u_flag\.flag_o"):
        assert dangers(once, bench, flips(0))["the true key for an invalid ciphertext"]


@FULL
def test_the_second_check_of_z_holds_back_what_the_flags_let_through(once):
    """It is a second line, so both flags are out. Almost half of all attempts have a large z."""
    oracle, (_, sk) = ML_DSA[DSA], keys(DSA)

    def signing(coins):
        return lambda core: core.sign(DSA, sk, inputs.MESSAGE, coins=coins)

    def large_z_released(alarms):
        with without(once, alarms):
            once.start({copy: signing(bytes([copy]) * 32) for copy in range(16)})
            signatures = [each for each in once.finish().values() if isinstance(each, bytes)]
        assert signatures
        zs = [oracle._unpack_sig(signature)[1] for signature in signatures]
        return sum(z.check_norm_bound(oracle.gamma_1 - oracle.beta) for z in zs)

    flags = r"u_flag\.flag_o"
    assert large_z_released(flags) == 0 < large_z_released(rf"{flags}|encode\.fail_o")


@FULL
def test_the_pairwise_check_stops_faults_in_data(once):
    """It takes cycles of its own, so the same flips are used with it and without it."""
    plain, checked = (bench_of(once, KEM, "keygen", checked=each) for each in (False, True))
    strikes = some(plain, "data", r"u_arith\.")
    assert dangers(once, checked, strikes).total() < dangers(once, plain, strikes).total() / 2


# ---- The alarm


def test_no_wrong_word_leaves_before_a_shadows_alarm(hosts):
    """The host reads a digest in a burst, and keeps the words of refused reads too."""
    swarm, size = hosts.swarm, 32
    address = swarm.netlist.slices("u_subsystem.u_host.u_windows.host_addr_o")
    hashing = Command.OPERATION(Operation.HASH) | Command.ALGORITHM(isa.ALGORITHMS.index(HASH))

    def read(core):
        bus, digest = core.power_up().bus, np.zeros(size, np.uint8)
        bus.write_word(Register.PIECE, Piece.OUTPUT_LENGTH(size))
        bus.write_word(Register.COMMAND, hashing)
        bus.run(100_000, until_interrupt=True)
        began.append(swarm.now)
        bus._do(Job.READ, Window.DIGEST, digest, size)
        return digest.view(np.uint32)

    def wrong_and_withheld_words():
        began.clear()
        hosts.start(dict.fromkeys(range(24), read))
        while not began:
            hosts.advance(swarm.now + 1)
        for copy in range(1, 24):
            swarm.flip(address[copy % 2], copy)
            hosts.advance(swarm.now + 1)
        words = np.array([each for _, each in sorted(hosts.check().items())])
        return ((words != words[0]) & (words != 0)).sum(), (words == 0).sum()

    began = []
    wrong, withheld = wrong_and_withheld_words()
    assert wrong == 0 < withheld
    with without(hosts, r"u_shadow_host\.fault_o"):
        assert wrong_and_withheld_words()[0] > 0


def test_an_alarm_zeroizes_and_stays_until_reset(hosts):
    swarm, reset = hosts.swarm, hosts.swarm.netlist.pin("rst_ni")

    def work(core):
        with pytest.raises(CoreError, match="noticed a fault"):
            core.keygen(KEM)
        assert not any(bits_of(each).any() for each in swarm.rams.values())
        core.zeroize()
        with pytest.raises(CoreError, match="noticed a fault"):
            core.keygen(KEM)
        for _ in ("falls", "rises"):
            swarm.state[reset] ^= ~np.uint64(0)
            swarm.run(2)
        core.reset()
        return core.keygen(KEM, data(64))

    hosts.mask_with(0, random.Random(1))
    hosts.begin({0: work})
    swarm.run(500)
    swarm.state[swarm.netlist.slices("u_generator.state_q")] = 0  # the masks would stay zero
    assert hosts.finish() == {0: keys(KEM)}
