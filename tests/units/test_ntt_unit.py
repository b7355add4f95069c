# SPDX-License-Identifier: Apache-2.0
"""kumiko_ntt alone: against outside oracles, then against the model in every order of commands."""

import itertools
import random
from contextlib import closing

import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing as DilithiumRing
from kyber_py.polynomials.polynomials import PolynomialRing as KyberRing
from ntt_bench import Bench, Build, arith, load, store

from kumiko.model import rings
from kumiko.spec.isa import ARITH_OPS

QUICK = [Build(8, saber_prime=25), Build(4, ("saber", "kem"), 24, paired=True, slots=13)]
QUICK += [Build(2, ports=1, slots=48), Build(1, ("dsa",), ports=1, slots=11)]
OTHERS = [Build(b, saber_prime=bits) for b in (2, 4, 8) for bits in (23, 24, 25)]
OTHERS += [Build(b, ("kem",), paired=paired) for b in (2, 4, 8) for paired in (False, True)]
OTHERS += [Build(b, paired=True, ports=ports) for b in (2, 4, 8) for ports in (1, 2)]
OTHERS += [Build(1, ("dsa",), ports=1, slots=12, eight_banks=True)]
OTHERS += [Build(4, ports=1), Build(8, ports=1), Build(1, ("saber", "dsa"), 25)]
OTHERS += [Build(2, ("dsa",), slots=128), Build(4, ("saber",)), Build(2, ("saber",), 24)]
OTHERS += [Build(2, netlist=True), Build(8, saber_prime=25, paired=True, netlist=True)]
BUILDS = QUICK + [pytest.param(b, marks=pytest.mark.full) for b in OTHERS if b not in QUICK]
ARITHMETIC = tuple(op for op in ARITH_OPS if op != "clear")
TRANSFORMS, PRODUCTS = ("ntt", "intt"), ("mul", "mac", "msub")


@pytest.fixture(scope="module", params=BUILDS, ids=str)
def bench(request, tool):
    if request.param.netlist:
        tool("yosys")
    unit = Bench(request.param)
    yield unit
    unit.close()


def each_ring(bench):
    for name in bench.build.rings:
        bench.choose(name)
        yield name, rings.ring(name, bench.build.saber_prime)


def uniform(rng, q):
    return [rng.randrange(q) for _ in range(256)]


