# SPDX-License-Identifier: Apache-2.0
"""Every method gives exact products, on time."""

import itertools
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mulgen_oracle import KINDS, VARIANTS, check, operands, run

from kumiko.mulgen import MAX_PIPELINE, MAX_WIDTH, METHODS, MODULI, Options, generate, verify

WIDTHS = (163, 192, 224, 233, 256, 283, 384, 409, 521, 571, 1024)
UNEQUAL = ((8, 300), (257, 9), (163, 233), (521, 256))
BITS_PER_CYCLE = {"schoolbook": 1, "booth": 2, "karatsuba": 2, "toom3": 3, "toom4": 4}
CURVES = {"P-192": "prime192v1", "P-224": "secp224r1", "P-256": "prime256v1"}
CURVES |= {"P-384": "secp384r1", "P-521": "secp521r1", "B-163": "sect163r2", "B-233": "sect233r1"}
CURVES |= {"B-283": "sect283r1", "B-409": "sect409r1", "B-571": "sect571r1"}


@pytest.fixture(autouse=True, scope="module")
def _icarus(tool):
    tool("iverilog")


def case(options, quick):
    return pytest.param(options, id=options.module, marks=() if quick else pytest.mark.full)


def product_cases():
    for (method, kind), pipeline in itertools.product(VARIANTS, (1, 2)):
        for widths in [*((width, width) for width in WIDTHS), *UNEQUAL]:
            plain = (kind, pipeline) == ("unsigned", 1)
            options = Options(method, *widths, pipeline=pipeline, **KINDS[kind])
            yield case(options, plain or widths == (163, 233))


@pytest.mark.parametrize("options", list(product_cases()))
def test_products(options, tmp_path):
    check(generate(options), operands(options), tmp_path)


@pytest.mark.parametrize(("method", "kind"), [v for v in VARIANTS if v[0] != "digit-serial"])
def test_digit_serial_wraps_any_method_with_a_digit_that_does_not_divide(method, kind, tmp_path):
    options = Options("digit-serial", 50, 61, digit=27, inner=method, **KINDS[kind])
    check(generate(options), operands(options), tmp_path)


