"""The constraints, RAM list and vendor scripts of an export."""

import csv
import re
import subprocess

import pytest
import toy_library

from kumiko import export
from kumiko.spec.profiles import resolve
from kumiko.synth import extras, outline


def rams(profile: str) -> list[tuple[int, ...]]:
    listed = extras.files(export.TOP, export.sources(resolve(profile)))["synth/rams.csv"]
    rows = csv.DictReader(listed.splitlines())
    return [
        (int(row["width"]), int(row["depth"]), int(row["ports"]))
        for row in rows
        if ".u_memory." in row["instance"]
    ]


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("DP_1", [(64, 1024, 2)]),
        ("DP_8", [(16, 512, 2)] * 8),
        ("PIP_SP", [(64, 256, 1)] * 4),
    ],
)
def test_the_ram_list_has_the_shapes_of_the_thesis(preset, expected):
    assert rams(preset) == expected


@pytest.mark.parametrize(
    ("top", "clocks"),
    [("kumiko_axil", "clk"), ("kumiko_apb", "clk"), ("kumiko_chip", "clk serial")],
)
def test_opensta_accepts_the_constraints_and_they_cover_every_input(top, clocks, tool, tmp_path):
    sources = export.sources(resolve("saber"), top)
    ports = "".join(
        f"{'input' if way == 'input' else 'output'} {'[1:0]' if vector else ''} {name};\n"
        for way, vector, name in re.findall(
            r"^\s*(input|output)\s+(?:logic\s*(\[.*\])?|\S+::\S+)\s*(\w+)",
            next(text for name, text in sources.items() if name.endswith(f"/{top}.sv")),
            re.MULTILINE,
        )
    )
    names = re.findall(r"(\w+);", ports)
    assert len(re.findall("^input", ports, re.M)) == len(outline.elaborate(top, sources).inputs)
    (tmp_path / "shell.v").write_text(f"module {top} ({', '.join(names)});\n{ports}endmodule\n")
    (tmp_path / "toy.lib").write_text(toy_library.text())
    (tmp_path / "top.sdc").write_text(extras.files(top, sources)[f"synth/{top}.sdc"])
    (tmp_path / "check.tcl").write_text(
        f"read_liberty toy.lib\nread_verilog shell.v\nlink_design {top}\nread_sdc top.sdc\n"
        "check_setup -no_input_delay -no_output_delay\n"
        "puts [lsort [lmap clock [all_clocks] {get_name $clock}]]\n"
    )
    command = [tool("sta"), "-no_init", "-no_splash", "-exit", "check.tcl"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout + done.stderr).strip() == clocks


@pytest.mark.parametrize("vendor", ["vivado", "genus", "dc"])
def test_vendor_scripts_are_tcl_that_finds_its_files(vendor, tool, tmp_path):
    """The tools are not here: each of their commands is replaced by one that prints its words."""
    sources = export.export(resolve("saber"), tmp_path / "my [rtl]")
    script = tmp_path / "my [rtl]" / "synth" / f"{vendor}.tcl"
    assert "UNTESTED" in script.read_text().splitlines()[1]
    stand_in = f"""
        proc unknown args {{ foreach word $args {{ puts [join $word "\\n"]; puts $word }} }}
        set env(KUMIKO_LIBRARY) cells.lib
        if {{[catch {{source {{{script}}}}} error]}} {{ puts stderr $error }}
    """
    done = subprocess.run(
        [tool("tclsh")], input=stand_in, cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert not done.stderr
    said = done.stdout.splitlines()
    assert [line for line in said if line.endswith(".sv")] == [str(path) for path in sources]
    assert "kumiko_axil" in said
    assert vendor == "dc" or str(script.with_name("kumiko_axil.sdc")) in said
