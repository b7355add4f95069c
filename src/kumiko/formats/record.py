"""One known-answer test, in the form that every reader gives and the runner takes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kumiko.errors import InputError

T = TypeVar("T")

# The fields of the JSON Lines format. The other readers translate into these names.
FIELD_TYPES: dict[str, type] = {
    **dict.fromkeys(("seed", "keygen_coins", "encaps_coins", "sign_coins", "d", "z", "m"), bytes),
    **dict.fromkeys(("rnd", "pk", "sk", "ct", "ss", "msg", "ctx", "mu", "sig", "out"), bytes),
    **dict.fromkeys(("valid", "deterministic"), bool),
    **dict.fromkeys(("mode", "hash_alg", "check"), str),
    "out_len": int,
}
_TYPE_NAMES = {bytes: "hex bytes", bool: "true or false", str: "text", int: "a whole number"}


@dataclass(frozen=True)
class Record:
    alg: str  # as the file spells it; perhaps an algorithm that Kumiko does not have
    id: str
    where: str  # file and line, for messages
    fields: Mapping[str, Any] = field(default_factory=dict)
    unsupported: str | None = None  # set by a reader that knows the test cannot be run

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def __getitem__(self, name: str) -> Any:
        if name not in self.fields:
            raise InputError(f"{self.where}: the record has no {name!r}")
        return self.fields[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self.fields.get(name, default)


def typed(value: object, kind: type[T], name: str, where: str) -> T:
    """A value from a file as `kind`; bytes are written in hex."""
    if kind is bytes and isinstance(value, str):
        try:
            value = bytes.fromhex(value)
        except ValueError:
            raise InputError(f"{where}: {name!r} is not a whole number of hex bytes") from None
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        wanted = _TYPE_NAMES.get(kind, "a list" if kind is list else "an object")
        raise InputError(
            f"{where}: {name!r} " + ("is missing" if value is None else f"must be {wanted}")
        )
    return value


def typed_fields(values: Mapping[str, object], where: str) -> dict[str, Any]:
    """The known fields among `values`, each checked and converted."""
    return {
        name: typed(value, FIELD_TYPES[name], name, where)
        for name, value in values.items()
        if name in FIELD_TYPES and value is not None
    }


def parse_json(text: str, name: str, first_line: int = 1) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{first_line + error.lineno - 1}: bad JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name}:{first_line}: the JSON is nested or sized past reason") from None
