# SPDX-License-Identifier: Apache-2.0
"""`make figures`: measures figures, records them, and rewrites the manual's tables and plot.

Each word of --measure is one of:

  BUILD:TARGET,...   such as kem:cycles, unified:fpga,asic,energy,ecp5, boot:tang-nano-20k,
                     or saber+macs=512:cycles
  BUILD              its fpga and asic figures
  TARGET             that target of every profile that has it, such as cycles

With no word, and no --stamp, it measures all cycles that are out of date. Each result is recorded
as soon as it is there, and several runs may go on at once.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kumiko import energy, synth
from kumiko.bench import cycles
from kumiko.board import bitstream, description
from kumiko.device.core import Core
from kumiko.errors import InputError, KumikoError
from kumiko.generate import (
    regions,
    result_pages,
    result_plot,
    result_records,
    result_tables,
    security,
)
from kumiko.generate.result_records import STUDIES, TARGETS, Figure, Study
from kumiko.generate.same_netlist import EarlierRtl
from kumiko.spec import measured
from kumiko.spec.profiles import PROFILES
from kumiko.synth import liberty, macros
from kumiko.synth.netlist import BLOCKS
from kumiko.synth.subject import Subject

PLOT = "docs/figures/luts-against-cycles.svg"
_SYNTHESIS_TARGETS = {"fpga": "xcup", "asic": "asic", "ecp5": "ecp5"}
# nextpnr's names for a family's LUTs and block RAMs.
_BOARD_CELLS = {"ecp5": ("TRELLIS_COMB", "DP16KD"), "gowin": ("LUT4", "BSRAM")}


def simulated(core: Core, alg: str, messages: int = 0) -> dict[str, Any]:
    """An algorithm's cycles, as `measured.json` records them."""
    runs = cycles.measure(core, alg, messages=messages)
    figures: dict[str, Any] = {
        "cycles": {run.operation: run.cycles for run in runs},
        "with_transfers": {run.operation: run.total_cycles for run in runs},
    }
    for run in runs:
        if run.mean_cycles:
            figures["mean_signature"] = run.mean_cycles
    return figures


def synthesized(
    profile: str,
    target: str,
    library: liberty.Library | None,
    options: Mapping[str, object] | None = None,
) -> dict[str, Any]:
    """A build's area and clock, as `measured.json` records them."""
    design = Subject("core", profile, options or {}).design()
    result = synth.synthesize(design, synth.Target(_SYNTHESIS_TARGETS[target], library))
    if target == "ecp5":
        result |= {"lut4": result["lut"], "routed_ns": result["period_ns"]}
    if target == "asic":
        result["dual_port_rams"] = sum(ram["ports"] == 2 for ram in result["rams"])
        result["logic_kge"] = round(result["logic_kge"], 1)
    figures = {name: result[name] for name in ("tools", *measured.FIGURES[target])}
    if area := {"fpga": "lut", "asic": "logic_kge"}.get(target):
        figures["blocks"] = {name: round(each[area], 1) for name, each in result["blocks"].items()}
    return figures


def energy_of(build: str, library: liberty.Library) -> dict[str, Any]:
    """A build's energy for its first algorithm of a middle level, as `measured.json` records it."""
    subject = Subject("core", *measured.parts(build))
    alg = subject.algorithms(result_tables.MIDDLE_LEVELS)[0]
    result = energy.with_rams(energy.measure(subject, library, [alg]), macros.default(library))
    runs = result["works"][alg]

    def microjoules(parts: Iterable[Mapping[str, float]], name: str = "energy") -> float:
        return round(sum(part[f"{name}_nj"] for part in parts) / 1000, 3)

    return {
        "tools": result["tools"],
        "algorithm": alg,
        **{f"{n}_uj": microjoules(runs.values(), n) for n in ("clock", "logic", "ram", "energy")},
        "idle_pj": round(result["idle_pj"], 1),
        "operations": {name: microjoules([run]) for name, run in runs.items()},
        "blocks": {b: microjoules(run["blocks"][b] for run in runs.values()) for b in BLOCKS},
    }


def routed(build: str, board_name: str) -> dict[str, Any]:
    """A build's figures as a board's bitstream, as `measured.json` records them."""
    board = description.load(board_name)
    with tempfile.TemporaryDirectory() as folder:
        built = bitstream.build(board, measured.config(build), Path(folder))
    luts, block_rams = (built.used[kind] for kind in _BOARD_CELLS[board.family])
    return {"lut4": luts, "block_rams": block_rams, "reached_mhz": built.reached_mhz}


