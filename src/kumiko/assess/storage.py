# SPDX-License-Identifier: Apache-2.0
"""Lists a design's registers, from its elaborated source."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kumiko.export.outline import RAM_MODULE

_RAM_WORDS = RAM_MODULE, "words_q"


@dataclass(frozen=True)
class Register:
    path: str  # below the top module
    module: str
    width: int
    elements: int  # of an unpacked array; otherwise 1

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


def registers(top: str, sources: Mapping[str, str]) -> list[Register]:
    """A register is what a non-blocking assignment writes, in the source that synthesis reads."""
    import pyslang

    slang: Any = pyslang
    preprocessing, compiling = slang.parsing.PreprocessorOptions(), slang.ast.CompilationOptions()
    preprocessing.predefines = ["SYNTHESIS"]
    compiling.topModules = {top}
    options, manager = slang.Bag([preprocessing, compiling]), slang.SourceManager()
    compilation = slang.ast.Compilation(options)
    for name, text in sources.items():
        tree = slang.syntax.SyntaxTree.fromText(text, manager, name, options=options)
        compilation.addSyntaxTree(tree)

    stored: dict[str, Register] = {}

    def note_target(target: Any) -> None:
        if target.kind == slang.ast.ExpressionKind.Concatenation:
            for part in target.operands:
                note_target(part)
        elif target.kind == slang.ast.ExpressionKind.NamedValue:
            register = _register(target.symbol)
            stored[register.path] = register
        else:  # a member, an element or a range
            note_target(target.value)

    def note_assignment(assignment: Any) -> None:
        if assignment.isNonBlocking:
            note_target(assignment.left)

    def skip_unbuilt(block: Any) -> Any:
        actions = slang.ast.VisitAction
        return actions.Skip if block.isUninstantiated else actions.Advance

    compilation.getRoot().topInstances[0].visit(
        lookup_table={
            slang.ast.ExpressionKind.Assignment: note_assignment,
            slang.ast.SymbolKind.GenerateBlock: skip_unbuilt,
        }
    )
    return [each for each in stored.values() if (each.module, each.name) != _RAM_WORDS]


def _register(symbol: Any) -> Register:
    kind, sizes = symbol.type.canonicalType, []
    while kind.isUnpackedArray:
        sizes.append(kind.range.width)
        kind = kind.elementType.canonicalType
    path = symbol.hierarchicalPath.partition(".")[2]
    return Register(path, symbol.declaringDefinition.name, kind.bitWidth, math.prod(sizes))
