# SPDX-License-Identifier: Apache-2.0
"""Runs bus_channels.py and ahb_wishbone.py on the whole core, under cocotb."""

import re

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from kumiko import export
from kumiko.sim import toolchain
from kumiko.spec.profiles import resolve

pytestmark = pytest.mark.full  # each case compiles a model of its own
AHB_WISHBONE = ("kumiko_ahb", "kumiko_wishbone")
WIDE = {"bus_width": 64, "ram_register": True}


@pytest.mark.parametrize(
    "top, profile, options",
    [
        pytest.param("kumiko_axil", "saber", {}, id="axil"),
        pytest.param("kumiko_apb", "saber", {}, id="apb"),
        pytest.param("kumiko_axil", "saber", WIDE, id="axil-wide-registered"),
        pytest.param("kumiko_apb", "saber", WIDE, id="apb-wide-registered"),
        pytest.param("kumiko_axil", "unified", {}, id="axil-unified"),
        pytest.param("kumiko_axil", "unified-fast", {}, id="axil-unified-fast"),
        pytest.param("kumiko_ahb", "saber", {}, id="ahb"),
        pytest.param("kumiko_wishbone", "saber", {}, id="wishbone"),
        pytest.param("kumiko_ahb", "saber", WIDE, id="ahb-wide-registered"),
        pytest.param("kumiko_wishbone", "saber", WIDE, id="wishbone-wide-registered"),
    ],
)
def test_any_order_and_delay(tmp_path, monkeypatch, top, profile, options):
    if tuple(map(int, re.findall(r"\d+", toolchain.find().version))) < (5, 36):
        pytest.skip("cocotb needs Verilator 5.036 or later")
    # Only the ports are public, and all is one file: that compiles several times faster.
    ports = tmp_path / "ports.vlt"
    public = (f'public_flat_rw -module "{top}" -var "*_{end}"\n' for end in ("i", "ni", "o"))
    ports.write_text("`verilator_config\n" + "".join(public))
    monkeypatch.setenv("MAKEFLAGS", "VM_PARALLEL_BUILDS=0 OPT_FAST=-O0 OPT_GLOBAL=-O0")
    runner = get_runner("verilator")
    runner.build(
        sources=[ports, *export.export(resolve(profile, **options), tmp_path / "rtl", top=top)],
        hdl_toplevel=top,
        build_dir=tmp_path / "build",
        build_args=["--no-public-flat-rw"],
        timescale=("1ns", "1ns"),
    )
    module, least = ("ahb_wishbone", 4) if top in AHB_WISHBONE else ("bus_channels", 5)
    plusargs = [f"+ram_register={int(resolve(profile, **options).ram_register)}"]
    tests, failures = get_results(runner.test(module, top, seed=1, plusargs=plusargs))
    assert tests >= least and failures == 0