def _measure(figure: Figure, library: liberty.Library | None) -> dict[str, Any]:
    if figure.target in _SYNTHESIS_TARGETS:
        profile, options = measured.parts(figure.build)
        return synthesized(profile, figure.target, library, options)
    if library and figure.target == "energy":
        return energy_of(figure.build, library)
    if figure.target != "cycles":
        return routed(figure.build, figure.target)
    with Core(measured.config(figure.build)) as core:
        return {
            alg: simulated(core, alg, result_tables.SIGNATURES.get((figure.build, alg), 0))
            for alg in cycles.algorithms(core)
        }


def chosen(words: Sequence[str]) -> list[Figure]:
    """The figures that the words of --measure name."""
    figures = []
    for word in words:
        if word in TARGETS:
            listed = result_records.figures()
            figures += [each for each in listed if each.target == word and each.build in PROFILES]
            continue
        build, _, targets = word.partition(":")
        measured.config(build)
        for target in (targets or "fpga,asic").split(","):
            if target not in TARGETS:
                raise InputError(f"in {word}, the target must be one of {', '.join(TARGETS)}")
            figures.append(Figure(build, target))
    return list(dict.fromkeys(figures))


def _reference_library(path: Path | None) -> liberty.Library:
    library = liberty.choose(path)
    if library is None or library.digest != measured.LIBRARY_SHA256:
        raise InputError(
            "the asic and energy figures are stated in revision 0.1.0 of SG13G2's cells: give that"
            " file as LIBERTY=FILE (docs/guide/synthesis.md says where to get it)"
        )
    return library


def list_out_of_date() -> None:
    """Prints nothing if every figure of the manual is of today's RTL."""
    everything = result_records.everything()
    reasons = {each: why for each in everything if (why := result_records.why_out_of_date(each))}
    for each, why in reasons.items():
        word = f"{'STAMP' if isinstance(each, Study) else 'MEASURE'}={each}"
        print(f"{word:<52} {why}")
    if reasons:
        print(f"{len(reasons)} of {len(everything)} figures are out of date.")
        print("`make figures MEASURE=...` measures one. A table that is written by hand must be")
        print("measured as its page says, and then `make figures STAMP=...` records its RTL.")
    for run in security.out_of_date():
        print(f"make security ONLY='^{run.name}$$'")


def _carry_over(commit: str) -> None:
    """Keeps the records of that commit's RTL, for the netlists that have not changed since."""
    earlier = EarlierRtl(regions.ROOT, commit)
    for each in filter(result_records.why_out_of_date, result_records.everything()):
        if earlier.vouches_for(each.record().get("rtl"), each.designs()):
            print(f"{each} has the same netlist", flush=True)
            each.stamp()
    security.carry_over(earlier)
    _write_pages()


def _run(args: argparse.Namespace) -> None:
    figures = chosen(args.measure)
    if not (figures or args.stamp):
        all_cycles = (each for each in result_records.figures() if each.target == "cycles")
        figures = list(filter(result_records.why_out_of_date, all_cycles))
    needs_cells = any(each.target in ("asic", "energy") for each in figures)
    library = _reference_library(args.liberty) if needs_cells else None
    for name in args.stamp:
        Study(name).stamp()
        _write_pages()
    for figure in figures:
        print(f"measuring {figure}", flush=True)
        figure.renew(partial(_measure, figure, library))
        _write_pages()


def _write_pages() -> None:
    with result_records.locked():
        for name, content in result_pages.files().items():
            (regions.ROOT / name).write_text(content, "utf-8")
        (regions.ROOT / PLOT).write_bytes(result_plot.draw())


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    add = parser.add_argument
    add("--measure", nargs="*", default=[], metavar="WORD", help="the figures to measure")
    add("--stamp", nargs="*", default=[], choices=STUDIES, help="tables just measured by hand")
    add("--liberty", type=Path, metavar="FILE", help="SG13G2's cells (default: under PDK_ROOT)")
    add("--unchanged-since", metavar="COMMIT", help="only keep the figures of unchanged netlists")
    add("--out-of-date", action="store_true", help="only list the figures of other RTL")
    args = parser.parse_args()
    try:
        if args.out_of_date:
            list_out_of_date()
        elif args.unchanged_since:
            _carry_over(args.unchanged_since)
        else:
            _run(args)
    except KumikoError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
