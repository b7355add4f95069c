# SPDX-License-Identifier: Apache-2.0
"""Runs every test that has not passed yet on what it depends on: `make test-full`.

    python tests/full_suite.py [--workers N] [--shard I/N] [--missing] [--report] [PYTEST_ARGS...]

A result is kept under a digest of the case's name, the machine's tools, and the files that the case
can read. Nothing guesses which files those are. Each test module runs in a copy of just the files
in its digest. There the other test modules and the pages of the manual are dangling links, unless
the module spells out their paths or imports them. So a test that reads one in another way fails,
until it is listed in WHOLE_TREE. Only passes are reused.

The child processes load this file as a pytest plugin, which writes each result as it comes.
"""

import argparse
import hashlib
import importlib.metadata
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
# These run in the checkout itself, and depend on all its files and on its commit.
WHOLE_TREE = (
    "tests/docs/",
    "tests/cli/test_installed_package.py",
    "tests/export/test_licence_lines.py",
    "tests/host/test_register_map.py::test_a_new_row",
    "tests/units/test_new_unit.py",
)
# Each of these cases takes minutes by itself. They start first, and each is a batch of its own.
LONG = (
    "tests/board/test_bitstreams.py::test_a_whole_core",
    "tests/synth/test_profile_limits.py::test_synthesis",
)
PROSE = r"docs/.*|[^/]*\.(md|cff)"
TEST_MODULE = r"tests/(.*/)?test_[^/]*\.py"
# What the tests of a folder cannot read, besides.
WITHHELD = {"tests/mulgen/": r"(rtl|driver|formal|provider)/.*"}
# Programs that only start another, so that their own bytes say too little.
LAUNCHERS = ("cc", "c++", "iverilog", "verilator", "yosys")
SETTINGS = r"KUMIKO_(?!JOBS|CACHE|SHARED).*|CC|CXX|PDK_ROOT|PYTEST_ADDOPTS|VERILATOR_ROOT"
RESULTS = ROOT / "build/test-full"
RECORD = "docs/reference/what-was-run.json"  # it carries results from one machine to the next
OUTCOMES = ("passed", "failed", "skipped", "not run")


def digest(*ingredients) -> str:
    return hashlib.sha256(json.dumps(ingredients, sort_keys=True).encode()).hexdigest()


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def output_of(*command, cwd=None) -> str:
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False).stdout


def shared_folder() -> Path:
    return Path(os.environ.get("KUMIKO_SHARED", ROOT.parent / "shared")).resolve()


def machine(shared: Path) -> str:
    """The programs on PATH, Python's packages, the settings, and the outside vectors."""
    names = {path.name for folder in os.get_exec_path() for path in Path(folder).glob("*")}
    found = {name: Path(path).resolve() for name in names if (path := shutil.which(name))}
    contents = {
        path: digest_of_file(path) for path in {*found.values()} if os.access(path, os.R_OK)
    }
    vectors = (path for path in shared.rglob("*") if path.is_file() and ".git" not in path.parts)
    return digest(
        [platform.machine(), platform.libc_ver(), sys.version],
        {name: contents.get(path) for name, path in found.items()},
        [
            output_of(name, "-V" if name == "iverilog" else "--version")
            for name in LAUNCHERS
            if name in found
        ],
        sorted(f"{each.name} {each.version}" for each in importlib.metadata.distributions()),
        {name: value for name, value in os.environ.items() if re.fullmatch(SETTINGS, name)},
        {str(path.relative_to(shared)): digest_of_file(path) for path in vectors},
    )


