# SPDX-License-Identifier: Apache-2.0
"""Shares jobs among several swarms, one for each processor."""

import queue
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from kumiko.assess.hosts import Hosts
from kumiko.assess.netlist import Netlist

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Crew:
    """Threads are enough, since a simulation does not hold Python's lock."""

    def __init__(self, netlist: Netlist, size: int) -> None:
        self.members = [Hosts(netlist) for _ in range(size)]
        self.interrupted = False
        self._pool = ThreadPoolExecutor(size)
        self._free: queue.SimpleQueue[Hosts] = queue.SimpleQueue()
        for hosts in self.members:
            self._free.put(hosts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Hosts, _Job], _Result], jobs: Iterable[_Job]) -> list[_Result]:
        """Does all the jobs. A first Ctrl-C lets them end, and only sets `interrupted`."""

        def with_hosts(job: _Job) -> _Result:
            hosts = self._free.get()
            try:
                return work(hosts, job)
            finally:
                self._free.put(hosts)

        futures = [self._pool.submit(with_hosts, job) for job in jobs]
        try:
            wait(futures)
        except KeyboardInterrupt:
            self.interrupted = True
            wait(futures)
        return [future.result() for future in futures]
