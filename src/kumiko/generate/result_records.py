# SPDX-License-Identifier: Apache-2.0
"""Which figures the manual has, whether each is of today's RTL, and how one is recorded."""

import fcntl
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from kumiko import export
from kumiko.board import description
from kumiko.spec import measured
from kumiko.spec.profiles import PROFILES
from kumiko.spec.tops import DEFAULT_TOP, TOPS
from kumiko.synth.design import Design
from kumiko.synth.digest import rtl_digest
from kumiko.synth.subject import Subject

BOARDS = tuple(description.BUILT_IN)
TARGETS = ("cycles", *measured.FIGURES, *BOARDS)
# Variants of the Saber profiles, from the slowest.
SABER_BUILDS = (
    *(f"saber-tiny+toom_macs={count}" for count in (1, 2, 8)),
    "saber+multiplier=crop",
    "saber+macs=512",
    "saber-fast+multiplier=toom",
    "saber-fast+multiplier=crop",
    "saber-fast+macs=512",
    "saber-fast+macs=768+keccak_rounds=1",
    "saber-fast+macs=768",
    "saber-fast+keccak_rounds=1",
)
_POLYNOMIAL_MULTIPLIERS = ("toom", "schoolbook", "crop-core", "crop")
ENERGY_PROFILES = ("unified", "saber-tiny", "kem", "boot")
THESIS_BUILDS = ("PIP_DP", "PIP_SP", "SS_Parallel", "DS_Parallel")


def core_design(build: str, top: str = DEFAULT_TOP.name) -> Design:
    module = TOPS[top].module
    return Design(module, export.sources(measured.config(build), module))


def _generated_multipliers() -> list[Design]:
    methods = ("schoolbook", "booth", "karatsuba", "toom3", "toom4", "digit-serial")
    variants = ({"width": 256, "pipeline": stages} for stages in (1, 2))
    return [Subject("mulgen", name, each).design() for each in variants for name in methods]


# Tables that are written by hand from a command's report, and the designs that each depends on.
STUDIES: Mapping[str, Callable[[], Sequence[Design]]] = {
    "dma": lambda: [core_design("unified-fast", "axi"), core_design("unified", "axi")],
    "soc": lambda: [core_design("unified"), core_design("unified", "axi")],
    "secure-boot": lambda: [core_design("root", "axi")],
    "vault": lambda: [core_design("unified+key_slots=8")],
    "polymul": lambda: [Subject("polymul", name).design() for name in _POLYNOMIAL_MULTIPLIERS],
    "mulgen": _generated_multipliers,
}


@dataclass(frozen=True)
class Figure:
    """One build's record for one of TARGETS."""

    build: str
    target: str

    def __str__(self) -> str:
        return f"{self.build}:{self.target}"

    def record(self) -> dict[str, Any]:
        return measured.of(self.build, self.target)

    def digest(self) -> str:
        """Of today's RTL."""
        return core_digest(self.build, self._top)

    @property
    def _top(self) -> str:
        return "uart" if self.target in BOARDS else DEFAULT_TOP.name

    def designs(self) -> Sequence[Design]:
        return [core_design(self.build, self._top)]

    def stamp(self) -> None:
        """Dates the record to today's RTL."""
        self.renew(lambda: self.record() | {"rtl": self.digest()})

    def renew(self, measure: Callable[[], Mapping[str, Any]]) -> None:
        core_digest.cache_clear()
        record = {"rtl": self.digest()} | dict(measure())  # the RTL may be edited meanwhile
        with _editing() as table:
            table["builds"].setdefault(self.build, {})[self.target] = record


@dataclass(frozen=True)
class Study:
    """One of STUDIES. Its record holds only the digest."""

    name: str

    def __str__(self) -> str:
        return self.name

    def record(self) -> dict[str, Any]:
        return dict(measured.table()["studies"].get(self.name, {}))

    def digest(self) -> str:
        return _study_digest(self.name)

    def designs(self) -> Sequence[Design]:
        return STUDIES[self.name]()

    def stamp(self) -> None:
        _study_digest.cache_clear()
        digest = self.digest()
        with _editing() as table:
            table["studies"][self.name] = {"rtl": digest}


@cache
def core_digest(build: str, top: str) -> str:
    return rtl_digest(core_design(build, top))


@cache
def _study_digest(name: str) -> str:
    return rtl_digest(*STUDIES[name]())


def everything() -> list[Figure | Study]:
    return [*figures(), *map(Study, STUDIES)]


def figures() -> list[Figure]:
    """Those that the manual has a place for, and any other that is on record."""
    wanted = [Figure(name, target) for name in PROFILES for target in ("cycles", "fpga", "asic")]
    wanted += [Figure(name, "cycles") for name in (*SABER_BUILDS, *THESIS_BUILDS)]
    wanted += [Figure(name, "energy") for name in ENERGY_PROFILES]
    builds = measured.table()["builds"]
    wanted += [Figure(name, target) for name, targets in builds.items() for target in targets]
    return list(dict.fromkeys(wanted))


def why_out_of_date(figure: Figure | Study) -> str:
    """Empty if the figure was measured on today's RTL."""
    if not (record := figure.record()):
        return "never measured"
    if not record["rtl"]:
        return "the RTL that gave it is not known"
    today = figure.digest()
    return "" if record["rtl"] == today else f"measured on {record['rtl']}, and the RTL is {today}"


@contextmanager
def locked() -> Iterator[None]:
    """Keeps other runs from the records and the pages, and reads the records afresh."""
    folder = os.open(measured.PATH.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        measured.table.cache_clear()
        yield
    finally:
        os.close(folder)


@contextmanager
def _editing() -> Iterator[dict[str, Any]]:
    with locked():
        yield measured.table()
        # Each innermost object gets one line.
        text = re.sub(
            r"\{[^{}]*\}",
            lambda found: json.dumps(json.loads(found[0])),
            json.dumps(measured.table(), indent=2),
        )
        draft = measured.PATH.with_suffix(".draft")  # a reader never sees half of a file
        draft.write_text(text + "\n", "utf-8")
        draft.replace(measured.PATH)
