# SPDX-License-Identifier: Apache-2.0
"""Runs dma_channels.py on the whole core, under cocotb."""

import re

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from kumiko import export
from kumiko.sim import toolchain
from kumiko.sim.system import TOP
from kumiko.spec.profiles import resolve

PORTS = "*_i", "*_ni", "*_o", "s_axi*", "m_axi_*"


@pytest.mark.full
@pytest.mark.parametrize("bus_width", [32, 64])
def test_any_order_and_delay(tmp_path, monkeypatch, bus_width):
    if tuple(map(int, re.findall(r"\d+", toolchain.find().version))) < (5, 36):
        pytest.skip("cocotb needs Verilator 5.036 or later")
    # Only the ports are public, and all is one file: that compiles several times faster.
    ports = tmp_path / "ports.vlt"
    public = (f'public_flat_rw -module "{TOP}" -var "{name}"\n' for name in PORTS)
    ports.write_text("`verilator_config\n" + "".join(public))
    monkeypatch.setenv("MAKEFLAGS", "VM_PARALLEL_BUILDS=0 OPT_FAST=-O0 OPT_GLOBAL=-O0")
    config = resolve("saber", bus_width=bus_width)
    runner = get_runner("verilator")
    runner.build(
        sources=[ports, *export.export(config, tmp_path / "rtl", top=TOP)],
        hdl_toplevel=TOP,
        build_dir=tmp_path / "build",
        build_args=["--no-public-flat-rw"],
        timescale=("1ns", "1ns"),
    )
    tests, failures = get_results(runner.test("dma_channels", TOP, seed=1))
    assert tests == 10 and failures == 0
