# SPDX-License-Identifier: Apache-2.0
"""A simulated core whose flip-flops can be watched, and changed, while an operation runs."""

import ctypes
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from kumiko.assess import storage
from kumiko.assess.storage import Signal, Storage
from kumiko.core import Core
from kumiko.errors import CoreError, ToolError
from kumiko.sim import build, bus
from kumiko.sim.driver import Driver
from kumiko.spec.profiles import Config
from kumiko.spec.registers import Error, Register, Status

Words: TypeAlias = npt.NDArray[np.uint64]  # rows of (address, mask); `Word` in probe.cpp
Rows: TypeAlias = npt.NDArray[np.uint64]  # one row for each cycle, one column for each word
Action: TypeAlias = Callable[[Core], object]

_VISITOR = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t)


@dataclass(frozen=True)
class Model:
    config: Config
    design: build.Design
    storage: Storage


def model(config: Config, sources: Mapping[str, str] | None = None) -> Model:
    """A build as synthesis reads it, without its assertions. `sources` replace the build's own."""
    plain = bus.design(config, label="this build, with its flip-flops visible,")
    sources = {**plain.sources, **(sources or {})}
    found = storage.find(plain.top, sources)
    access = {(each.module, each.name): "rd" for each in found.ram_ports}
    access |= {(each.module, each.name): "rw" for each in (*found.registers, *found.rams)}
    rules = [f'public_flat_{how} -module "{m}" -var "{v}"' for (m, v), how in access.items()]
    here = Path(__file__).parent
    added = {name: (here / name).read_text("utf-8") for name in ("probe.cpp", "tally.h")}
    design = replace(
        plain,
        sources={"probe.vlt": "\n".join(["`verilator_config", *rules, ""]), **sources},
        harness={**plain.harness, **added},
        verilator_flags=[*plain.verilator_flags, "-DSYNTHESIS"],
    )
    return Model(config, design, found)


class Hung(CoreError):
    """The operation has not ended in the time that it was given."""


class _SeenEnough(CoreError):
    pass


class _Pins(bus.Bus):
    """Calls `on_command` once, when a command has been written and the host begins to wait."""

    on_command: Callable[[], None] | None = None
    deadline: int | None = None  # the time after which the host waits no longer

    def run(self, cycles: int, until_interrupt: bool = False) -> bool:
        if self.deadline is not None and self.now >= self.deadline:
            raise Hung("the core stays busy")
        if not until_interrupt:
            return super().run(cycles)
        hook, self.on_command = self.on_command, None
        if hook:
            hook()
        with suppress(CoreError):  # the harness gives up sooner if no unit works
            if super().run(self.deadline - self.now if self.deadline else cycles, True):
                return True
        if Status.BUSY.of(self.read_word(Register.STATUS)):
            raise Hung("the core hangs")
        return True  # only the interrupt was lost

    @staticmethod
    def _check(response: int, what: str, address: int) -> None:
        if response < 0:
            raise Hung(f"the bus hung in a {what}")
        bus.Bus._check(response, what, address)

    def clock(self) -> Words:
        """`Clock` in probe.cpp."""
        run = ctypes.cast(self._library.kumiko_run, ctypes.c_void_p)
        return np.array([self._handle, run.value], np.uint64)


class Probe:
    """One running simulation. Cycle 0 of an operation follows the bus write that starts it."""

    def __init__(self, subject: Model) -> None:
        self.model = subject
        self.pins = _Pins(subject.design)
        self.core = _CoreOn(self.pins, subject.config)
        self._library = ctypes.CDLL(str(build.library(subject.design)))
        self._clock = self.pins.clock()
        self._places: dict[str, tuple[int, int]] = {}

        def note(name: bytes, address: int, size: int) -> None:
            self._places[name.decode().partition(f"{subject.design.top}.")[2]] = address, size

        self._library.kumiko_variables(_VISITOR(note))

    def close(self) -> None:
        self.core.close()

    def mask_with(self, rng: random.Random, splits: bool = True) -> None:
        """In a masked build, the host's masks and seeds come from here."""
        if masks := self.core.power_up().masks:
            masks.draw, masks.splits = rng.randbytes, splits

    def call(self, name: str, *arguments: int | npt.NDArray[np.generic]) -> int:
        """A function of probe.cpp. It gets each array's address."""
        numbers = (each if isinstance(each, int) else each.ctypes.data for each in arguments)
        result: int = getattr(self._library, f"kumiko_{name}")(*map(ctypes.c_uint64, numbers))
        return result

    def clocked(self, name: str, *arguments: int | npt.NDArray[np.generic]) -> int:
        """The same, for the functions that let time pass."""
        return self.call(name, self._clock, *arguments)

    def memory(self, signal: Signal) -> memoryview:
        """The bytes in which the model keeps a signal."""
        address, size = self._place(signal)
        return memoryview((ctypes.c_char * size).from_address(address)).cast("B")

    def words(self, signals: Iterable[Signal]) -> Words:
        rows = []
        for signal, bit in first_bits(signals):
            element, low = divmod(bit, signal.width)
            address, size = self._place(signal)
            address += element * (size // signal.elements) + low // 8
            rows.append((address, (1 << min(64, signal.width - low)) - 1))
        return np.array(rows, np.uint64).reshape(-1, 2)

    def flip(self, signal: Signal, bit: int) -> None:
        element, low = divmod(bit, signal.width)
        memory = self.memory(signal)
        memory[element * (len(memory) // signal.elements) + low // 8] ^= 1 << low % 8

    def watch(self, words: Words, cycles: int) -> Rows:
        """The words now, and after each of the next cycles."""
        rows = np.empty((cycles + 1, len(words)), np.uint64)
        self.clocked("watch", words, len(words), cycles, rows)
        return rows

    def during(self, action: Action, hook: Callable[[], None]) -> object:
        """Does the action, and calls the hook in its cycle 0."""
        self.pins.on_command = hook
        try:
            return action(self.core)
        finally:
            self.pins.on_command = None

    def observe(self, action: Action, hook: Callable[[], None]) -> None:
        """The same, but the operation is aborted when the hook returns."""

        def look() -> None:
            hook()
            status = self.pins.read_word(Register.STATUS)
            if Status.DONE.of(status) and (error := Status.ERROR.of(status)):
                raise CoreError(f"a trace ended with the error {Error(error).name.lower()}")
            raise _SeenEnough

        with suppress(_SeenEnough):
            self.during(action, look)

    def _place(self, signal: Signal) -> tuple[int, int]:
        if signal.path not in self._places:
            raise ToolError(f"the compiled model does not show {signal.path}")
        return self._places[signal.path]


def first_bits(signals: Iterable[Signal]) -> Sequence[tuple[Signal, int]]:
    """Cuts signals into words of up to 64 bits, and gives the bit at which each starts."""
    return [
        (signal, element * signal.width + low)
        for signal in signals
        for element in range(signal.elements)
        for low in range(0, signal.width, 64)
    ]


class _CoreOn(Core):
    def __init__(self, pins: bus.Bus, config: Config) -> None:
        self._pins = pins
        super().__init__(config)

    def _connect(self) -> Driver:
        return Driver(self._pins)
