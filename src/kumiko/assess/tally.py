# SPDX-License-Identifier: Apache-2.0
"""Owns the memory of the counters in tally.h, for one stretch of cycles."""

import numpy as np
import numpy.typing as npt

from kumiko.assess.probe import Probe, Rows, Words

KINDS = ("value", "toggle", "weight", "distance")
PEAK = np.dtype([("t", np.float32), ("cycle", np.uint32), ("bit", np.uint32)])
BYTES_PER_WORD = 12  # in each cycle, for the reference and the index; the cells come on top

_SUMS = 4
_USED = 4  # the place of that member in the structure


class Full(Exception):
    """The counters need more memory than they were given."""


class Tally:
    def __init__(self, reference: Rows, traces_per_group: int, memory: int) -> None:
        self.reference, self.traces_per_group = reference, traces_per_group
        self.cycles, self.words = len(reference) - 1, reference.shape[1]
        planes = traces_per_group.bit_length()
        cell = 2 * (_SUMS + 2 * planes)
        capacity = min(reference.size, (memory - BYTES_PER_WORD * reference.size) // (8 * cell))
        self.index = np.zeros(reference.shape, np.uint32)
        self._cells = np.zeros((capacity, cell), np.uint64)  # untouched pages take no memory
        places = [each.ctypes.data for each in (reference, self.index, self._cells)]
        self._head = np.array([self.words, self.cycles, planes, capacity, 0, *places], np.uint64)

    @property
    def cells(self) -> npt.NDArray[np.uint64]:
        return self._cells[: self._head[_USED]]

    def restore(self, index: npt.NDArray[np.uint32], cells: npt.NDArray[np.uint64]) -> None:
        self._head[_USED] = len(cells)
        self.index[...], self.cells[...] = index, cells

    def count(self, probe: Probe, words: Words, group: int, forced: Words, rows: Rows) -> None:
        """Adds the probe's next cycles, in which the `forced` words are set to `rows`."""
        if not probe.clocked("count", words, self._head, group, forced, len(forced), rows):
            raise Full

    def judge(
        self, probe: Probe, part_of: npt.NDArray[np.uint32]
    ) -> tuple[npt.NDArray[np.float32], npt.NDArray[np.void]]:
        """The largest |t| of each part in each cycle, and of each word in each kind of test."""
        by_part = np.zeros((part_of.max() + 1, self.cycles), np.float32)
        peaks = np.zeros((self.words, len(KINDS)), PEAK)
        probe.call("judge", self._head, self.traces_per_group, part_of, by_part, peaks)
        return by_part, peaks