class Tree:
    """The checkout's files as they are now. Later edits do not reach the copies."""

    def __init__(self, root: Path) -> None:
        listed = output_of("git", "ls-files", "-zco", "--exclude-standard", cwd=root).split("\0")
        paths = {name: root / name for name in listed if (root / name).is_file()}
        if not paths:
            sys.exit(f"{root} must be a git checkout")
        self.files = {name: (p.read_bytes(), os.access(p, os.X_OK)) for name, p in paths.items()}
        self.digests = {
            name: [hashlib.sha256(data).hexdigest(), runs]
            for name, (data, runs) in self.files.items()
        }
        self.rtl = digest({n: each for n, each in self.digests.items() if n.startswith("rtl/")})
        self.whole = digest(self.digests, output_of("git", "rev-parse", "HEAD", cwd=root))

    def visible(self, module: str) -> set[str]:
        more = (pattern for folder, pattern in WITHHELD.items() if module.startswith(folder))
        hidden = re.compile("|".join([PROSE, TEST_MODULE, *more]))
        text = self.files[module][0].decode()
        named = {module, *re.findall(r'"([\w/.-]+)"', text)}
        imported = re.findall(r"^(?:import|from) (test_\w+)", text, re.MULTILINE)
        named |= {str(Path(module).with_name(f"{name}.py")) for name in imported}
        return {name for name in self.files if name in named or not hidden.fullmatch(name)}

    def digest_for(self, module: str) -> str:
        return digest({name: self.digests[name] for name in self.visible(module)})

    def copy(self, visible: Collection[str], folder: Path) -> None:
        for name, (data, runs) in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if name in visible:
                path.write_bytes(data)
                path.chmod(0o755 if runs else 0o644)
            else:
                path.symlink_to("withheld; see WHOLE_TREE in tests/full_suite.py")


@dataclass
class Batch:
    """The cases that one pytest process runs, and the file for each one's result."""

    module: str
    whole_tree: bool
    cases: dict[str, Path]


def store(
    path: Path, rtl: str, case: str, outcome: str, reason: str = "", seconds: float = 0.0
) -> None:
    result = {"version": 1, "case": case, "outcome": outcome, "reason": reason, "seconds": seconds}
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps(result | {"rtl": rtl}))
    partial.replace(path)


def unit_of(case: str) -> str:
    """What stays together: a test function, whose cases often share models, or one long case."""
    return case if case.startswith(LONG) else case.partition("[")[0]


def result_in(path: Path) -> dict:
    try:
        return json.loads(path.read_text())
    except (OSError, ValueError):
        return {"outcome": "not run", "reason": "", "seconds": 0.0}


