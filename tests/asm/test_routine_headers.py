# SPDX-License-Identifier: Apache-2.0
"""Each routine of the ROM and of the examples says what it takes and what it clobbers."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = sorted([*ROOT.glob("src/kumiko/programs/*.s"), *ROOT.glob("examples/*/*.s")])
HEADED = re.compile(r"((?:^;.*\n)+)(\w+):", re.MULTILINE)


def undescribed(text, wanted):
    """Those of these labels that no header describes, directly above them or by their name."""
    labels = set(re.findall(r"^(\w+):", text, re.MULTILINE)) & wanted
    for header, label in HEADED.findall(text):
        if re.search(r"In: .*(Out|Clobbers): |^; As \w+", header, re.DOTALL):
            labels -= {label, label.removeprefix("start_"), *re.findall(r"(\w+) enters", header)}
    return sorted(labels)


def routines():
    """What is called, and what the jumps at the top of a program enter."""
    texts = [path.read_text("utf-8") for path in SOURCES]
    tables = (re.search(r"(?:^ +(?:jump|stop) +\w+.*\n){3,}", text, re.MULTILINE) for text in texts)
    entered = re.findall(r"jump +(\w+)", "".join(table[0] for table in tables if table))
    return {*entered, *re.findall(r"^[\w:]* +(?:call|run) +(\w+)", "".join(texts), re.MULTILINE)}


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_every_routine_has_a_header(path):
    assert {"keygen", "decaps", "verify", "round_trip"} <= routines()
    assert undescribed(path.read_text("utf-8"), routines()) == []


def test_a_missing_header_is_found():
    text = "; In: COINS. Out: MU.\none: ret\n; Does a thing.\ntwo: ret\nthree: ret\n"
    assert undescribed(text, {"one", "two", "three"}) == ["three", "two"]
