"""NIST ACVP vector sets: internalProjection.json, or prompt.json with expectedResults.json."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kumiko.errors import InputError
from kumiko.formats.record import FIELD_TYPES, Record, typed
from kumiko.formats.rsp import hash_record
from kumiko.spec import schemes

_ANSWERS = {"keyGen": {"ek", "pk"}, "sigGen": {"signature"}}
_OTHER_ANSWERS = {"k", "testPassed", "md", "resultsArray"}
# By ML-KEM function, our field and the ACVP field that fills it.
_KEM_FIELDS = {
    "keyGen": {"d": "d", "z": "z", "pk": "ek", "sk": "dk"},
    "encapsulation": {"pk": "ek", "m": "m", "ct": "c", "ss": "k"},
    "decapsulation": {"ct": "c", "ss": "k"},
    "encapsulationKeyCheck": {"pk": "ek", "valid": "testPassed"},
    "decapsulationKeyCheck": {"sk": "dk", "valid": "testPassed"},
}


@dataclass(frozen=True)
class VectorSet:
    name: str  # of its file
    algorithm: str
    mode: str
    identity: tuple[str, ...]  # equal for a prompt and its results
    tests: Mapping[tuple[int, int], Mapping[str, Any]]  # by tgId and tcId, with group's fields

    @property
    def has_questions(self) -> bool:
        return any(test.keys() & {"testType", "parameterSet"} for test in self.tests.values())

    @property
    def has_answers(self) -> bool:
        answers = _ANSWERS.get(self.mode, _OTHER_ANSWERS)
        return any(test.keys() & answers for test in self.tests.values())

    @property
    def is_known(self) -> bool:
        return self.algorithm in ("ML-KEM", "ML-DSA") or schemes.find(self.algorithm) is not None


def find_body(document: object) -> dict[str, Any] | None:
    """The object that holds `testGroups`. The protocol sends it in a list, after its version."""
    parts = document if isinstance(document, list) else [document]
    return next((part for part in parts if isinstance(part, dict) and "testGroups" in part), None)


def load(body: Mapping[str, Any], name: str) -> VectorSet:
    tests = {}
    for item in typed(body["testGroups"], list, "testGroups", name):
        group = typed(item, dict, "each test group", name)
        for entry in typed(group.get("tests"), list, "tests", name):
            test = typed(entry, dict, "each test", name)
            key = (
                typed(group.get("tgId"), int, "tgId", name),
                typed(test.get("tcId"), int, "tcId", name),
            )
            if key in tests:
                raise InputError(f"{name}: group {key[0]} has two tests numbered {key[1]}")
            tests[key] = group | test
    algorithm, mode = str(body.get("algorithm", "")), str(body.get("mode", ""))
    identity = (str(body.get("vsId")), algorithm, mode, str(body.get("revision", "")))
    return VectorSet(name, algorithm, mode, identity, tests)


def belong_together(one: VectorSet, other: VectorSet) -> bool:
    """Results may leave out all but the vector set's number."""
    pairs = zip(one.identity, other.identity, strict=True)
    return all(a == b or not a or not b for a, b in pairs)


def records(questions: VectorSet, answers: VectorSet) -> Iterator[Record]:
    """Pass an internal projection as both arguments."""
    for key, question in questions.tests.items():
        label = f"tgId {key[0]} tcId {key[1]}"
        if key not in answers.tests:
            raise InputError(f"{answers.name} has no result for {label} of {questions.name}")
        test = _Test(f"{questions.name} ({label})", {**question, **answers.tests[key]})
        if questions.algorithm in ("ML-KEM", "ML-DSA"):
            translate = _ml_kem if questions.algorithm == "ML-KEM" else _ml_dsa
            fields = translate(test, questions.mode)
            problem = None if fields else f"an unknown kind of {questions.algorithm} test"
            yield Record(test.get("parameterSet", str), label, test.where, fields, problem)
        elif questions.is_known:
            yield _hash(test, questions.algorithm, label)
        else:
            yield Record(questions.algorithm, label, test.where)


@dataclass(frozen=True)
class _Test:
    where: str
    values: Mapping[str, Any]

    def get(self, name: str, kind: type, default: object = None) -> Any:
        return typed(self.values.get(name, default), kind, name, self.where)

    def take(self, **names: str) -> dict[str, Any]:
        return {ours: self.get(theirs, FIELD_TYPES[ours]) for ours, theirs in names.items()}


def _ml_kem(test: _Test, mode: str) -> dict[str, Any]:
    function = mode if mode == "keyGen" else test.get("function", str)
    if function not in _KEM_FIELDS:
        return {}
    fields = test.take(**_KEM_FIELDS[function])
    if function.endswith("KeyCheck"):
        fields["check"] = "pk" if "pk" in fields else "sk"
    elif function == "decapsulation":
        if test.values.get("keyFormat") != "seed":
            fields |= test.take(sk="dk")
        elif "seed" in test.values:
            fields |= test.take(keygen_coins="seed")
        else:
            fields |= test.take(d="d", z="z")
    return fields


def _ml_dsa(test: _Test, mode: str) -> dict[str, Any]:
    if mode == "keyGen":
        return test.take(keygen_coins="seed", pk="pk", sk="sk")
    if mode == "sigVer":
        fields = test.take(pk="pk", sig="signature", valid="testPassed")
    elif mode == "sigGen":
        fields = test.take(sig="signature", deterministic="deterministic")
        seeded = test.values.get("keyFormat") == "seed"
        fields |= test.take(keygen_coins="seed") if seeded else test.take(sk="sk")
        if not fields["deterministic"]:
            fields |= test.take(rnd="rnd")
    else:
        return {}
    if test.get("externalMu", bool, False):
        return fields | test.take(mu="mu") | {"mode": "external_mu"}
    fields |= test.take(msg="message")
    if test.get("signatureInterface", str, "internal") == "internal":
        return fields | {"mode": "internal"}
    fields["ctx"] = test.get("context", bytes, "")
    if test.values.get("preHash") == "preHash":
        return fields | test.take(hash_alg="hashAlg") | {"mode": "prehash"}
    return fields | {"mode": "pure"}


def _hash(test: _Test, alg: str, label: str) -> Record:
    kind = {"MCT": "Monte Carlo test", "LDT": "large-data test"}.get(test.get("testType", str))
    if kind:
        return Record(alg, label, test.where, unsupported=kind)
    message, output = test.get("msg", bytes), test.get("md", bytes)
    bits, out_bits = test.get("len", int), test.get("outLen", int, 0) or 8 * len(output)
    return hash_record(alg, label, test.where, message, bits, output, out_bits)
