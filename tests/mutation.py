# SPDX-License-Identifier: Apache-2.0
"""Tests the tests, by planting faults in the RTL: `make mutation`.

    python tests/mutation.py [--workers N] [--report] [UNIT or MUTANT...]

tests/mutation.toml gives each unit's files, its number of mutants and its tests. A mutant is
planted in a copy of the checkout, and the unit's tests run in order until one fails. That test must
then pass without the mutant. Results are kept, so the command resumes.
"""

import argparse
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
import xml.etree.ElementTree as ElementTree
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import mutants
from full_suite import ROOT, Tree, digest, shared_folder
from mutants import Mutant

TABLE = Path(__file__).with_suffix(".toml")
RESULTS = ROOT / "build/mutation"
OUTCOMES = ("killed", "equivalent", "survived", "not run")
SECONDS = 180  # for one case; past them, the mutant has made it hang
# A failure with one of these says nothing of the tests: the mutant does not compile, or it is on a
# line in which a test plants a fault of its own. The next mutant takes its place.
UNFIT = ("verilator failed", "yosys failed", "exactly once")


@dataclass(frozen=True)
class Unit:
    name: str
    files: list[str]  # patterns below rtl/
    builds: list[str]  # only logic that one of them has is mutated
    count: int
    tests: list[str]  # each is pytest's arguments, with a path below tests/ first

    def has(self, file: str) -> bool:
        return any(fnmatch(file, f"rtl/{pattern}") for pattern in self.files)


def read_table(path: Path = TABLE) -> tuple[int, list[Unit], dict[str, str]]:
    """The seed, the units, and the reason for each mutant that changes nothing."""
    table = tomllib.loads(path.read_text())
    units = [Unit(name, **entry) for name, entry in table["units"].items()]
    return table["seed"], units, table["equivalent"]


