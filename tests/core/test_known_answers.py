# SPDX-License-Identifier: Apache-2.0
"""Outside vectors, our corners and NIST's published digests, on the RTL of every profile."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from kumiko import first_record, kat
from kumiko.formats import vectors
from kumiko.spec.profiles import PROFILES

CORNERS = sorted((Path(__file__).parent.parent / "vectors/corners").glob("*.jsonl.gz"))
UNIFIED = ["unified", "unified-fast"]
EVERYWHERE = ["saber.kem", "saber.decaps", "sha3.hash", "shake.xof"]
ONLY_UNIFIED = (
    "ml-kem.keygen ml-kem.encaps ml-kem.decaps ml-kem.keycheck ml-dsa.keygen ml-dsa.sign"
    " ml-dsa.verify dilithium.sign dilithium.sign-randomized"
).split()
OUTSIDE = [(profile, name) for profile in PROFILES for name in EVERYWHERE]
OUTSIDE += [(profile, name) for profile in UNIFIED for name in ONLY_UNIFIED]
read = cache(vectors.read)


def assert_all_pass(core, records):
    report = kat.run(core, records)
    assert [f"{record.alg} {record.id}: {problem}" for record, problem in report.failures] == []
    assert report.passed == len(records) > 0


@pytest.mark.parametrize("path", CORNERS, ids=lambda path: path.name)
@pytest.mark.parametrize("profile", UNIFIED)
def test_corners(core, profile, path):
    assert_all_pass(core(profile), read(path))


@pytest.mark.parametrize(("profile", "name"), OUTSIDE)
def test_sample_of_the_outside_vectors(core, shared, profile, name):
    """The last record of each kind."""
    kinds = defaultdict(list)
    for record in read(shared / "vectors" / f"{name}.jsonl.gz"):
        kinds[record.alg, *map(record.get, ("mode", "check", "valid"))].append(record)
    assert_all_pass(core(profile), [records[-1] for records in kinds.values()])


@pytest.mark.full
@pytest.mark.parametrize(("profile", "name"), OUTSIDE)
def test_all_outside_vectors(core, shared, profile, name):
    assert_all_pass(core(profile), read(shared / "vectors" / f"{name}.jsonl.gz"))


@pytest.mark.parametrize("profile", PROFILES)
def test_published_digests_of_the_first_record(core, profile):
    built = [alg for alg in core(profile).algorithms if alg in first_record.DIGESTS]
    assert len(built) == (12 if profile in UNIFIED else 3)
    for alg in built:
        assert first_record.matches(core(profile), alg), alg
        if alg in first_record.DETERMINISTIC_DIGESTS:
            assert first_record.matches(core(profile), alg, deterministic=True), alg
