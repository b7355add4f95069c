# SPDX-License-Identifier: Apache-2.0
import gzip

import pytest
import toy_library

from kumiko import InputError
from kumiko.synth import liberty

TEXT = toy_library.text()


def test_cells_are_told_by_function_not_by_name(toy):
    assert (toy.name, toy.nand2_um2, toy.driver) == ("toy", 4, "buf_2")  # nor is smaller
    assert set(toy.cells) == {*toy_library.GATES, "dff"}
    assert toy.cells["dff"].asynchronous == {"RN"}
    assert [name for name, cell in toy.cells.items() if cell.sequential] == ["dff"]


@pytest.mark.parametrize(
    ("function", "truth"),
    [
        ("!(A*B)", "1110"),
        ("(A&B)'", "1110"),
        ("!A B", "0100"),
        ("A + B A'", "0111"),
        ("A ^ B & A", "0010"),
        ("!A^B | 0", "1001"),
    ],
)
def test_expressions(function, truth):
    rows = [{"A": a, "B": b} for a in (False, True) for b in (False, True)]
    assert "".join(f"{liberty.evaluate(function, row):d}" for row in rows) == truth


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
    ],
    ids=["bom-crlf", "utf-16", "gzip"],
)
def test_saved_forms_are_one_library(data, toy, tmp_path):
    (tmp_path / "cells.lib").write_bytes(data)
    assert liberty.read(tmp_path / "cells.lib").digest == toy.digest


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "not a whole Liberty"),
        (bytes(range(256)), "not a whole Liberty"),
        (TEXT.encode()[:-200], "not a whole Liberty"),
        (gzip.compress(TEXT.encode())[:-30], "damaged or incomplete gzip"),
        (b"library (ram) { cell (m) { area : 9; } }", "no two-input NAND"),
        (TEXT.replace("area : 9", "area : nine").encode(), "cell xor has the area 'nine'"),
    ],
    ids=range(6),
)
def test_bad_libraries(data, complaint, tmp_path):
    (tmp_path / "cells.lib").write_bytes(data)
    with pytest.raises(InputError, match=complaint):
        liberty.read(tmp_path / "cells.lib")


def test_the_typical_corner_is_found_under_pdk_root(tmp_path, monkeypatch):
    names = [
        "ihp-sg13g2/libs.ref/sg13g2_io/lib/sg13g2_io_typ_1p2V_3p3V_25C.lib",
        "ihp-sg13g2/libs.ref/sg13g2_stdcell/lib/sg13g2_stdcell_slow_1p08V_125C.lib",
        "ihp-sg13g2/libs.ref/sg13g2_stdcell/lib/sg13g2_stdcell_typ_1p20V_25C.lib",
        "sky130A/libs.ref/sky130_fd_sc_hd/lib/sky130_fd_sc_hd__tt_025C_1v80.lib",
        "other/libs.ref/a/lib/a_sram_tt.lib",
        "other/libs.ref/b/lib/cells_ss.lib",
        "other/libs.ref/b/lib/cells_tt.lib",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.delenv("PDK", raising=False)
    monkeypatch.delenv("PDK_ROOT", raising=False)
    assert liberty.find() is None
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    assert liberty.find() == tmp_path / names[2]
    for pdk, index in (("sky130A", 3), ("other", 6)):
        monkeypatch.setenv("PDK", pdk)
        assert liberty.find() == tmp_path / names[index]
