# SPDX-License-Identifier: Apache-2.0
"""`make figures SINCE=COMMIT` keeps a figure only if its netlist is the same."""

import subprocess

import pytest

from kumiko.errors import InputError
from kumiko.generate.same_netlist import EarlierRtl
from kumiko.synth.design import Design
from kumiko.synth.digest import rtl_digest

FILE = "rtl/top.sv"
BEFORE = """module top (input logic [3:0] a_i, b_i, output logic [3:0] y_o);
  assign y_o = a_i + b_i;
endmodule
"""
UNSELECTED = "  localparam bit Other = 0;\n  if (Other) begin : gen_other wire w = a_i[0]; end\n"


def design(text):
    return Design("top", {FILE: text})


@pytest.fixture
def after_an_edit(tool, tmp_path):
    tool("yosys")
    git = [tool("git"), "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    (tmp_path / "rtl").mkdir()
    (tmp_path / FILE).write_text(BEFORE)
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "before"]):
        subprocess.run([*git, *command], check=True, capture_output=True)

    def edit(old, new, commit="HEAD"):
        (tmp_path / FILE).write_text(BEFORE.replace(old, new))
        return EarlierRtl(tmp_path, commit), design(BEFORE.replace(old, new))

    return edit


def test_an_edit_for_another_build_keeps_the_record_of_that_commit_alone(after_an_edit):
    earlier, today = after_an_edit("  assign", UNSELECTED + "  assign")
    recorded = rtl_digest(design(BEFORE))
    assert recorded != rtl_digest(today)
    assert earlier.vouches_for(recorded, [today])
    assert not earlier.vouches_for("0" * len(recorded), [today])
    assert not earlier.vouches_for(None, [today])


@pytest.mark.parametrize("logic", ["a_i - b_i", "b_i + a_i"])
def test_any_other_netlist_does_not_even_if_it_is_equivalent(after_an_edit, logic):
    earlier, today = after_an_edit("a_i + b_i", logic)
    assert not earlier.vouches_for(rtl_digest(design(BEFORE)), [today])


def test_an_unknown_commit_is_refused(after_an_edit):
    with pytest.raises(InputError, match="cannot read the RTL of 'nowhere'"):
        after_an_edit("+", "-", commit="nowhere")
