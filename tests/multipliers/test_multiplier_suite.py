# SPDX-License-Identifier: Apache-2.0
"""One suite for every polynomial multiplier: results, stalls, resets and cycles."""

import random
from dataclasses import replace

import pytest
from multiplier_builds import BUILDS, multiply_cycles, period, random_sums, run

from kumiko import polymul


@pytest.fixture(scope="module", params=BUILDS)
def compiled(request):
    with polymul.Multiplier(request.param) as multiplier:
        yield multiplier


@pytest.fixture
def unit(compiled):
    compiled.reset()
    return compiled


def extreme_pairs(options):
    """The ends of both ranges, in the patterns of signs that peak at each Toom-Cook point."""
    n, top = options.length, (1 << options.width) - 1
    low, high = options.secret_range[0], options.secret_range[-1]

    def tile(*values):
        return [values[i % len(values)] for i in range(n)]

    secrets = [tile(low), tile(high), tile(low, high), tile(high, low), tile(0)]
    factors = [tile(top), tile(top, 0), tile(0, top), tile(top // 2 + 1), tile(top // 2), tile(0)]
    return [(secret, factor) for secret in secrets for factor in factors]


def test_sums_of_any_size_follow_each_other_without_a_reset(unit):
    run(unit, random_sums(unit.options, [1, 2, 3, 4, 5, 1, 1, 9], seed=1))


def test_extreme_operands(unit):
    pairs = extreme_pairs(unit.options)
    run(unit, [[pair] for pair in pairs] + [[pairs[0]] * 4, pairs])


def test_monomials_wrap_with_the_sign_of_the_ring(unit):
    options = unit.options
    n, sign = options.length, -1 if options.ring == "negacyclic" else 1
    places = sorted({0, 1, (n - 1) // 2, (n + 1) // 2, n - 1})
    for i in places:
        for j in places:
            secret, factor, product = [0] * n, [0] * n, [0] * n
            secret[i], factor[j] = 1, 1
            product[(i + j) % n] = (sign if i + j >= n else 1) % (1 << options.width)
            assert unit.multiply(secret, factor) == product


@pytest.mark.parametrize(("source", "sink"), [(0.5, 0), (0, 0.5), (0.2, 0.2), (0.9, 0.9)])
def test_random_stalls(unit, source, sink):
    rng = random.Random(2)
    longest = 2 * period(unit.options)

    def stalls(chance):
        return lambda: (
            (rng.random() < chance) * rng.randint(1, longest if rng.random() < 0.01 else 3)
        )

    run(unit, random_sums(unit.options, [2, 1, 1, 3, 1], seed=3), stalls(source), stalls(sink))


def test_results_wait_for_a_sink_that_comes_late(unit):
    waits = iter([8 * period(unit.options)])
    run(unit, random_sums(unit.options, [1] * 6, seed=4), int, lambda: next(waits, 0))


def test_timing_does_not_depend_on_the_data(unit):
    extremes = extreme_pairs(unit.options)
    shapes = [[[pair] * 2, [pair]] for pair in (extremes[0], extremes[-1])]
    timings = []
    for sums in [*shapes, random_sums(unit.options, [2, 1], seed=5)]:
        unit.reset()
        timings.append(replace(run(unit, sums), outputs=[]))
    assert timings[0] == timings[1] == timings[2]


@pytest.mark.parametrize("share", [0.1, 0.4, 0.7, 0.95, 1])
def test_a_reset_forgets_whatever_was_under_way(unit, share):
    [pairs] = random_sums(unit.options, [2], seed=6)
    offers = [offer for pair in pairs for offer in unit.offers(*pair, last=False)]
    unit.run(offers[: round(share * len(offers))], [])
    unit.reset()
    run(unit, random_sums(unit.options, [1, 2], seed=7))
    assert unit.run([], [], idle=300).active_cycles == 0


def test_cycles_of_a_product(unit):
    options = unit.options
    three, four = (run(unit, random_sums(options, [size], seed=8)) for size in (3, 4))
    assert four.output_cycles[-1] - three.output_cycles[-1] == period(options)
    if options.length % 2 == 0:
        assert four.active_cycles - three.active_cycles == multiply_cycles(options)


def test_latency_of_a_lone_product(unit):
    options = unit.options
    beats, work = options.length // options.lanes, multiply_cycles(options)
    cycles = run(unit, random_sums(options, [1], seed=9)).output_cycles
    parts = options.lanes // 4  # Toom-Cook moves four coefficients per cycle
    first = {
        "schoolbook": beats + work + 3,
        "crop": beats + work + 1,
        "crop-core": beats + beats // 2 + work + 3,
        "toom": 64 + 2 * options.toom_macs + work + 10 + parts,
    }[options.multiplier]
    first += options.ram_ports == 1
    spacing = parts if options.multiplier == "toom" else 1
    pause = 0
    if options.multiplier == "schoolbook":
        # The factor's second beat goes through its queue's RAM if the first is still in use. It
        # then comes a cycle late for an array that needs only two steps for the first.
        first += 1 < options.lanes / (options.macs // 256) <= 2
        # So does the result's second beat, unless a beat holds all that one cycle drains.
        drained = 16 if options.macs < 768 else 32
        if options.lanes < drained:
            pause = 1 if options.ram_ports == 2 else 256 // drained
    assert cycles == [first, *(first + pause + i * spacing for i in range(1, beats))]
