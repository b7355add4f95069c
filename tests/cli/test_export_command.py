"""`kumiko export`. That the exported RTL works is shown by every simulation, which runs on it."""

import re
import subprocess
from pathlib import Path

import pytest

from kumiko import export
from kumiko.spec.profiles import resolve


def test_the_folder_stands_alone_with_the_builds_defaults(kumiko, tool):
    kumiko("export --profile saber --set multiplier=crop -o", "an export")
    config = resolve("saber", multiplier="crop")
    folder = Path("an export").rename("moved")
    names = (folder / "files.f").read_text().splitlines()
    assert {name: (folder / name).read_text() for name in names} == export.sources(config)
    (top,) = [name for name in names if name.endswith("/kumiko_axil.sv")]
    defaults = re.findall(r"parameter int unsigned (\w+) *= (\d+)", (folder / top).read_text())
    assert {name: int(value) for name, value in defaults} == config.parameters()
    lint = [
        tool("verilator"),
        "--lint-only",
        "-Wall",
        "-f",
        "files.f",
    ]
    subprocess.run(lint, cwd=folder, check=True)


def test_an_export_replaces_an_earlier_one_but_not_the_users_edits(kumiko):
    kumiko("export --profile saber -o out")
    kumiko("export -o out")
    ram = Path("out/rtl/prim/kumiko_ram.sv")
    ram.write_text("// my macros")
    assert "kumiko_ram.sv is not as an export left it" in kumiko("export -o out", status=2).err
    kumiko("export -o out --force")
    assert "module kumiko_ram" in ram.read_text()


def test_bad_exports_write_nothing(kumiko):
    Path("file").write_text("")
    kumiko("export -o file", status=2)
    result = kumiko("export -o out --set multiplier=toom", status=2)
    assert "only multiplier=ntt runs schemes other than saber" in result.err


@pytest.mark.parametrize(
    ("options", "top"),
    [
        ("--profile saber --top apb", "kumiko_apb"),
        ("--profile saber --top kumiko_chip", "kumiko_chip"),
        ("--polymul ntruhps2048509", "kumiko_crop"),
        ("--polymul toom --set toom_macs=2", "kumiko_polymul"),
    ],
)
def test_each_export_has_one_top(kumiko, tool, options, top):
    assert f"the top is {top}" in kumiko(f"export -o out {options}").out
    assert Path(f"out/synth/{top}.sdc").is_file()
    subprocess.run([tool("verilator"), "--lint-only", "-Wall", "-F", "out/files.f"], check=True)