class Suite:
    def __init__(self, root: Path, results: Path, shared: Path, surroundings: str) -> None:
        self.root, self.results, self.shared, self.surroundings = (
            root,
            results,
            shared,
            surroundings,
        )
        self.tree = Tree(root)
        results.mkdir(parents=True, exist_ok=True)

    @classmethod
    def of_the_checkout(cls, results: Path = RESULTS) -> "Suite":
        return cls(ROOT, results, shared_folder(), machine(shared_folder()))

    def _functions(self, batches: list[Batch]) -> dict[str, list[str]]:
        """The cases of each test function, by a mark that stands for them on today's RTL."""
        functions = defaultdict(list)
        for batch in batches:
            for case in batch.cases:
                functions[unit_of(case)].append(case)
        return {digest(self.tree.rtl, sorted(cases))[:10]: cases for cases in functions.values()}

    def on_this_rtl(self, batches: list[Batch]) -> dict[str, dict]:
        """Each case's last result, even of other software or tools: stored here, or on RECORD."""
        results = {}
        with suppress(FileNotFoundError, KeyError):
            record = json.loads((self.root / RECORD).read_text())["suite"]
            finished = record["finished"].split()
            skips = {case: why for why, cases in record["skipped"].items() for case in cases}
            for mark, cases in self._functions(batches).items():
                for case in cases if mark in finished else ():
                    outcome = "skipped" if case in skips else "passed"
                    results[case] = {"outcome": outcome, "reason": skips.get(case, "")}
        stored = map(result_in, sorted(self.results.glob("*.json"), key=os.path.getmtime))
        return results | {each["case"]: each for each in stored if each.get("rtl") == self.tree.rtl}

    def missing(self, batches: list[Batch]) -> list[Batch]:
        """Without the cases that have ever passed on today's RTL, or were skipped."""
        known = self.on_this_rtl(self.plan([]))
        ended = {case for case, each in known.items() if each["outcome"] != "failed"}
        return [
            replace(batch, cases={c: at for c, at in batch.cases.items() if c not in ended})
            for batch in batches
        ]

    def summary(self) -> dict:
        """Of every case, for the manual. Without a result for today's files, a case has its last
        one on today's RTL, and counts as `earlier`."""
        batches = self.plan([])
        known, ended = self.on_this_rtl(batches), set()
        counts, earlier = dict.fromkeys(OUTCOMES, 0), 0
        cases = {"failed": defaultdict(list), "skipped": defaultdict(list), "not run": Counter()}
        for batch in batches:
            for case, place in batch.cases.items():
                result = result_in(place)
                if result["outcome"] == "not run" and case in known:
                    result, earlier = known[case], earlier + 1
                counts[outcome := result["outcome"]] += 1
                if outcome in ("passed", "skipped"):
                    ended.add(case)
                if outcome == "not run":
                    cases[outcome][batch.module] += 1
                elif outcome != "passed":
                    reason = re.sub(r"(?<![\w.])/[\w./-]+/", "", result["reason"])  # no folders
                    cases[outcome][reason[:200]].append(case)
        marks = (mark for mark, each in self._functions(batches).items() if ended >= set(each))
        return {"counts": counts, "earlier": earlier, **cases, "finished": " ".join(marks)}

    def _pytest(self, folder: Path, orders: dict, arguments: list[str], log: Path) -> int:
        with tempfile.NamedTemporaryFile("w") as file, log.open("w") as output:
            json.dump(orders, file)
            file.flush()
            search = os.pathsep.join(str(folder / each) for each in ("src", "tests"))
            environment = os.environ | {"PYTHONPATH": search, "KUMIKO_SHARED": str(self.shared)}
            command = [sys.executable, "-m", "pytest", "-p", "full_suite", "-p", "no:cacheprovider"]
            command += ["-q", "-m", "", f"--orders={file.name}", *arguments]
            streams = {"stdout": output, "stderr": subprocess.STDOUT}
            return subprocess.run(command, cwd=folder, env=environment, **streams).returncode

    def plan(self, selection: list[str], shard: int = 1, shards: int = 1) -> list[Batch]:
        with tempfile.TemporaryDirectory() as name:
            listing, log = Path(name) / "cases", Path(name) / "log"
            arguments = ["--collect-only", *selection]
            if self._pytest(self.root, {"listing": str(listing)}, arguments, log):
                sys.exit(log.read_text()[-4000:])
            collected = json.loads(listing.read_text())
        groups = defaultdict(list)
        for case in sorted(collected, key=lambda case: not case.startswith(LONG)):
            alone = case if case.startswith(LONG) else ""
            if zlib.crc32(unit_of(case).encode()) % shards == shard - 1:
                groups[case.partition("::")[0], case.startswith(WHOLE_TREE), alone].append(case)
        batches = []
        for (module, whole, _), cases in groups.items():
            files = self.tree.whole if whole else self.tree.digest_for(module)
            keys = {case: digest(case, files, self.surroundings) for case in cases}
            places = {case: self.results / f"{key}.json" for case, key in keys.items()}
            batches.append(Batch(module, whole, places))
        return batches

    def run(self, batches: list[Batch], workers: int) -> None:
        pool = ThreadPoolExecutor(workers)
        try:
            list(pool.map(self._run, batches))
        finally:
            pool.shutdown(cancel_futures=True)

    def _run(self, batch: Batch) -> None:
        due = {c: at for c, at in batch.cases.items() if result_in(at)["outcome"] != "passed"}
        if not due:
            return
        log = self.results / f"{Path(batch.module).stem}-{digest([*batch.cases])[:8]}.log"
        for place in due.values():
            place.unlink(missing_ok=True)
        orders = {
            "results": {case: str(place) for case, place in due.items()},
            "rtl": self.tree.rtl,
        }
        if batch.whole_tree:
            status = self._pytest(
                self.root, orders | {"whole": self.tree.whole}, [batch.module], log
            )
        else:
            with tempfile.TemporaryDirectory(prefix="kumiko-") as folder:
                self.tree.copy(self.tree.visible(batch.module), Path(folder))
                status = self._pytest(Path(folder), orders, [batch.module], log)
        missing = [case for case, place in due.items() if not place.exists()]
        if missing and status != pytest.ExitCode.INTERRUPTED:
            reason = f"pytest ended with {status}; see {log}"
            store(due[missing[0]], self.tree.rtl, missing[0], "failed", reason)
        counts = Counter(result_in(place)["outcome"] for place in due.values())
        print(
            f"{batch.module}: {', '.join(f'{n} {what}' for what, n in counts.items())}", flush=True
        )


