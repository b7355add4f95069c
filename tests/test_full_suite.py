# SPDX-License-Identifier: Apache-2.0
"""The runner of `make test-full`, on a project of a few lines."""

import json
import shutil
import subprocess

import full_suite
import pytest
from full_suite import Suite, result_in

FILES = {
    "pytest.ini": "",
    ".gitignore": "__pycache__",
    "src/limit.txt": "1",
    "docs/page.md": "a page",
    "tests/docs/test_page.py": "def test_page(): assert open('docs/page.md').read() == 'a page'",
    "docs/named.md": "",
    "tests/test_named.py": 'def test_named(): open("docs/named.md")',
    "tests/test_limit.py": "def test_limit(): assert open('src/limit.txt').read() == '1'",
}
ODD = """
import os, pytest
@pytest.fixture
def broken():
    yield
    raise OSError('in the teardown')
def test_skips(): pytest.skip('no such tool')
def test_peeks(): open('docs/' + 'page.md')
def test_ends_badly(broken): pass
def test_before(): pass
def test_dies(): os._exit(9)
def test_after(): pass
"""


class Project:
    def __init__(self, folder) -> None:
        self.folder, self.root = folder, folder / "project"
        for name, text in FILES.items():
            self.write(name, text)
        shutil.copy(full_suite.__file__, self.root / "tests")
        subprocess.run(["git", "init", "-q"], cwd=self.root, check=True)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def suite(self, tools="these"):
        return Suite(self.root, self.folder / "results", self.folder / "shared", tools)


def found(batches, what="outcome"):
    cases = (each for batch in batches for each in batch.cases.items())
    return {case.rpartition("test_")[2]: result_in(place)[what] for case, place in cases}


@pytest.fixture
def project(tmp_path, tool, monkeypatch):
    tool("git")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return Project(tmp_path)


def test_a_pass_lasts_until_what_it_can_read_changes(project, capsys):
    def kept(tools="these"):
        outcomes = found(project.suite(tools).plan([]))
        return {name for name, outcome in outcomes.items() if outcome == "passed"}

    suite = project.suite()
    batches = suite.plan([])
    suite.run(batches, 1)
    assert full_suite.report(batches) and "3 passed, 0 failed" in capsys.readouterr().out
    suite.run(batches, 1)
    assert capsys.readouterr().out == ""
    assert kept() == {"page", "limit", "named"} and not kept("other tools")
    project.write("docs/page.md", "another page")
    project.write("tests/test_new.py", "def test_new(): pass")
    assert kept() == {"limit", "named"}
    project.write("docs/named.md", "more")
    assert kept() == {"limit"}
    project.write("src/untracked.txt", "")
    assert not kept()


def test_the_manuals_summary_keeps_results_only_while_the_rtl_stays(project):
    project.write(
        "tests/test_limit.py", "import pytest\ndef test_it(): pytest.skip('no /a/b/tool')"
    )
    project.write("tests/test_named.py", "import test_limit\ndef test_imports(): pass")
    suite = project.suite()
    suite.run(suite.plan(["tests/test_limit.py", "tests/test_named.py"]), 1)
    project.write("src/limit.txt", "2")
    summary = project.suite().summary()
    assert len(summary.pop("finished").split()) == 2
    assert summary == {
        "counts": {"passed": 1, "failed": 0, "skipped": 1, "not run": 1},
        "earlier": 2,
        "failed": {},
        "skipped": {"no tool": ["tests/test_limit.py::test_it"]},
        "not run": {"tests/docs/test_page.py": 1},
    }
    project.write("rtl/new.sv", "")
    assert project.suite().summary()["counts"]["not run"] == 3


def test_the_record_carries_finished_functions_to_another_machine(project):
    def missing():
        suite = project.suite("other tools")
        return set(found(suite.missing(suite.plan([]))))

    cases = "import pytest\n@pytest.mark.parametrize('n', {})\ndef test_n(n): assert n"
    project.write("tests/test_limit.py", cases.format([1, 2]))
    project.write("tests/test_named.py", "import pytest\ndef test_skips(): pytest.skip('why')")
    project.write("docs/page.md", "a wrong page")
    suite = project.suite()
    suite.run(suite.plan([]), 1)
    project.write(full_suite.RECORD, json.dumps({"suite": (first := suite.summary())}))
    shutil.rmtree(suite.results)
    second = project.suite().summary()
    assert second["counts"] == {"passed": 2, "failed": 0, "skipped": 1, "not run": 1}
    assert (second["earlier"], second["skipped"]) == (3, first["skipped"])
    assert missing() == {"page"}
    project.write("tests/test_limit.py", cases.format([1, 2, 3]))
    assert missing() == {"page", "n[1]", "n[2]", "n[3]"}
    project.write("rtl/new.sv", "")
    assert "skips" in missing()


def test_an_edit_during_a_run_earns_no_pass(project):
    project.write("src/limit.txt", "2")
    project.write("docs/page.md", "a wrong page")
    suite = project.suite()
    batches = suite.plan([])
    for name in ("src/limit.txt", "docs/page.md"):
        project.write(name, FILES[name])
    suite.run(batches, 1)
    assert found(batches) == {"page": "failed", "limit": "failed", "named": "passed"}


def test_each_way_to_end_is_reported_with_its_reason(project, capsys):
    project.write("tests/test_odd.py", ODD)
    project.write("tests/test_absent.py", "import pytest; pytest.importorskip('no_such_module')")
    suite = project.suite()
    batches = suite.plan(["tests/test_odd.py", "tests/test_absent.py"])
    suite.run(batches, 1)
    assert not full_suite.report(batches)
    said = capsys.readouterr().out
    assert "1 passed, 3 failed, 2 skipped, 1 not run" in said and "SKIPPED 1: no such tool" in said
    reasons = found(batches, "reason")
    assert "docs/page.md" in reasons["peeks"] and "teardown" in reasons["ends_badly"]
    assert "ended with 9" in reasons["dies"] and "no_such_module" in reasons["absent.py"]


def test_an_interrupted_case_has_no_result(project):
    project.write(
        "tests/test_limit.py", "def test_a(): pass\ndef test_b(): raise KeyboardInterrupt"
    )
    suite = project.suite()
    batches = suite.plan(["tests/test_limit.py"])
    suite.run(batches, 1)
    assert found(batches) == {"a": "passed", "b": "not run"}


def test_the_shards_share_the_cases_out(project, monkeypatch):
    monkeypatch.setattr(full_suite, "LONG", ("tests/test_odd.py::test_after",))
    project.write("tests/test_odd.py", ODD)
    suite = project.suite()
    first, second = (set(found(suite.plan([], shard, 2))) for shard in (1, 2))
    assert first and second and first.isdisjoint(second) and len(first | second) == 9
    assert [*suite.plan([])[0].cases] == ["tests/test_odd.py::test_after"]


def test_the_machines_digest_follows_programs_vectors_and_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    program, shared = tmp_path / "tool", tmp_path / "shared"
    shared.mkdir()
    program.touch(0o755)
    digests = [full_suite.machine(shared)]
    for change in (
        lambda: program.write_text("newer"),
        lambda: (shared / "vectors").write_text("more"),
        lambda: monkeypatch.setenv("CC", "another"),
    ):
        change()
        digests.append(full_suite.machine(shared))
    assert len(set(digests)) == 4 and full_suite.machine(shared) == digests[-1]
