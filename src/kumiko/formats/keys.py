"""Key files: raw, hex, DER and PEM.

DER and PEM are SubjectPublicKeyInfo and PKCS#8, as RFC 9935 (ML-KEM) and RFC 9881 (ML-DSA) fill
them in. Saber and Dilithium have no such encoding, so their keys are raw or hex.
"""

import base64
import binascii
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kumiko import files
from kumiko.errors import InputError
from kumiko.formats import pkix
from kumiko.spec.schemes import SCHEMES, Scheme

MAX_BYTES = 1 << 20
FORMATS = ("raw", "hex", "der", "pem")
SECRET_FORMS = ("seed", "expanded", "both")
_PEM_BEGIN = re.compile(r"-----BEGIN ([A-Z0-9 -]{1,40}?)-----")


@dataclass(frozen=True, repr=False)
class SecretKey:
    """What a file holds of a secret key: its seed, its expanded form, or both."""

    seed: bytes | None = None
    expanded: bytes | None = None
    public: bytes | None = None  # version 2 of PKCS#8 may carry it

    def expand(self, keygen: Callable[[bytes], tuple[bytes, bytes | None]]) -> bytes:
        """The expanded key. `keygen` makes the pair from a seed, to expand or to check it."""
        expanded = self.expanded
        if self.seed is not None:
            public, expanded = keygen(self.seed)
            if self.expanded not in (None, expanded):
                raise InputError("the secret key's seed and expanded form disagree")
            if self.public not in (None, public):
                raise InputError("the secret key's seed and public key disagree")
        if expanded is None:
            raise InputError("the secret key has neither a seed nor an expanded form")
        return expanded


def format_for(path: Path, chosen: str | None = None) -> str:
    """The format to write: the chosen one, else the one that the file's suffix names, else raw."""
    suffix = path.suffix.lower().removeprefix(".")
    return chosen or (suffix if suffix in FORMATS else "raw")


def check_format(scheme: Scheme, format_: str, form: str | None = None) -> None:
    """Refuses a way of writing a key that the scheme does not have."""
    if format_ not in FORMATS or form not in (None, *SECRET_FORMS):
        raise InputError(f"unknown key format {format_!r} or secret form {form!r}")
    if scheme.name not in pkix.OIDS and (format_ in ("der", "pem") or form in ("seed", "both")):
        what = f"{format_.upper()} encoding" if format_ in ("der", "pem") else "seed form"
        raise InputError(f"{scheme.name} keys have no standard {what}; they are raw or hex")
    if form == "both" and format_ in ("raw", "hex"):
        raise InputError("only DER and PEM files can hold both forms of a secret key")


def encode_plain(data: bytes, format_: str) -> bytes:
    return f"{data.hex()}\n".encode() if format_ == "hex" else data


def encode_public(scheme: Scheme, key: bytes, format_: str) -> bytes:
    check_format(scheme, format_)
    if format_ in ("raw", "hex"):
        return encode_plain(key, format_)
    return _wrap(pkix.encode_public(scheme, key), format_, "PUBLIC KEY")


def encode_secret(
    scheme: Scheme, seed: bytes, expanded: bytes, format_: str, form: str | None = None
) -> bytes:
    """By default raw and hex files are expanded; DER and PEM hold the seed, as the RFCs advise."""
    check_format(scheme, format_, form)
    if format_ in ("raw", "hex"):
        return encode_plain(seed if form == "seed" else expanded, format_)
    der = pkix.encode_secret(
        scheme, None if form == "expanded" else seed, None if form in (None, "seed") else expanded
    )
    return _wrap(der, format_, "PRIVATE KEY")


def read_plain(path: Path, size: int) -> bytes:
    """A ciphertext or signature that should have `size` bytes; the caller judges other sizes."""
    data = files.read_bytes(path, MAX_BYTES)
    decoded = None if len(data) == size else _from_hex(files.decode_text(data))
    return data if decoded is None else decoded


