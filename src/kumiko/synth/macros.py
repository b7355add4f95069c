"""The user's table of RAM macros, and the cheapest way to build a design's RAMs from them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from kumiko import files
from kumiko.errors import InputError
from kumiko.synth.store import Result

MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Macro:
    name: str
    width: int
    depth: int
    ports: int
    area_um2: float
    access_ns: float
    energy_pj: float  # per access


@dataclass(frozen=True)
class Fit:
    """A design's RAMs, built from macros."""

    macros: dict[str, int]  # how many of each
    area_um2: float
    period_ns: float  # of the slowest path through a macro
    energy_pj: float  # if every RAM is accessed once


COLUMNS = tuple(each.name for each in fields(Macro))


def _fold(title: str) -> str:
    return re.sub(r"[^a-z0-9]", "", title.lower().translate(str.maketrans("µμ²", "uu2")))


def read(path: Path) -> list[Macro]:
    """A CSV file with COLUMNS in any order. Lines above its header, and comments, are skipped."""
    text = files.read_text(path, MAX_BYTES)
    wanted = [_fold(column) for column in COLUMNS]
    missing = wanted
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path}: {error}") from None
        for index, row in enumerate(rows):
            header = [_fold(title) for title in row]
            missing = min(missing, [each for each in wanted if each not in header], key=len)
            if not missing:
                if any(header.count(each) > 1 for each in wanted):
                    raise InputError(f"{path}:{index + 1}: a column is named twice")
                return _macros(path, header, list(enumerate(rows, 1))[index + 1 :])
    names = ", ".join(COLUMNS[wanted.index(each)] for each in missing)
    raise InputError(f"{path}: the table of RAM macros has no column for {names}")


def _macros(path: Path, header: list[str], rows: list[tuple[int, list[str]]]) -> list[Macro]:
    macros = []
    for line, row in rows:
        if not "".join(row).strip() or row[0].startswith("#") or list(map(_fold, row)) == header:
            continue
        if "".join(row[len(header) :]).strip():
            raise InputError(f"{path}:{line}: the row has more fields than the header")
        cells = dict(zip(header, (cell.strip() for cell in row), strict=False))
        width, depth, ports, area, access, energy = (
            _number(cells.get(_fold(column), ""), f"{path}:{line}: {column}")
            for column in COLUMNS[1:]
        )
        if width % 1 or depth % 1 or ports not in (1, 2) or not width * depth * area:
            raise InputError(
                f"{path}:{line}: width and depth must be whole, they and area_um2 above zero, "
                "and ports 1 or 2"
            )
        name = cells.get("name") or f"{depth:.0f}x{width:.0f}"
        macros.append(Macro(name, int(width), int(depth), int(ports), area, access, energy))
    if not macros:
        raise InputError(f"{path}: the table has no macros")
    return macros


def _number(text: str, where: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{where} is {text}: write it with a decimal point, and no separator")
    if not re.fullmatch(r"\+?(\d{1,12}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", text):
        raise InputError(f"{where} must be a number of zero or more, not {text[:40]!r}")
    return float(text.replace(",", "."))


def fit(rams: Sequence[Result], macros: Sequence[Macro]) -> Fit:
    """Tiles each RAM with the one type of macro that takes the least area.

    The multiplexer behind macros that are stacked in depth is not counted.
    """
    used: dict[str, int] = {}
    area = period = energy = 0.0
    for ram in rams:
        tilings = [
            (math.ceil(ram["width"] / macro.width), math.ceil(ram["depth"] / macro.depth), macro)
            for macro in macros
            if macro.ports >= ram["ports"]
        ]
        if not tilings:
            raise InputError(f"no macro has the {ram['ports']} ports that {ram['name']} needs")
        across, down, macro = min(
            tilings, key=lambda each: (each[0] * each[1] * each[2].area_um2, each[2].access_ns)
        )
        used[macro.name] = used.get(macro.name, 0) + across * down
        area += across * down * macro.area_um2
        period = max(period, macro.access_ns + ram.get("path_after_ns", 0))
        energy += across * macro.energy_pj
    return Fit(used, area, round(period, 3), energy)
