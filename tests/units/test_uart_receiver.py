# SPDX-License-Identifier: Apache-2.0
"""kumiko_uart_receiver on a line that is not clean."""

import pytest
from pins import Pins, rtl

BIT = 16  # cycles


def frame(byte, stop=1):
    bits = [0, *(byte >> n & 1 for n in range(8)), stop]
    return [bit for bit in bits for _ in range(BIT)]


def received(line):
    dut = Pins("kumiko_uart_receiver", rtl("chip", "uart"), ClocksPerBit=BIT)
    dut.set(rx_i=1)
    dut.reset()
    found = []
    for level in [*line, *[1] * 12 * BIT]:
        dut.set(rx_i=level)
        found += [dut.data_o] * dut.valid_o
        dut.tick()
    return found


def test_every_byte_back_to_back():
    assert received([level for byte in range(256) for level in frame(byte)]) == list(range(256))


@pytest.mark.parametrize("cycles", [1, BIT // 2 - 1])
def test_a_glitch_is_no_start_bit(cycles):
    assert received([0] * cycles + [1] * BIT + frame(0x5A)) == [0x5A]


def test_a_byte_without_its_stop_bit_is_dropped():
    assert received(frame(0xA5, stop=0) + [1] * BIT + frame(0x3C)) == [0x3C]
