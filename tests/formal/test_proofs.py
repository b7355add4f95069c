# SPDX-License-Identifier: Apache-2.0
"""Every proof of formal/ holds on the RTL, and finds a counterexample in each broken copy."""

import prove
import pytest

PROOFS = prove.load().values()
QUICK_FAULTS = ("mod_add-23", "packer-saber", "unpacker-saber", "fifo-3", "apb-32")  # each engine


@pytest.fixture(autouse=True)
def _provers(tool):
    for program in prove.programs():
        tool(program)


def case(proof, *values, suffix="", slow=False):
    marks = [pytest.mark.full] * (proof.slow or slow)
    return pytest.param(proof, *values, id=proof.name + suffix, marks=marks)


@pytest.mark.parametrize("proof", [case(proof) for proof in PROOFS])
def test_the_proof_holds(proof, tmp_path):
    assert prove.run(proof, tmp_path) == "PASS", (tmp_path / "log.txt").read_text()[-3000:]


@pytest.mark.parametrize(
    ("proof", "fault"),
    [
        case(proof, fault, suffix=f"-fault{i}", slow=i > 0 or proof.name not in QUICK_FAULTS)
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