def report(batches: list[Batch]) -> bool:
    """Prints the counts and the reasons. True if every case has passed or was skipped."""
    results = {case: result_in(at) for batch in batches for case, at in batch.cases.items()}
    skips = Counter(each["reason"] for each in results.values() if each["outcome"] == "skipped")
    for reason, count in skips.most_common():
        print(f"SKIPPED {count}: {reason}")
    for case, each in results.items():
        if each["outcome"] == "failed":
            print(f"FAILED {case}: {each['reason']}")
    counts = Counter(each["outcome"] for each in results.values())
    minutes = sum(each["seconds"] for each in results.values()) / 60
    print(
        ", ".join(f"{counts[each]} {each}" for each in OUTCOMES), f"({minutes:.1f} minutes in all)"
    )
    return not counts["failed"] and not counts["not run"]


# The plugin


def pytest_addoption(parser):
    parser.addoption("--orders", type=Path)


def pytest_configure(config):
    config.pluginmanager.register(Recorder(**json.loads(config.getoption("orders").read_text())))


class Recorder:
    """Lists the cases, or runs those in `results`. A module that skips itself is one case."""

    def __init__(self, listing=None, results=None, whole=None, rtl=None) -> None:
        self.listing, self.results, self.whole, self.rtl = listing, results, whole, rtl
        self.phases, self.skipped_modules = defaultdict(list), []

    def pytest_collectreport(self, report):
        if report.skipped:
            self.skipped_modules.append(report.nodeid)
        for case, place in (self.results or {}).items() if not report.passed else ():
            store(Path(place), self.rtl, case, report.outcome, reason_of(report))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        if self.listing:
            cases = [item.nodeid for item in items] + self.skipped_modules
            Path(self.listing).write_text(json.dumps(cases))
        else:
            items[:] = [item for item in items if item.nodeid in self.results]

    def pytest_runtest_logreport(self, report):
        phases = self.phases[report.nodeid]
        phases.append(report)
        if report.when != "teardown":
            return
        worst = min(phases, key=lambda each: (not each.failed, not each.skipped))
        outcome, reason = worst.outcome, reason_of(worst)
        if self.whole and Tree(Path.cwd()).whole != self.whole:
            outcome, reason = "failed", "the checkout has changed during the run"
        seconds = sum(each.duration for each in phases)
        store(Path(self.results[report.nodeid]), self.rtl, report.nodeid, outcome, reason, seconds)


def reason_of(report) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    lines = report.longreprtext.splitlines() or [""]
    return next((line[1:].strip() for line in lines if line.startswith("E ")), lines[-1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0], allow_abbrev=False)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--shard", default="1/1", metavar="I/N")
    parser.add_argument("--results", type=Path, default=RESULTS, metavar="FOLDER")
    parser.add_argument("--missing", action="store_true", help="only what never ran on this RTL")
    parser.add_argument("--report", action="store_true", help="run nothing")
    args, selection = parser.parse_known_args()
    found = re.fullmatch(r"(\d+)/(\d+)", args.shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        parser.error("--shard takes I/N, with I from 1 to N")
    suite = Suite.of_the_checkout(args.results.resolve())
    batches = suite.plan(selection, *map(int, found.groups()))
    if args.missing:
        batches = suite.missing(batches)
    if not args.report:
        with suppress(KeyboardInterrupt):
            suite.run(batches, args.workers)
    return int(not report(batches))


if __name__ == "__main__":
    sys.exit(main())
