"""What the core's programs count on: how far each back end runs ahead, and when it rests."""

import pytest
from multiplier_builds import build, expected, multiply_cycles, random_sums, run

from kumiko import polymul

SCHOOLBOOK = [build("schoolbook"), build("schoolbook", macs=1024, lanes=16)]


@pytest.mark.parametrize("options", [*SCHOOLBOOK, build("crop-core"), build("toom")])
def test_operands_are_taken_while_a_result_waits(options):
    sums = random_sums(options, [1, 3], seed=1)
    beats, late = 256 // options.lanes, 5000
    waits = iter([late])
    with polymul.Multiplier(options) as unit:
        trace = run(unit, sums, int, lambda: next(waits, 0))
    taken = sum(cycle < late for cycle in trace.input_cycles)
    assert taken == 2 * beats * (2 if options.multiplier == "toom" else 4)


@pytest.mark.parametrize("options", SCHOOLBOOK)
def test_schoolbook_takes_the_next_operands_whole_during_a_product(options):
    beats, work = 256 // options.lanes, multiply_cycles(options)
    with polymul.Multiplier(options) as unit:
        trace = run(unit, random_sums(options, [2], seed=2))
    assert trace.input_cycles[-1] <= beats + 2 + work


@pytest.mark.parametrize("options", SCHOOLBOOK)
def test_ending_a_sum_stops_schoolbook_briefly(options):
    pause = {256: 16, 1024: 8}[options.macs]
    with polymul.Multiplier(options) as unit:
        cycles = run(unit, random_sums(options, [2, 2], seed=3)).output_cycles
    assert cycles[len(cycles) // 2] - cycles[0] == 2 * multiply_cycles(options) + pause


def test_crop_loads_in_n_cycles_and_multiplies_in_half_as_many():
    options = polymul.resolve("crop", length=7, width=9, secret_width=7)
    [[(secret, factor)]] = random_sums(options, [1], seed=4)
    with polymul.Multiplier(options) as unit:
        *offers, last = unit.offers(secret, factor)
        junk = polymul.Offer(last.kind, last.data | 0x155 << 9)  # an odd length's unused half
        trace = unit.run([*offers, junk], [0] * 7)
        assert unit.results(trace) == [expected(options, [(secret, factor)])]
    assert trace.input_cycles == list(range(7 + 4))
    assert trace.output_cycles == list(range(12, 19))


@pytest.mark.parametrize(
    "options", [build("toom"), build("schoolbook", True), build("crop-core", True)]
)
def test_nothing_toggles_at_rest(options):
    with polymul.Multiplier(options, count_toggles=True) as unit:
        assert run(unit, random_sums(options, [2], seed=5)).toggles > 100_000
        unit.run([], [], idle=4)
        assert unit.run([], [], idle=100).toggles == 0
