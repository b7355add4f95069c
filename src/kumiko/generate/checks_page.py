# SPDX-License-Identifier: Apache-2.0
"""The page that says which of the long checks were run on today's RTL, and what they found.

Each check's record carries a digest of the RTL's files. A record of other files counts as none.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from kumiko import __version__
from kumiko.generate import regions, result_records
from kumiko.generate.regions import table

PAGE = "docs/reference/what-was-run.md"
# It lies beside the page, where the full suite's results do not depend on it.
RECORDS = regions.ROOT / "docs/reference/what-was-run.json"
VERSION = 1  # of that file

Record = Mapping[str, Any]


def rtl_digest() -> str:
    """Of every byte of the SystemVerilog."""
    digest = hashlib.sha256()
    for path in sorted((regions.ROOT / "rtl").rglob("*.sv"), key=lambda path: path.name):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def record(check: str, summary: Record) -> None:
    records = json.loads(RECORDS.read_text("utf-8"))
    records |= {"version": VERSION, check: {**summary, "rtl": rtl_digest()}}
    RECORDS.write_text(json.dumps(records, indent=1) + "\n", "utf-8")


def bodies() -> dict[str, str]:
    """The page's generated regions."""
    stored, today = json.loads(RECORDS.read_text("utf-8")), rtl_digest()
    checks: dict[str, tuple[str, Callable[[Record], str]]] = {
        "suite": ("make test-full", _suite),
        "coverage": ("make coverage", _coverage),
        "mutation": ("make mutation", _mutation),
    }
    current = {name: stored[name] for name in checks if stored.get(name, {}).get("rtl") == today}
    texts = {
        name: body(current[name]) if name in current else f"`{command}` was not run on this RTL.\n"
        for name, (command, body) in checks.items()
    }
    return texts | {"tools": _tools(current.values(), today), "figures": _figures()}


def _code(text: str) -> str:
    """Any text as one code span, which a table's cell may hold."""
    return "`" + " ".join(text.replace("`", "'").replace("|", "\\|").split()) + "`"


def _tools(records: Iterable[Record], digest: str) -> str:
    versions = defaultdict(list)
    for each in records:
        for tool, version in each["tools"].items():
            versions[tool].append(version)
    if not versions:
        return f"None of the long checks has been run on the RTL of Kumiko {__version__}.\n"
    rows = ([tool, ", ".join(map(_code, dict.fromkeys(used)))] for tool, used in versions.items())
    heading = f"This is Kumiko {__version__}, and the files of its RTL have the digest `{digest}`."
    return f"{heading}\n\n{table(['Tool', 'Version'], rows)}"


def _suite(summary: Record) -> str:
    counts = summary["counts"]
    text = table(list(map(str.capitalize, counts)), [[f"{each:,}" for each in counts.values()]])
    if summary["earlier"]:
        text += (
            f"\nOf these results, {summary['earlier']:,} are from the same RTL, but from before a"
            " later change to the software, the tests or the tools.\n"
        )
    for outcome in ("failed", "skipped"):
        if by_reason := summary[outcome]:
            rows = ([_code(why), _cases(cases)] for why, cases in by_reason.items())
            text += "\n" + table(
                [f"Why it {'was ' * (outcome != 'failed')}{outcome}", "Cases"], rows
            )
    if summary["not run"]:
        rows = ([_code(module), f"{count:,}"] for module, count in summary["not run"].items())
        text += "\n" + table(["Module", "Cases that were not run"], rows)
    return text


def _cases(cases: Iterable[str]) -> str:
    """A function's name stands once, with the parameters of its cases."""
    functions = defaultdict(list)
    for case in cases:
        function, _, parameters = case.partition("[")
        functions[function].append(parameters.removesuffix("]"))
    return ", ".join(
        _code(function + f"[{', '.join(each)}]" * any(each)) for function, each in functions.items()
    )


def _coverage(summary: Record) -> str:
    rows = (
        [_code(f"rtl/{folder}") if folder != "all" else "All", f"{ran:,}", f"{lines:,}"]
        for folder, (ran, lines) in summary["lines"].items()
    )
    ran, lines = summary["lines"]["all"]
    text = f"The tests reach {1000 * ran // lines / 10}% of the lines that Verilator counts."
    if summary["unbuilt"]:
        text += f" That leaves out {summary['unbuilt']} modules which none of them builds."
    if summary["unexplained"]:
        text += f" {summary['unexplained']} of the gaps have no explanation."
    if not summary["tests_passed"]:
        text += " Some of the tests failed in that run."
    return f"{text}\n\n{table(['Folder', 'Lines that ran', 'Of'], rows)}"


def _mutation(summary: Record) -> str:
    total: Counter[str] = sum(map(Counter, summary["units"].values()), Counter())
    text = (
        f"Of {total.total()} mutants, with seed {summary['seed']}, the tests killed"
        f" {total['killed']}. Of the others, {total['equivalent']} change nothing,"
        f" {total['survived']} survived, and {total['not run']} were not run.\n"
    )
    rows = [[_code(each["name"]), each["reason"] or "It survived."] for each in summary["unkilled"]]
    return text + ("\n" + table(["Mutant", "Why no test kills it"], rows) if rows else "")


def _figures() -> str:
    everything = result_records.everything()
    stale = [_code(str(each)) for each in everything if result_records.why_out_of_date(each)]
    if not stale:
        return f"All {len(everything)} records of figures were measured on this RTL's netlists.\n"
    return (
        f"Of the {len(everything)} records of figures, these {len(stale)} were not measured on this"
        f" RTL: {', '.join(stale)}.\n"
    )
