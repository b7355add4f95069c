# SPDX-License-Identifier: Apache-2.0
"""kumiko_fifo and kumiko_ram_fifo."""

import random
from collections import deque

import pytest
from pins import Pins, rtl

# The module, its depth, how many words it holds, and the cycles that 1,000 words take.
QUEUES = [
    ("kumiko_fifo", 1, 1, 2000),
    ("kumiko_fifo", 3, 3, 1001),
    ("kumiko_ram_fifo", 20, 21, 1001),
]


def stream(dut, offer, accept, rng):
    """Passes 1,000 words, and gives the cycles taken and the most that were inside at once."""
    inside, sent, most, stalled = deque(), 0, 0, False
    for cycle in range(50_000):
        if sent == 1000 and not inside:
            return cycle, most
        offered = sent < 1000 and rng.random() < offer
        dut.set(
            in_valid_i=offered, in_data_i=rng.getrandbits(20), out_ready_i=rng.random() < accept
        )
        assert dut.out_valid_o or not stalled
        stalled = dut.out_valid_o and not dut.out_ready_i
        if dut.out_valid_o:
            assert dut.out_data_o == (inside.popleft() if dut.out_ready_i else inside[0])
        if offered and dut.in_ready_o:
            inside.append(dut.in_data_i)
            sent += 1
        most = max(most, len(inside))
        dut.tick()
    raise AssertionError("the queue is stuck")


@pytest.mark.parametrize(("top", "depth", "capacity", "cycles"), QUEUES)
def test_order_capacity_and_throughput(top, depth, capacity, cycles):
    dut, rng = Pins(top, rtl("prim"), Width=20, Depth=depth), random.Random(1)
    dut.reset()
    assert stream(dut, 1, 1, rng)[0] == cycles
    assert stream(dut, 0.9, 0.2, rng)[1] == capacity
    stream(dut, 0.5, 0.5, rng)
    stream(dut, 0.2, 0.9, rng)
