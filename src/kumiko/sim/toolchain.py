# SPDX-License-Identifier: Apache-2.0
"""Finds Verilator and a C++ compiler, and runs them."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kumiko.errors import ToolError
from kumiko.support import process

OLDEST_VERILATOR = (5, 6)
_INSTALL = (
    "brew install verilator" if sys.platform == "darwin" else "sudo apt-get install verilator"
)


@dataclass(frozen=True)
class Toolchain:
    verilator: Path
    version: str

    @property
    def path(self) -> str:
        """conda-forge's Verilator needs its own environment on PATH."""
        return process.search_path(self.verilator.parent)

    def run(self, command: Sequence[str | Path], folder: Path | None = None) -> str:
        """Gives the output. A failure raises ToolError, with all of the output as a note."""
        name = Path(command[0]).name
        done = process.run(command, folder, {"PATH": self.path})
        if done.status:
            errors = (line for line in done.output.splitlines() if "error" in line.lower())
            failure = ToolError(f"{name} failed: {next(errors, f'status {done.status}')[:300]}")
            failure.add_note(done.output)
            raise failure
        return done.output

    def include_dir(self) -> Path:
        return Path(self.run([self.verilator, "--getenv", "VERILATOR_ROOT"]).strip()) / "include"

    def compiler(self) -> tuple[list[str], list[str]]:
        """The C++ compiler's command, and the flags that it needs to link."""
        if chosen := os.environ.get("CXX"):
            command = shlex.split(chosen)
        else:
            found = (shutil.which(name, path=self.path) for name in ("c++", "g++", "clang++"))
            bundled = map(str, self.verilator.parent.glob("*-conda-*-c++"))
            command = [each for each in (*found, *bundled) if each][:1]
        if not command:
            raise ToolError("a C++ compiler is missing; install it with: sudo apt-get install g++")
        names = f"{command[0]} {os.path.realpath(shutil.which(command[0]) or command[0])}"
        if "-conda-linux-" in names:
            # conda's C++ library is newer than the one that this process may already have loaded.
            return command, ["-static-libstdc++", "-static-libgcc"]
        # Clang compiles Verilator's check of its atomics into a library call.
        return command, ["-latomic"] if "clang" in names and sys.platform == "linux" else []


def find() -> Toolchain:
    """KUMIKO_VERILATOR if it is set, else the one on PATH, else the one beside this Python."""
    wanted = os.environ.get("KUMIKO_VERILATOR") or "verilator"
    found = process.find(wanted)
    if found is None:
        raise ToolError(f"{wanted} was not found; install Verilator with: {_INSTALL}")
    return _inspect(found)


@cache
def _inspect(verilator: Path) -> Toolchain:
    version = Toolchain(verilator, "").run([verilator, "--version"]).strip()
    match = re.search(r"Verilator (\d+)\.(\d+)", version)
    if not match or (int(match[1]), int(match[2])) < OLDEST_VERILATOR:
        raise ToolError(f"Verilator 5.006 or later is needed, and {verilator} is {version!r}")
    return Toolchain(verilator, match[0])
