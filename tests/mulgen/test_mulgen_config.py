# SPDX-License-Identifier: Apache-2.0
"""TTech-LIB's config.xml, as people have it and as they get it wrong."""

import json
import re

import pytest
from mulgen_oracle import EXAMPLES

from kumiko.cli import main
from kumiko.mulgen import Flow, Options, read_config

SAMPLE = (EXAMPLES / "config.xml").read_text()
DECLARATION, BODY = SAMPLE.split("\n", 1)
CONFIG = SAMPLE[: SAMPLE.index("<MUL>")]


def mul(name, reset="posedge", clock=1):
    return (
        f"<MUL><NAME>{name}</NAME><WIDTH1>20</WIDTH1><WIDTH2>12</WIDTH2><DIGIT_SIZE>5</DIGIT_SIZE>"
        f"<CLOCK>{clock}</CLOCK><PIPELINE>1</PIPELINE><RESET>{reset}</RESET></MUL>\n"
    )


@pytest.fixture
def save(tmp_path):
    def write(text):
        (tmp_path / "config.xml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "config.xml"

    return write


def test_the_sample():
    entries = read_config(EXAMPLES / "config.xml")
    assert [entry.options for entry in entries] == [
        Options("toom3", 192, pipeline=2, name="three_way_toom_cook"),
        Options("digit-serial", 163, 100, digit=24, reset="low", name="sbm_digitized"),
        Options("schoolbook", 24, 64, reset="low", name="schoolbook"),
    ]
    assert entries[2].flow == Flow(2.25, "typical.lib", "/pdk/stdcells/lib", "high", 4)
    assert {entry.tool for entry in entries} == {"genus"}


SPELLINGS = {
    "crlf and bom": "\ufeff" + SAMPLE.replace("\n", "\r\n"),
    "utf-16": SAMPLE.encode("utf-16"),
    "latin-1": f'<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->{BODY}'.encode("latin-1"),
    "no declaration": BODY,
    "blank lines first": "\n  \n" + SAMPLE,
    "one root": f"{DECLARATION}<ttech>{BODY}</ttech>",
    "one root with a doctype": f"{DECLARATION}<!DOCTYPE ttech><ttech a='1'>{BODY}</ttech>",
    "one root called config": f"<config>{BODY}</config>",
    "entries inside config": SAMPLE.replace("</CONFIG>", "") + "</CONFIG>",
    "lower case": SAMPLE.lower(),
    "tags that differ in case": SAMPLE.replace("<MUL>", "<Mul>"),
    "upper-case values": re.sub(r">[a-z_]+<", lambda value: value[0].upper(), SAMPLE),
    "spaces in values": re.sub(r">([^<\n]+)</", ">\n \\1\t</", SAMPLE),
    "spaces in tags": re.sub(r"<(/?)(\w+)>", r"< \1 \2 >", SAMPLE),
    "ruled comment": SAMPLE + f"<!------ {mul('booth')} <!ENTITY x 'y'> ------>",
    "comment in a value": SAMPLE.replace(">192<", ">192<!-- bits --><"),
    "cdata": SAMPLE.replace("typical.lib", "<![CDATA[typical.lib]]>"),
    "unit": SAMPLE.replace(">3.5<", ">3.50 ns<"),
    "the first key wins": SAMPLE.replace("</CONFIG>", "<TARGET>dc</TARGET><LIB>x</LIB></CONFIG>"),
    "no digit where none is used": SAMPLE.replace("<DIGIT_SIZE>1</DIGIT_SIZE>", ""),
    "an entry twice": SAMPLE + SAMPLE[SAMPLE.rindex("<MUL>") :],
    "no for none": SAMPLE.replace(">none<", ">no<"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_mean_the_same(spelling, save):
    assert read_config(save(SPELLINGS[spelling])) == read_config(EXAMPLES / "config.xml")


def test_layout_names_and_resets(save, tmp_path, capsys, tool):
    tool("iverilog")
    resets = dict.fromkeys(("booth", "two_way_karatsuba", "three_way_toom_cook"), "high")
    resets |= {"four_way_toom_cook": "high", "sbm_digitized": "high"}
    resets |= {"schoolbook": "low", "simple": "none"}
    path = save(CONFIG + "".join(mul(name, "none") for name in resets))
    assert main(["mulgen", str(path), "-o", str(tmp_path), "--json", "--verify"]) == 0
    reports = json.loads(capsys.readouterr().out)
    assert [(r["module"], r["reset"]) for r in reports] == list(resets.items())
    for name, report in zip(resets, reports, strict=True):
        stem = f"{name}.20x12{'.dig5' if name == 'sbm_digitized' else ''}.pip1"
        design = tmp_path / "vlog" / name / f"{stem}.v"
        assert (report["file"], report["verified"]) == (str(design), True)
        assert f"module {name} (" in design.read_text()
        assert [p.name for p in (tmp_path / "synth" / name).iterdir()] == [f"{stem}.tcl"]


def test_no_entries(save):
    assert read_config(save(CONFIG)) == []


BOMB = '<!DOCTYPE x [<!ENTITY big "' + "ha" * 100 + '">]>'
FAULTS = {
    "unknown name": (SAMPLE + mul("montgomery"), r"MUL 4 \(montgomery, line 43\): unknown NAME"),
    "path as name": (SAMPLE + mul("../booth"), "MUL 4 .*unknown NAME"),
    "missing key": (SAMPLE.replace("<WIDTH2>64</WIDTH2>", ""), "MUL 3 .schoolbook.*WIDTH2 is miss"),
    "missing digit": (SAMPLE.replace(">24</DIGIT", "></DIGIT"), "MUL 2 .*DIGIT_SIZE is missing"),
    "missing target": (SAMPLE.replace(">genus<", "><"), "CONFIG .*TARGET is missing"),
    "unknown target": (SAMPLE.replace(">genus<", ">vivado<"), "CONFIG .*unknown TARGET"),
    "unknown key": (SAMPLE.replace("</MUL>", "<SIGNED/></MUL>"), "MUL 1 .*unknown key SIGNED"),
    "unknown effort": (SAMPLE.replace(">high<", ">[exit]<"), "CONFIG .*unknown effort"),
    "unknown reset": (SAMPLE + mul("booth", "async"), "MUL 4 .*unknown RESET"),
    "too wide": (SAMPLE.replace(">64<", ">16385<"), "MUL 3 .*WIDTH2 .* 1 to 16384"),
    "far too wide": (SAMPLE.replace(">64<", f">{'9' * 9999}<"), "MUL 3 .*WIDTH2 .* 1 to 16384"),
    "not a number": (SAMPLE.replace(">64<", ">6.4<"), "MUL 3 .*WIDTH2"),
    "digit too wide": (SAMPLE.replace(">24</DIGIT", ">101</DIGIT"), "MUL 2 .*DIGIT_SIZE"),
    "decimal comma": (SAMPLE + mul("booth", clock="1,5"), "MUL 4 .*CLOCK"),
    "nan": (SAMPLE + mul("booth", clock="nan"), "MUL 4 .*CLOCK"),
    "same file twice": (CONFIG + mul("booth") + mul("booth", clock=2), "MUL 2 .*from MUL 1"),
    "entity": (f"{DECLARATION}\n{BOMB}{BODY}", "line 2: entity declarations .*ENTITY big"),
    "undeclared entity": (SAMPLE.replace(">64<", ">&w;<"), "WIDTH2 of line 37, in MUL of line 34"),
    "cut short": (SAMPLE[:-20], "in MUL of line 34: bad XML"),
    "open comment": (SAMPLE + "<!--" * 100_000, "never closed"),
    "no config": (mul("booth") * 2, "one CONFIG element, found 0"),
    "one entry alone": (mul("booth"), "one CONFIG element, found 0"),
    "empty": ("", "one CONFIG element, found 0"),
    "other element": (SAMPLE + "<MULT/>", "line 43: expected CONFIG or MUL"),
    "too many": (CONFIG + mul("booth") * 1001, "limit of 1000"),
    "too large": (SAMPLE + " " * 2**20, "larger than the limit"),
    "binary": (b"\x89PNG\xff", "one CONFIG element, found 0"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_nothing_is_written(fault, save, tmp_path, capsys):
    text, message = FAULTS[fault]
    assert main(["mulgen", str(save(text)), "-o", str(tmp_path / "out")]) == 2
    error = capsys.readouterr().err
    assert re.search(message, error), error
    assert error.count("\n") == 1
    assert not (tmp_path / "out").exists()
