"""The builds that the shared suite runs on, and what each promises."""

import pytest

from kumiko import polymul

SMALL = {"width": 9, "secret_width": 7}


def _build(name, full=False, **overrides):
    label = "-".join([name, *(f"{key}={value}" for key, value in overrides.items())])
    marks = [pytest.mark.full] if full else []
    return pytest.param(polymul.resolve(name, **overrides), id=label, marks=marks)


def _grid(name, option, values, quick):
    return [
        _build(name, (value, lanes) not in quick, **{option: value}, lanes=lanes)
        for value in values
        for lanes in (4, 8, 16)
    ]


BUILDS = [
    *_grid("schoolbook", "macs", (256, 512, 768, 1024), {(256, 4), (768, 8), (1024, 16)}),
    *_grid("toom", "toom_macs", (1, 2, 4, 8), {(4, 4), (8, 16)}),
    *(_build("crop-core", lanes > 4, lanes=lanes) for lanes in (4, 8, 16)),
    _build("crop"),
    _build("crop", length=7, **SMALL),
    _build("crop", length=6, lanes=2, ring="cyclic", point="shift-add", prefetch=True, **SMALL),
    _build("crop", True, point="shift-add"),
    _build("crop", True, length=2, width=2, secret_width=2),
    _build("crop", True, length=3, width=32, secret_width=32, prefetch=True),
    _build("crop", True, length=32, lanes=16, width=32, secret_width=4, bound=7),
    _build("crop", True, length=9, point="shift-add", **SMALL),
    _build("crop", True, length=11, ring="cyclic", secret_width=2, bound=1),
    _build("ntruhps2048509", True),
    _build("ntruhps4096821", True, point="table"),
]


def multiply_cycles(options):
    """The cycles in which the multipliers work on one product."""
    if options.multiplier == "schoolbook":
        return {256: 256, 512: 128, 768: 86, 1024: 64}[options.macs]
    if options.multiplier == "toom":
        return 4096 // options.toom_macs
    return (options.length + 1) // 2


def period(options):
    """The cycles that one more product adds to a sum, when no stream stalls."""
    work, beats = multiply_cycles(options), options.length // options.lanes
    if options.multiplier == "toom":
        return 64 + options.toom_macs + work
    if options.multiplier == "crop":  # this bench offers a secret only after the factor before
        realign = work - 1 if options.length % 2 else 0
        return work + max(beats, realign)
    return max(work, 2 * beats)
