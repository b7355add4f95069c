# SPDX-License-Identifier: Apache-2.0
"""kumiko_hash against hashlib."""

import random
from itertools import pairwise

import pytest
from hash_bench import (
    RATES,
    Build,
    Sponge,
    absorb,
    finish,
    reject,
    sample,
    skip,
    squeeze,
    start,
)

from kumiko.spec.codecs import REJECTING, UNPACK_FORMATS
from kumiko.spec.isa import FUNCTIONS

OUTPUT = 2000
QUICK = [
    Build(1, 2),
    Build(4, 2, rounds=2, ahead=True),
    Build(2, 3, buffer=False),
    Build(1, 2, buffer=False, fold=8),
]
SLOW = [
    Build(1, 2, buffer=False),
    Build(1, 2, lean=True),
    Build(1, 3, buffer=False, lean=True),
    Build(1, 3, rounds=2),
    Build(2, 2, ahead=True),
    Build(4, 3),
    Build(4, 3, rounds=2),
    Build(4, 2, rounds=2, buffer=False),
    Build(1, 3, buffer=False, fold=8),
]
SAMPLERS = [each.name for each in UNPACK_FORMATS if each.kind in REJECTING]


@pytest.fixture(
    params=QUICK + [pytest.param(build, marks=pytest.mark.full) for build in SLOW],
    ids=lambda build: "-".join(str(int(value)) for value in build),
)
def build(request):
    return request.param


