# SPDX-License-Identifier: Apache-2.0
"""Synthesis that flattens and merges leaves every shadow register, and both shares, apart."""

import csv
import re
import subprocess
from collections import defaultdict

import numpy as np
import pytest
from masked_inputs import FULL

from kumiko import export
from kumiko.assess import netlist, schedule
from kumiko.export import outline, scripts
from kumiko.spec.profiles import resolve
from kumiko.support import paths

# Registers that may be merged only with others of the same place.
PLACE = re.compile(
    r".*?\.u_shadow_\w+(\.u_delay)?|.*\.u_share[01]|.*\.gen_side\[[01]\]|.*\.u_code"
    r"|.*\.u_(generates|propagates|carry|or|worth|blinded|public_\w+)(?=\.)|.*\.gen_share\[[01]\]"
)
# The registers in which the shares meet by design: chi's cross terms, and the cells that join them.
MEETINGS = r"\.cross_q$|\.u_(blinded|public_\w+)\.value_o$"
# These hold public values, or a share that crosses to the other's logic with a fresh mask.
NEUTRAL = r"\.u_twiddles\.|\.u_worth\.(blinded|random)_q$|\.crossed_q$"


def merged(gates):
    """The groups of places that have a flip-flop in common, unless it is a constant."""
    constant = constants(gates)
    places = defaultdict(set)
    for path, slices in gates.registers.items():
        for each in set(slices) - constant:
            places[each].add(found[0] if (found := PLACE.match(path)) else "an original")
    return {tuple(sorted(each)) for each in places.values() if len(each) > 1}


