# SPDX-License-Identifier: Apache-2.0
"""An assembled program as a file: a version line, then one word per line, for `$readmemh` too."""

import re
from collections.abc import Sequence

from kumiko.asm.expressions import AssemblyError
from kumiko.spec import isa

_HEADER = re.compile(r"\ufeff?\s*//\s*kumiko program,\s*version\s*(\d{1,9})\s", re.IGNORECASE)


def is_image(text: str) -> bool:
    return _HEADER.match(text) is not None


def dumps(words: Sequence[int]) -> str:
    return f"// kumiko program, version {isa.VERSION}\n" + "".join(f"{w:016x}\n" for w in words)


def loads(text: str, name: str = "<program>") -> list[int]:
    header = _HEADER.match(text)
    if header is None:
        raise AssemblyError(f"{name}:1: expected '// kumiko program, version {isa.VERSION}'")
    if int(header[1]) != isa.VERSION:
        raise AssemblyError(f"{name}:1: version {header[1]} is unknown; ours is {isa.VERSION}")
    words: list[int] = []
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        digits = line.partition("//")[0].strip()
        if not digits:
            continue
        if not re.fullmatch("[0-9a-fA-F]{16}", digits):
            raise AssemblyError(f"{name}:{number}: expected 16 hexadecimal digits")
        if len(words) == isa.PROGRAM_WORDS:
            raise AssemblyError(f"{name}:{number}: a program has at most {isa.PROGRAM_WORDS} words")
        words.append(int(digits, 16))
    if not words:
        raise AssemblyError(f"{name}:1: there are no instructions")
    return words
