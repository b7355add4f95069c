# SPDX-License-Identifier: Apache-2.0
"""Fixed-against-random t-tests on every flip-flop and RAM port of a simulated core.

The operation is cut into as many stretches of cycles as it takes for the counters of one to fit
into memory. All traces are run for each stretch. docs/security.md describes the method.
"""

import math
import random
import time
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from tqdm import tqdm

from kumiko import __version__, paths
from kumiko.assess import inputs
from kumiko.assess.crew import Crew
from kumiko.assess.probe import Model, Probe, Rows, first_bits
from kumiko.assess.tally import BYTES_PER_WORD, KINDS, PEAK, Full, Tally
from kumiko.errors import InputError
from kumiko.sim import build, cache
from kumiko.spec import isa

VERSION = 1  # of the report
FALSE_ALARMS = 0.001  # the chance that a whole run finds a leak where there is none
MIN_TRACES = 60  # with fewer, not even a bare bit stands out among so many tests
SAVE_SECONDS = 120.0
WORST = 25  # signals in the report

_BATCH = 10  # traces that follow one reset; half are of each class
_REVEALED, _MASKS = ("kumiko_unmask", "value_o"), ("kumiko_trivium", "random_o")
# The rows of the plot, by a piece of a signal's path. The first that fits counts.
_PARTS = {
    ".u_unit.u_sponge.": "masked sponge",
    ".u_unit.u_gadgets.": "gadgets",
    ".u_unit.gen_side[0].": "side 0",
    ".u_unit.gen_side[1].": "side 1",
    ".u_masked.u_second.": "second ARITH",
    ".u_sequencer.": "sequencer",
    ".u_core.u_memory.": "byte memory",
    **{f".u_core.u_{unit}.": unit.upper() for unit in isa.UNITS},
}


@dataclass(frozen=True)
class Test:
    alg: str
    operation: str
    traces: int
    seed: int = 1
    masks_off: bool = False
    memory: int = 2 << 30  # bytes, for the counters

    def check(self) -> None:
        if self.operation.strip().lower() == "verify":
            raise InputError("verification has no secret that could leak")
        if self.traces < MIN_TRACES or self.traces % 2:
            raise InputError(f"a test takes an even number of traces, at least {MIN_TRACES}")
        if self.memory < 1 << 24:
            raise InputError("a test takes at least 16 MB of memory")


def threshold(tests: int, traces: int) -> float:
    """The |t| that chance alone passes, in any of the tests, with the probability FALSE_ALARMS.

    The bound is set on the difference of the means over the deviation of all traces, whose tails
    are no heavier than the normal distribution's even for a bit. For equal classes, that gives t.
    """
    z = -NormalDist().inv_cdf(FALSE_ALARMS / tests / 2)
    return z * math.sqrt((traces - 2) / (traces - z * z))


def run(model: Model, test: Test, jobs: int = 1) -> dict[str, Any]:
    """The report. A run that was cut short goes on from where it last saved its counters."""
    test.check()
    with Crew(model, jobs) as crew:
        return _Run(crew, test).report()


