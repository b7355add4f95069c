# SPDX-License-Identifier: Apache-2.0
"""Integer expressions, in Python's syntax."""

import ast
import operator
import warnings
from collections.abc import Callable, Mapping

from kumiko.errors import InputError

MAX_LENGTH = 200
MAX_BITS = 64

_BINARY: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class AssemblyError(InputError):
    """A fault in a program, as `FILE:LINE: what`."""


def evaluate(text: str, symbols: Mapping[str, int]) -> int:
    text = text.strip()
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression may have at most {MAX_LENGTH} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        raise InputError(f"{text!r} is not an expression") from None
    return _value(tree.body, symbols)


def _value(node: ast.expr, symbols: Mapping[str, int]) -> int:
    match node:
        case ast.Constant(value=int(value)):
            return int(value)
        case ast.Name(id=name):
            if name not in symbols:
                raise InputError(f"{name} is not defined")
            return symbols[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, symbols)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return int(not _value(operand, symbols))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
            return _apply(type(op), _value(left, symbols), _value(right, symbols))
        case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _BINARY:
            return _apply(type(test), _value(left, symbols), _value(right, symbols))
    raise InputError(f"cannot evaluate {ast.unparse(node)!r}; use integers, + - * // % << >> & |")


def _apply(kind: type, left: int, right: int) -> int:
    if kind in (ast.FloorDiv, ast.Mod) and right == 0:
        raise InputError("division by zero")
    if kind in (ast.LShift, ast.RShift) and not 0 <= right <= MAX_BITS:
        raise InputError(f"a shift must be 0 to {MAX_BITS}, not {right}")
    result = int(_BINARY[kind](left, right))
    if result.bit_length() > MAX_BITS:
        raise InputError(f"a value may have at most {MAX_BITS} bits")
    return result
