# SPDX-License-Identifier: Apache-2.0
"""Tells whether an edit to the RTL has left a design's netlist exactly as it was.

A record's digest follows the text of a module. An edit for one build therefore dates the records of
all the others, although the tools would read the same netlist, and so give the same figures.
"""

import hashlib
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from kumiko.errors import InputError
from kumiko.support import tools
from kumiko.synth.design import Design
from kumiko.synth.digest import rtl_digest


class EarlierRtl:
    """The files below rtl/ as they were at a commit of the checkout at `root`."""

    def __init__(self, root: Path, commit: str) -> None:
        def git(*arguments: str) -> str:
            run = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
            if run.returncode:
                raise InputError(f"cannot read the RTL of {commit!r}: {run.stderr.strip()}")
            return run.stdout

        edited = git("diff", "--name-only", "--diff-filter=M", "--end-of-options", commit, "rtl")
        self._files = {name: git("show", f"{commit}:{name}") for name in edited.splitlines()}
        self._netlists: dict[str, str] = {}

    def vouches_for(self, recorded: str | None, designs: Sequence[Design]) -> bool:
        """Whether this is the RTL with the recorded digest, and gave the designs' netlists."""
        earlier = [self._as_it_was(design) for design in designs]
        return rtl_digest(*earlier) == recorded and all(
            self._netlist(old) == self._netlist(new)
            for old, new in zip(earlier, designs, strict=True)
        )

    def _as_it_was(self, design: Design) -> Design:
        sources = {name: self._files.get(name, text) for name, text in design.sources.items()}
        return Design(design.top, sources)

    def _netlist(self, design: Design) -> str:
        """A digest of all that Yosys elaborates, names and order included, but not line numbers."""
        text = repr((design.top, design.sources))
        if text not in self._netlists:
            with tempfile.TemporaryDirectory(prefix="kumiko-netlist-") as name:
                folder = Path(name)
                commands = [design.stage(folder), "setattr -unset src", "setattr -mod -unset src"]
                tools.yosys([*commands, "write_rtlil netlist.il"], folder)
                netlist = (folder / "netlist.il").read_bytes()
            self._netlists[text] = hashlib.sha256(netlist).hexdigest()
        return self._netlists[text]
