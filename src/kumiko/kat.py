"""Runs known-answer records on a core.

A record is checked in every way that its fields allow: one with coins, keys, ciphertext and
secret runs key generation, encapsulation and decapsulation, and passes only if all three match.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from kumiko.errors import CoreError, InputError
from kumiko.formats import drbg
from kumiko.formats.record import Record
from kumiko.spec import schemes

if TYPE_CHECKING:
    from kumiko.core import Core

_MESSAGE_FIELDS = {
    "pure": ("msg",),
    "prehash": ("msg", "hash_alg"),
    "internal": ("msg",),
    "external_mu": ("mu",),
}


@dataclass
class Report:
    passed: int = 0
    failures: list[tuple[Record, str]] = field(default_factory=list)
    unsupported: Counter[str] = field(default_factory=Counter)  # records by reason

    @property
    def ok(self) -> bool:
        """A run that tested nothing is not a success."""
        return self.passed > 0 and not self.failures

    def counts(self) -> dict[str, int]:
        return {
            "passed": self.passed,
            "failed": len(self.failures),
            "unsupported": self.unsupported.total(),
        }

    def __add__(self, other: "Report") -> "Report":
        return Report(
            self.passed + other.passed,
            self.failures + other.failures,
            self.unsupported + other.unsupported,
        )


class _Mismatch(Exception):
    """The core's answer is not the record's."""


def run(core: "Core", records: Iterable[Record]) -> Report:
    report = Report()
    for record in records:
        if reason := unsupported(record, core.algorithms):
            report.unsupported[reason] += 1
        elif problem := check(core, record):
            report.failures.append((record, problem))
        else:
            report.passed += 1
    return report


def unsupported(record: Record, built: Iterable[str]) -> str | None:
    """Why a core with these algorithms cannot run the record, if it cannot.

    Raises InputError for a record that lacks a field which it needs.
    """
    algorithm = schemes.find(record.alg)
    if record.unsupported:
        return record.unsupported
    if algorithm is None:
        return f"{record.alg} is not an algorithm of Kumiko"
    if algorithm.name not in built:
        return f"{algorithm.name} is not in this build"
    if record.get("mode", "pure") not in _MESSAGE_FIELDS:
        return f"unknown signing mode {record['mode']!r}"
    for name in _needs(algorithm, record):
        record[name]
    return None


def _needs(algorithm: schemes.Algorithm, record: Record) -> tuple[str, ...]:
    """The fields without which the record would check nothing, or less than it claims."""
    if isinstance(algorithm, schemes.Hash):
        return "msg", "out"
    if "check" in record:
        return "valid", "pk" if record["check"] == "pk" else "sk"
    seeded = any(name in record for name in ("keygen_coins", "seed", "d"))
    seed = ("z",) if "d" in record else ()
    if any(name in record for name in ("sig", "msg", "mu")):
        key = "sk" if "pk" not in record and not seeded else "sig"
        return "sig", key, *_MESSAGE_FIELDS[record.get("mode", "pure")]
    if any(name in record for name in ("ct", "ss", "m", "encaps_coins")):
        encapsulates = "m" in record or "encaps_coins" in record
        return "ct", "ss", *seed, *(() if seeded else ("pk",) if encapsulates else ("sk",))
    return "pk", "sk", *seed, *(() if seeded else ("keygen_coins",))


def check(core: "Core", record: Record) -> str | None:
    """Runs one supported record. Gives None if it passes, else what went wrong."""
    algorithm = schemes.lookup(record.alg)
    try:
        if isinstance(algorithm, schemes.Hash):
            length = record.get("out_len", len(record["out"]))
            _expect("digest", core.hash(record.alg, record["msg"], length), record["out"])
        elif "check" in record:
            _key_check(core, schemes.kem(record.alg), record)
        else:
            keygen_coins, coins = _coins(algorithm, record)
            pk, sk = _keys(core, record, keygen_coins)
            if "sig" in record:
                _signature(core, record, pk, sk, coins)
            elif "ct" in record:
                _exchange(core, record, pk, sk, coins)
    except (_Mismatch, InputError, CoreError) as error:
        return str(error)
    return None


def _expect(what: str, got: bytes | None, expected: bytes) -> None:
    if got != expected:
        pairs = enumerate(zip(got or b"", expected, strict=False))
        where = next((f"from byte {i}" for i, (a, b) in pairs if a != b), "in length")
        raise _Mismatch(f"the {what} differs {where}")


def _coins(scheme: schemes.Scheme, record: Record) -> tuple[bytes | None, bytes | None]:
    """For key generation, and for what follows it: as stated, or else from NIST's DRBG."""
    keygen = record.get("keygen_coins", record["d"] + record["z"] if "d" in record else None)
    names = ("encaps_coins", "m", "sign_coins", "rnd")
    later = next((record[name] for name in names if name in record), None)
    if keygen is None and "seed" in record:
        if len(record["seed"]) == drbg.SEED_BYTES:
            return drbg.coins(scheme, record["seed"])
        keygen = record["seed"]
    return keygen, later


