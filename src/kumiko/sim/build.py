# SPDX-License-Identifier: Apache-2.0
"""Compiles RTL and a C++ harness into a shared library, once for each distinct content.

The compiler is driven from here rather than by Verilator's makefiles, for three reasons: a few
large translation units compile in a fraction of the time of many small ones, Verilator's run-time
library is shared by all models, and the cache's path may hold spaces.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kumiko.sim import cache, toolchain

PREFIX = "Vtop"  # the model's C++ class, whatever the top module
_VERILATE = (
    "--cc --no-timing --assert -Wno-fatal -Wno-lint -Wno-style -Werror-USERERROR -O3"
    " --x-assign fast --x-initial unique --output-split 20000 --output-split-cfuncs 600"
).split()
_TRACE = "--trace --no-trace-params --trace-max-width 65536 --trace-max-array 256".split()
_COMPILE = "-std=gnu++17 -fPIC -fvisibility=hidden -pthread -pipe -w -DVL_TIME_CONTEXT".split()
_HOT = ["-O1"]  # for code that runs in every cycle
_COLD = ["-O0"]
# Newer Verilators give all words of an array the same power-up value; vary its last ingredient.
_PROLOGUE = '#include "verilated.h"\n' + "".join(
    f"#define {name}(...) {name}(__VA_ARGS__ ^ VL_RANDOM_Q())\n"
    for name in ("VL_SCOPED_RAND_RESET_I", "VL_SCOPED_RAND_RESET_Q", "VL_SCOPED_RAND_RESET_W")
)
_CHUNK_BYTES = 3_000_000  # of generated C++ in one translation unit
_SMALL_BYTES = 200_000  # a model below this takes less time than the headers of a second unit


@dataclass(frozen=True)
class Design:
    """Everything that decides what a library holds."""

    label: str  # for the progress display
    top: str
    sources: Mapping[str, str]  # SystemVerilog and .vlt files: name and text, in order
    harness: Mapping[str, str]  # C++ sources and headers
    trace: bool = False
    verilator_flags: Sequence[str] = ()
    defines: Sequence[str] = ()


def library(design: Design) -> Path:
    """The compiled model, from the cache if it is there."""
    tools = toolchain.find()
    flags = [*_VERILATE, *(_TRACE if design.trace else []), *design.verilator_flags]
    key = cache.key(
        [tools.version, os.uname().machine, sys.platform, flags, _COMPILE, _HOT, _PROLOGUE],
        [design.top, list(design.sources.items()), dict(design.harness), list(design.defines)],
    )
    return cache.fetch(f"model-{key}.so", lambda work: _Build(tools, design, work).run(flags))


def jobs() -> int:
    """How many compilers run at once: KUMIKO_JOBS, or one per processor up to eight."""
    chosen = os.environ.get("KUMIKO_JOBS", "")
    return max(1, int(chosen) if chosen.isdecimal() else min(os.cpu_count() or 1, 8))


class _Build:
    def __init__(self, tools: toolchain.Toolchain, design: Design, work: Path) -> None:
        self.tools, self.design, self.work = tools, design, work
        self.compiler, self.link_flags = tools.compiler()
        self.include = tools.include_dir()

    def run(self, flags: Sequence[str]) -> Path:
        from tqdm import tqdm

        started = time.monotonic()
        title = f"Compiling the model of {self.design.label}"
        _say(f"{title} with {self.tools.version}. This happens once, and can take a minute or two.")
        for name, text in (*self.design.sources.items(), *self.design.harness.items()):
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_text(text, encoding="utf-8")
        verilate = [self.tools.verilator, *flags, "--Mdir", ".", "--prefix", PREFIX]
        verilate += ["--top-module", self.design.top, *self.design.sources]
        layout = "{desc} {bar:24} {n}/{total} steps, {elapsed}"
        with tqdm(desc=title, total=1, bar_format=layout, leave=False, disable=None) as bar:
            self._in_parallel(bar, [(self.tools.run, verilate, self.work)])
            steps: list[tuple[object, ...]] = [(self._compile, *unit) for unit in self._units()]
            steps += [(self._runtime, name) for name in self._listed("GLOBAL_FAST", "GLOBAL_SLOW")]
            bar.total += len(steps)
            objects = self._in_parallel(bar, steps)
        link = [*self.compiler, "-shared", "-pthread", "-o", "model.so", *objects, *self.link_flags]
        self.tools.run(link, self.work)
        _say(f"Compiled in {time.monotonic() - started:.0f} s.")
        return self.work / "model.so"

    @staticmethod
    def _in_parallel(bar: Any, steps: Sequence[tuple[Any, ...]]) -> list[Any]:
        pool = ThreadPoolExecutor(jobs())
        try:
            futures = [pool.submit(*step) for step in steps]
            waiting = set(futures)
            while waiting:
                done, waiting = wait(waiting, timeout=0.5, return_when=FIRST_EXCEPTION)
                bar.update(len([future.result() for future in done]))
                bar.refresh()
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)

    def _listed(self, *groups: str) -> list[str]:
        """The C++ files that Verilator lists under these headings."""
        text = (self.work / f"{PREFIX}_classes.mk").read_text().replace("\\\n", " ")
        lines = re.findall(rf"^VM_(?:{'|'.join(groups)}) \+=(.*)$", text, re.MULTILINE)
        return [f"{name}.cpp" for line in lines for name in line.split()]

    def _units(self) -> list[tuple[str, list[str]]]:
        """Joins the generated files into a few, since each one pays for Verilator's headers."""
        harness = [name for name in self.design.harness if name.endswith(".cpp")]
        hot = self._listed("CLASSES_FAST") + harness
        cold = self._listed("SUPPORT_FAST", "CLASSES_SLOW", "SUPPORT_SLOW")
        units: list[tuple[str, list[str]]] = []
        groups = [(hot, _HOT, jobs()), (cold, _COLD, 1)]
        if sum((self.work / name).stat().st_size for name in hot + cold) < _SMALL_BYTES:
            groups = [(hot + cold, _HOT, 1)]
        for names, level, least in groups:
            sizes = {name: (self.work / name).stat().st_size for name in names}
            count = min(len(names), max(least, -(-sum(sizes.values()) // _CHUNK_BYTES)))
            chunks: list[list[str]] = [[] for _ in range(count)]
            for name in sorted(names, key=sizes.__getitem__, reverse=True):
                min(chunks, key=lambda chunk: sum(map(sizes.__getitem__, chunk))).append(name)
            for chunk in chunks:
                unit = f"unit{len(units)}.cpp"
                includes = "".join(f'#include "{name}"\n' for name in chunk)
                (self.work / unit).write_text(_PROLOGUE + includes)
                units.append((unit, [*level, *(f"-D{each}" for each in self.design.defines)]))
        return units

    def _compile(self, source: str, flags: Sequence[str], folder: Path | None = None) -> Path:
        folder = folder or self.work
        output = f"{Path(source).stem}.o"
        launcher = ["ccache"] if shutil.which("ccache") else []
        includes = ["-I.", f"-I{self.include}", f"-I{self.include / 'vltstd'}"]
        command = [*launcher, *self.compiler, *_COMPILE, *flags, *includes]
        self.tools.run([*command, "-c", source, "-o", output], folder)
        return folder / output

    def _runtime(self, name: str) -> Path:
        compiler = self.tools.run([*self.compiler, "--version"])
        key = cache.key(self.tools.version, os.uname().machine, compiler, _COMPILE, _HOT)
        source = str(self.include / name)
        return cache.fetch(f"{Path(name).stem}-{key}.o", lambda at: self._compile(source, _HOT, at))


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
