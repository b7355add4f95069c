"""NIST response files: the PQC competition's KATs, and CAVP's SHA-3 and SHAKE tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from kumiko.errors import InputError
from kumiko.formats.record import Record, typed
from kumiko.spec import schemes

_ASSIGNMENT = re.compile(r"(\w[\w ]*)=(.*)", re.ASCII)
_HASH_NAME = re.compile(r"SHA3[-_]?\d{3}|SHAKE[-_]?\d{3}", re.IGNORECASE)
# A comment of one word that holds a digit or ends in "saber" is the generator's header.
_SCHEME_NAME = re.compile(r"[A-Za-z][\w+-]*\d[\w+-]*|[\w-]*saber", re.IGNORECASE)


@dataclass
class _Block:
    """The `name = value` lines of one record, and what stood above them."""

    where: str
    alg: str | None
    section: dict[str, str]
    values: dict[str, str] = field(default_factory=dict)

    def data(self, name: str) -> bytes:
        return typed(self.values.get(name), bytes, name, self.where)

    def number(self, name: str) -> int:
        text = self.values.get(name, self.section.get(name))
        if text is None or not re.fullmatch(r"[0-9]{1,12}", text):
            raise InputError(f"{self.where}: {name!r} must be given, as a whole number")
        return int(text)


def parse(text: str, name: str, alg: str | None = None) -> list[Record]:
    """`alg` overrides the header. With neither, the file's name or the keys' sizes tell."""
    records = []
    for block in _blocks(text, name):
        block.alg = alg or block.alg
        if block.values.keys() & {"pk", "sk"}:
            records.append(_scheme_record(block))
        elif block.values.keys() & {"md", "output"}:
            records.append(_hash_record(block, name))
        elif block.values.keys() not in ({"seed"}, {"msg"}):  # these open a Monte Carlo test
            raise InputError(f"{block.where}: the record has no keys and no digest")
    return records


def _blocks(text: str, name: str) -> Iterator[_Block]:
    """A record starts at `count` or `Len`, so blank lines may be anywhere or nowhere."""
    block, alg = None, None
    section: dict[str, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().removeprefix("\ufeff")
        if line.startswith("#"):
            alg = _named_algorithm(line.lstrip("#").strip(), alg)
            continue
        if not line:
            continue
        in_brackets = line.startswith("[") and line.endswith("]")
        match = _ASSIGNMENT.fullmatch(line[1:-1].strip() if in_brackets else line)
        if in_brackets:
            section = {**section, match[1].strip().lower(): match[2].strip()} if match else section
            continue
        if not match:
            raise InputError(f"{name}:{number}: expected 'name = value' or a '#' comment")
        key = match[1].strip().lower()
        if block is None or key in ("count", "len"):
            if block:
                yield block
            block = _Block(f"{name}:{number}", alg, section)
        if key in block.values:
            raise InputError(f"{name}:{number}: a second {key!r} in one record")
        block.values[key] = match[2].strip()
    if block:
        yield block


def _named_algorithm(comment: str, so_far: str | None) -> str | None:
    if schemes.find(comment) or (len(comment) < 64 and _SCHEME_NAME.fullmatch(comment)):
        return comment
    match = _HASH_NAME.search(comment) if comment.startswith('"') else None
    return match[0] if match else so_far


def _scheme_record(block: _Block) -> Record:
    label = f"count {block.values.get('count', '?')}"
    if not block.values.get("pk") and not block.values.get("sk"):
        return Record(block.alg or "?", label, block.where, unsupported="a request without answers")
    fields: dict[str, object] = {name: block.data(name) for name in ("seed", "pk", "sk")}
    if "msg" in block.values:
        message, signed = block.data("msg"), block.data("sm")
        for length, data in (("mlen", message), ("smlen", signed)):
            if length in block.values and block.number(length) != len(data):
                raise InputError(f"{block.where}: {length!r} is not the length of its data")
        split = max(len(signed) - len(message), 0)
        # Only a true signed message loses its tail; any other fails as a signature.
        fields |= {"msg": message, "sig": signed[:split] if signed[split:] == message else b""}
    else:
        fields |= {"ct": block.data("ct"), "ss": block.data("ss")}
    alg = block.alg or _by_size(len(block.data("pk")), len(block.data("sk")))
    if schemes.fold(alg).startswith("dilithium"):
        alg = re.sub(r"-R$", "", alg, flags=re.IGNORECASE)  # the randomized variant's header
    return Record(alg, label, block.where, fields)


def _by_size(pk_bytes: int, sk_bytes: int) -> str:
    for scheme in schemes.SCHEMES:
        if (scheme.pk_bytes, scheme.sk_bytes) == (pk_bytes, sk_bytes):
            return scheme.name
    return f"a scheme with keys of {pk_bytes} and {sk_bytes} bytes"


def _hash_record(block: _Block, name: str) -> Record:
    in_name = _HASH_NAME.search(PurePath(name).name)
    alg = block.alg or (in_name[0] if in_name else None)
    if alg is None:
        raise InputError(f"{block.where}: the file does not name its hash function; pass --alg")
    label = next((f"{k} {block.values[k]}" for k in ("count", "len") if k in block.values), "?")
    if "msg" not in block.values:
        return Record(alg, label, block.where, unsupported="Monte Carlo test")
    message = block.data("msg")
    output = block.data("md" if "md" in block.values else "output")
    bits = block.number("len") if "len" in block.values else 8 * len(message)
    stated = "outputlen" in block.values or "outputlen" in block.section
    out_bits = block.number("outputlen") if stated else 8 * len(output)
    return hash_record(alg, label, block.where, message, bits, output, out_bits)


def hash_record(
    alg: str, label: str, where: str, message: bytes, bits: int, output: bytes, out_bits: int
) -> Record:
    """NIST gives lengths in bits, and writes the empty message as one zero byte."""
    if bits % 8 or out_bits % 8:
        return Record(alg, label, where, unsupported="not a whole number of bytes")
    if bits and bits != 8 * len(message):
        raise InputError(f"{where}: the message does not have the stated {bits} bits")
    fields = {"msg": message if bits else b"", "out": output, "out_len": out_bits // 8}
    return Record(alg, label, where, fields)
