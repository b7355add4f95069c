# SPDX-License-Identifier: Apache-2.0
"""Compiles swarm.cpp for this processor, and calls it."""

import ctypes
import functools
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from kumiko import sim
from kumiko.sim import cache, toolchain

Array: TypeAlias = npt.NDArray[Any]

_HERE = Path(__file__).parent
_SOURCES = [_HERE / "swarm.cpp", *sorted(_HERE.glob("*.h"))]
_SOURCES += [Path(sim.__file__).with_name("transfer.h")]
_FLAGS = "-std=gnu++17 -O3 -march=native -fno-strict-aliasing -fPIC -shared -pthread -w".split()
_FLAGS += ["-fvisibility-inlines-hidden"]


@functools.cache
def library(bus_width: int) -> ctypes.CDLL:
    tools = toolchain.find()
    compiler, link_flags = tools.compiler()
    command = [*compiler, *_FLAGS, f"-DKUMIKO_BUS_WIDTH={bus_width}"]
    texts = {path.name: path.read_text("utf-8") for path in _SOURCES}
    macros = tools.run([*command, "-dM", "-E", "-x", "c++", "/dev/null"])  # they name the processor

    def make(work: Path) -> Path:
        for name, text in texts.items():
            (work / name).write_text(text, encoding="utf-8")
        tools.run([*command, "swarm.cpp", "-o", "swarm.so", *link_flags], work)
        return work / "swarm.so"

    key = cache.key(sorted(macros.splitlines()), texts, _FLAGS)
    return ctypes.CDLL(str(cache.fetch(f"swarm-{key}.so", make)))


def call(library: ctypes.CDLL, name: str, *arguments: int | Array) -> int:
    """A function of swarm.cpp. It gets each array's address."""
    function = getattr(library, f"kumiko_{name}")
    function.restype = ctypes.c_uint64
    return int(function(*(ctypes.c_uint64(_number(each)) for each in arguments)))


def structure(*members: int | Array) -> Array:
    """A C structure of 64-bit numbers and pointers. The caller keeps the arrays alive."""
    return np.array([_number(each) for each in members], np.uint64)


def _number(value: int | Array) -> int:
    return int(value.ctypes.data if isinstance(value, np.ndarray) else value)
