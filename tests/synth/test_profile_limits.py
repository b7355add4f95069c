# SPDX-License-Identifier: Apache-2.0
"""Every profile's area, clock and energy limits. A `full` case synthesizes a whole core."""

import pytest

from kumiko.generate.results import energy_of, synthesized
from kumiko.spec import measured
from kumiko.spec.profiles import PROFILES
from kumiko.support import tools
from kumiko.synth import Target, synthesize
from kumiko.synth.subject import Subject

KB = 8 * 1024  # bits
# What each profile promises. The recorded figures, which are tighter, are held to 5% below.
LIMITS = {
    ("unified", "fpga"): {"lut": 17_500, "dsp": 8, "bram36": 24},
    ("unified", "asic"): {"logic_kge": 280, "period_ns": 3.8, "period_with_ram_ns": 5.2},
    ("unified", "ecp5"): {"routed_ns": 1000 / 80},
    ("unified-fast", "fpga"): {"lut": 48_000, "dsp": 32, "bram36": 48},
    ("unified-fast", "asic"): {"period_ns": 4.6, "period_with_ram_ns": 5.2},
    ("saber", "fpga"): {"lut": 24_600, "dsp": 0},
    ("saber", "asic"): {
        "logic_kge": 220,
        "ram_bits": 16 * KB,
        "period_ns": 3.6,
        "period_with_ram_ns": 5.2,
    },
    ("saber-fast", "fpga"): {"lut": 70_000, "dsp": 0},
    ("saber-fast", "asic"): {"logic_kge": 700, "ram_bits": 24 * KB, "period_ns": 4.64},
    ("saber-tiny", "fpga"): {"lut": 14_069, "dsp": 0},
    ("saber-tiny", "asic"): {
        "logic_kge": 130,
        "ram_bits": 84_000,
        "period_ns": 4.6,
        "total_mm2": 1.6,
    },
    ("kem", "fpga"): {"dsp": 8, "bram36": 6},  # test_cycle_limits.py has its LUTs x cycles
    ("kem", "asic"): {"period_ns": 3.8},
    ("kem", "ecp5"): {"routed_ns": 1000 / 90},
    ("kem-tiny", "fpga"): {"lut": 4_300, "dsp": 2, "bram36": 4},
    ("kem-tiny", "asic"): {"total_mm2": 0.9, "dual_port_rams": 0},
    ("boot", "fpga"): {"lut": 7_500},
    ("boot", "asic"): {"logic_kge": 65, "total_mm2": 1.3, "dual_port_rams": 0},
    ("hybrid", "fpga"): {"lut": 24_000, "dsp": 24},
    ("hybrid", "asic"): {"period_ns": 3.8},
    ("root", "fpga"): {"lut": 19_000},
    ("root", "asic"): {"period_ns": 4.6, "dual_port_rams": 0},
    ("secure", "fpga"): {"lut": 44_000},
    ("secure", "asic"): {"logic_kge": 360, "period_ns": 4.6, "total_mm2": 8.5, "dual_port_rams": 0},
    ("unified", "energy"): {"energy_uj": 8.5, "idle_pj": 15},
    ("saber-tiny", "energy"): {"energy_uj": 10, "idle_pj": 15},
    ("kem", "energy"): {"energy_uj": 4.4, "idle_pj": 15},
    ("boot", "energy"): {"energy_uj": 18, "idle_pj": 15},
}


def excess(result, limits):
    return {name: (result[name], limit) for name, limit in limits.items() if result[name] > limit}


@pytest.fixture
def figures(request, tool):
    """`figures("kem", "asic")` synthesizes that build."""

    def measure(profile, target, **options):
        tool("yosys")
        if target == "energy":
            return energy_of(profile, request.getfixturevalue("sg13g2"))
        if target == "ecp5" and not tools.find("nextpnr"):
            pytest.skip("nextpnr is not installed")
        cells = target == "asic" and tool("sta") and request.getfixturevalue("sg13g2")
        return synthesized(profile, target, cells or None, options)

    return measure


def test_every_profile_has_limits():
    assert {(name, target) for name in PROFILES for target in ("fpga", "asic")} <= set(LIMITS)


@pytest.mark.parametrize(("profile", "target"), LIMITS)
def test_the_recorded_figures_keep_the_limits(profile, target):
    assert measured.of(profile, target), f"make figures MEASURE={profile}:{target}"
    assert not excess(measured.of(profile, target), LIMITS[profile, target])


@pytest.mark.full
@pytest.mark.parametrize(("profile", "target"), LIMITS)
def test_synthesis_keeps_the_limits_and_the_recorded_figures(profile, target, figures):
    """In either direction, so that a gain cannot hide a later loss. `make figures` renews them."""
    result, recorded = figures(profile, target), measured.of(profile, target)
    assert not excess(result, LIMITS[profile, target])
    assert not result.get("latch")
    assert all(result.get("blocks", {}).values())
    for name in measured.FIGURES[target]:
        assert result[name] == pytest.approx(recorded[name], rel=0.05), name


@pytest.mark.full
def test_unified_with_single_ports(figures):
    limits = {"total_mm2": 3.7, "dual_port_rams": 0, "period_ns": 3.8}
    assert not excess(figures("unified", "asic", ram_ports=1), limits)


@pytest.mark.full
def test_unified_with_ml_kem_alone(figures):
    result = figures("unified", "fpga", schemes="ml-kem")
    assert not excess(result, {"lut": 15_000, "bram36": 8, "latch": 0})
    assert all(result["blocks"].values())


@pytest.mark.full
def test_the_crop_module_alone(tool):
    tool("yosys")
    result = synthesize(Subject("polymul", "crop").design(), Target("xcup"))
    assert not excess(result, {"lut": 26_000, "dsp": 0, "latch": 0})
