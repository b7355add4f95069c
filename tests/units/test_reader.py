# SPDX-License-Identifier: Apache-2.0
"""kumiko_reader, behind a memory that stalls."""

from collections import deque

import pytest
from command_bench import MemoryModel
from pins import Pins, rtl, split

SIZES = (*range(1, 40), 1, 1, 2, 127)


@pytest.mark.parametrize("stall", [0, 0.2, 0.6])
@pytest.mark.parametrize(
    ("lanes", "latency", "depth"), [(1, 2, 4), pytest.param(4, 3, 3, marks=pytest.mark.full)]
)
def test_ranges_overlap_and_come_in_order(lanes, latency, depth, stall):
    dut = Pins("kumiko_reader", rtl("prim", "memory"), Lanes=lanes, Depth=depth)
    memory = MemoryModel(dut, lanes, latency, seed=3, stall=stall)
    dut.reset()
    ranges = deque((memory.random.randrange(3000), words) for words in SIZES)
    wanted, cycles = deque(), 0
    while ranges or wanted:
        other, noise = memory.stalls(), memory.random.getrandbits(64 * lanes)
        dut.set(start_i=0, out_ready_i=not other, other_i=other, other_data_i=noise)
        memory.deliver()
        if other:
            assert dut.out_data_o == noise
        elif dut.out_valid_o:
            assert split(64, lanes, dut.out_data_o) == wanted.popleft()
        if ranges and not dut.busy_o and not memory.stalls():
            addr, words = ranges.popleft()
            dut.set(start_i=1, addr_i=addr, words_i=words)
            read = [memory.lane(addr + i) for i in range(lanes * words)]
            wanted.extend(read[i : i + lanes] for i in range(0, len(read), lanes))
        memory.grant(writes=False)
        dut.tick()
        cycles += 1
        assert cycles < 50_000
    if not stall and depth >= latency + 2:
        assert cycles == sum(SIZES) + len(SIZES) + latency + 1
