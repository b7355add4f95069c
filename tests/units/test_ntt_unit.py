"""kumiko_ntt alone: against outside oracles, then against the model in every order of commands."""

import itertools
import random

import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing as DilithiumRing
from kyber_py.polynomials.polynomials import PolynomialRing as KyberRing
from ntt_bench import Bench, Build, arith, load, store

from kumiko.model import rings
from kumiko.spec.isa import ARITH_OPS

QUICK = [Build(2), Build(8, saber_prime=25), Build(4, ("saber", "kem"), 24)]
OTHERS = [Build(b, saber_prime=bits) for b in (2, 4, 8) for bits in (23, 24, 25)]
OTHERS += [Build(b, ("kem",)) for b in (2, 4, 8)]
OTHERS += [Build(2, ("dsa",)), Build(4, ("saber",)), Build(2, ("saber",), 24)]
OTHERS += [Build(2, ("saber", "dsa"), 25), Build(2, netlist=True)]
OTHERS += [Build(8, saber_prime=25, netlist=True)]
BUILDS = QUICK + [pytest.param(b, marks=pytest.mark.full) for b in OTHERS if b not in QUICK]
TRANSFORMS, PRODUCTS = ("ntt", "intt"), ("mul", "mac", "msub")


@pytest.fixture(scope="module", params=BUILDS, ids=str)
def bench(request, tool):
    if request.param.netlist:
        tool("yosys")
    unit = Bench(request.param)
    yield unit
    unit.close()


def each_ring(bench):
    return [(name, rings.ring(name, bench.build.saber_prime)) for name in bench.build.rings]


def uniform(rng, q):
    return [rng.randrange(q) for _ in range(256)]


def extreme(rng, q):
    return rng.choices((0, 1, 2, q // 2, q // 2 + 1, q - 2, q - 1), k=256)


def steps(bench, ring, op):
    return ring.layers * bench.build.words // 2 if op in TRANSFORMS else bench.build.words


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
    for (name, ring), op in itertools.product(each_ring(bench), ARITH_OPS[:-1]):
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
    """Nothing checks hazards inside the unit, so this covers every pair of word orders."""
    rng = random.Random(5)
    for name, ring in each_ring(bench)[-2:]:
        f, g = uniform(rng, ring.q), uniform(rng, ring.q)
        bench.run([load(0, f), load(1, g), arith(name, "prepare", 1, 1)])
        for first, second in itertools.product(("ntt", "intt", "mul", "mac", "sub"), repeat=2):
            f = ring.execute(first, f, f, g) if first != "sub" else ring.subtract(f, g)
            f = ring.execute(second, f, f, g) if second != "sub" else ring.subtract(f, g)
            jobs = [arith(name, op, 0, 2 if op == "sub" else 0, 1) for op in (first, second)]
            assert bench.run([load(2, g), *jobs, store(0)]) == [f], (name, first, second)


def test_commands_take_their_steps_and_follow_without_a_gap(bench):
    ops = [op for pair in itertools.product(("ntt", "mul", "add"), repeat=2) for op in pair]
    ops += ARITH_OPS
    for name, ring in each_ring(bench):
        jobs = [arith(name, op, 0, 1, 2) for op in ops]
        bench.wipe()
        bench.active = 0
        bench.run(jobs)
        assert bench.active == sum(steps(bench, ring, op) for op in ops)
        assert jobs[0].ended - jobs[0].started == steps(bench, ring, ops[0]) + 7
        for (before, old), (op, new) in itertools.pairwise(zip(ops, jobs, strict=True)):
            waits = op in TRANSFORMS and before not in TRANSFORMS
            wait = (1 if before == "mul" else 2) if waits else 0
            assert new.ended - old.ended == steps(bench, ring, op) + wait, (name, before, op)


@pytest.mark.parametrize(
    ("op", "load_rate", "store_rate"), [("ntt", 0.9, 0.9), ("intt", 0.9, 0.9), ("mac", 0.9, 0.7)]
)
def test_loads_and_stores_run_beside_commands(bench, op, load_rate, store_rate):
    name, ring = each_ring(bench)[0]
    f = uniform(random.Random(6), ring.q)
    bench.run([load(slot, f) for slot in range(4)])
    commands = [arith(name, op, 0, 1, 2) for _ in range(3 if op in TRANSFORMS else 12)]
    loads, stores = [load(4, f) for _ in range(8)], [store(3) for _ in range(8)]
    assert bench.run(commands + loads + stores) == [f] * 8
    assert commands[-1].ended - commands[0].started == len(commands) * steps(bench, ring, op) + 7
    beats = 8 * bench.build.words
    assert beats / (loads[-1].ended - loads[0].started + 1) >= load_rate
    starts = 2 * len(stores)  # cycles from store_start_i to the first word
    assert beats / (stores[-1].ended - stores[0].started + 1 - starts) >= store_rate


def random_jobs(bench, rng, count):
    """Jobs on slots that may coincide, with rings mixed, and what their stores must give."""
    slots = [*rng.sample(range(1, bench.build.slots - 1), 7), 0, bench.build.slots - 1]
    owned = {name: slots[i::3] for i, name in enumerate(bench.build.rings)}
    jobs, expected, values, prepared = [], [], {}, set()
    for name, ring in each_ring(bench):
        values |= {slot: uniform(rng, ring.q) for slot in owned[name]}
    jobs += [load(slot, value) for slot, value in values.items()]
    while len(jobs) < count:
        name, ring = rng.choice(each_ring(bench))
        d, a, b = rng.choices(owned[name], k=3)
        op = rng.choice((*ARITH_OPS, "load", "store", "store"))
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
    seed = f"{bench.build}/{pace}"
    jobs, expected = random_jobs(bench, random.Random(seed), 90)
    assert bench.run(jobs, pace, seed) == expected, f"seed {seed}"


def test_reset_in_mid_flight_and_wipe(bench):
    rng = random.Random(7)
    bench.run(random_jobs(bench, rng, 40)[0], limit=11 * bench.build.words + 3)
    bench.reset()
    jobs, expected = random_jobs(bench, rng, 20)
    assert bench.run(jobs) == expected
    bench.wipe()
    slots = range(bench.build.slots)
    assert bench.run([store(slot) for slot in slots]) == [[0] * 256 for _ in slots]


@pytest.mark.parametrize("bits", [10, 13])
def test_which_of_sabers_largest_sums_fit_the_prime(bench, bits):
    if "saber" not in bench.build.rings:
        pytest.skip("this build has no Saber")
    q, entry = rings.ring("saber", bench.build.saber_prime).q, -(1 << (bits - 1))
    jobs = [load(0, [entry % q] * 256), load(1, [4] * 256)]
    jobs += [arith("saber", "ntt", slot, slot) for slot in (0, 1)]
    jobs += [arith("saber", op, 2, 0, 1) for op in ("mul", "mac", "mac")]
    (result,) = bench.run([*jobs, arith("saber", "intt", 2, 2), store(2)])
    exact = [3 * c for c in rings.schoolbook([entry] * 256, [4] * 256)]
    fits = bits == 10 or bench.build.saber_prime == 25
    assert ([c - q * (c > q // 2) for c in result] == exact) == fits
