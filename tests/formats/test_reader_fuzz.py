# SPDX-License-Identifier: Apache-2.0
"""Seeded fuzzing: a damaged file gives a result or an InputError, and nothing else."""

import gzip
import json
import random
from contextlib import suppress

import oracles
import pytest
import vector_samples as samples

from kumiko import InputError, kat
from kumiko.formats import keys, vectors
from kumiko.spec import schemes

EVERYTHING = [algorithm.name for algorithm in schemes.ALGORITHMS]
PIECES = [
    b"",
    b"\n",
    b"=",
    b"[",
    b"]",
    b"{",
    b'"',
    b"\0",
    b"\xff",
    b"-1",
    b"9" * 5000,
    b"#",
    b"\x30",
]
VALUES = [None, True, -8, 1e99, 2**70, "", "zz", "00", "\ud800", [], [[]], {}, {"tests": 1}]
ROUNDS = [400, pytest.param(20_000, marks=pytest.mark.full)]


def damage_bytes(rng, data):
    for _ in range(rng.randint(1, 3)):
        # Long hex strings fill most of a file, so aim at its start and at the starts of lines.
        line = data.find(b"\n", rng.randrange(len(data) + 1)) + 1
        at = rng.choice([0, line]) + rng.randrange(32)
        piece = rng.choice([*PIECES, rng.randbytes(1), rng.randbytes(1), data[line : line + 40]])
        data = data[:at] + piece + data[at + rng.choice([0, 1, 1, len(piece), 20, len(data)]) :]
    return data


def damage_tree(rng, node):
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    deeper = [k for k in ("testGroups", "tests") if isinstance(node, dict) and k in node]
    if deeper and rng.random() < 0.8:
        key = deeper[0]
    if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.9:
        damage_tree(rng, node[key])
    elif rng.random() < 0.3:
        del node[key]
    else:
        node[key] = rng.choice(VALUES)


def refusals(rounds, attempt):
    refused = 0
    for seed in range(rounds):
        try:
            attempt(random.Random(seed))
        except InputError:
            refused += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return refused


@pytest.mark.parametrize("rounds", ROUNDS)
def test_vector_files(tmp_path, rounds):
    documents = [each["internalProjection.json"] for each in samples.acvp_sets().values()]
    documents += samples.hash_jsonl().splitlines()
    texts = [samples.pqc_rsp("ML-KEM-512"), samples.pqc_rsp("ML-DSA-44"), samples.sha3_rsp()]
    originals = [text.encode() for text in (*texts, samples.shake_rsp(), *documents)]
    originals.append(gzip.compress(originals[2], mtime=0))

    def attempt(rng):
        if rng.random() < 0.5:
            data = damage_bytes(rng, rng.choice(originals))
        else:
            tree = json.loads(rng.choice(documents))
            damage_tree(rng, tree)
            data = json.dumps(tree).encode()
        (tmp_path / "fuzzed").write_bytes(data)
        for record in vectors.read(tmp_path / "fuzzed"):
            kat.unsupported(record, EVERYTHING)

    assert rounds / 4 < refusals(rounds, attempt) < rounds


@pytest.mark.parametrize("rounds", ROUNDS)
def test_key_files(rounds):
    scheme, seed = schemes.scheme("ML-KEM-512"), bytes(64)
    pk, sk = oracles.Software().keygen(scheme.name, seed)
    originals = [keys.encode_public(scheme, pk, format_) for format_ in keys.FORMATS]
    for form in keys.SECRET_FORMS:
        originals += [keys.encode_secret(scheme, seed, sk, kind, form) for kind in ("der", "pem")]

    def attempt(rng):
        data = damage_bytes(rng, rng.choice(originals))
        with suppress(InputError):
            assert len(keys.decode_public(scheme, data)) == scheme.pk_bytes
        key = keys.decode_secret(scheme, data)
        assert len(key.expand(lambda _: (pk, sk))) == scheme.sk_bytes

    assert rounds / 4 < refusals(rounds, attempt) < rounds
