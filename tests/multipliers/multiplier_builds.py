# SPDX-License-Identifier: Apache-2.0
"""The builds that the shared suite runs on, what each promises, and how results are judged."""

import random

import numpy as np
import pytest

from kumiko import polymul

SMALL = {"width": 9, "secret_width": 7}


def build(name, full=False, **overrides):
    label = "-".join([name, *(f"{key}={value}" for key, value in overrides.items())])
    marks = [pytest.mark.full] if full else []
    return pytest.param(polymul.resolve(name, **overrides), id=label, marks=marks)


def _grid(name, option, values, quick):
    return [
        build(name, (value, lanes) not in quick, **{option: value}, lanes=lanes)
        for value in values
        for lanes in (4, 8, 16)
    ]


BUILDS = [
    *_grid("schoolbook", "macs", (256, 512, 768, 1024), {(256, 4), (768, 8), (1024, 16)}),
    *_grid("toom", "toom_macs", (1, 2, 4, 8), {(4, 4), (8, 16)}),
    *(build("crop-core", lanes > 4, lanes=lanes) for lanes in (4, 8, 16)),
    build("schoolbook", ram_ports=1),
    build("schoolbook", True, macs=768, lanes=16, ram_ports=1),
    build("crop-core", True, lanes=8, ram_ports=1),
    build("crop"),
    build("crop", length=7, **SMALL),
    build("crop", length=6, lanes=2, ring="cyclic", point="shift-add", prefetch=True, **SMALL),
    build("crop", True, point="shift-add"),
    build("crop", True, length=2, width=2, secret_width=2),
    build("crop", True, length=3, width=32, secret_width=32, prefetch=True),
    build("crop", True, length=32, lanes=16, width=32, secret_width=4, bound=7),
    build("crop", True, length=9, point="shift-add", **SMALL),
    build("crop", True, length=11, ring="cyclic", secret_width=2, bound=1),
    build("ntruhps2048509", True),
    build("ntruhps4096821", True, point="table"),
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
        return 2 * options.toom_macs + 2 + work
    if options.multiplier == "crop":  # this bench offers a secret only after the factor before
        realign = work - 1 if options.length % 2 else 0
        return work + max(beats, realign)
    return max(work, 2 * beats)


def expected(options, pairs):
    """By the definition. NumPy's integers wrap at 2^64, which every modulus here divides."""
    n = options.length
    wide = np.append(sum(np.convolve(secret, factor) for secret, factor in pairs), 0)
    folded = wide[:n] - wide[n:] if options.ring == "negacyclic" else wide[:n] + wide[n:]
    return (folded % (1 << options.width)).tolist()


def random_sums(options, sizes, seed):
    rng, n = random.Random(seed), options.length
    ranges = options.secret_range, range(1 << options.width)
    return [[[rng.choices(each, k=n) for each in ranges] for _ in range(size)] for size in sizes]


def run(unit, sums, *waits):
    trace = unit.stream(sums, *waits)
    assert unit.results(trace) == [expected(unit.options, pairs) for pairs in sums]
    return trace
