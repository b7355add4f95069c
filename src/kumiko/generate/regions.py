# SPDX-License-Identifier: Apache-2.0
"""Renews the generated regions of files that are otherwise written by hand.

A region lies between two comment lines: `generated: NAME` and `end`. Its text takes the
indentation of the first.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import indent

ROOT = Path(__file__).resolve().parents[3]

_REGION = re.compile(
    r"^(?P<start>(?P<indent> *)(?://|<!--) generated: (?P<name>[\w -]*\w)(?: -->)?\n)"
    r".*?^(?P<end> *(?:// end|<!-- end -->))$",
    re.MULTILINE | re.DOTALL,
)


def renew(text: str, bodies: Mapping[str, str]) -> str:
    """The text with a new body in each region that `bodies` names."""

    def region(found: re.Match[str]) -> str:
        if found["name"] not in bodies:
            return found[0]
        return found["start"] + indent(bodies[found["name"]], found["indent"]) + found["end"]

    return _REGION.sub(region, text)


def names_in(text: str) -> set[str]:
    return {found["name"] for found in _REGION.finditer(text)}


def page(name: str, bodies: Mapping[str, str]) -> dict[str, str]:
    """A page of the manual, which must have a place for every body."""
    text = (ROOT / name).read_text(encoding="utf-8")
    if missing := bodies.keys() - names_in(text):
        raise ValueError(f"{name} needs a place for: {', '.join(sorted(missing))}")
    return {name: renew(text, bodies)}


def table(head: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    return "".join(
        f"| {' | '.join(map(str, row))} |\n" for row in (head, ["---"] * len(head), *rows)
    )
