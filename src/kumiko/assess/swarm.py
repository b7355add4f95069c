# SPDX-License-Identifier: Apache-2.0
"""512 copies of a core, simulated at once, whose every flip-flop can be watched and changed."""

import weakref
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from kumiko.assess import native
from kumiko.assess.native import Array
from kumiko.assess.netlist import ONE, ZERO, Netlist
from kumiko.assess.schedule import SLICE_BYTES

COPIES, PARTS = 8 * SLICE_BYTES, SLICE_BYTES // 8
PINS = [f"s_axil_{name}_i" for name in "awaddr awvalid wdata wstrb wvalid araddr arvalid".split()]
PINS += [f"s_axil_{name}_o" for name in "awready wready bresp bvalid arready".split()]
PINS += ["s_axil_rdata_o", "s_axil_rresp_o", "s_axil_rvalid_o", "irq_o"]
_ONES = ~np.uint64(0)


class Job(IntEnum):
    """`Kind` in managers.h."""

    WRITE = 0
    READ = 1
    PAUSE = 2
    WAIT = 3


class Forced:
    """Slices that are set after every cycle: some to what copy 0 has, and some to zero."""

    def __init__(self, copied: Sequence[int] = (), zeroed: Sequence[int] = ()) -> None:
        copied, zeroed = ([n for n in each if n not in (ZERO, ONE)] for each in (copied, zeroed))
        self._slices = np.array([*copied, *zeroed], np.uint32)
        self.structure = native.structure(self._slices, len(copied), len(self._slices))


class Swarm:
    """It powers up with zeros, and goes through a reset. A slice is a row of eight numbers."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist, program = netlist, netlist.program
        self.library = native.library(netlist.config.bus_width)
        self._banks = _slices(2 * program.bank_size)
        self.rams = {each.path: _slices(each.depth * each.width) for each in netlist.rams}
        self._rams = np.array(
            [
                native.structure(e.width, e.depth, e.address_bits, *e.ports, self.rams[e.path])
                for e in netlist.rams
            ]
        )
        self._circuit = native.structure(
            *(self._banks, program.bank_size, 0, netlist.inputs),
            *(program.gates, program.runs, len(program.runs), self._rams, len(self._rams)),
        )
        pins = native.structure(*(netlist.pins[name] for name in PINS))
        self._managers = native.call(self.library, "open", self._circuit, pins)
        weakref.finalize(self, native.call, self.library, "close", self._managers)
        self._ended = np.zeros((COPIES, 2), np.int32)

        ready = [netlist.pins[f"s_axil_{channel}ready_i"] for channel in "br"]
        self.state[[ONE, *ready]] = _ONES
        self.run(2)
        self.state[netlist.pins["rst_ni"]] = _ONES

    @property
    def state(self) -> Array:
        size, present = map(int, self._circuit[1:3])
        return self._banks[present : present + size]

    def save(self) -> list[Array]:
        """The state and the RAMs of the first eight copies."""
        return [each[:, 0].astype(np.uint8) for each in (self.state, *self.rams.values())]

    def restore(self, saved: Sequence[Array], sources: Sequence[int] = ()) -> None:
        """Gives each copy what the saved one of its source had, or else what copy 0 had."""
        source = np.pad(np.array(sources, np.uint8), (0, COPIES - len(sources)))
        bits = np.arange(256, dtype=np.uint8)[:, None] >> source & 1
        slice_for = np.packbits(bits, axis=1, bitorder="little").view(np.uint64)
        for slices, byte in zip((self.state, *self.rams.values()), saved, strict=True):
            slice_for.take(byte, axis=0, out=slices, mode="clip")

    # With the bus at rest

    def run(self, cycles: int, forced: Forced | None = None) -> None:
        forced = forced or Forced()
        native.call(self.library, "run", self._circuit, cycles, forced.structure)

    def watch(self, slices: Sequence[int], cycles: int) -> Array:
        """The slices now, and after each of the next cycles."""
        rows = np.empty((cycles + 1, len(slices), PARTS), np.uint64)
        chosen = np.array(slices, np.uint32)
        native.call(self.library, "watch", self._circuit, cycles, chosen, len(chosen), rows)
        return rows

    def count(self, tally: Array, copies: Array, forced: Forced) -> None:
        native.call(self.library, "count", self._circuit, tally, copies, forced.structure)

    # With a job on the bus for each copy

    @property
    def now(self) -> int:
        """Cycles that `advance` has let pass."""
        return native.call(self.library, "now", self._managers)

    def start(self, copy: int, job: Job, address: int, data: Array | int, size: int) -> None:
        """`size` counts bytes, or cycles. The caller keeps `data` until the job has ended."""
        native.call(self.library, "start", self._managers, copy, job, address, data, size)

    def drop_job(self, copy: int) -> None:
        native.call(self.library, "drop", self._managers, copy)

    def advance(self, limit: int) -> list[list[int]]:
        """Runs until some jobs end, or `now` is the limit. Gives each one's copy and result."""
        count = native.call(self.library, "advance", self._managers, limit, self._ended)
        ended: list[list[int]] = self._ended[:count].tolist()
        return ended


def flip(slices: Array, index: int, copy: int) -> None:
    slices[index, copy // 64] ^= np.uint64(1 << copy % 64)


def bits_of(slices: Array, copy: int = 0) -> Array:
    """What one copy has in these slices."""
    return (slices[..., copy // 64] >> np.uint64(copy % 64) & np.uint64(1)).astype(np.uint8)


def numbers_of(slices: Array, copy: int = 0) -> Array:
    """The same, with the last axis as the bits of a number."""
    bits = bits_of(slices, copy).astype(np.uint64)
    return np.asarray((bits << np.arange(bits.shape[-1], dtype=np.uint64)).sum(axis=-1))


def _slices(count: int) -> Array:
    """Zeros, aligned as the processor's vectors must be."""
    room = np.zeros((count + 1) * PARTS, np.uint64)
    skipped = -room.ctypes.data % SLICE_BYTES // 8
    return room[skipped:][: count * PARTS].reshape(count, PARTS)