class Campaign:
    def __init__(self, root: Path, results: Path, table: Path = TABLE) -> None:
        self.seed, self.units, self.equivalent = read_table(table)
        self.tree, self.results = Tree(root), results
        self.stopping = threading.Event()
        results.mkdir(parents=True, exist_ok=True)

    def _owner(self, file: str) -> Unit | None:
        return next((unit for unit in self.units if unit.has(file)), None)

    def sample(self, unit: Unit) -> list[Mutant]:
        """The first in an order that the seed gives. An edit elsewhere leaves them in it."""
        found = set().union(*map(mutants.of_build, unit.builds))
        own = {each.name: each for each in found if self._owner(each.file) is unit}
        order = (own[name] for name in sorted(own, key=lambda name: digest(self.seed, name)))
        fit = (each for each in order if self.result(unit, each)["outcome"] != "unfit")
        return [each for each, _ in zip(fit, range(unit.count), strict=False)]

    def _place(self, unit: Unit, mutant: Mutant) -> Path:
        files = {name: each for name, each in self.tree.digests.items() if unit.has(name)}
        return self.results / f"{mutant.name}-{digest(files)[:12]}.json"

    def _tests_digest(self, entries: list[str]) -> str:
        """Of the entries, and of the modules that they name."""
        paths = tuple(f"tests/{entry.split()[0].partition('::')[0]}" for entry in entries)
        return digest(entries, {n: d for n, d in self.tree.digests.items() if n.startswith(paths)})

    def result(self, unit: Unit, mutant: Mutant) -> dict:
        """A kill lasts while its test does, and a survival while all of the unit's tests do."""
        with suppress(OSError, ValueError):
            result = json.loads(self._place(unit, mutant).read_text())
            entries = [result["entry"]] if "entry" in result else unit.tests
            if set(entries) <= set(unit.tests) and result["tests"] == self._tests_digest(entries):
                if result["outcome"] == "survived" and mutant.name in self.equivalent:
                    result["outcome"] = "equivalent"
                return result
        return {"outcome": "not run"}

    def chosen(self, names: list[str]) -> list[tuple[Unit, Mutant]]:
        """Of these units, or with these names, or else all."""
        by_unit = set(names) <= {unit.name for unit in self.units}
        units = [unit for unit in self.units if unit.name in names or not (names and by_unit)]
        pairs = [(unit, mutant) for unit in units for mutant in self.sample(unit)]
        known = {name for unit, mutant in pairs for name in (unit.name, mutant.name)}
        if unknown := set(names) - known:
            sys.exit(f"no unit, and no mutant of the sample, is named {', '.join(sorted(unknown))}")
        return [(u, m) for u, m in pairs if not names or {u.name, m.name} & set(names)]

    def run(self, names: list[str], workers: int) -> None:
        """Goes round again for those that take the place of unfit ones."""
        while due := [e for e in self.chosen(names) if self.result(*e)["outcome"] == "not run"]:
            pool = ThreadPoolExecutor(workers)
            try:
                list(pool.map(lambda pair: self._try(*pair), due))
            except BaseException:
                self.stopping.set()
                raise
            finally:
                pool.shutdown(cancel_futures=True)

    def _try(self, unit: Unit, mutant: Mutant) -> None:
        started = time.monotonic()
        result = {"outcome": "survived", "tests": self._tests_digest(unit.tests)}
        with tempfile.TemporaryDirectory(prefix="kumiko-mutant-") as name:
            copy = Path(name)
            self.tree.copy(self.tree.files.keys(), copy)
            (copy / mutant.file).write_bytes(mutant.mutated)
            for entry in unit.tests:
                if failure := self._pytest(copy, shlex.split(f"tests/{entry}")):
                    case, reason = failure
                    unfit = any(sign in reason for sign in UNFIT)
                    (copy / mutant.file).write_bytes(mutant.original)
                    self._require_a_pass(copy, case)
                    result = {"outcome": "unfit" if unfit else "killed", "entry": entry}
                    result |= {"tests": self._tests_digest([entry]), "by": case, "reason": reason}
                    break
        result["seconds"] = round(time.monotonic() - started)
        self._place(unit, mutant).write_text(json.dumps(result))
        by = f" by {shlex.join(result['by'])}" if "by" in result else ""
        print(f"{mutant.name}: {result['outcome']}{by} ({result['seconds']} s)", flush=True)

    def _require_a_pass(self, copy: Path, case: list[str]) -> None:
        passed = self.results / f"passed-{digest(case, self.tree.digests)[:24]}"
        if not passed.exists() and (failure := self._pytest(copy, case)):
            sys.exit(f"{shlex.join(failure[0])} fails without any mutant: {failure[1]}")
        passed.touch()

    def _pytest(self, copy: Path, arguments: list[str]) -> tuple[list[str], str] | None:
        """The arguments that repeat the first failure, and its reason."""
        report = copy / "report.xml"
        report.unlink(missing_ok=True)
        command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *arguments]
        command += [f"--junit-xml={report}", "-o", "junit_family=xunit1"]
        environment = os.environ | {
            "PYTHONPATH": str(copy / "src"),
            "KUMIKO_SHARED": str(shared_folder()),
            "KUMIKO_CACHE": str(self.results / "cache"),  # or the mutants would crowd the user's
            "KUMIKO_JOBS": "1",
        }
        progress = copy / "progress.log"  # pytest writes a character for each case
        with (
            progress.open("w") as log,
            subprocess.Popen(
                command, cwd=copy, env=environment, process_group=0, stdout=log, stderr=log
            ) as run,
        ):
            while run.poll() is None and time.time() < progress.stat().st_mtime + SECONDS:
                if self.stopping.wait(0.1):
                    break
            status = run.poll()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(run.pid, signal.SIGKILL)
        if self.stopping.is_set():
            raise KeyboardInterrupt
        if status is None or not report.exists():
            return arguments, "it hung" if status is None else f"pytest ended with {status}"
        cases = list(ElementTree.parse(report).iter("testcase"))
        for case in cases:
            for problem in (*case.iter("failure"), *case.iter("error")):
                node = f"{case.get('file')}::{case.get('name')}"
                return [node, "-m", ""], problem.get("message", "")[:300]
        if status or all(case.find("skipped") is not None for case in cases):
            sys.exit(f"no test ran for: {shlex.join(arguments)}")
        return None

    def summary(self, names: list[str]) -> dict:
        """For each unit its counts, and the mutants that no test has killed."""
        counts, unkilled = {}, []
        for unit, mutant in self.chosen(names):
            outcome = self.result(unit, mutant)["outcome"]
            counts.setdefault(unit.name, dict.fromkeys(OUTCOMES, 0))[outcome] += 1
            if outcome == "killed" and mutant.name in self.equivalent:
                sys.exit(f"{mutant.name} is listed as changing nothing, but a test kills it")
            if outcome in ("survived", "equivalent"):
                reason = self.equivalent.get(mutant.name, "")
                unkilled.append({"name": mutant.name, "text": str(mutant), "reason": reason})
        return {"seed": self.seed, "units": counts, "unkilled": unkilled}


def report(summary: dict) -> bool:
    """True if every mutant was killed, or changes nothing."""
    for each in summary["unkilled"]:
        print(f"{'EQUIVALENT' if each['reason'] else 'SURVIVED'} {each['text']}")
    total = sum(map(Counter, summary["units"].values()), Counter())
    for name, counts in (*summary["units"].items(), ("all", total)):
        print(f"{name:12}", ", ".join(f"{counts[each]} {each}" for each in OUTCOMES))
    return not total["survived"] and not total["not run"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="UNIT or MUTANT")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--report", action="store_true", help="run nothing")
    parser.add_argument("--list", action="store_true", help="show the mutants, and run nothing")
    args = parser.parse_args()
    campaign = Campaign(ROOT, RESULTS)
    if args.list:
        print(*(f"{unit.name}: {mutant}" for unit, mutant in campaign.chosen(args.names)), sep="\n")
        return 0
    if not args.report:
        with suppress(KeyboardInterrupt):
            campaign.run(args.names, args.workers)
    return int(not report(campaign.summary(args.names)))


if __name__ == "__main__":
    sys.exit(main())
