# SPDX-License-Identifier: Apache-2.0
"""NTRU's known answers, with the stand-alone Dual-CROP doing each polynomial product."""

import gzip
import hashlib
import json

import pytest
from ntru_kem import Ntru

from kumiko import polymul
from kumiko.formats.drbg import Drbg

# SHA-256 of the first record of NIST's known-answer file, as PQClean publishes it.
DIGESTS = {
    "ntruhps2048509": "fc314366fbe795e2db6d29abb9f5b2ff43f0f608d0bd66161f9450364f0d271b",
    "ntruhps2048677": "33e2cad6c2a2f17991517050d7a1b745908c84b8283a4e0f07dbe6f62d166507",
    "ntruhps4096821": "1a8382ae0c801a43cf461c98d22743f5b2d8a1ffed1b1df0dd767de2c2874597",
    "ntruhrss701": "501e000c3eb374ffbfb81b0f16673a6282116465936608d7d164b05635e769e8",
}
QUICK = {
    ("ntruhps2048509", "shift-add"),
    ("ntruhrss701", "table"),
}
BUILDS = [
    pytest.param(build, id="-".join(build), marks=[] if build in QUICK else [pytest.mark.full])
    for build in ((name, point) for name in DIGESTS for point in ("shift-add", "table"))
]


@pytest.fixture(scope="module", params=BUILDS)
def build(request):
    name, point = request.param
    with polymul.Multiplier(polymul.resolve(name, point=point)) as multiplier:
        yield name, Ntru(name, multiplier)


def records(shared, file, name, *fields):
    with gzip.open(shared / "vectors" / f"{file}.jsonl.gz", "rt") as lines:
        found = [record for record in map(json.loads, lines) if record["alg"] == name]
    return [[bytes.fromhex(record[field]) for field in fields] for record in found]


def test_first_record_has_the_published_digest(build):
    name, ntru = build
    seed = Drbg(bytes(range(48))).draw(48)
    drbg = Drbg(seed)
    pk, sk = ntru.keygen(drbg.draw(ntru.pair_bytes) + drbg.draw(32))
    ct, ss = ntru.encaps(pk, drbg.draw(ntru.pair_bytes))
    assert ntru.decaps(sk, ct) == ss
    values = {"seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss}
    text = "count = 0\n" + "".join(
        f"{key} = {data.hex().upper()}\n" for key, data in values.items()
    )
    assert hashlib.sha256(text.encode()).hexdigest() == DIGESTS[name]


def test_every_rejected_ciphertext(build, shared):
    name, ntru = build
    found = records(shared, "ntru.decaps", name, "sk", "ct", "ss")
    assert len(found) == 8
    for sk, ct, ss in found:
        assert ntru.decaps(sk, ct) == ss


@pytest.mark.full
def test_every_ciphertext_and_shared_secret(build, shared):
    name, ntru = build
    found = records(shared, "ntru.kem", name, "pk", "sk", "encaps_coins", "ct", "ss")
    assert len(found) == 67
    for pk, sk, coins, ct, ss in found:
        assert ntru.encaps(pk, coins) == (ct, ss)
        assert ntru.decaps(sk, ct) == ss