class _Run:
    def __init__(self, crew: Crew, test: Test) -> None:
        self.crew, self.test = crew, test
        self.probe = probe = crew.probes[0]
        self.model = model = probe.model
        self.scheme, self.operation = inputs.subject(probe.core, test.alg, test.operation)
        maker, rng = inputs.maker(probe.core, self.scheme), random.Random(test.seed)
        self.classes = inputs.classes(maker, self.scheme, self.operation, rng)
        self.classes.fixed(probe.core)
        self.cycles = probe.core.cycles

        self.signals = (*model.storage.registers, *model.storage.ram_ports)
        self.places = first_bits(self.signals)
        self.words = {each: each.words(self.signals) for each in crew.probes}
        self._choose_forced()
        parts = [_part(signal.path) for signal, _ in self.places]
        self.parts = list(dict.fromkeys(parts))
        self.part_of = np.array([self.parts.index(part) for part in parts], np.uint32)

        self.by_part = np.zeros((len(self.parts), self.cycles), np.float32)
        self.peaks = np.zeros((len(self.places), len(KINDS)), PEAK)
        key = cache.key(VERSION, __version__, build.library(model.design).name, asdict(test))
        self.checkpoint = paths.cache_dir() / "leakage" / f"{key}.npz"

    def _choose_forced(self) -> None:
        """The registers that the test sets in every cycle, and their values.

        What a masked build reveals on purpose depends on its secrets, except in a decapsulation.
        So those cells replay the fixed class's values, and no signal needs to be excused.
        """
        registers = self.model.storage.registers
        self.replayed = [
            each
            for each in registers
            if (each.module, each.name) == _REVEALED
            and ".u_public_" in each.path
            and self.operation != "decaps"
        ]
        silenced = [e for e in registers if (e.module, e.name) == _MASKS and self.test.masks_off]
        self.forced = {each: each.words(self.replayed + silenced) for each in self.crew.probes}
        self.public = self._watch(self.forced[self.probe], 0, self.cycles)[1:]
        self.public[:, len(first_bits(self.replayed)) :] = 0

    def report(self) -> dict[str, Any]:
        self._count_all()
        bits = sum(signal.bits for signal in self.signals)
        tests = 2 * (bits + len(self.places)) * self.cycles
        limit = threshold(tests, self.test.traces)
        worst = self._worst()
        by_cycle = self.by_part.max(axis=0)
        return {
            "version": VERSION,
            "kumiko": __version__,
            "options": asdict(self.model.config),
            "alg": self.scheme.name,
            "operation": self.operation,
            "traces": self.test.traces,
            "seed": self.test.seed,
            "masks_off": self.test.masks_off,
            "replayed": [each.path for each in self.replayed],
            "cycles": self.cycles,
            "signals": len(self.signals),
            "bits": bits,
            "tests": tests,
            "threshold": round(limit, 2),
            "max_t": round(float(by_cycle.max()), 2),
            "leaks": bool(by_cycle.max() > limit),
            "leaking_signals": sum(each["t"] > limit for each in worst),
            "leaking_cycles": int((by_cycle > limit).sum()),
            "worst": [each | {"t": round(each["t"], 2)} for each in worst[:WORST]],
            "t_by_cycle": dict(
                zip(self.parts, self.by_part.astype(float).round(1).tolist(), strict=True)
            ),
        }

    def _worst(self) -> list[dict[str, Any]]:
        """Each signal's largest |t|, the largest first."""
        found: dict[str, dict[str, Any]] = {}
        for flat in np.argsort(-self.peaks["t"], axis=None, kind="stable"):
            word, kind = divmod(int(flat), len(KINDS))
            (signal, low), (t, cycle, bit) = self.places[word], self.peaks[word, kind].item()
            entry = {"signal": signal.path, "bit": low + bit, "cycle": cycle, "test": KINDS[kind]}
            found.setdefault(signal.path, entry | {"t": t})
        return list(found.values())

    def _count_all(self) -> None:
        most = self.test.memory // (3 * BYTES_PER_WORD * len(self.places))
        start, length, saved = 0, min(most, self.cycles), self._load()
        if saved:
            start, length = int(saved["start"]), int(saved["length"])
            self.by_part, self.peaks = saved["by_part"], saved["peaks"]
        while start < self.cycles:
            length = min(length, self.cycles - start)
            try:
                self._count_stretch(start, length, saved)
                start += length
            except Full:
                length = (length + 1) // 2
            saved = {}
        self.checkpoint.unlink(missing_ok=True)

    def _count_stretch(self, start: int, length: int, saved: dict[str, Any]) -> None:
        traces = self.test.traces
        reference = saved["reference"] if saved else self._reference(start, length)
        tally, done = Tally(reference, traces // 2, self.test.memory), int(saved.get("done", 0))
        if saved:
            tally.restore(saved.pop("index"), saved.pop("cells"))
        title = f"Cycles {start:,} to {start + length:,} of {self.cycles:,}"
        with tqdm(None, title, traces, False, initial=done, unit=" traces", disable=None) as bar:
            saved_at = time.monotonic()
            while done < traces:
                firsts = range(done, traces, _BATCH)[: len(self.crew.probes)]
                done += sum(self.crew.map(lambda p, n: self._batch(p, n, tally, start), firsts))
                bar.update(done - bar.n)
                if self.crew.interrupted or time.monotonic() - saved_at >= SAVE_SECONDS:
                    self._save(tally, start=start, length=length, done=done)
                    saved_at = time.monotonic()
                if self.crew.interrupted:
                    raise KeyboardInterrupt
        self.by_part[:, start : start + length], peaks = tally.judge(self.probe, self.part_of)
        peaks["cycle"] += start
        np.copyto(self.peaks, peaks, where=peaks["t"] > self.peaks["t"])

    def _batch(self, probe: Probe, first: int, tally: Tally, start: int) -> int:
        """Counts the traces from `first` on. They depend only on the seed and that number."""
        rng = random.Random(f"{self.test.seed} {first}")
        forced, public = self.forced[probe], self.public
        probe.core.reset()
        probe.mask_with(rng, splits=not self.test.masks_off)
        groups = [0, 1] * (min(_BATCH, self.test.traces - first) // 2)
        rng.shuffle(groups)
        for group in groups:

            def count(group: int = group) -> None:
                probe.clocked("replay", forced, len(forced), start, public)
                tally.count(probe, self.words[probe], group, forced, public[start:])

            probe.observe(self.classes.draw(rng) if group else self.classes.fixed, count)
        return len(groups)

    def _reference(self, start: int, length: int) -> Rows:
        return self._watch(self.words[self.probe], start, length)

    def _watch(self, words: Rows, start: int, length: int) -> Rows:
        """A stretch of one trace of the fixed class."""
        rows = []

        def watch() -> None:
            self.probe.pins.run(start)
            rows.append(self.probe.watch(words, length))

        self.probe.core.reset()
        self.probe.mask_with(random.Random(self.test.seed))
        self.probe.observe(self.classes.fixed, watch)
        return rows[0]

    def _save(self, tally: Tally, **position: int) -> None:
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        arrays: dict[str, Any] = {"by_part": self.by_part, "peaks": self.peaks, **position}
        arrays |= {"reference": tally.reference, "index": tally.index, "cells": tally.cells}
        partial = self.checkpoint.with_suffix(".part.npz")
        np.savez(partial, **arrays)
        partial.replace(self.checkpoint)

    def _load(self) -> dict[str, Any]:
        """What an earlier run has saved; nothing if that is damaged."""
        damage = OSError, ValueError, EOFError, zipfile.BadZipFile
        with suppress(*damage), np.load(self.checkpoint) as saved:
            return dict(saved)
        return {}


def _part(path: str) -> str:
    return next((part for piece, part in _PARTS.items() if piece in path), "the rest")
