# SPDX-License-Identifier: Apache-2.0
"""Every profile's area and clock limits. Each case synthesizes a whole core, for minutes."""

import pytest

from kumiko import tools
from kumiko.spec import measured
from kumiko.spec.profiles import PROFILES
from kumiko.synth import Target, synthesize
from kumiko.synth.subject import Subject

pytestmark = pytest.mark.full

KB = 8 * 1024  # bits
FPGA_LIMITS = [
    ("saber", {}, {"lut": 24_600, "dsp": 0}),
    ("saber-fast", {}, {"lut": 70_000, "dsp": 0}),
    ("saber-tiny", {}, {}),
    ("unified", {}, {"lut": 24_000, "dsp": 8, "bram36": 24}),
    ("unified", {"schemes": "ml-kem"}, {"lut": 15_000, "bram36": 8}),
    ("unified-fast", {}, {"lut": 56_000, "dsp": 32, "bram36": 48}),
]
ASIC_LIMITS = {
    "saber": {"logic_kge": 220, "period_ns": 5.0, "ram_bits": 16 * KB},
    "saber-fast": {"logic_kge": 700, "period_ns": 6.0, "ram_bits": 24 * KB},
    "saber-tiny": {"logic_kge": 130, "period_ns": 5.0, "ram_bits": 84_000},
    "unified": {"logic_kge": 280, "period_ns": 5.5},
    "unified-fast": {"period_ns": 6.0},
}


def excess(result, limits):
    return {name: (result[name], limit) for name, limit in limits.items() if result[name] > limit}


@pytest.mark.parametrize(("profile", "options", "limits"), FPGA_LIMITS, ids=str)
def test_ultrascale(profile, options, limits, tool):
    tool("yosys")
    result = synthesize(Subject("core", profile, options).design(), Target("xcup"))
    assert not excess(result, limits | {"latch": 0})
    assert all(block["lut"] for block in result["blocks"].values())


@pytest.mark.parametrize("profile", ASIC_LIMITS)
def test_sg13g2(profile, sg13g2, tool):
    tool("yosys"), tool("sta")
    result = synthesize(Subject("core", profile).design(), Target("asic", sg13g2))
    assert not excess(result, ASIC_LIMITS[profile]), result["critical_path"]


@pytest.mark.parametrize("target", ["fpga", "asic"])
@pytest.mark.parametrize("profile", PROFILES)
def test_within_five_percent_of_the_published_figures(profile, target, request, tool):
    """In either direction, so that a gain cannot hide a later loss. `make figures` renews them."""
    tool("yosys"), tool("sta")
    cells = request.getfixturevalue("sg13g2") if target == "asic" else None
    result = synthesize(
        Subject("core", profile).design(), Target("asic" if cells else "xcup", cells)
    )
    recorded = measured.of(profile, target)
    names = [name for name in measured.FIGURES[target] if name in result]
    assert {name: result[name] for name in names} == pytest.approx(
        {name: recorded.get(name) for name in names}, rel=0.05
    )


def test_the_crop_module_alone(tool):
    tool("yosys")
    result = synthesize(Subject("polymul", "crop").design(), Target("xcup"))
    assert not excess(result, {"lut": 26_000, "dsp": 0, "latch": 0})


def test_unified_is_routed_on_the_largest_ecp5(tool):
    tool("yosys")
    if not tools.find("nextpnr"):
        pytest.skip("nextpnr is not installed")
    result = synthesize(Subject("core", "unified").design(), Target("ecp5", part="85k"))
    assert result["clock_mhz"] > 25