def spread(gates, marks):
    """For each slice of the state, the OR of the marks on all that its next value is made from."""
    program, size = gates.program, len(marks)
    to_next, count = map(int, program.sizes)
    found, rows = [*marks, *[0] * (count - size)], (program.gates // schedule.SLICE_BYTES).tolist()
    ends = np.cumsum(program.runs[:, 1]).tolist()
    for first, end, gate, _ in program.tasks[: program.group_of[0]].tolist():
        if gate == schedule.LATCH:
            found[first] = found[first + to_next]
        elif gate != schedule.PLAIN:
            for a, b, c, out in rows[gate : ends[end - 1]]:
                found[out] = found[a] | found[b] | found[c]
    return np.array(found[to_next : to_next + size])


def constants(gates):
    """The flip-flops that take a constant, at once or down a pipeline."""
    read_ports = {f"{ram.path}.rdata_o" for ram in gates.rams}  # no gate drives these
    registers = (e for e in gates.signals if e.kind in ("control", "data"))
    spans = (range(e.first, e.first + len(e.bits)) for e in registers if e.path not in read_ports)
    flops = {each for span in spans for each in span}
    found, known = {netlist.ZERO, netlist.ONE}, set()
    while found != known:
        known = found
        varies = spread(gates, [int(n not in known) for n in range(len(gates.program.group_of))])
        found = known | {each for each in flops if not varies[each]}
    assert len(found) < len(flops) / 100
    return found


def share_of(signal, bit):
    """1 or 2 for a flip-flop that holds share 0 or share 1, and otherwise 0."""
    path = signal.path
    if signal.kind != "data" or re.search(NEUTRAL, path):
        return 0
    if named := re.search(r"(?:\.u_share|\.gen_side\[|\.gen_share\[)([01])", path):
        return 1 << int(named[1])
    paired = re.search(r"\.u_gadgets\.u_(count|adder)\.|\.u_or\.|\.fresh_q$", path)
    return 1 << 2 * bit // signal.element if paired else 0  # the low half is share 0


def mixing(gates):
    """The registers whose logic takes bits of both shares."""
    marks = [0] * len(gates.program.group_of)
    for signal in gates.signals:
        marks[signal.first : signal.first + len(signal.bits)] = (
            share_of(signal, bit) for bit in signal.bits
        )
    assert min(marks.count(1), marks.count(2)) > 3000
    reached = spread(gates, marks)
    return {e.path for e in gates.signals if 3 in reached[e.first : e.first + len(e.bits)]}


def check(gates):
    shadows = {found[0] for e in gates.signals if (found := re.search(r"u_shadow_\w+", e.path))}
    assert len(shadows) == 5
    assert merged(gates) == set()
    meeting = mixing(gates)
    assert {path for path in meeting if not re.search(MEETINGS, path)} == set()
    assert all(any(re.search(each, e) for e in meeting) for each in MEETINGS.split("$|"))


def test_shadows_and_shares_stay_apart_in_the_netlist_that_is_assessed(secure):
    check(secure)


def synthesized(monkeypatch, edit=lambda text: text):
    """The usual steps follow Yosys' whole word-level flow, and ABC restructures the logic."""
    steps = [each.replace("+strash;", "+strash;dch;") for each in netlist._STEPS]
    monkeypatch.setattr(netlist, "_STEPS", ["synth -flatten -nofsm -nordff -run :fine", *steps])
    sources = export.sources(resolve("secure"))
    return netlist.of(resolve("secure"), {name: edit(text) for name, text in sources.items()})


@FULL
def test_they_stay_apart_through_yosys_own_flow(tool, monkeypatch):
    tool("yosys")
    check(synthesized(monkeypatch))


@FULL
def test_without_the_marks_they_do_not(tool, monkeypatch):
    tool("yosys")
    gates = synthesized(monkeypatch, lambda text: re.sub(r"\(\* keep[^*]*\*\)", "", text))
    found = merged(gates)
    assert any("u_shadow" in place for each in found for place in each)
    assert any("u_generates" in place for each in found for place in each)


def test_every_gadget_and_shadow_is_marked_and_listed():
    shape = outline.elaborate(export.TOP, export.sources(resolve("secure")))
    listed = csv.DictReader(scripts.files(export.TOP, shape)["synth/kept.csv"].splitlines())
    modules = {row["module"] for row in listed}
    folders = (paths.rtl_dir() / each for each in ("lockstep", "units/masked/gadgets"))
    wanted = {path.stem for folder in folders for path in folder.glob("*.sv")}
    assert wanted - modules == {"kumiko_shadow_delay"}  # it lies within each shadow
    assert {"kumiko_arith", "kumiko_share_lanes"} <= modules


@pytest.mark.parametrize(
    ("vendor", "commands", "synthesis"),
    [
        ("vivado", ["-keep_equivalent_registers -no_lc", "DONT_TOUCH true MODULE"], "opt_design"),
        ("genus", ["merge_flops false", "MODULE .ungroup_ok false"], "syn_generic"),
        (
            "dc",
            ["register_merging false", "set_boundary_optimization MODULE false"],
            "compile_ultra",
        ),
    ],
)
def test_each_vendors_script_keeps_them(tool, tmp_path, vendor, commands, synthesis):
    """The tools are not here. A query gives its pattern, and every command prints its words."""
    (tmp_path / "files.f").write_text("top.sv\n")
    (tmp_path / "synth").mkdir()
    shape = outline.Outline([], [outline.Port("clk_i", 1, True)], {"u_a": "one", "u_b": "other"})
    for name, text in scripts.files("top", shape).items():
        (tmp_path / name).write_text(text)
    stand_in = f"""
        proc unknown args {{ puts $args; regsub {{.* }} [lindex $args end] {{}} }}
        set env(KUMIKO_LIBRARY) cells.lib
        rename source really; proc source args {{}}
        if {{[catch {{really synth/{vendor}.tcl}} error]}} {{ puts stderr $error }}
    """
    done = subprocess.run(
        [tool("tclsh")], input=stand_in, cwd=tmp_path, capture_output=True, text=True
    )
    assert not done.stderr
    before, found, _ = done.stdout.partition(synthesis)
    assert found
    for each in commands:
        assert all(each.replace("MODULE", f"{name}*") in before for name in ("one", "other"))
