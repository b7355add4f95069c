# SPDX-License-Identifier: Apache-2.0
"""Every proof of formal/ holds on the RTL, and finds a counterexample in each broken copy."""

import shutil

import prove
import pytest

PROOFS = prove.load().values()


@pytest.fixture(autouse=True)
def _provers(tool):
    for program in (*prove.TOOLS.values(), "z3", "sby" if shutil.which("sby") else "yowasp-sby"):
        tool(program)


def case(proof, *values, suffix=""):
    marks = [pytest.mark.full] * proof.slow
    return pytest.param(proof, *values, id=proof.name + suffix, marks=marks)


@pytest.mark.parametrize("proof", [case(proof) for proof in PROOFS])
def test_the_proof_holds(proof, tmp_path):
    assert prove.run(proof, tmp_path) == "PASS", (tmp_path / "log.txt").read_text()[-3000:]


@pytest.mark.parametrize(
    ("proof", "fault"),
    [
        case(proof, fault, suffix=f"-fault{i}")
        for proof in PROOFS
        for i, fault in enumerate(proof.faults)
    ],
)
def test_the_proof_fails_on_a_broken_copy(proof, fault, tmp_path):
    assert prove.run(proof, tmp_path, fault) == "FAIL", (tmp_path / "log.txt").read_text()[-3000:]


@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.name)
def test_every_proof_has_a_fault_that_still_fits_the_rtl(proof):
    assert proof.faults
    for fault in proof.faults:
        text = next(prove.RTL.rglob(f"kumiko_{fault.file}.sv")).read_text()
        assert fault.apply(text) != text
