"""Reading with a size limit, and writing that leaves every file whole or untouched."""

import os
import secrets
import stat
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kumiko.errors import InputError


@dataclass(frozen=True)
class Output:
    """One file to write. A secret gets mode 0600; `overwrite=False` protects an existing file."""

    path: Path
    data: bytes
    secret: bool = False
    overwrite: bool = True


def open_input(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file (or pipe) of at most `limit` bytes."""
    with open_input(path) as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def encoding_of(start: bytes) -> str:
    """The encoding of text that starts so: UTF-8, or UTF-16 as Windows shells save it."""
    return "utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"


def read_text(path: Path, limit: int) -> str:
    """The text of a file, without its byte-order mark and with LF line ends."""
    return decode_text(read_bytes(path, limit), str(path))


def decode_text(data: bytes, name: str) -> str:
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text (at byte {error.start})") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_outputs(
    paths: Iterable[Path], *, overwrite: bool = True, inputs: Iterable[Path] = ()
) -> None:
    """Refuses outputs that cannot be written, or that would replace an input or each other."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in paths:
        if _is_stream(path):
            continue
        real = os.path.realpath(path)
        if real in taken:
            raise InputError(f"{path} is named twice; each output needs a file of its own")
        taken.add(real)
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not Path(real).parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if not overwrite and path.exists() and path.stat().st_size:
            raise InputError(f"{path} exists; pass --force to overwrite it")


def write_bytes(path: Path, data: bytes, *, secret: bool = False, overwrite: bool = True) -> None:
    write_all([Output(path, data, secret, overwrite)])


def write_text(path: Path, text: str, *, overwrite: bool = True) -> None:
    write_all([Output(path, text.encode(), overwrite=overwrite)])


def write_all(outputs: Sequence[Output]) -> None:
    """Writes files that belong together. None is replaced until all are complete on disk."""
    check_outputs(output.path for output in outputs)
    check_outputs((output.path for output in outputs if not output.overwrite), overwrite=False)
    with ExitStack() as cleanup:
        staged = []
        try:
            for output in outputs:
                if not _is_stream(output.path):
                    staged.append((output, _stage(output, cleanup)))
            for output in outputs:
                if _is_stream(output.path):
                    with output.path.open("ab") as stream:
                        stream.write(output.data)
            for output, temporary in staged:
                temporary.replace(os.path.realpath(output.path))
        except OSError as error:
            raise InputError(f"cannot write {output.path}: {error.strerror}") from None


def _stage(output: Output, cleanup: ExitStack) -> Path:
    temporary = Path(os.path.realpath(output.path)).with_name(f".kumiko-{secrets.token_hex(8)}")
    mode = 0o600 if output.secret else 0o666
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    cleanup.callback(temporary.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(output.data)
        stream.flush()
        if output.secret:
            os.fsync(descriptor)
    return temporary


def _is_stream(path: Path) -> bool:
    """True for a pipe or a device, such as /dev/stdout: written in place, never replaced."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return stat.S_ISCHR(mode) or stat.S_ISFIFO(mode) or str(path) == "/dev/stdout"
