# SPDX-License-Identifier: Apache-2.0
import json
import shutil

import pytest
import toy_library

from kumiko.cli import main


@pytest.fixture
def workshop(tmp_path, monkeypatch, tool):
    """A folder to work in, with an empty cache and toy.lib."""
    tool("yosys"), tool("iverilog")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KUMIKO_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PDK_ROOT", raising=False)
    (tmp_path / "toy.lib").write_text(toy_library.text())
    return tmp_path


@pytest.fixture
def explore(workshop):
    """Runs a sweep given as text. Gives the exit status and the content of results.json."""

    def run(text: str, *arguments: str):
        (workshop / "sweep.toml").write_text(text)
        status = main(["explore", "sweep.toml", "-o", "out", *arguments])
        return status, json.loads((workshop / "out" / "results.json").read_text())

    return run


@pytest.fixture
def wrap_yosys(workshop):
    """Gives a folder for PATH whose yosys first runs a line of shell, in each synthesis."""
    real = shutil.which("yosys")

    def wrap(line: str, folder: str = "bin") -> str:
        script = workshop / folder / "yosys"
        script.parent.mkdir(exist_ok=True)
        script.write_text(f'#!/bin/sh\nif [ -f flow.ys ]; then {line}; fi\nexec "{real}" "$@"\n')
        script.chmod(0o755)
        return str(script.parent)

    return wrap
