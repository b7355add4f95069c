# SPDX-License-Identifier: Apache-2.0
"""The manual's links and paths lead somewhere, and it keeps to the glossary and to the present."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from kumiko.cli import main
from kumiko.generate import regions
from kumiko.generate.result_records import STUDIES
from kumiko.spec.options import OPTIONS, Config
from kumiko.spec.profiles import PROFILES

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    str(page.relative_to(ROOT)) for at in ("*.md", "docs/**/*.md") for page in ROOT.glob(at)
)
MANUAL = [page for page in PAGES if page != "CHANGELOG.md"]  # the one page for history
# Words that the manual does not use, and what it does instead.
AVOIDED = {
    r"twins?": "say shadow",
    r"doors?": "say DMA memory port",
    r"host[ -]side": "say host interface",
    r"side [01]": "say share 0 or share 1",
    r"gearbox(es)?": "say width converter",
    r"back[ -]ends?": "say multiplier",
    r"programmer's guide": "say Registers and windows",
    r"books": "say state",
    r"release \d|previously|formerly": "leave history to the changelog",
    r"issue #?\d\d?": "give the fact in place",
}
_CODE_SPAN = r"`([^`\n]*)`"


def without_blocks(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(_CODE_SPAN, "", without_blocks(page))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    """Each link within the repository, with the file and the anchor that it names."""
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield link, (page.parent / name if name else page).resolve(), anchor


def broken_links(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def _exists(pattern):
    """Tables of tests give their paths from tests/."""
    return any(ROOT.glob(pattern)) or any((ROOT / "tests").glob(pattern))


def missing_paths(page):
    """A path with a placeholder, such as NAME, is not looked for, nor an export's .v."""
    spans = re.findall(_CODE_SPAN, without_blocks(page))
    paths = (each for each in spans if re.fullmatch(r"(src|rtl|tests|docs)/[a-z0-9_./*-]+", each))
    return [each for each in paths if not each.endswith(".v") and not _exists(each)]


def avoided_words(page):
    text = " ".join(re.sub(r"\]\([^)]*\)", "]", prose(page)).split())
    return [
        f"{found[0]}: {advice}"
        for pattern, advice in AVOIDED.items()
        for found in re.finditer(rf"\b({pattern})\b", text, re.IGNORECASE)
    ]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    assert broken_links(ROOT / page) == []


@pytest.mark.parametrize("page", MANUAL)
def test_paths(page):
    made_by_the_reader = {"rtl/units/invert/kumiko_invert.sv"}
    assert set(missing_paths(ROOT / page)) <= made_by_the_reader


@pytest.mark.parametrize("page", MANUAL)
def test_words(page):
    assert avoided_words(ROOT / page) == []
    assert not re.search(r"pip install\W+kumiko", (ROOT / page).read_text("utf-8")), "not on PyPI"


def test_planted_mistakes_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The top\n\n[a](#the-top) [b](page.md#the-end) [c](other.md) [d](page.md)\n"
        "`rtl/top` and `rtl/nowhere` have a `twin`, on the host\nside."
    )
    assert broken_links(page) == ["page.md#the-end", "other.md"]
    assert missing_paths(page) == ["rtl/nowhere"]
    assert avoided_words(page) == ["host side: say host interface"]


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.resolve(), *(target for _, target, _ in links(index))}
    assert [page for page in ROOT.glob("docs/**/*.md") if page.resolve() not in listed] == []


def test_each_dated_table_has_its_note():
    names = set().union(*(regions.names_in((ROOT / page).read_text("utf-8")) for page in PAGES))
    assert {each for each in names if each.startswith("measured ")} == {
        f"measured {name}" for name in STUDIES
    }


def parsed(settings):
    return {
        name: OPTIONS[name].parse(text) for name, text in re.findall(r"`(\w+)=(.*?)`", settings)
    }


def test_the_table_of_profiles():
    text = (ROOT / "docs/reference/profiles.md").read_text("utf-8")
    table = text.partition("## Profiles\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([\w-]+)`[^|]*\| ([^|]*) \|([^|]*)\|", table, re.MULTILINE)
    assert {name for name, _, _ in rows} == PROFILES.keys()
    for name, schemes, options in rows:
        built, named = PROFILES[name], schemes.lower().replace("sha-2", "sha2")
        assert all(scheme in named for scheme in built.schemes), name
        assert replace(Config(), schemes=built.schemes, **parsed(options)) == built


def test_the_assemblers_example_of_a_rom_program(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/reference/assembler.md").read_text()
    (command,) = re.findall(r"^kumiko (asm src/.*)", page, re.MULTILINE)
    assert main(command.split()) == 0
    assert len(capsys.readouterr().out.splitlines()) > 100
