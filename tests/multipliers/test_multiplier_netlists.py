# SPDX-License-Identifier: Apache-2.0
"""Yosys must read the RTL as Verilator does: its netlist gives the same products."""

import subprocess

import pytest
from multiplier_builds import SMALL, build, random_sums, run

from kumiko import polymul


@pytest.mark.parametrize(
    "options",
    [
        build("schoolbook", True),
        build("schoolbook", True, macs=768, lanes=16),
        build("toom", True),
        build("toom", True, toom_macs=8, lanes=8),
        build("crop", length=7, **SMALL),
        build("crop", True, length=9, ring="cyclic", point="shift-add", **SMALL),
        build("crop-core", True),
    ],
)
@pytest.mark.full
def test_netlist(tool, tmp_path, options):
    sources = polymul.sources(options)
    (tmp_path / "all.sv").write_text("".join(sources.values()))
    script = (
        f"read_slang --top {polymul.top(options)} all.sv; opt -fast; opt_clean -purge;"
        " check -assert; select -assert-none t:$mul t:$dlatch; write_verilog -noattr netlist.v"
    )
    subprocess.run([tool("yosys"), "-q", "-p", script], cwd=tmp_path, check=True)
    with polymul.Multiplier(options, netlist=(tmp_path / "netlist.v").read_text()) as unit:
        run(unit, random_sums(options, [1, 2, 3, 4], seed=1))
