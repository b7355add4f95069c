# SPDX-License-Identifier: Apache-2.0
"""Runs the campaigns and tests of docs/reference/security.md, and writes its tables of results.

Each is recorded as it ends, with a digest of its RTL. One that was cut short is resumed.
"""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from kumiko.errors import KumikoError
from kumiko.generate import regions
from kumiko.generate.result_records import core_design, core_digest
from kumiko.generate.result_tables import DAGGER
from kumiko.generate.same_netlist import EarlierRtl
from kumiko.spec import measured
from kumiko.spec.options import OPERATIONS_OF
from kumiko.spec.schemes import ML_DSA, ML_KEM, Scheme
from kumiko.spec.tops import DEFAULT_TOP

PAGE = "docs/reference/security.md"
RECORDS = regions.ROOT / "docs/reference/security.json"

_KEM, _DSA = ML_KEM[0].name, ML_DSA[0].name
_VAULT, _ONCE = "secure+key_slots=1", "secure+recompute=0"
_OTHER_KINDS = "control skip ram aimed"


@dataclass(frozen=True)
class Run:
    """A fault campaign if it has kinds, and else a leakage test."""

    table: str
    alg: str
    operation: str
    count: int  # of runs or traces
    kinds: str = ""
    build: str = "secure"
    top: str = DEFAULT_TOP.name
    key: str = "given"
    checked: bool = False
    masks_off: bool = False

    @property
    def flags(self) -> str:
        """Those of its command, besides the algorithm, operation, kinds and count."""
        profile, settings = measured.parts(self.build)
        words = [f"--profile {profile}"] * (profile != "secure")
        words += [f"--set {name}={value}" for name, value in settings.items()]
        words += [f"--top {self.top}"] * (self.top != DEFAULT_TOP.name)
        words += [f"--key {self.key}"] * (self.key != "given")
        return " ".join(words + ["--checked"] * self.checked + ["--masks-off"] * self.masks_off)

    @property
    def name(self) -> str:
        return f"{self.table}: {self.alg} {self.operation} {self.flags}".strip()

    def digest(self) -> str:
        return core_digest(self.build, self.top)

    def measure(self, count: int, jobs: int) -> dict[str, Any]:
        from kumiko.assess import faults, leakage, netlist

        gates = netlist.of(measured.config(self.build), top=self.top)
        how: dict[str, Any] = {"checked": self.checked, "key": self.key}
        if self.kinds:
            campaign = faults.Campaign(
                self.alg, self.operation, count, 1, self.kinds.split(), **how
            )
            report = faults.run(gates, campaign, jobs)
            return {"kinds": report["kinds"], "first_dangers": report["dangers"][:3]}
        test = leakage.Test(self.alg, self.operation, count, masks_off=self.masks_off, **how)
        report = leakage.run(gates, test, jobs)
        return {name: report[name] for name in ("cycles", "threshold", "max_t", "leaking_signals")}


def plan() -> Iterator[Run]:
    masked: list[Scheme] = [*ML_KEM, *ML_DSA]
    every = [(e.name, op) for e in masked for op in OPERATIONS_OF[e.family]]
    smallest = [each for each in every if each[0] in (_KEM, _DSA)]
    yield from (Run("data", *e, 10_000 if e in smallest else 1_000, "data") for e in every)
    yield Run("data", "SHAKE128", "hash", 10_000, "data")
    yield from (Run("data", *e, 1_000, "data", _ONCE) for e in smallest)
    for alg, use in ((_KEM, "decaps"), (_DSA, "sign")):
        yield Run("data", alg, use, 1_000, "data", key="held")
        yield Run("data", alg, "check_key", 1_000, "data")
        yield Run("data", alg, "keygen", 1_000, "data", checked=True)

    yield from (Run("inside", *each, 2_000, _OTHER_KINDS) for each in smallest)
    yield Run("inside", "SHAKE128", "hash", 12_000, "control skip")
    yield Run("inside", _KEM, "decaps", 2_000, "aimed", _ONCE)
    yield Run("inside", _DSA, "verify", 2_000, "aimed", _ONCE)
    for alg, use in ((_KEM, "decaps"), (_DSA, "sign")):
        yield Run("vault", alg, "store_key", 1_500, "data control ram", _VAULT)
        yield Run("vault", alg, "public_key", 1_500, "data control ram", _VAULT)
        yield Run("vault", alg, use, 1_500, "data control ram", _VAULT, key="slot")

    for top in ("axil", "apb", "ahb", "wishbone"):
        yield Run("ports", _KEM, "encaps", 1_000, "port transit", top=top)
    yield Run("ports", _DSA, "verify", 2_000, "port transit data control", top="axi")
    yield Run("ports", _DSA, "sign", 1_000, "port transit data control", top="axi", key="held")

    traces = {"ML-KEM-768": 10_000, "ML-DSA-65": 10_000, "ML-KEM-1024": 2_000, "ML-DSA-87": 2_000}
    for alg, operation in every:
        if alg in traces and operation != "verify":
            yield Run("leakage", alg, operation, traces[alg])
    for alg, use in ((_KEM, "decaps"), (_DSA, "sign")):
        yield Run("leakage", alg, use, 1_024, key="held")
        yield Run("leakage", alg, use, 1_024, build=_VAULT, key="slot")
        yield Run("leakage", alg, "store_key", 1_024, build=_VAULT, checked=True)
        yield Run("leakage", alg, "check_key", 1_024)
    yield Run("leakage", _KEM, "keygen", 300, masks_off=True)


