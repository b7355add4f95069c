# SPDX-License-Identifier: Apache-2.0
"""Puts a netlist's gates into an order that circuit.h runs quickly, and gives each wire a slice.

Gates that feed each other stay close, so that their wires stay in the cache. Within a stretch of
them, those with one truth table come together, so that one loop runs them all.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kumiko.assess.native import Array

SLICE_BYTES = 64
BUFFER = 0xAA  # the truth table that gives its first input
_STRETCH = 2048  # gates


class Gate(NamedTuple):
    table: int
    inputs: tuple[int, ...]  # three nets


class Program(NamedTuple):
    gates: Array  # rows of `Gate` in circuit.h
    runs: Array
    bank_size: int


def gate(table: int, inputs: Sequence[int], zero: int) -> Gate:
    """A function of up to three nets, with its inputs in the order that gives the least table."""
    least, order = _least(table, len(inputs))
    padded = [*inputs, zero, zero]
    return Gate(least, tuple(padded[n] for n in order))


@cache
def _least(table: int, count: int) -> tuple[int, tuple[int, ...]]:
    def reordered(order: tuple[int, ...]) -> int:
        rows = (sum((row >> n & 1) << old for n, old in enumerate(order)) for row in range(8))
        return sum((table >> row % (1 << count) & 1) << n for n, row in enumerate(rows))

    return min((reordered(order), order) for order in itertools.permutations(range(3)))


def program(
    gates: Mapping[int, Gate], sources: Mapping[int, int], sinks: Mapping[int, int], fixed: int
) -> Program:
    """`gates` are by the net that they drive, and `sources` gives the slice of every other net.

    `sinks` says which net each slice of the next state takes. The first `fixed` slices are taken.
    """
    gates, slice_of = dict(gates), dict(sources)
    next_state: dict[int, int] = {}  # the slice that a net goes to
    for place, net in sinks.items():
        if net not in gates or net in next_state:
            copy = -1 - place  # no net has that number
            gates[copy], net = Gate(BUFFER, (net,) * 3), copy
        next_state[net] = place

    order = list(_depth_first(gates, list(next_state)))
    stretches = (order[at : at + _STRETCH] for at in range(0, len(order), _STRETCH))
    order = [net for stretch in stretches for net in _by_table(gates, stretch)]

    last_reader = {each: net for net in order for each in gates[net].inputs}
    free: list[int] = []
    taken, rows = fixed, []
    for net in order:
        reads = [slice_of[each] for each in gates[net].inputs]
        ended = {each for each in gates[net].inputs if last_reader[each] == net}
        free += sorted(slice_of[each] for each in ended if slice_of[each] >= fixed)
        if net in next_state:
            slice_of[net] = ~next_state[net]  # it is in the other bank
        elif free:
            slice_of[net] = free.pop()
        else:
            slice_of[net], taken = taken, taken + 1
        rows.append([*reads, slice_of[net]])

    bank_size, places = 1 << taken.bit_length(), np.array(rows)
    places = np.where(places < 0, ~places + bank_size, places) * SLICE_BYTES
    tables = itertools.groupby(gates[net].table for net in order)
    runs = [(table, len(list(run))) for table, run in tables]
    return Program(places.astype(np.uint32), np.array(runs, np.uint32), bank_size)


def _depth_first(gates: Mapping[int, Gate], ends: list[int]) -> Iterator[int]:
    """The gates behind the ends, each after those that feed it."""
    done: set[int] = set()
    todo = ends[::-1]
    while todo:
        if missing := [e for e in gates[todo[-1]].inputs if e in gates and e not in done]:
            todo += missing
        elif (net := todo.pop()) not in done:
            done.add(net)
            yield net


def _by_table(gates: Mapping[int, Gate], nets: list[int]) -> Iterator[int]:
    """Again and again, all gates that are ready and have the most common table among those."""
    members = set(nets)
    waits_for = {net: members.intersection(gates[net].inputs) for net in nets}
    readers, ready = defaultdict(list), defaultdict(list)
    for net in nets:
        for each in waits_for[net]:
            readers[each].append(net)
        if not waits_for[net]:
            ready[gates[net].table].append(net)
    while ready:
        table = max(ready, key=lambda each: len(ready[each]))
        for net in ready[table]:  # it grows meanwhile
            yield net
            for reader in readers[net]:
                waits_for[reader].remove(net)
                if not waits_for[reader]:
                    ready[gates[reader].table].append(reader)
        del ready[table]
