# SPDX-License-Identifier: Apache-2.0
"""The recorded figures are those of the RTL, or say that they are not."""

import re
import shutil
import subprocess
import sys
from subprocess import PIPE

import pytest
from builds import CHEAP

from kumiko import InputError, export
from kumiko.bench import cycles
from kumiko.generate import regions, result_pages, result_records, result_tables, results, security
from kumiko.generate.result_records import Figure, Study, why_out_of_date
from kumiko.generate.result_tables import DAGGER
from kumiko.spec import measured, published
from kumiko.spec.profiles import PROFILES
from kumiko.synth import liberty
from kumiko.synth.design import Design
from kumiko.synth.digest import rtl_digest

SOURCES = {
    "a/used_pkg.sv": "package used_pkg; localparam int Width = 4; endpackage",
    "a/other_pkg.sv": "package other_pkg; localparam int Width = 5; endpackage",
    "b/used.sv": "module used; logic [used_pkg::Width:0] kept; endmodule",
    "b/other.sv": "module other; logic [other_pkg::Width:0] unseen; endmodule",
    "top.sv": """module top #(parameter int Other = 0);  // a comment
        if (Other) begin : gen_other other u_other (); end
        else begin : gen_used used u_used (); end
        `ifndef SYNTHESIS
        logic watched;
        `endif
    endmodule""",
}


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("kept", "renamed", True),
        ("Width = 4", "Width = 6", True),
        ("Other = 0", "Other = 1", True),
        ("u_used", "u_renamed", True),
        ("a comment", "another", False),
        ("; ", ";\n\n  ", False),
        ("watched", "renamed", False),
        ("unseen", "renamed", False),
        ("u_other", "u_renamed", False),
        ("Width = 5", "Width = 6", False),
    ],
)
def test_a_digest_covers_only_what_a_design_is_built_from(old, new, counts):
    edited = {name: text.replace(old, new) for name, text in SOURCES.items()}
    assert edited != SOURCES
    assert (rtl_digest(Design("top", edited)) != rtl_digest(Design("top", SOURCES))) == counts


def test_moving_files_keeps_a_digest():
    moved = {f"elsewhere/{name}": text for name, text in reversed(SOURCES.items())}
    assert rtl_digest(Design("top", moved)) == rtl_digest(Design("top", SOURCES))


@pytest.mark.parametrize(("module", "counts"), [("kumiko_sponge", 1), ("kumiko_trivium", 0)])
def test_a_profiles_digest(module, counts):
    sources = export.sources(PROFILES["kem"])
    (name,) = (each for each in sources if each.endswith(f"/{module}.sv"))
    edited = sources | {name: sources[name].replace("endmodule", "logic added; endmodule")}
    assert (rtl_digest(Design(export.TOP, edited)) != Figure("kem", "fpga").digest()) == counts


@pytest.fixture
def records(tmp_path, monkeypatch):
    """A copy of measured.json in its place."""
    monkeypatch.setattr(measured, "PATH", tmp_path / "measured.json")
    shutil.copy(regions.ROOT / "src/kumiko/spec/measured.json", measured.PATH)
    measured.table.cache_clear()
    yield
    measured.table.cache_clear()


def row_of_kem(table):
    return re.search(r"^\| `kem`.*", table, re.MULTILINE)[0]


@pytest.mark.parametrize(("rtl", "why"), [(None, "not known"), ("0" * 12, "measured on 0000")])
def test_a_figure_of_other_rtl_is_listed_and_marked(records, capsys, rtl, why):
    figure = Figure("kem", "fpga")
    figure.renew(lambda: {"lut": 1234})
    assert why_out_of_date(figure) == ""
    assert row_of_kem(result_tables.fpga()).startswith("| `kem` | 1,234 |")

    measured.table()["builds"] = {"kem": {"fpga": {"rtl": rtl, "lut": 1234}}}
    measured.table()["studies"] = {}
    assert row_of_kem(result_tables.fpga()) == f"| `kem` {DAGGER} | 1,234 |"
    assert re.fullmatch(r"\| `kem` \|[ |]*", row_of_kem(result_tables.asic()))
    results.list_out_of_date()
    listed = capsys.readouterr().out
    assert re.search(rf"^MEASURE=kem:fpga .*{why}", listed, re.MULTILINE)
    assert re.search(r"^MEASURE=kem:asic +never measured", listed, re.MULTILINE)


