# SPDX-License-Identifier: Apache-2.0
"""The generated test bench notices faults, under both simulators."""

from dataclasses import replace

import pytest

from kumiko.errors import InputError, ToolError
from kumiko.mulgen import Options, generate, verify

TOOM = Options("toom3", 24)
HANDSHAKE = Options("booth", 12, handshake=True)
PRIME = Options("simple", 192, modulus="P-192")
FAULTS = {
    "wrong weight": (TOOM, "c1_mix <= {", "c1_mix <= 7'd1 ^ {"),
    "top bit stuck": (TOOM, "assign c = product;", "assign c = {1'b0, product[46:0]};"),
    "undriven": (TOOM, "assign c = product;", ""),
    "does not stay": (TOOM, "if (busy) c2 <=", "c2 <="),
    "no reset": (TOOM, "w2_acc <= 11'd0;", ""),
    "ignores the sign": (Options("simple", 16, signed=True), "$signed(b)", "b"),
    "no last subtraction": (PRIME, "residue <= less_p[192]", "residue <= 1'b1"),
    "operand not captured": (HANDSHAKE, "if (idle && in_valid) a_held", "a_held"),
    "does not wait": (HANDSHAKE, "done ? !out_ready", "done ? 1'b0"),
    "always ready": (HANDSHAKE, "in_ready = idle && !rst", "in_ready = 1'b1"),
}


def broken(fault):
    options, right, wrong = FAULTS[fault]
    design = generate(options)
    assert design.verilog.count(right) == 1
    return replace(design, verilog=design.verilog.replace(right, wrong))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails(fault, tool):
    tool("iverilog")
    assert verify(generate(FAULTS[fault][0]), vectors=4)
    verdict = verify(broken(fault), vectors=4)
    assert not verdict
    assert "first error" in verdict.log


def test_a_late_product_fails(tool):
    tool("iverilog")
    late = generate(Options("booth", 16, pipeline=3, name="m"))
    on_time = generate(Options("booth", 16, pipeline=2, name="m"))
    assert not verify(replace(on_time, verilog=late.verilog))


def test_vectors_seed_and_exhaustive_reach_the_bench(tool):
    tool("iverilog")
    design = generate(Options("simple", 6))
    assert verify(design, vectors=5).products == 36 + 5
    assert verify(design, exhaustive=True).products == 4096
    design = generate(Options("simple", 32))
    rare = design.verilog.replace("a * b", "a * b + (a[7:0] == 8'h5a)")
    logs = {verify(replace(design, verilog=rare), vectors=2000, seed=s).log for s in (1, 2)}
    assert len(logs) == 2


@pytest.mark.full
def test_verilator_runs_the_bench(tool):
    tool("verilator")
    options = Options("toom4", 300, 290, signed=True, pipeline=2, handshake=True)
    assert verify(generate(options), simulator="verilator")
    assert not verify(broken("wrong weight"), simulator="verilator")


def test_refusals(monkeypatch, tmp_path):
    design = generate(TOOM)
    with pytest.raises(InputError, match="at most 24 operand bits"):
        verify(design, exhaustive=True)
    with pytest.raises(InputError, match="vectors"):
        verify(design, vectors=-1)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolError, match="iverilog or verilator"):
        verify(design)
