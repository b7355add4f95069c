# SPDX-License-Identifier: Apache-2.0
"""Measures which lines of the RTL the tests execute: `make coverage`.

    python tests/rtl_coverage.py PYTEST_ARGUMENTS...   run those tests, then report
    python tests/rtl_coverage.py                       report on the last run

Loaded into pytest as a plugin, this file has every model of kumiko.sim.build compiled with
Verilator's line coverage. A block counts as run if it ran in any build, and a line as covered if
every block that holds it ran; an absent `else` and the arms of `?:` are not blocks. Generated
files do not count. The report fails below the limit, and on any line or file that
rtl_coverage.toml does not explain.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

TESTS = Path(__file__).resolve().parent
RTL = TESTS.parent / "rtl"
COUNTS = TESTS.parent / "build" / "coverage"
SUMMARY = COUNTS / "summary.json"  # for the manual
LIMIT_PERCENT = 98
# Of the tests marked `full`, these reach logic that no quick test builds.
ALSO = (
    "test_a_64_bit_bus_reads_0_after_each_register[narrow]",
    "test_every_operation_in_one_queue[narrow-rough]",
    "test_a_random_port_that_gives_zeros_ends_the_command",
    "test_no_secret_moves_by_dma",
    "test_one_run_on_two_ports_keeps_its_cycles[ML-KEM-768]",
    "test_products_equal_schoolbook_products[2-kem-23]",
    "test_products_equal_schoolbook_products[2-saber+kem+dsa-23-paired-1port]",
    "test_the_vault_and_the_side_ports[ML-KEM-512]",
)

# Stands in for the model's class in a harness, and saves the counts when the model or the
# process ends.
_COUNTED = """
#pragma once
#include <set>
#include <string>
#include <unistd.h>
#include "Vtop.h"
#include "verilated_cov.h"
struct Counted;
struct Unsaved : std::set<Counted*> { ~Unsaved(); };
inline Unsaved& unsaved() { static Unsaved models; return models; }
struct Counted : Vtop {
  using Vtop::Vtop;
  bool listed = unsaved().insert(this).second;
  void save() {
    std::string name = std::string(getenv("KUMIKO_COVERAGE")) + "/XXXXXX.dat";
    close(mkstemps(name.data(), 4));
    contextp()->coveragep()->write(name.c_str());
  }
  ~Counted() { save(); unsaved().erase(this); }
};
inline Unsaved::~Unsaved() { for (Counted* model : *this) model->save(); }
"""


def pytest_configure():
    from kumiko.sim import build

    plain = build.library

    def counting(design):
        include = '#include "counted.h"\n#define Vtop Counted'
        harness = {
            name: text.replace('#include "Vtop.h"', include) + "\n#undef Vtop\n" * (".cpp" in name)
            for name, text in design.harness.items()
        }
        return plain(
            replace(
                design,
                harness=harness | {"counted.h": _COUNTED},
                verilator_flags=[*design.verilator_flags, "--coverage-line"],
                defines=[*design.defines, "VM_COVERAGE=1"],
            )
        )

    build.library = counting


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.name in ALSO or not item.get_closest_marker("full")]


def read_lines(folder: Path) -> dict[str, dict[int, bool]]:
    """For each module, each line that Verilator counts and whether it is covered."""
    hits = Counter()
    for path in folder.glob("*.dat"):
        for point, count in re.findall(r"^C '(.*)' (\d+)$", path.read_text(), re.MULTILINE):
            keys = dict(item.split("\x02") for item in point.split("\x01")[1:])
            if "S" in keys and not keys["o"].startswith("cond"):
                hits[Path(keys["f"]).stem, keys["l"], keys["n"], keys["S"]] += int(count)
    modules = defaultdict(dict)
    for (module, *_, spans), count in hits.items():
        for span in spans.split(","):
            first, _, last = span.partition("-")
            for line in range(int(first), int(last or first) + 1):
                modules[module][line] = modules[module].get(line, True) and count > 0
    return modules


def without_idle_functions(text: str, lines: dict[int, bool]) -> dict[int, bool]:
    """Leaves out each function that never ran. Verilator evaluates one with constant arguments as
    it compiles, and any other call that was missed shows at the line that makes it."""
    kept = dict(lines)
    for found in re.finditer(r"^ *function\b.*?^ *endfunction", text, re.MULTILINE | re.DOTALL):
        first = text.count("\n", 0, found.start()) + 1
        own = range(first, first + found[0].count("\n") + 1)
        if not any(lines.get(at) for at in own):
            kept = {at: ran for at, ran in kept.items() if at not in own}
    return kept


def report(modules: dict[str, dict[int, bool]], explained: dict[str, dict[str, str]]) -> dict:
    """Prints what is not covered, and the totals, and gives those."""
    covered, counted, unexplained, unbuilt = Counter(), Counter(), 0, 0
    for name in (RTL / "files.f").read_text().split():
        path = Path(name)
        if path.parts[0] == "generated":  # tables, whose sources have tests of their own
            continue
        text = (RTL / name).read_text()
        lines = without_idle_functions(text, modules.get(path.stem, {}))
        for folder in ("/".join(path.parent.parts[:2]), "all"):
            covered[folder] += sum(lines.values())
            counted[folder] += len(lines)
        missed = [(at, text.splitlines()[at - 1].strip()) for at in sorted(lines) if not lines[at]]
        if not lines and re.search(r"^\s*always", text, re.MULTILINE):
            missed, unbuilt = [(1, "never built")], unbuilt + 1
        for at, source in missed:
            known = explained.get(path.stem, {}) | explained["any"]
            reasons = [why for part, why in known.items() if part in source]
            print(f"rtl/{name}:{at}: {source}\n    {reasons[0] if reasons else 'NOT EXPLAINED'}")
            unexplained += not reasons
    folders = sorted(+counted, key=lambda folder: (folder == "all", folder))
    for folder in folders:
        percent = 100 * covered[folder] / counted[folder]
        print(f"{folder:14} {covered[folder]:5} of {counted[folder]:5} lines  {percent:5.1f}%")
    lines = {folder: [covered[folder], counted[folder]] for folder in folders}
    return {"lines": lines, "unexplained": unexplained, "unbuilt": unbuilt}


def main(arguments: list[str]) -> int:
    from kumiko.generate.checks_page import rtl_digest

    status, run = 0, json.loads(SUMMARY.read_text()) if SUMMARY.exists() else {"rtl": None}
    if arguments:
        run = {"rtl": rtl_digest()}
        shutil.rmtree(COUNTS, ignore_errors=True)
        COUNTS.mkdir(parents=True)
        search = os.pathsep.join([str(TESTS), str(TESTS.parent / "src")])
        environment = os.environ | {"KUMIKO_COVERAGE": str(COUNTS), "PYTHONPATH": search}
        command = [sys.executable, "-m", "pytest", "-p", "rtl_coverage", "-m", "", *arguments]
        status = subprocess.run(command, env=environment, check=False).returncode
        run["tests_passed"] = not status
    explained = tomllib.loads((TESTS / "rtl_coverage.toml").read_text())
    totals = report(read_lines(COUNTS), explained)
    ran, lines = totals["lines"].get("all", (0, 0))
    if lines:
        SUMMARY.write_text(json.dumps(run | totals))
    return int(totals["unexplained"] > 0 or not 100 * ran >= LIMIT_PERCENT * lines > 0) or status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