def test_only_a_campaign_of_other_rtl_is_listed(monkeypatch, capsys):
    current, earlier, *_ = security.plan()
    records = {current.name: {"rtl": current.digest()}}
    monkeypatch.setattr(security, "_records", lambda: records)
    monkeypatch.setattr(result_records, "everything", list)
    results.list_out_of_date()
    assert capsys.readouterr().out == ""
    records[earlier.name] = {"rtl": "0" * 12}
    results.list_out_of_date()
    assert capsys.readouterr().out == f"make security ONLY='^{earlier.name}$$'\n"


def test_a_stamp_dates_a_table_that_is_written_by_hand(records):
    study = Study("mulgen")
    measured.table()["studies"].clear()
    assert DAGGER in result_pages.note(study)
    study.stamp()
    assert study.digest() in result_pages.note(study)


RECORD_MANY = """
import pathlib, sys
from kumiko.generate.result_records import Figure, measured
measured.PATH, Figure.digest = pathlib.Path(sys.argv[1]), lambda _: "0" * 12
print(flush=True)
sys.stdin.read()  # so that all begin together
for count in range(20):
    Figure(f"build-{count}", sys.argv[2]).renew(dict)
"""


def test_runs_at_once_lose_no_record(records):
    targets = ["fpga", "asic"]
    command = [sys.executable, "-c", RECORD_MANY, measured.PATH]
    runs = [subprocess.Popen([*command, each], stdin=PIPE, stdout=PIPE) for each in targets]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.close()
    assert [run.wait() for run in runs] == [0, 0]
    measured.table.cache_clear()
    builds = measured.table()["builds"]
    assert all(builds[f"build-{count}"].keys() == set(targets) for count in range(20))


def test_the_words_of_measure():
    named = results.chosen(["kem", "saber+macs=512:cycles,ecp5", "kem:asic"])
    assert list(map(str, named)) == [
        *("kem:fpga", "kem:asic"),
        *("saber+macs=512:cycles", "saber+macs=512:ecp5"),
    ]
    assert results.chosen(["cycles"]) == [Figure(name, "cycles") for name in PROFILES]
    for word in ("kem:area", "nobody", "kem+macs:fpga"):
        with pytest.raises(InputError):
            results.chosen([word])


def test_every_published_design_has_a_source():
    designs = {each.design for each in (*published.PUBLISHED, *published.SINGLES)}
    designs |= {row[0] for rows in published.WHOLE_TIMES.values() for row in rows}
    assert [each for each in designs if not each.startswith(tuple(published.SOURCES))] == []


def in_the_readme():
    text = (regions.ROOT / "README.md").read_text("utf-8")
    rows = re.findall(r"^\| `([\w-]+)` \| ([A-Z][\w-]+) \|", text, re.MULTILINE)
    assert len(rows) >= 3
    return [row for row in rows if row[0] in CHEAP]  # test_all_cycles has the others


@pytest.mark.parametrize(("profile", "alg"), in_the_readme())
def test_the_readmes_cycles(core, profile, alg):
    recorded, today = measured.of(profile, "cycles")[alg], results.simulated(core(profile), alg)
    assert today.items() <= recorded.items(), f"make figures MEASURE={profile}:cycles"


@pytest.mark.full
@pytest.mark.parametrize("profile", PROFILES)
def test_all_cycles(core, profile):
    recorded = measured.of(profile, "cycles")
    built = cycles.algorithms(core(profile))
    assert recorded.keys() == {"rtl", *built}
    for alg in built:
        assert results.simulated(core(profile), alg).items() <= recorded[alg].items(), alg


def test_the_manual_names_the_library_that_the_figures_need(shared):
    library = liberty.read(shared / "liberty/sg13g2_stdcell_typ_1p20V_25C.lib")
    assert library.digest == measured.LIBRARY_SHA256
    assert library.digest in (regions.ROOT / "docs/guide/synthesis.md").read_text("utf-8")
