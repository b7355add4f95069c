"""The report's tables, apart from how they are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kumiko.explore.job import Outcome
from kumiko.explore.metrics import Row
from kumiko.explore.sweep import Sweep
from kumiko.spec import published
from kumiko.synth import macros, netlist, text
from kumiko.synth.store import Result

AREAS = {"logic_kge": "kGE", "lut": "LUTs", "gates": "generic gates"}  # the first that a result has
PUBLISHED_NOTE = (
    "From other tools and processes, as their authors published them: cycles compare directly, "
    "sizes only roughly."
)

_SIMULATED = {
    "cycles_keygen": "keygen",
    "cycles_encaps": "encaps",
    "cycles_decaps": "decaps",
    "cycles_sign": "sign (one attempt)",
    "cycles_verify": "verify",
    "cycles": "cycles",
    "toggles": "toggles",
    "toggles_per_cycle": "toggles per cycle",
    "checked": "known answers",
}
_HARDWARE = text.TITLES | {"macros": "macros"}
_MERIT = {
    "lut_cycles": "LUTs x cycles",
    "latency_us": "latency, us",
    "power_mw": "power, mW (vectorless)",
    "energy_nj": "energy, nJ",
    "area_time": "area x latency",
    "fom_area": "1/(area x latency)",
    "fom_power": "1/(power x latency)",
}


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[Any]]  # text, numbers, and None for a figure that is absent
    note: str = ""


def cell(value: object) -> str:
    return text.number(value) if isinstance(value, int | float) else str(value or "")


def _select(
    title: str, rows: Sequence[Row], keys: list[str], titles: Mapping[str, str], note: str = ""
) -> Table:
    """The columns that some row has, and the distinct rows that have some column."""
    shown = [name for name in titles if any(name in row for row in rows)]
    lines = [
        tuple(row.get(name) for name in keys + shown)
        for row in rows
        if any(name in row for name in shown)
    ]
    columns = keys + [titles[name] for name in shown]
    return Table(title, columns, [list(line) for line in dict.fromkeys(lines)], note)


def results_for(sweep: Sweep, outcomes: Sequence[Outcome], step: str) -> dict[str, Result]:
    pairs = zip(sweep.points, outcomes, strict=True)
    return {point.label: each.results[step] for point, each in pairs if step in each.results}


def block_areas(results: Mapping[str, Result]) -> tuple[str, dict[str, list[float]]]:
    """The unit, and for each point that has blocks their areas in the order of BLOCKS."""
    split = {label: result["blocks"] for label, result in results.items() if "blocks" in result}
    for figure, unit in AREAS.items():
        if split and all(figure in blocks["hash"] for blocks in split.values()):
            return unit, {
                label: [blocks[block][figure] for block in netlist.BLOCKS]
                for label, blocks in split.items()
            }
    return "", {}


def build(sweep: Sweep, outcomes: Sequence[Outcome], rows: Sequence[Row]) -> list[Table]:
    tables = [_select("Cycles", rows, ["point", "work"], _SIMULATED)]
    for target in sweep.targets:
        found = results_for(sweep, outcomes, target.name).items()
        if results := {label: macros.include(result, sweep.macros) for label, result in found}:
            tables += _for_target(target.name, results, rows)
    others = [
        [other.design, other.work, *other.cycles, sum(other.cycles), other.size]
        for work in dict.fromkeys(row["work"] for row in rows)
        for other in published.for_algorithm(work)
    ]
    columns = ["design", "work", "keygen", "encaps or sign", "decaps or verify", "cycles", "size"]
    distinct = [list(line) for line in dict.fromkeys(map(tuple, others))]
    tables.append(Table("Published figures", columns, distinct, PUBLISHED_NOTE))
    return [table for table in tables if table.rows]


def _for_target(target: str, results: Mapping[str, Result], rows: Sequence[Row]) -> list[Table]:
    first = next(iter(results.values()))
    name = f"{target} ({text.technology({'target': target} | first)})"
    notes = list(dict.fromkeys(note for result in results.values() for note in result["notes"]))
    notes = [note for note in notes if note != macros.LEFT_OUT]
    if any(result.get("rams") and "total_mm2" not in result for result in results.values()):
        notes.append(
            "The sweep names no usable table of RAM macros (ram_macros, with a Liberty file), so "
            "the RAMs' area, access time and energy are left out of every figure: builds that "
            "differ mostly in their RAMs cannot be ranked by these."
        )
    if any("ram_um2" in result for result in results.values()):
        notes.append("Latency and the figures of merit count the RAMs' area and access time.")
    if any(result.get("ram_pj") for result in results.values()):
        notes.append("The power has one access to each RAM in every cycle.")

    def of(titles: Mapping[str, str]) -> dict[str, str]:
        return {f"{target}_{figure}": title for figure, title in titles.items()}

    unit, areas = block_areas(results)
    measure = "um2" if "area_um2" in first else "LUTs"
    merit = f"Area is in {measure}, power in mW and latency in us; higher merit is better."
    paths = [
        [label, path["ns"], text.place(path["from"]), text.place(path["to"])]
        for label, result in results.items()
        if (path := result.get("critical_path"))
    ]
    return [
        _select(f"Hardware: {name}", rows, ["point"], of(_HARDWARE), " ".join(notes)),
        _select(f"Merit: {name}", rows, ["point", "work"], of(_MERIT), merit * bool(paths)),
        Table(
            f"Area per block, in {unit}: {name}",
            ["point", *netlist.BLOCKS],
            [[label, *blocks] for label, blocks in areas.items()],
            "A unit's own RAMs, and the logic around them, count towards that unit.",
        ),
        Table(f"Critical paths: {name}", ["point", "ns", "from", "to"], paths),
    ]
