# SPDX-License-Identifier: Apache-2.0
"""Tools accept the output, the scripts do what they say, and the published targets are met."""

import json
import os
from dataclasses import replace

import pytest
import toy_library
from mulgen_oracle import KINDS, VARIANTS, check, operands, run

from kumiko.mulgen import MAX_WIDTH, METHODS, Flow, Options, generate, write

# LUTs x cycles of TTech-LIB at 256 x 256 bits, by the same recipe
ORIGINAL = {"schoolbook": 2447 * 256, "booth": 1040 * 256, "karatsuba": 5058 * 130}
ORIGINAL |= {"toom3": 9519 * 88, "toom4": 11606 * 66}
SEQUENTIAL = [method for method in METHODS if method != "simple"]

# Stands in for a commercial tool: prints each unknown command, with its words in hexadecimal.
RECORDER = """
proc hex word { binary encode hex [encoding convertto utf-8 $word] }
proc unknown args { puts [lmap word $args {hex $word}]; return [lindex $args 0] }
proc exit {} {}
source -encoding utf-8 [lindex $argv 0]
puts [list [hex $library] [hex $folder] [hex [file normalize $source]]]
"""


def test_many_multipliers_in_one_design(tmp_path, tool):
    requests = [
        Options(method, 12, 11, pipeline=pipeline, handshake=pipeline > 1, **KINDS[kind])
        for method, kind in VARIANTS
        for pipeline in (1, 2)
    ]
    requests += [Options("simple", 8, modulus=name, pipeline=2) for name in ("P-192", "B-163")]
    requests += [Options("simple", 8, reset=reset) for reset in ("high", "low", "none")]
    files = []
    for design in map(generate, requests):
        files.append(tmp_path / f"{design.module}.v")
        files[-1].write_text(design.verilog)
    assert len(set(files)) == len(requests)
    assert run([tool("iverilog"), "-g2005", "-Wall", "-o", tmp_path / "all", *files]) == ""
    run([tool("verilator"), "--lint-only", "-Wall", "-Wno-MULTITOP", *files])
    steps = "proc; check -assert; select -assert-none t:$dlatch"
    assert run([tool("yosys"), "-q", "-f", "verilog", "-p", steps, *files]) == ""


@pytest.mark.full
@pytest.mark.parametrize(("method", "kind"), VARIANTS)
def test_the_greatest_width_is_lint_clean(method, kind, tmp_path, tool):
    design = generate(Options(method, MAX_WIDTH, pipeline=2, **KINDS[kind]))
    written = write(design, tmp_path)
    run([tool("verilator"), "--lint-only", "-Wall", written.file])
    run([tool("verilator"), "--lint-only", "--timing", written.file, written.testbench])
    assert run([tool("iverilog"), "-o", tmp_path / "tb", written.file, written.testbench]) == ""


def test_the_yosys_script_gives_a_netlist_that_multiplies(tmp_path, tool, monkeypatch):
    tool("iverilog")
    monkeypatch.delenv("KUMIKO_LIBRARY", raising=False)
    design = generate(Options("toom3", 12, signed=True, pipeline=2))
    script = write(design, tmp_path / "a folder").scripts["yosys"]
    run([tool("yosys"), "-q", "-c", script], tmp_path)
    netlist = (script.with_suffix(".out") / "netlist.v").read_text()
    check(replace(design, verilog=netlist), operands(design.options, 20), tmp_path)


def test_the_yosys_script_runs_in_a_folder_that_is_not_ascii(tmp_path, tool):
    library = tmp_path / "ü.lib"
    library.write_text(toy_library.text())
    design = generate(Options("booth", 4))
    script = write(design, tmp_path / "é", Flow(library=str(library))).scripts["yosys"]
    run([tool("yosys"), "-q", "-c", script.name], script.parent)
    assert "Chip area" in (script.with_suffix(".out") / "area.rpt").read_text()


def test_the_yosys_script_maps_to_a_library_and_the_constraints_apply(tmp_path, tool, shared):
    liberty = next((shared / "liberty").glob("*.lib")).resolve()
    design = generate(Options("booth", 12, handshake=True))
    written = write(design, tmp_path, Flow(7.25, liberty.name, str(liberty.parent)))
    run([tool("yosys"), "-q", "-c", written.scripts["yosys"]])
    results = written.scripts["yosys"].with_suffix(".out")
    assert "Chip area" in (results / "area.rpt").read_text()
    (tmp_path / "sta.tcl").write_text(
        f"read_liberty {liberty}\nread_verilog {results}/netlist.v\nlink_design {design.module}\n"
        f"read_sdc {written.sdc}\nputs [check_setup]\nreport_checks"
    )
    timing = run([tool("sta"), "-no_splash", "-exit", "sta.tcl"], tmp_path)
    assert "slack (MET)" in timing
    assert "7.25" in timing
    assert "missing" not in timing
    assert "unconstrained" not in timing


@pytest.mark.parametrize("target", ["genus", "dc"])
@pytest.mark.parametrize(
    "path",
    ["my cells.lib", "$HOME/[puts x];y", '} "a" {', "C:\\new\\", "a\nputs b\r\x1a", "-é #"],
)
def test_paths_stay_text(target, path, tmp_path, tool, monkeypatch):
    monkeypatch.delenv("KUMIKO_LIBRARY", raising=False)
    written = write(generate(Options("booth", 8)), tmp_path, Flow(2.39, path, path, "high", 6))
    script = written.scripts[target]
    assert "Not tested with the tool" in script.read_text(encoding="utf-8")
    (tmp_path / "record.tcl").write_text(RECORDER)
    *lines, last = run([tool("tclsh"), "record.tcl", script], tmp_path).splitlines()
    values = [os.fsdecode(bytes.fromhex(word)) for word in last.split()]
    assert values == [path, path, str(written.file.resolve())]
    calls = [[bytes.fromhex(word).decode() for word in line.split()] for line in lines]
    assert ["create_clock", "-name", "clk", "-period", "2.39", "get_ports"] in calls
    assert ["elaborate", "kumiko_booth_8x8"] in calls
    assert calls[0][-1] == "6"


@pytest.fixture
def ruler(shared, tool, tmp_path):
    tool("yosys")

    def measure(target, options):
        design = generate(options)
        file = write(design, tmp_path).file
        output = run([shared / "tools" / "ruler", target, design.module, file])
        return json.loads(output.splitlines()[0]) | {"cycles": design.cycles}

    return measure


@pytest.mark.full
@pytest.mark.parametrize("method", SEQUENTIAL)
def test_area_at_256_bits(method, ruler):
    figures = ruler("fpga", Options(method, 256))
    print(method, figures)
    assert figures["dsp"] == figures["latch"] == 0
    # Digit-serial has no figure of its own, so it is held to that of the method inside it.
    assert figures["lut"] * figures["cycles"] < ORIGINAL.get(method, ORIGINAL["schoolbook"])


@pytest.mark.full
@pytest.mark.parametrize("method", SEQUENTIAL)
def test_clock_at_256_bits(method, ruler, tool):
    tool("sta")
    one, two = (ruler("asic", Options(method, 256, pipeline=stages)) for stages in (1, 2))
    print(method, one, two)
    assert one["period_ns"] <= 6.0
    assert two["period_ns"] <= 0.8 * one["period_ns"]