def _keys(core: "Core", record: Record, coins: bytes | None) -> tuple[bytes | None, bytes | None]:
    if coins is None:
        return record.get("pk"), record.get("sk")
    pk, sk = core.keygen(record.alg, coins)
    for name, what, key in (("pk", "public key", pk), ("sk", "secret key", sk)):
        if name in record:
            _expect(what, key, record[name])
    return pk, sk


def _exchange(
    core: "Core", record: Record, pk: bytes | None, sk: bytes | None, coins: bytes | None
) -> None:
    if pk is not None and coins is not None:
        ct, ss = core.encaps(record.alg, pk, coins)
        _expect("ciphertext", ct, record["ct"])
        _expect("encapsulated secret", ss, record["ss"])
    if sk is not None:
        _expect("decapsulated secret", core.decaps(record.alg, sk, record["ct"]), record["ss"])


def _methods(
    core: "Core", record: Record, mode: str
) -> tuple[Callable[..., bytes], Callable[..., bool]]:
    if mode == "external_mu":
        return core.sign_mu, core.verify_mu
    if mode == "internal":
        return core.sign_internal, core.verify_internal
    prehash = record["hash_alg"] if mode == "prehash" else None
    framing: dict[str, Any] = {"context": record.get("ctx", b""), "prehash": prehash}
    return partial(core.sign, **framing), partial(core.verify, **framing)


def _signature(
    core: "Core", record: Record, pk: bytes | None, sk: bytes | None, coins: bytes | None
) -> None:
    mode = record.get("mode", "pure")
    message = record["mu" if mode == "external_mu" else "msg"]
    sign, verify = _methods(core, record, mode)
    valid = record.get("valid", True)
    if sk is not None and valid:
        # An .rsp file does not say whether its signer drew coins, so either answer is right.
        deterministic = record.get("deterministic", True if coins is None else None)
        if deterministic is False and coins is None:
            raise _Mismatch("a randomized signature cannot be repeated without its coins")
        signature = None
        if deterministic is not False:
            signature = sign(record.alg, sk, message, deterministic=True)
        if deterministic is not True and signature != record["sig"]:
            signature = sign(record.alg, sk, message, coins=coins)
        _expect("signature", signature, record["sig"])
    elif pk is None:
        raise _Mismatch("an invalid signature cannot be checked without a public key")
    if pk is not None and verify(record.alg, pk, message, record["sig"]) != valid:
        raise _Mismatch(
            "a valid signature was rejected" if valid else "a bad signature was accepted"
        )


def _key_check(core: "Core", scheme: schemes.Kem, record: Record) -> None:
    try:
        if record["check"] == "pk":
            core.encaps(record.alg, record["pk"])
        else:
            core.decaps(record.alg, record["sk"], bytes(scheme.ct_bytes))
    except InputError as error:
        if record["valid"]:
            raise _Mismatch(f"a valid key was refused: {error}") from None
    else:
        if not record["valid"]:
            raise _Mismatch("a bad key was accepted")
