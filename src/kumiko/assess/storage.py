# SPDX-License-Identifier: Apache-2.0
"""Lists what a design stores, from its elaborated source: every flip-flop, and every RAM."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kumiko.export.outline import RAM_MODULE

_RAM_WORDS = "words_q"
_RAM_PORTS = ("we", "waddr", "wdata", "re", "raddr")  # the read data is a register


@dataclass(frozen=True)
class Signal:
    path: str  # below the top module
    module: str
    width: int
    elements: int  # of an unpacked array; otherwise 1

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def bits(self) -> int:
        return self.width * self.elements


@dataclass(frozen=True)
class Storage:
    registers: tuple[Signal, ...]
    rams: tuple[Signal, ...]
    ram_ports: tuple[Signal, ...]


def find(top: str, sources: Mapping[str, str]) -> Storage:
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

    stored: dict[str, Signal] = {}
    ports: list[Signal] = []

    def note_target(target: Any) -> None:
        if target.kind == slang.ast.ExpressionKind.Concatenation:
            for part in target.operands:
                note_target(part)
        elif target.kind == slang.ast.ExpressionKind.NamedValue:
            signal = _signal(target.symbol)
            stored[signal.path] = signal
        else:  # a member, an element or a range
            note_target(target.value)

    def note_assignment(assignment: Any) -> None:
        if assignment.isNonBlocking:
            note_target(assignment.left)

    def note_instance(instance: Any) -> None:
        if instance.definition.name == RAM_MODULE:
            ports.extend(_signal(instance.body.find(name)) for name in _RAM_PORTS)

    def skip_unbuilt(block: Any) -> Any:
        actions = slang.ast.VisitAction
        return actions.Skip if block.isUninstantiated else actions.Advance

    compilation.getRoot().topInstances[0].visit(
        lookup_table={
            slang.ast.ExpressionKind.Assignment: note_assignment,
            slang.ast.SymbolKind.Instance: note_instance,
            slang.ast.SymbolKind.GenerateBlock: skip_unbuilt,
        }
    )
    rams = [
        each for each in stored.values() if (each.module, each.name) == (RAM_MODULE, _RAM_WORDS)
    ]
    registers = [each for each in stored.values() if each not in rams]
    return Storage(tuple(registers), tuple(rams), tuple(ports))


def _signal(symbol: Any) -> Signal:
    kind, sizes = symbol.type.canonicalType, []
    while kind.isUnpackedArray:
        sizes.append(kind.range.width)
        kind = kind.elementType.canonicalType
    path = symbol.hierarchicalPath.partition(".")[2]
    return Signal(path, symbol.declaringDefinition.name, kind.bitWidth, math.prod(sizes))