def extreme(rng, q):
    return rng.choices((0, 1, 2, q // 2, q // 2 + 1, q - 2, q - 1), k=256)


def steps(bench, name, op):
    words = bench.build.beats // (2 if bench.build.paired and name == "kem" else 1)
    if op in TRANSFORMS:
        return rings.ring(name).layers * words // 2
    return bench.build.beats if op in PRODUCTS else words


def test_the_ntt_domain_is_that_of_the_standards(bench):
    rng = random.Random(1)
    oracles = {"kem": KyberRing(), "dsa": DilithiumRing()}
    for name, ring in each_ring(bench):
        if name not in oracles:
            continue
        f, g = uniform(rng, ring.q), uniform(rng, ring.q)
        jobs = [load(0, f), load(1, g), arith(name, "ntt", 2, 0), arith(name, "intt", 3, 0)]
        jobs += [arith(name, "prepare", 1, 1), arith(name, "mul", 4, 0, 1)]
        oracle = oracles[name]
        expected = [
            oracle(list(f)).to_ntt(),
            oracle(list(f), is_ntt=True).from_ntt(),
            oracle(list(f), is_ntt=True) * oracle(list(g), is_ntt=True),
        ]
        results = bench.run([*jobs, store(2), store(3), store(4)])
        assert results == [[c % ring.q for c in each.coeffs] for each in expected], name


def test_products_equal_schoolbook_products(bench):
    rng = random.Random(2)
    for name, ring in each_ring(bench):
        top = [ring.q - 1] * 256
        last = [0] * 255 + [1]
        cases = [(uniform(rng, ring.q), uniform(rng, ring.q)), (top, top), (last, last)]
        for f, g in [*cases, (extreme(rng, ring.q), extreme(rng, ring.q))]:
            jobs = [load(0, f), load(1, g), arith(name, "ntt", 0, 0), arith(name, "ntt", 1, 1)]
            jobs += [arith(name, "prepare", 1, 1), arith(name, "mul", 0, 0, 1)]
            jobs += [arith(name, "intt", 0, 0), store(0)]
            assert bench.run(jobs) == [[c % ring.q for c in rings.schoolbook(f, g)]], name


def test_every_command_on_extreme_operands(bench):
    rng = random.Random(3)
    for (name, ring), op in itertools.product(list(each_ring(bench)), ARITHMETIC[:-1]):
        bench.choose(name)
        for d, a, b in ([extreme(rng, ring.q) for _ in range(3)], [[ring.q - 1] * 256] * 3):
            jobs = [load(0, d), load(1, a), load(2, b), arith(name, "prepare", 2, 2)]
            results = bench.run([*jobs, arith(name, op, 0, 1, 2), store(0), store(1)])
            assert results == [ring.execute(op, d, a, b), a], (name, op)


def test_a_prepared_slot_keeps_its_coefficients_in_the_low_bits(bench):
    for name, ring in each_ring(bench):
        f = uniform(random.Random(4), ring.q)
        (result,) = bench.run([load(0, f), arith(name, "prepare", 1, 0), store(1)])
        assert [c % 4096 if name == "kem" else c for c in result] == f


def test_any_command_may_follow_any_other_on_its_result(bench):
    """Every pair of word orders, with the result as each operand. Assertions see any early read."""
    rng = random.Random(5)
    for name, ring in each_ring(bench):
        if name == "saber" and "dsa" in bench.build.rings:
            continue  # the same orders
        f, g = uniform(rng, ring.q), uniform(rng, ring.q)
        bench.run([load(0, f), load(1, g), load(2, g), arith(name, "prepare", 1, 1)])
        for first, second in itertools.product(("ntt", "intt", "mul", "mac", "sub"), repeat=2):
            f = ring.execute(first, f, f, g) if first != "sub" else ring.subtract(f, g)
            f = ring.execute(second, f, f, g) if second != "sub" else ring.subtract(f, g)
            jobs = [arith(name, op, 0, 2 if op == "sub" else 0, 1) for op in (first, second)]
            assert bench.run([*jobs, store(0)]) == [f], (name, first, second)
        jobs = [arith(name, "ntt", 3, 2), arith(name, "prepare", 3, 3), arith(name, "mul", 4, 0, 3)]
        assert bench.run([*jobs, store(4)]) == [ring.multiply(f, ring.ntt(g))], name


@pytest.mark.parametrize("op", ["ntt", "intt", "add"])
def test_a_load_right_after_done_wins_over_the_last_writes(bench, op):
    for name, ring in each_ring(bench):
        f = uniform(random.Random(8), ring.q)
        assert bench.run([load(0, f), arith(name, op, 0, 0), load(0, f), store(0)]) == [f]


def test_the_last_writes_outlast_a_flush(bench):
    for name, ring in each_ring(bench):
        f = uniform(random.Random(9), ring.q)
        bench.run([load(0, f), arith(name, "ntt", 0, 0)])
        bench.choose(name)
        assert bench.run([store(0)]) == [ring.ntt(f)]


def test_clear_erases_a_whole_slot_and_no_other(bench):
    """Between commands and beside streams; a prepared slot is the largest."""
    if bench.build.butterflies == 1:
        pytest.skip("one butterfly only verifies, and has no `clear`")
    for name, ring in each_ring(bench):
        bench.wipe()
        bench.choose(name)
        f = uniform(random.Random(8), ring.q)
        jobs = [load(slot, f) for slot in range(4)] + [arith(name, "prepare", 1, 1)]
        jobs += [arith(name, "ntt", 2, 2), clear := arith(name, "clear", 1, 1)]
        jobs += [arith(name, "intt", 2, 2), arith(name, "clear", 3, 3), load(3, f), load(4, f)]
        assert bench.run([*jobs, *map(store, (0, 2, 3, 4))]) == [f] * 4, name
        assert clear.ended - jobs[5].ended < bench.build.beats
        bench.choose("dsa")  # without pairing, a store shows every word
        if len(bench.build.rings) > 1 or not bench.build.paired:
            assert bench.run([store(1)]) == [[0] * 256], name


def interlock_cycles(bench, name):
    """What the layers of one transform wait for each other, as docs/design/ntt.md gives it."""
    if not (bench.build.paired and name == "kem"):
        return 0
    return {2: 0, 4: 8, 8: 8}[bench.build.butterflies]


def test_commands_take_their_steps_and_follow_without_a_gap(bench):
    ops = [op for pair in itertools.product(("ntt", "mul", "add"), repeat=2) for op in pair]
    ops += ARITHMETIC
    for name, _ in each_ring(bench):
        bench.wipe()
        bench.choose(name)
        jobs = [arith(name, op, 3 + n % 2, 1, 2) for n, op in enumerate(ops)]
        bench.active = 0
        bench.run([*jobs, store(3), store(4)])
        assert bench.active == sum(steps(bench, name, op) for op in ops)
        if bench.build.ports == 1:
            busy = (jobs[-1].ended - jobs[0].started) / bench.active
            most = {1: 1.08 if bench.build.eight_banks else 2.02, 2: 1.08, 4: 1.2, 8: 1.4}
            assert busy <= most[bench.build.butterflies], name
            continue
        for (before, old), (op, new) in itertools.pairwise(zip(ops, jobs, strict=True)):
            wait = interlock_cycles(bench, name) if op in TRANSFORMS else 0
            if op in TRANSFORMS and before not in TRANSFORMS:
                wait += 1 if before == "mul" else 2
            assert new.ended - old.ended == steps(bench, name, op) + wait, (name, before, op)


def test_the_deepest_paired_build_starts_an_inverse_on_the_last_one_at_once():
    """It is the one build in which the wait depends on the level at which the inverse starts."""
    with closing(Bench(Build(2, ("kem",), paired=True, ports=1))) as bench:
        times = []
        for source in (0, 2):  # the first one's result, and another slot
            bench.choose("kem")
            first, second = arith("kem", "intt", 0, 4), arith("kem", "intt", 6, source)
            bench.run([first, second, store(6)])
            times.append(second.ended - first.ended)
    assert times[0] == times[1]


def least_rates(build, name, op):
    """Of loads and of stores, both going on beside commands, in beats per cycle."""
    if build.ports == 1:
        return (0.55, 0.35) if build.butterflies == 1 else (0.65, 0.6)
    if op == "mac":
        return 0.95, 0.7
    return 0.65 if build.paired and name == "kem" else 0.9, 0.85


@pytest.mark.parametrize("op", ["ntt", "intt", "mac"])
def test_loads_and_stores_run_beside_commands(bench, op):
    for name, ring in list(each_ring(bench))[:2]:
        bench.choose(name)
        f = uniform(random.Random(6), ring.q)
        bench.run([load(slot, f) for slot in range(3)] + [arith(name, "prepare", 3, 2)])
        bench.run([store(3)])
        count = 12 * bench.build.beats // steps(bench, name, op) + 1
        alone, beside = ([arith(name, op, 0, 1, 3) for _ in range(count)] for _ in range(2))
        loads, stores = [load(4, f) for _ in range(8)], [store(2) for _ in range(8)]
        assert bench.run([*alone, store(0)]) and bench.run(beside + loads + stores) == [f] * 8
        times = [jobs[-1].ended - jobs[0].started + 1 for jobs in (alone, beside, loads, stores)]
        load_rate, store_rate = (8 * bench.build.beats / time for time in times[2:])
        least = least_rates(bench.build, name, op)
        assert load_rate >= least[0] and store_rate >= least[1], (name, load_rate, store_rate)
        assert bench.build.butterflies == bench.build.ports == 1 or times[1] - times[0] in range(
            -7, 8
        )
        assert bench.build.ports == 1 or times[1] == times[0]


def random_jobs(bench, rng, count):
    """Jobs on slots that may coincide, and what their stores must give.

    Rings are mixed, except that paired ML-KEM has the slots to itself.
    """
    names = bench.build.rings
    if bench.build.paired:
        names = ("kem",) if bench["kem_i"] else tuple(name for name in names if name != "kem")
    chosen = [(name, rings.ring(name, bench.build.saber_prime)) for name in names]
    slots = [*rng.sample(range(1, bench.build.slots - 1), 7), 0, bench.build.slots - 1]
    owned = {name: slots[i::3] for i, name in enumerate(names)}
    jobs, expected, values, prepared = [], [], {}, set()
    for name, ring in chosen:
        values |= {slot: uniform(rng, ring.q) for slot in owned[name]}
    jobs += [load(slot, value) for slot, value in values.items()]
    while len(jobs) < count:
        name, ring = rng.choice(chosen)
        d, a, b = rng.choices(owned[name], k=3)
        op = rng.choice((*ARITHMETIC, "load", "store", "store"))
        reads = {a, d} if op in ("mac", "msub", "add", "sub") else {a}
        if op == "load":
            values[d] = rng.choice((uniform, extreme))(rng, ring.q)
            jobs.append(load(d, values[d]))
        elif reads & prepared or (name == "kem" and op in PRODUCTS and b not in prepared):
            continue
        elif op == "store":
            jobs.append(store(a))
            expected.append(values[a])
            continue
        else:
            values[d] = ring.execute(op, values[d], values[a], values[b])
            jobs.append(arith(name, op, d, a, b))
        prepared = prepared | {d} if (name, op) == ("kem", "prepare") else prepared - {d}
    plain = [slot for slot in values if slot not in prepared]
    return jobs + [store(slot) for slot in plain], expected + [values[slot] for slot in plain]


@pytest.mark.parametrize("pace", [1.0, 0.6])
def test_random_jobs_with_stalls(bench, pace):
    for name in bench.build.rings[: 1 + bench.build.paired]:
        bench.choose(name)
        seed = f"{bench.build}/{name}/{pace}"
        jobs, expected = random_jobs(bench, random.Random(seed), 90)
        assert bench.run(jobs, pace, seed) == expected, f"seed {seed}"


def test_flush_in_mid_flight_and_wipe(bench):
    rng, name = random.Random(7), bench.build.rings[-1]
    bench.choose(name)
    bench.run(random_jobs(bench, rng, 40)[0], limit=11 * bench.build.beats + 3)
    bench.choose(name)
    jobs, expected = random_jobs(bench, rng, 20)
    assert bench.run(jobs) == expected
    bench.wipe()
    slots = range(bench.build.slots)
    assert bench.run([store(slot) for slot in slots]) == [[0] * 256 for _ in slots]


@pytest.mark.parametrize("bits", [10, 13])
def test_which_of_sabers_largest_sums_fit_the_prime(bench, bits):
    if "saber" not in bench.build.rings:
        pytest.skip("this build has no Saber")
    bench.choose("saber")
    q, entry = rings.ring("saber", bench.build.saber_prime).q, -(1 << (bits - 1))
    jobs = [load(0, [entry % q] * 256), load(1, [4] * 256)]
    jobs += [arith("saber", "ntt", slot, slot) for slot in (0, 1)]
    jobs += [arith("saber", op, 2, 0, 1) for op in ("mul", "mac", "mac")]
    (result,) = bench.run([*jobs, arith("saber", "intt", 2, 2), store(2)])
    exact = [3 * c for c in rings.schoolbook([entry] * 256, [4] * 256)]
    fits = bits == 10 or bench.build.saber_prime == 25
    assert ([c - q * (c > q // 2) for c in result] == exact) == fits
