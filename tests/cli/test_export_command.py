# SPDX-License-Identifier: Apache-2.0
"""`kumiko export`. That the exported RTL works is shown by every simulation, which runs on it."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from kumiko import export
from kumiko.spec.profiles import resolve
from kumiko.support import paths


def test_the_folder_stands_alone_with_the_builds_defaults(kumiko, tool):
    kumiko("export --profile saber --set multiplier=crop -o", "an export")
    config = resolve("saber", multiplier="crop")
    folder = Path("an export").rename("moved")
    names = (folder / "files.f").read_text().splitlines()
    waiver = "// verilator lint_off TIMESCALEMOD\n"
    texts = {name: (folder / name).read_text().replace(waiver, "") for name in names}
    assert texts == export.sources(config)
    (top,) = [name for name in names if name.endswith("/kumiko_axil.sv")]
    found = re.findall(r"parameter int unsigned (\w+) *= (\w+)", (folder / top).read_text())
    defaults = {name: str(value) for name, value in config.parameters().items()}
    assert dict(found) == defaults | {"Recompute": "Masked"}
    lint = [
        tool("verilator"),
        "--lint-only",
        "-Wall",
        "-f",
        "files.f",
    ]
    subprocess.run(lint, cwd=folder, check=True)


def listed(folder, module):
    names = Path(folder, "files.f").read_text().split()
    (path,) = (Path(folder, name) for name in names if Path(name).stem == module)
    return path


def edit(path):
    path.write_text(path.read_text() + "// my macros\n")
    return path


def move(folder, path, name):
    """Makes the export look like one from a version that had this file elsewhere."""
    for record in (Path(folder, "kumiko.json"), Path(folder, "files.f")):
        text = record.read_text()
        record.write_text(text.replace(path.relative_to(folder).as_posix(), name))
    manifest = json.loads(Path(folder, "kumiko.json").read_text())
    manifest["sha256"]["files.f"] = hashlib.sha256(Path(folder, "files.f").read_bytes()).hexdigest()
    Path(folder, "kumiko.json").write_text(json.dumps(manifest))
    Path(folder, name).parent.mkdir(exist_ok=True)
    return path.rename(Path(folder, name))


def test_the_users_ram_wrapper_stays_in_use(kumiko, tool):
    tool("yosys")
    kumiko("export --profile saber -o e")
    ram = edit(move("e", listed("e", "kumiko_ram"), "rtl/old/kumiko_ram.sv"))
    for options in ("", "--force", "--polymul crop", "--top apb", "--polymul toom --verilog", ""):
        kumiko(f"export -o e {options}")
        assert ram.read_text().endswith("// my macros\n")
        assert "crop" in options or listed("e", "kumiko_ram") == ram
        if "--verilog" in options:
            subprocess.run([tool("verilator"), "--lint-only", "-F", "e/files.f"], check=True)
    ram.unlink()
    kumiko("export -o e")
    assert "my macros" not in listed("e", "kumiko_ram").read_text()


def test_a_wrapper_in_verilog_stays_in_use_too(kumiko, tool):
    tool("yosys")
    kumiko("export -o e --polymul toom --verilog")
    ram = edit(listed("e", "kumiko_ram"))
    assert f"lists your edited {ram}\n" in kumiko("export -o e --polymul toom").err
    assert listed("e", "kumiko_ram") == ram
    subprocess.run([tool("verilator"), "--lint-only", "-F", "e/files.f"], check=True)


def test_every_conflict_is_listed(kumiko):
    kumiko("export -o e")
    moved = edit(move("e", listed("e", "kumiko_core"), "rtl/old/kumiko_core.sv"))
    unedited = move("e", listed("e", "kumiko_pkg"), "rtl/older/kumiko_pkg.sv")
    edited = [edit(listed("e", "kumiko_axil")), edit(Path("e/driver/kumiko.h"))]
    error = kumiko("export -o e", status=2).err
    assert all(str(path) in error for path in (moved, *edited))
    assert f"{moved} stays" in kumiko("export -o e --force").err
    assert [path.read_text().count("my macros") for path in (moved, *edited)] == [1, 0, 0]
    assert not unedited.parent.exists()
    kumiko("export -o e")


@pytest.mark.parametrize("timescale", ["`timescale 1ns/1ps", ""])
def test_it_lints_beside_the_users_file(kumiko, tool, timescale):
    kumiko("export -o e --profile boot")
    Path("user.sv").write_text(f"{timescale}\nmodule user; kumiko_axil u (); endmodule\n")
    lint = [tool("verilator"), "--lint-only", "-Wno-PINMISSING", "--top-module", "user"]
    subprocess.run([*lint, "-F", "e/files.f", "user.sv"], check=True)


def content(folder):
    found = (path for path in Path(folder).rglob("*"))
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in found}


def test_any_export_may_follow_any_other_and_leaves_nothing_of_it(kumiko):
    for options in ("", "--top apb", "--polymul crop", "--top chip", "--profile saber"):
        kumiko(f"export -o e {options}")
    kumiko("export -o fresh --profile saber")
    assert content("e") == content("fresh")


def test_the_users_files_outlast_an_export_that_no_longer_needs_them(kumiko):
    kumiko("export -o e")
    edited, own = Path("e/rtl/ports/kumiko_axil_port.sv"), Path("e/rtl/ports/mine.sv")
    for path in (edited, own):
        path.write_text("// mine")
    kumiko("export -o e --top apb")
    assert edited.read_text() == own.read_text() == "// mine"
    assert "kumiko_axil_port.sv is not as" in kumiko("export -o e", status=2).err


def test_a_manifest_removes_nothing_outside_its_folder(kumiko):
    kumiko("export -o e")
    Path("outside").write_text("mine")
    manifest = json.loads(Path("e/kumiko.json").read_text())
    for name in ("../outside", str(Path("outside").resolve())):
        manifest["sha256"][name] = hashlib.sha256(b"mine").hexdigest()
    Path("e/kumiko.json").write_text(json.dumps(manifest))
    kumiko("export -o e")
    assert Path("outside").read_text() == "mine"


def test_a_file_that_version_1_forgot_is_kept_aside(kumiko):
    """As after `export` and `export --top apb` with Kumiko 0.1."""
    kumiko("export -o e --top apb")
    manifest = json.loads(Path("e/kumiko.json").read_text())
    Path("e/kumiko.json").write_text(json.dumps(manifest | {"version": 1}))
    Path("e/rtl/top/kumiko_axil.sv").write_text("// the old top")
    kumiko("export -o e --profile saber")
    assert Path("e/rtl/top/kumiko_axil.sv.old").read_text() == "// the old top"
    assert "module kumiko_axil" in Path("e/rtl/top/kumiko_axil.sv").read_text()


def test_an_export_that_went_through_git_on_windows_is_not_edited(kumiko):
    kumiko("export -o e")
    for path in Path("e").rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    kumiko("export -o e --profile saber")


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1}', '{"version": 9, "sha256": {}}'])
def test_a_strange_manifest_is_named(kumiko, text):
    Path("e").mkdir()
    Path("e/kumiko.json").write_text(text)
    assert "kumiko.json is" in kumiko("export -o e", status=2).err
    kumiko("export -o e --force")


def test_the_licence_and_the_readme_never_replace_the_users(kumiko):
    kumiko("export -o e")
    assert Path("e/LICENSE").read_text() == paths.licence().read_text()
    assert "| `multiplier` | ntt |" in Path("e/README.md").read_text()
    assert "addrmap kumiko" in Path("e/kumiko.rdl").read_text()
    Path("e/README.md").write_text("# My chip")
    kumiko("export -o e --force")
    assert Path("e/README.md").read_text() == "# My chip"
    assert Path("e/README.kumiko.md").read_text().startswith("# kumiko_axil")


def test_apb_with_64_bits_gets_a_warning(kumiko):
    assert "--set bus_width=32" in kumiko("export -o e --top apb --profile unified-fast").err
    assert not kumiko("export -o e --top apb --profile unified-fast --set bus_width=32").err


def test_the_serial_top_is_told_its_clock(kumiko):
    kumiko("export --profile boot --top uart --clock 48 -o out")
    assert "ClockHz = 48000000," in Path("out/rtl/top/kumiko_uart.sv").read_text()
    assert "1,000,000 baud" in kumiko("export --top uart --clock 12.5 -o out", status=2).err
    assert "--top uart" in kumiko("export --clock 48 -o out", status=2).err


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
