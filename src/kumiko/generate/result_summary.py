# SPDX-License-Identifier: Apache-2.0
"""The README's comparison with published designs: a table, and who is ahead in what."""

from collections.abc import Iterable
from textwrap import fill

from kumiko.bench.merit import WHOLE, Merit
from kumiko.generate import result_tables
from kumiko.generate.result_tables import STANDARDS, mark, ours, profile_of, theirs
from kumiko.spec import measured, published
from kumiko.spec.profiles import PROFILES

_KEM = "ML-KEM-768"


def headline() -> str:
    rows = []
    for alg in result_tables.MIDDLE_LEVELS:
        masked = [each for each in ours(alg) if PROFILES[profile_of(each)].masked]
        best = [*_best(alg, ours(alg)), *masked, *_best(alg, theirs(alg))]
        rows += [(alg, each) for each in {each.design: each for each in best}.values()]
    return result_tables.comparison(rows)


def _best(alg: str, designs: list[Merit]) -> list[Merit]:
    """The fewest cycles. For ML-KEM also the least LUTs x cycles, of whole and of split counts."""
    split = [each for each in designs if WHOLE not in each.cycles]
    best = [_least(split, "total")]
    if alg == _KEM:
        best += [_least(designs, "lut_cycles"), _least(split, "lut_cycles")]
    return best


def _least(designs: Iterable[Merit], figure: str) -> Merit:
    known = (each for each in designs if getattr(each, figure))
    return min(known, key=lambda each: getattr(each, figure))


def standing() -> str:
    lines = filter(None, (_cycles(), _area_time(), _time(), _size(), _clock()))
    return "".join(
        fill(f"- {line}", 104, subsequent_indent="  ", break_on_hyphens=False) + "\n"
        for line in lines
    )


def _cycles() -> str:
    fastest = profile_of(_least(ours(_KEM), "total"))
    behind = []
    for alg in filter(theirs, STANDARDS):  # a new algorithm has no figures yet, ours or theirs
        (own,) = (each for each in ours(alg) if profile_of(each) == fastest)
        counts = {**own.cycles, WHOLE: own.total}
        behind += [
            f"{alg} {operation} ({counts[operation]:,} against {count:,}, {other.design})"
            for other in theirs(alg)
            for operation, count in other.cycles.items()
            if count <= counts[operation]
        ]
    name = mark(f"`{fastest}`", fastest, "cycles")
    if behind:
        return f"**Cycles:** {name}, our fastest profile, is behind in {'; '.join(behind)}."
    return f"**Cycles:** {name} is ahead in every operation of ML-KEM and ML-DSA."


def _area_time() -> str:
    own, other = (_least(designs, "lut_cycles") for designs in (ours(_KEM), theirs(_KEM)))
    scale = published.YOSYS_LUTS_PER_VIVADO_LUT
    ratio = (own.lut_cycles or 0) / (other.lut_cycles or 1)
    verdict = "behind" if ratio > scale else "ahead" + " only by that allowance" * (ratio > 1)
    return (
        f"**Area x time:** for {_KEM}, {mark(own.design, profile_of(own), 'cycles', 'fpga')} takes "
        f"{ratio:.2f} times the LUTs x cycles of {other.design.rstrip('.')}. If Yosys counts "
        f"{scale} times Vivado's LUTs, as it does for Xing and Li's core, the ratio is "
        f"{ratio / scale:.2f}, so Kumiko is {verdict}."
    )


def _time() -> str:
    own, other = (_least(designs, "time_us") for designs in (ours(_KEM), theirs(_KEM)))
    if (own.time_us or 0) <= (other.time_us or 0):
        return ""
    return (
        f"**Time:** {other.design} finish {_KEM} on an FPGA in {other.time_us:.1f} us, sooner than "
        f"{mark(own.design, profile_of(own), 'cycles', 'asic')} does in 130 nm cells."
    )


def _size() -> str:
    own, other = (
        min((each for each in designs if each.hardware.lut), key=lambda e: e.hardware.lut or 0)
        for designs in (ours(_KEM), theirs(_KEM))
    )
    return (
        f"**Size:** our smallest whole ML-KEM core, {mark(own.design, profile_of(own), 'fpga')}, "
        f"has {own.hardware.lut:,} LUTs. The smallest published one has {other.hardware.lut:,}."
    )


def _clock() -> str:
    periods = {name: measured.of(name, "ecp5").get("routed_ns") for name in PROFILES}
    routed = (
        f"{mark(f'`{name}`', name, 'ecp5')} reaches {1000 / period:.0f} MHz"
        for name, period in periods.items()
        if period
    )
    clocks = [each.hardware.mhz for each in published.PUBLISHED if each.hardware.mhz]
    return (
        f"**Clock:** the others route at {min(clocks):.0f} to {max(clocks):.0f} MHz on AMD FPGAs. "
        f"Kumiko has not been routed on those. On the slower ECP5, {' and '.join(routed)}."
    )
