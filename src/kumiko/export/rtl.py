# SPDX-License-Identifier: Apache-2.0
"""Picks the SystemVerilog files that a module needs, and gives its parameters new defaults."""

from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from kumiko.errors import InputError, ToolError
from kumiko.support import paths


def module_sources(top: str, parameters: Mapping[str, int | str]) -> dict[str, str]:
    """The files that a module needs, in the order of rtl/files.f, with new defaults in its own."""
    listing = (paths.rtl_dir() / "files.f").read_text("utf-8").split()
    names = {PurePosixPath(name).stem: name for name in listing}
    if top not in names:
        raise InputError(f"the RTL has no module {top}")
    texts: dict[str, str] = {}
    wanted = {top}
    while wanted:
        module = wanted.pop()
        text = (paths.rtl_dir() / names[module]).read_text("utf-8")
        texts[module] = _with_defaults(text, parameters, top) if module == top else text
        wanted |= (_names_used(texts[module]) & names.keys()) - texts.keys()
    return {f"rtl/{name}": texts[module] for module, name in names.items() if module in texts}


def _visit(text: str, **handlers: Any) -> None:
    """Parses a file, and calls each handler with the nodes of the syntax kind that it names."""
    import pyslang

    slang: Any = pyslang
    tree = slang.syntax.SyntaxTree.fromText(text, slang.SourceManager())
    kinds = slang.syntax.SyntaxKind
    tree.root.visit(lookup_table={getattr(kinds, kind): call for kind, call in handlers.items()})


@cache
def _names_used(text: str) -> frozenset[str]:
    """The modules that a file instantiates, and the packages that it names, among other scopes."""
    used: set[str] = set()
    _visit(
        text,
        HierarchyInstantiation=lambda node: used.add(node.type.valueText),
        PackageImportItem=lambda node: used.add(node.package.valueText),
        ScopedName=lambda node: used.add(node.left.getFirstToken().valueText),
    )
    return frozenset(used)


def _with_defaults(text: str, parameters: Mapping[str, int | str], module: str) -> str:
    """Changes nothing but the defaults, so comments and layout stay. A default that names another
    parameter stays too if that has the wanted value, and so goes on following it."""
    places: dict[str, slice] = {}

    def note(declaration: Any) -> None:
        if declaration.keyword.valueText == "parameter":
            for each in declaration.declarators:
                if getattr(each, "initializer", None):  # the commas between them have none
                    span = each.initializer.expr.sourceRange
                    places[each.name.valueText] = slice(span.start.offset, span.end.offset)

    _visit(text, ParameterDeclaration=note)
    if missing := [name for name in parameters if name not in places]:
        raise ToolError(f"{module} does not declare the parameter {missing[0]}")
    edited = bytearray(text.encode())  # the parser counts bytes
    for name in sorted(parameters, key=lambda name: places[name].start, reverse=True):
        if parameters.get(edited[places[name]].decode()) != parameters[name]:
            edited[places[name]] = str(parameters[name]).encode()
    return edited.decode()