def message(function, size, addr=0, cuts=(), nonce=b""):
    """The commands that hash `size` bytes, cut before these lanes, and then the nonce."""
    edges = [*sorted(cuts), size // 8]
    pieces = [(first, end - first, 0) for first, end in pairwise(edges)]
    if size % 8:  # the last piece ends inside a lane
        first = pieces.pop()[0] if pieces else edges[0]
        pieces.append((first, edges[-1] + 1 - first, size % 8))
    absorbs = [absorb(addr + first, lanes, tail) for first, lanes, tail in pieces]
    return [start(function, addr, edges[0]), *absorbs, finish(nonce)]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_length_around_a_block(build, function):
    sponge, rate = Sponge(build, stall=0.1), 8 * RATES[function]
    for size in (*range(18), 32, 64, *range(rate - 17, rate + 18), 2 * rate - 1, 2 * rate):
        sponge.play([*message(function, size, addr=size), squeeze(OUTPUT, 4)])


@pytest.mark.parametrize("stall", [0, 0.4])
def test_random_pieces_in_and_out(build, stall):
    """Each hash follows the last one closely, and often reads what that has just written."""
    sponge, rng = Sponge(build, seed=2, stall=stall), random.Random(3)
    for _ in range(20 if build.fold == 1 else 5):
        program = []
        for _ in range(4):
            function = rng.choice(["shake128", "shake256"])
            lanes, nonce = rng.choice([4, 8, rng.randrange(50)]), rng.randbytes(rng.randrange(3))
            size = 8 * lanes + (0 if nonce else rng.choice([0, rng.randrange(8)]))
            cuts = [rng.randint(0, lanes) for _ in range(rng.randrange(4))]
            addr = rng.choice([0, 1, 2, 3, OUTPUT + rng.randrange(-50, 50)])
            program += message(function, size, addr, cuts, nonce)
            if rng.randrange(4) == 0:
                program.insert(-1, absorb(addr, 0))
            for _ in range(rng.randrange(4)):
                lanes = rng.randrange(45)
                written = squeeze(OUTPUT + rng.randrange(7), lanes)
                program.append(rng.choice([written, skip(lanes), sample(lanes // 4 * 4 + 4)]))
            if lanes := 4 * rng.randrange(-8, 12) * (rng.random() < 0.7):
                program += [reject(lanes, rng.choice(SAMPLERS))] * (lanes > 0)
        sponge.play(program, rng.choice([1, 2, 4, 8]), rng.choice([1, 1, 3]), greed=(0, 1, 4))


def test_a_read_waits_for_the_squeeze_that_it_overlaps(build):
    sponge = Sponge(build, seed=6, stall=0.3)
    for distance in range(-10, 36, 1 if build.buffer and build.fold == 1 else 9):
        first = [*message("shake128", 32), squeeze(OUTPUT, 21)]
        sponge.play([*first, *message("shake256", 64, OUTPUT + distance), squeeze(100, 4)])


def test_a_rejection_sampler_gets_all_that_it_asks_for(build):
    """The next hash is waiting, in each of its phases, when the likely output runs out."""
    sponge, rng = Sponge(build, seed=7), random.Random(8)
    for format in SAMPLERS:
        function = "shake128" if format.startswith("uniform") else "shake256"
        for lanes in (4, 16, 20, 32, 36, 60, 84, 88, 104, 108, 152)[:: 1 if build.ahead else 5]:
            after = message("shake256", rng.choice([0, 32, 64, 300, 1000]), addr=50)
            after += rng.choice([[], message("shake128", 32)])
            program = [*message(function, 32, nonce=b"ij"), reject(lanes, format), *after]
            sponge.play([*program, reject(40, "bounded4")], greed=(0, 5, *range(28, 64)))


def test_a_new_hash_abandons_the_last_at_any_point(build):
    sponge = Sponge(build)
    for ending in ([finish()], [absorb(3, 1, 3)], [absorb(3, 6)], [finish(), skip(9)]):
        for wait in range(0, build.permutation + 5, 1 if build.fold == 1 else 13):
            sponge.play([start("sha3_512", 0, 3), *ending], judged=False)
            sponge.idle(wait)
            sponge.play([*message("sha3_256", wait % 3 * 8, addr=100), squeeze(OUTPUT, 4)])


def test_a_flush_ends_the_work_at_any_point(build):
    sponge, rng = Sponge(build, stall=0.1), random.Random(9)
    work = [*message("shake256", 64), squeeze(OUTPUT, 20), reject(40, "ball39")]
    work += [*message("sha3_512", 75), squeeze(OUTPUT, 4)]
    for _ in range(60 if build.fold == 1 else 15):
        sponge.play(work, judged=False, limit=rng.randrange(1, 9 * build.permutation + 60))
        cycles = rng.choice([1, 8])
        sponge.flush(cycles)
        assert cycles < 8 or sponge.dut.out_data_o == 0
        sponge.idle(4)
        sponge.play([*message("shake128", 32, nonce=b"ij"), sample(24)])


def test_commands_out_of_order_still_end(build):
    sponge, rng = Sponge(build, stall=0.1), random.Random(4)
    program = []
    for _ in range(300):
        lanes, words = rng.randrange(24), 4 * rng.randint(1, 6)
        inputs = start(rng.choice(FUNCTIONS), 0, lanes), absorb(0, lanes, rng.randrange(8))
        outputs = squeeze(OUTPUT, lanes), skip(lanes), sample(words), reject(words, "ball39")
        program.append(rng.choice([*inputs, finish(bytes(rng.randrange(3))), *outputs]))
    sponge.play(program, depth=16, judged=False)
    sponge.play([*message("sha3_256", 3), squeeze(OUTPUT, 4)])


def test_timing_does_not_depend_on_data(build):
    traces = []
    for data in (bytes(300), random.Random(5).randbytes(300)):
        sponge = Sponge(build, stall=0.2)
        sponge.memory.put(0, data)
        sponge.play([*message("shake256", 296, nonce=data[:2]), squeeze(OUTPUT, 40)] * 2)
        traces.append(sponge.memory.trace)
    assert traces[0] == traces[1]


def period(build, *commands, **options):
    """The cycles that each repeat of these commands adds."""
    few, more = (Sponge(build).play(list(commands) * n, **options) for n in (2, 4))
    return (more - few) / 2


def test_cycles_of_a_long_message(build):
    def cycles(blocks):
        pieces = [absorb(0, 34)] * (blocks // 2)
        return Sponge(build).play([start("shake256"), *pieces, finish(), squeeze(OUTPUT, 4)])

    beats = -(-17 // build.lanes)
    block = beats + build.permutation if build.fold == 1 else 8 * (beats + 24)
    assert cycles(6) - cycles(2) == 4 * block


def test_cycles_of_a_long_output(build):
    def cycles(blocks):
        return Sponge(build).play([*message("shake128", 32), sample(21 * blocks)])

    reading = (
        21 * build.fold // build.lanes + (build.lanes > 1) * 1.5
    )  # a straddling word takes two steps
    block = max(build.permutation, reading + 1) if build.buffer else build.permutation + reading
    assert 4 * build.permutation <= cycles(8) - cycles(4) <= 4 * block


@pytest.mark.parametrize("build", QUICK[:2], ids=["narrow", "wide"])
def test_cycles_of_short_hashes(build):
    """The seed, the clearing and the memory's latency are all that a permutation waits for."""
    seed, beats = message("shake256", 32, nonce=b"n"), 4 // build.lanes
    overlapped = build.permutation + 1 + beats
    assert period(build, *seed, sample(16)) == overlapped
    assert period(build, *seed, squeeze(OUTPUT, 4)) == overlapped
    chained = period(build, *seed, squeeze(0, 4))
    assert chained == build.permutation + 2 * beats + 1 + build.latency
    if build.ahead:
        entry = [*message("shake128", 32, nonce=b"ij"), reject(96, "uniform23")]
        assert period(build, *entry, greed=(6,)) == overlapped + 4 * build.permutation


def test_asking_briefly_for_more_starts_no_detour():
    """Each cycle in which the consumer asks in vain costs that cycle, and no permutation."""
    entry = [*message("shake128", 32, nonce=b"ij"), reject(96, "uniform23")]
    beyond = {period(QUICK[1], *entry, greed=(greed,)) - greed for greed in range(10, 31, 2)}
    assert len(beyond) == 1