def read_public(scheme: Scheme, path: Path) -> bytes:
    data = files.read_bytes(path, MAX_BYTES)
    try:
        return decode_public(scheme, data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_secret(scheme: Scheme, path: Path) -> SecretKey:
    data = files.read_bytes(path, MAX_BYTES)
    try:
        return decode_secret(scheme, data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def looks_like_key(path: Path) -> bool:
    """Whether an existing file could be a key of any scheme, in any format."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        return False
    data = files.peek(path, MAX_BYTES)
    text = files.decode_text(data)
    words = text.split()
    is_prose = words != [text] and data.isascii() and "".join(words).isprintable()
    sizes = {size for s in SCHEMES for size in (s.pk_bytes, s.sk_bytes, s.keygen_coins)}
    forms = (b"" if is_prose else data, _from_hex(text) or b"")
    return "KEY-----" in text or any(len(f) in sizes or pkix.looks_like_der(f) for f in forms)


def decode_public(scheme: Scheme, data: bytes) -> bytes:
    key, is_der = _unwrap(data, "PUBLIC KEY", scheme.pk_bytes)
    if is_der:
        key = pkix.decode_public(scheme, key)
    _check_size(scheme, "public key", key, scheme.pk_bytes)
    return key


def decode_secret(scheme: Scheme, data: bytes) -> SecretKey:
    content, is_der = _unwrap(data, "PRIVATE KEY", scheme.sk_bytes)
    if is_der:
        key = SecretKey(*pkix.decode_secret(scheme, content))
    elif scheme.name in pkix.OIDS and len(content) == scheme.keygen_coins:
        key = SecretKey(seed=content)
    else:
        key = SecretKey(expanded=content)
    _check_size(scheme, "seed", key.seed, scheme.keygen_coins)
    _check_size(scheme, "secret key", key.expanded, scheme.sk_bytes)
    return key


def _check_size(scheme: Scheme, what: str, data: bytes | None, size: int) -> None:
    if data is not None and len(data) != size:
        raise InputError(f"a {what} of {scheme.name} has {size} bytes, not {len(data)}")


def _wrap(der: bytes, format_: str, label: str) -> bytes:
    if format_ == "der":
        return der
    body = textwrap.fill(base64.b64encode(der).decode(), 64)
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n".encode()


def _unwrap(data: bytes, label: str, raw_size: int) -> tuple[bytes, bool]:
    """The bytes inside any text encoding, and whether they are DER."""
    text = files.decode_text(data)
    if _PEM_BEGIN.search(text):
        return _from_pem(text, label), True
    if len(data) != raw_size and (decoded := _from_hex(text)) is not None:
        data = decoded
    return data, len(data) != raw_size and pkix.looks_like_der(data)


def _from_hex(text: str) -> bytes | None:
    """Takes hex as tools print it: either case, with 0x, colons, spaces or line breaks."""
    digits = re.sub(r"[\s:]", "", text).lower().removeprefix("0x")
    try:
        return bytes.fromhex(digits) or None
    except ValueError:
        return None


def _from_pem(text: str, label: str) -> bytes:
    labels = _PEM_BEGIN.findall(text)
    if label not in labels:
        if f"ENCRYPTED {label}" in labels:
            raise InputError("the key is encrypted; decrypt it with 'openssl pkey' first")
        raise InputError(f"expected a PEM block of type {label}, found {labels[0]}")
    if labels.count(label) > 1:
        raise InputError(f"there are {labels.count(label)} {label} blocks; keep just one")
    body, end, _ = text.partition(f"-----BEGIN {label}-----")[2].partition(f"-----END {label}-----")
    if not end:
        raise InputError("the PEM block has no END line")
    try:
        return base64.b64decode("".join(body.split()), validate=True)
    except (binascii.Error, ValueError):
        raise InputError("the PEM block is not valid Base64") from None
