# SPDX-License-Identifier: Apache-2.0
"""Shares jobs among several simulations, one for each processor."""

import queue
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from kumiko.assess.probe import Model, Probe

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Crew:
    """Threads are enough, since a simulation does not hold Python's lock."""

    def __init__(self, model: Model, size: int) -> None:
        self.probes = [Probe(model) for _ in range(size)]
        self.interrupted = False
        self._pool = ThreadPoolExecutor(size)
        self._free: queue.SimpleQueue[Probe] = queue.SimpleQueue()
        for probe in self.probes:
            self._free.put(probe)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        for probe in self.probes:
            probe.close()

    def map(self, work: Callable[[Probe, _Job], _Result], jobs: Iterable[_Job]) -> list[_Result]:
        """Does all the jobs. A first Ctrl-C lets them end, and only sets `interrupted`."""

        def with_probe(job: _Job) -> _Result:
            probe = self._free.get()
            try:
                return work(probe, job)
            finally:
                self._free.put(probe)

        futures = [self._pool.submit(with_probe, job) for job in jobs]
        try:
            wait(futures)
        except KeyboardInterrupt:
            self.interrupted = True
            wait(futures)
        return [future.result() for future in futures]
