"""Writes the files that derive from the tables in `kumiko.spec` and from the programs."""

from collections.abc import Callable

from kumiko.generate import fusesoc, instruction_manual, isa_package, registers, rom

# Each source gives {path in the repository: text}.
SOURCES: list[Callable[[], dict[str, str]]] = [
    lambda: {"rtl/pkg/kumiko_isa_pkg.sv": isa_package.render()},
    rom.files,
    instruction_manual.files,
    registers.render,
    fusesoc.render,
]
