# SPDX-License-Identifier: Apache-2.0
"""The top modules: one coprocessor, behind each kind of port."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Top:
    name: str  # for --top; the module is kumiko_NAME
    port: str  # completes "Kumiko with ..."
    widest_bus: int = 64  # the most data bits that the port's standard allows

    @property
    def module(self) -> str:
        return f"kumiko_{self.name}"


TOPS = {
    top.name: top
    for top in (
        Top("axil", "an AXI4-Lite port"),
        Top("axi", "an AXI4-Lite port, DMA and side ports"),
        Top("apb", "an APB4 port", widest_bus=32),
        Top("ahb", "an AHB-Lite port"),
        Top("wishbone", "a Wishbone B4 port"),
        Top("uart", "a serial port for Modbus RTU"),
        Top("chip", "a port of 16 pins"),
    )
}
DEFAULT_TOP = TOPS["axil"]
