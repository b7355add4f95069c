# SPDX-License-Identifier: Apache-2.0
"""Checks a core against published digests of NIST's first record, so with no vector files."""

import hashlib
from typing import Any

from kumiko.formats import drbg
from kumiko.spec import schemes

# SHA-256 of the text of NIST's first record, as PQClean and liboqs publish it.
DIGESTS = {
    "LightSaber": "dc2233ae221cfabbb1db5ab1a76c93967d37de9f87a8092561f95ab28eff6061",
    "Saber": "c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e",
    "FireSaber": "937d9b2e139112e13d4093a6afe715deff476e4d578208b9e8e1809de43835cd",
    "ML-KEM-512": "c70041a761e01cd6426fa60e9fd6a4412c2be817386c8d0f3334898082512782",
    "ML-KEM-768": "5352539586b6c3df58be6158a6250aeff402bd73060b0a3de68850ac074c17c3",
    "ML-KEM-1024": "f580d851e5fb27e6876e5e203fa18be4cdbfd49e05d48fec3d3992c8f43a13e6",
    "ML-DSA-44": "9a196e7fb32fbc93757dc2d8dc1924460eab66303c0c08aeb8b798fb8d8f8cf3",
    "ML-DSA-65": "7cb96242eac9907a55b5c84c202f0ebd552419c50b2e986dc2e28f07ecebf072",
    "ML-DSA-87": "4537905d2aabcf302fab2f242baed293459ecda7c230e6a67063b02c7e2840ed",
    "Dilithium2": "26ae9c1224171e957dbe38672942d31edb7dffbe700825e0cb52128cdb45280a",
    "Dilithium3": "eea584803c3d6991a4acbf9f117147bbdd246faf822cfb1a17effe20b2052ba9",
    "Dilithium5": "3f6e58603a38be57cf08d79b01fcfd0ccc1129a09e14a6122c6fe22c906ddc3b",
}
DETERMINISTIC_DIGESTS = {
    "Dilithium2": "faa8998108fa541309c9df5044018c5d26cc23654594bef639dd64b838646cbd",
    "Dilithium3": "8439f580566c46b99449b2cbbd597ce59bcd5d184b90c1108b79a08f6bdbbcb1",
    "Dilithium5": "984ea5f06b13778292f60ecc07301af76e375f1bb9f4a39d676513439e1e83a2",
}


def matches(engine: Any, alg: str, deterministic: bool = False) -> bool:
    """Runs key generation, then encapsulation or signing, on a `Core` or anything like one."""
    published = (DETERMINISTIC_DIGESTS if deterministic else DIGESTS)[schemes.scheme(alg).name]
    return (
        hashlib.sha256(nist_records(engine, alg, 1, deterministic).encode()).hexdigest()
        == published
    )


def nist_records(engine: Any, alg: str, count: int = 1, deterministic: bool = False) -> str:
    """The text that NIST's generator writes when `engine` is the implementation."""
    scheme = schemes.scheme(alg)
    master = drbg.Drbg(bytes(range(48)))
    records = []
    for number in range(count):
        seed = master.draw(48)
        keygen_coins, coins = drbg.coins(scheme, seed)
        pk, sk = engine.keygen(alg, keygen_coins)
        if isinstance(scheme, schemes.Signature):
            msg = master.draw(33 * (number + 1))
            randomness = {"deterministic": True} if deterministic else {"coins": coins}
            sm = engine.sign(alg, sk, msg, **randomness) + msg
            rest = {"mlen": len(msg), "msg": msg, "pk": pk, "sk": sk, "smlen": len(sm), "sm": sm}
        else:
            ct, ss = engine.encaps(alg, pk, coins)
            rest = {"pk": pk, "sk": sk, "ct": ct, "ss": ss}
        fields = {"count": number, "seed": seed, **rest}
        records.append("".join(f"{name} = {_text(value)}\n" for name, value in fields.items()))
    return "\n".join(records)


def _text(value: int | bytes) -> str:
    return value.hex().upper() if isinstance(value, bytes) else str(value)