def _records() -> dict[str, Any]:
    return dict(json.loads(RECORDS.read_bytes())["runs"])


def _record(name: str, record: dict[str, Any]) -> None:
    records = _records() | {name: record}
    lines = (
        f"  {json.dumps(e.name)}: {json.dumps(records[e.name])}"
        for e in plan()
        if e.name in records
    )
    RECORDS.write_text('{"version": 1, "runs": {\n' + ",\n".join(lines) + "\n}}\n", "utf-8")


def out_of_date() -> list[Run]:
    """Those whose published results are of other RTL."""
    records = _records()
    return [e for e in plan() if e.name in records and records[e.name]["rtl"] != e.digest()]


def carry_over(earlier: EarlierRtl) -> None:
    """Dates those records to today's RTL whose netlists are still the same."""
    for run in out_of_date():
        known = _records()[run.name]
        if earlier.vouches_for(known["rtl"], [core_design(run.build, run.top)]):
            print(f"{run.name} has the same netlist", flush=True)
            _record(run.name, known | {"rtl": run.digest()})
    (regions.ROOT / PAGE).write_text(files()[PAGE], "utf-8")


def _fault_cells(record: dict[str, Any], kinds: Iterable[str]) -> list[str]:
    form = "{unchanged:,} / {alarm:,} / {error:,} / **{dangerous:,}**"
    return [form.format(**record["kinds"][e]) if e in record["kinds"] else "" for e in kinds]


def _leakage_cells(record: dict[str, Any], _: object) -> list[str]:
    cells = f"{record['cycles']:,}", f"{record['threshold']:.1f}", f"{record['max_t']:,.1f}"
    return [*cells, f"{record['leaking_signals']:,}" if record["leaking_signals"] else "none"]


def _table(runs: list[Run]) -> str:
    records = _records()
    kinds = list(dict.fromkeys(kind for run in runs for kind in run.kinds.split()))
    cells: Callable[..., list[str]] = _fault_cells if kinds else _leakage_cells
    head = ["Runs", *(f"`{kind}`" for kind in kinds)]
    if not kinds:
        head = ["Traces", "Cycles", "Threshold", r"Largest \|t\|", "Signals above it"]
    rows = []
    for run in runs:
        row = [f"{run.alg} `{run.operation}`", f"`{run.flags}`" if run.flags else ""]
        if record := records.get(run.name):
            count = f"{record['count']:,}" + " (in part)" * (record["count"] < run.count)
            row += [count + f" {DAGGER}" * (record["rtl"] != run.digest()), *cells(record, kinds)]
        else:
            row += ["not run", *[""] * (len(head) - 1)]
        rows.append(row)
    text = regions.table(["Operation", "Flags", *head], rows)
    return text + f"\n{DAGGER} Measured on earlier RTL, and not on today's.\n" * (DAGGER in text)


def files() -> dict[str, str]:
    tables = dict.fromkeys(run.table for run in plan())
    return regions.page(PAGE, {t: _table([e for e in plan() if e.table == t]) for t in tables})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="on `TABLE: ALG OPERATION FLAGS`"
    )
    parser.add_argument("--percent", type=float, default=100, help="of each count (default: 100)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    args = parser.parse_args()
    for run in (each for each in plan() if re.search(args.only, each.name)):
        count, known = 2 * round(run.count * args.percent / 200), _records().get(run.name)
        if known and known["rtl"] == run.digest() and known["count"] >= count:
            continue
        print(f"{run.name} ({count:,})", flush=True)
        try:
            _record(run.name, {"rtl": run.digest(), "count": count} | run.measure(count, args.jobs))
        except KumikoError as error:
            sys.exit(f"error: {error}")
        (regions.ROOT / PAGE).write_text(files()[PAGE], "utf-8")


if __name__ == "__main__":
    main()