@pytest.mark.parametrize(
    "options", [case(Options(method, 4096), method == "toom4") for method in METHODS]
)
def test_4096_bits(options, tmp_path):
    check(generate(options), operands(options, 1), tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("method", METHODS)
def test_the_greatest_width(method, tmp_path):
    options = Options(method, MAX_WIDTH, signed=True)
    check(generate(options), operands(options, 1)[-2:], tmp_path)


def modulus_of(name, openssl):
    """The field of a NIST curve, as OpenSSL has it."""
    text = run([openssl, "ecparam", "-name", CURVES[name], "-param_enc", "explicit", "-text"])
    digits = re.search(r"(?:Prime|Polynomial):((?:\s+[0-9a-f:]+\n)+)", text)[1]
    return int(re.sub(r"[\s:]", "", digits), 16)


def reduction_cases():
    for (i, name), pipeline in itertools.product(enumerate(MODULI), (1, 2)):
        for j, method in enumerate(METHODS):
            if method != "booth" or name.startswith("P"):
                options = Options(method, MODULI[name].width, modulus=name, pipeline=pipeline)
                rotating = pipeline == 1 and j == (i + 1) % 5
                yield case(options, rotating)


@pytest.mark.parametrize("options", list(reduction_cases()))
def test_reduction(options, tmp_path, tool):
    p = modulus_of(options.modulus, tool("openssl"))
    top = 1 << options.width_c
    pairs = [*operands(options), (p % top, 1), (p % top - 1, p % top - 1)]
    if options.method == "simple":  # fast enough for many, and reduction is the same for all
        draw = random.Random(options.module)
        words = range(0, options.width_c, 32)
        for _ in range(60):
            a, b = (sum(draw.choice((0, 1, 2**32 - 1)) << i for i in words) % top for _ in "ab")
            pairs += [(a, b), (a, top >> 1)]
        if not options.carryless:  # residues at both ends, where the last subtraction decides
            for residue in (1, 2, top - p - 1, top - p, top - p + 1, p - 2, p - 1):
                a = draw.randrange(1, p)
                pairs.append((a, residue * pow(a, -1, p) % p))
    check(generate(options), pairs, tmp_path, p)


@pytest.mark.parametrize("pipeline", [1, 2])
@pytest.mark.parametrize(("method", "kind"), VARIANTS)
def test_every_pair_at_4_bits(method, kind, pipeline):
    digit = 3 if method == "digit-serial" else None
    verdict = verify(generate(Options(method, 4, digit=digit, pipeline=pipeline, **KINDS[kind])))
    assert (verdict.passed, verdict.products) == (True, 256), verdict.log


@pytest.mark.full
def test_every_pair_at_8_bits(tmp_path, tool):
    """All variants live in one design, and each runs its own bench there."""
    text, top = "", ""
    for (method, kind), pipeline in itertools.product(VARIANTS, (1, 2)):
        digit = 3 if method == "digit-serial" else None
        design = generate(Options(method, 8, digit=digit, pipeline=pipeline, **KINDS[kind]))
        text += design.verilog + design.testbench.replace("$finish;", "")
        top += f"{design.module}_tb {design.module}_i ();\n"
    (tmp_path / "top.v").write_text(f"{text}module top;\n{top}endmodule\n")
    run([tool("verilator"), "--binary", "--top-module", "top", "top.v"], tmp_path)
    log = run(["obj_dir/Vtop", "+exhaustive=1"], tmp_path)
    assert log.count("PASS: 65536 products") == 2 * len(VARIANTS)


@st.composite
def any_options(draw):
    method, kind = draw(st.sampled_from([v for v in VARIANTS if v[0] != "digit-serial"]))
    width_a, width_b = draw(st.integers(1, 48)), draw(st.integers(1, 48))
    if width_a + width_b in (9, 10):  # the bench would try every pair, which is slow
        width_b += 2
    return Options(
        method,
        width_a,
        width_b,
        digit=draw(st.none() | st.integers(-(-width_b // 4), width_b)),
        pipeline=draw(st.sampled_from((1, 1, 2, 2, 3, MAX_PIPELINE))),
        handshake=draw(st.booleans()),
        reset=draw(st.sampled_from(("high", "low"))),
        **KINDS[kind],
    )


@pytest.mark.parametrize("examples", [15, pytest.param(600, marks=pytest.mark.full)])
def test_any_options_are_exact_and_lint_clean(examples, tmp_path, tool):
    verilator = tool("verilator")

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(any_options(), st.integers(0, 2**31 - 1))
    def holds(options, seed):
        design = generate(options)
        verdict = verify(design, vectors=8, seed=seed, simulator="icarus")
        assert verdict, f"{options.command} --seed {seed}\n{verdict.log}"
        file = tmp_path / f"{design.module}.v"
        file.write_text(design.verilog)
        run([verilator, "--lint-only", "-Wall", "--default-language", "1364-2005", file])

    holds()


@pytest.mark.parametrize(("method", "kind"), [v for v in VARIANTS if v[0] in BITS_PER_CYCLE])
def test_cycle_limits(method, kind):
    shapes = [(m, m) for m in (*range(8, 20), *WIDTHS, 4096, MAX_WIDTH)]
    requests = [
        Options(method, *s, pipeline=MAX_PIPELINE, **KINDS[kind]) for s in (*shapes, *UNEQUAL)
    ]
    for name, modulus in MODULI.items():
        if kind == ("carryless" if modulus.binary else "unsigned"):
            requests.append(Options(method, modulus.width, modulus=name, pipeline=2))
    for options in requests:
        limit = max(options.width_a, options.width_b) / BITS_PER_CYCLE[method] + 16
        assert generate(options).cycles <= limit, options.command


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("method", "count"), [("karatsuba", 3), ("toom3", 5), ("toom4", 7)])
def test_number_and_size_of_sub_products(method, count, kind):
    for width in (8, 9, 10, 163, 256):
        verilog = generate(Options(method, width, **KINDS[kind])).verilog
        rows = [int(top) + 1 for top in re.findall(r"wire \[(\d+):0\] w\d_row =", verilog)]
        assert len(rows) == count
        assert max(rows) <= width / ((count + 1) // 2) + 8
