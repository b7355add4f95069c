# SPDX-License-Identifier: Apache-2.0
"""The one description of the registers, and what follows from a new row in its tables."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from systemrdl.compiler import RDLCompiler

from kumiko.spec import dma, registers
from kumiko.spec.fields import Field
from kumiko.spec.registers import Command, Status
from kumiko.support import paths

ROOT = Path(__file__).parents[2]


def test_a_code_continues_in_free_bits():
    assert Command.ALGORITHM(0b10_0111) == 0b10_00_0111_0000
    assert Command.ALGORITHM.of(0xFFFF_F77F) == 0b01_0111
    with pytest.raises(ValueError, match="64 does not fit"):
        Command.ALGORITHM(64)
    with pytest.raises(ValueError, match="need 7 bits"):
        Field(4, 4, "RW", "Too many.", codes=range(65), high=(10, 2))


def test_no_free_error_reads_as_ok_or_belongs_to_others():
    assert all(Status.ERROR(code) >> 8 & 0xF for code in registers.FREE_ERRORS)
    assert registers.FREE_ERRORS.isdisjoint({*registers.Error, *range(16, 23), *dma.Error})


def test_the_systemrdl_has_every_block():
    compiler = RDLCompiler()
    compiler.compile_file(str(paths.rtl_dir() / "generated/kumiko.rdl"))
    top = compiler.elaborate().top
    places = {"regs.status": 0x38, "masks.seed": 0x808, "dma.access": 0x1050, "coins": 0x10000}
    assert {path: top.find_by_path(path).absolute_address for path in places} == places


# The rows that new_rows.py expects. Those of a family that no build has only fill the table.
# Each has a file, the text before which it goes, and its own text.
ROWS = [
    (
        "schemes.py",
        "\nKEMS = ",
        "\n_FREE = range(len(ALGORITHMS), 51)\n"
        '_SPARES = tuple(Hash(f"Spare{n}", 8, 8, family="spare") for n in _FREE)\n'
        'ALGORITHMS += (*_SPARES, MlKem("Added", 2, 3, 10, 4))\n',
    ),
    ("schemes.py", "*SHA3, *SHA2),", "*_SPARES, "),
    ("options.py", '    "sha3": "",', '    "spare": "butterflies == 3",\n'),
    ("self_test.py", '    "ML-KEM-768"', '    "Added": 0xFC6218E60557BF32,\n'),
    ("registers.py", "\n\n# The C driver has", '    NEW_ERROR = 47, "A new error."\n'),
]


@pytest.mark.full
def test_a_new_row_works_through_the_rtl_c_and_python(tool, tmp_path):
    """In a copy of the project, ML-KEM-512 gets a second name, with code 51."""
    tool("yosys")
    clone = tmp_path / "clone"
    shutil.copytree(
        ROOT, clone, ignore=shutil.ignore_patterns(".venv", ".git", "build", ".*_cache")
    )
    for name, place, rows in ROWS:
        path = clone / "src/kumiko/spec" / name
        before, found, after = path.read_text().partition(place)
        assert found, f"{name} has no {place!r}"
        path.write_text(before + rows + found + after)
    environment = os.environ | {"PYTHONPATH": str(clone / "src"), "BEFORE": str(ROOT / "rtl")}
    for step in (["kumiko.generate"], ["pytest", "-qs", "tests/host/new_rows.py"]):
        subprocess.run([sys.executable, "-m", *step], cwd=clone, env=environment, check=True)
