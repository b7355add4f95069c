# SPDX-License-Identifier: Apache-2.0
"""Simulates one polynomial multiplier alone, at the level of beats on its three streams."""

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from types import TracebackType
from typing import Self

from kumiko.errors import CoreError
from kumiko.sim import build

_BEAT_BYTES = 256
_PATIENCE = 10_000  # cycles without a handshake, beyond the caller's own waits
_FAILURES = {
    1: "the multiplier stopped moving",
    2: "the multiplier withdrew or changed a beat that it had offered",
    3: "the multiplier offered a beat too many",
    4: "an assertion in the multiplier failed",
}


class Kind(IntEnum):
    SECRET = 0
    FACTOR = 1
    LAST_FACTOR = 2


@dataclass(frozen=True)
class Offer:
    kind: Kind
    data: int
    wait: int = 0  # cycles between the handshake before and this offer


@dataclass(frozen=True)
class Trace:
    outputs: list[int]
    input_cycles: list[int]  # the cycle of each handshake
    output_cycles: list[int]
    active_cycles: int
    toggles: int  # 0 unless they are counted


class _Beat(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_uint32),
        ("wait", ctypes.c_uint32),
        ("cycle", ctypes.c_uint32),
        ("data", ctypes.c_uint8 * _BEAT_BYTES),
    )


class Bench:
    """A compiled multiplier, which keeps its state from one run to the next."""

    def __init__(
        self, top: str, sources: Mapping[str, str], secret_bits: int, factor_bits: int, count: bool
    ) -> None:
        here = Path(__file__).parent
        defines = {
            "TOGGLES": count,
            "WIPE": top == "kumiko_polymul",
            "SECRET_BITS": secret_bits,
            "FACTOR_BITS": factor_bits,
        }
        design = build.Design(
            label=top,
            top=top,
            sources=sources,
            harness={name: (here / name).read_text() for name in ("polymul.cpp", "toggles.h")},
            trace=count,
            verilator_flags=["--trace-max-array", "1024"],
            defines=[f"KUMIKO_{name}={int(value)}" for name, value in defines.items()],
        )
        self._library = ctypes.CDLL(str(build.library(design)))
        self._library.polymul_open.restype = ctypes.c_void_p
        self._handle: ctypes.c_void_p | None = ctypes.c_void_p(self._library.polymul_open())
        self._toggles = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        if self._handle is not None:
            self._library.polymul_close(self._handle)
            self._handle = None

    def _open(self) -> ctypes.c_void_p:
        if self._handle is None:
            raise CoreError("the multiplier is closed")
        return self._handle

    def reset(self) -> None:
        self._library.polymul_reset(self._open())

    def run(self, offers: Sequence[Offer], waits: Sequence[int], idle: int = 0) -> Trace:
        """Takes one output beat for each of `waits`, that many cycles after it is offered."""
        inputs, outputs = (_Beat * len(offers))(), (_Beat * len(waits))()
        for beat, offer in zip(inputs, offers, strict=True):
            beat.kind, beat.wait = offer.kind, offer.wait
            ctypes.memmove(beat.data, offer.data.to_bytes(_BEAT_BYTES, "little"), _BEAT_BYTES)
        for beat, wait in zip(outputs, waits, strict=True):
            beat.wait = wait
        patience = _PATIENCE + max([idle, *waits, *(offer.wait for offer in offers)])
        counts = (ctypes.c_uint64 * 2)()
        streams = inputs, ctypes.c_size_t(len(inputs)), outputs, ctypes.c_size_t(len(outputs))
        if status := self._library.polymul_run(self._open(), *streams, idle, patience, counts):
            raise CoreError(_FAILURES[status])
        toggles, self._toggles = counts[1] - self._toggles, counts[1]
        return Trace(
            outputs=[int.from_bytes(bytes(beat.data), "little") for beat in outputs],
            input_cycles=[beat.cycle for beat in inputs],
            output_cycles=[beat.cycle for beat in outputs],
            active_cycles=counts[0],
            toggles=toggles,
        )
