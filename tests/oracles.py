# SPDX-License-Identifier: Apache-2.0
"""Independent implementations to judge the core by, and known-answer files made with them."""

import hashlib

from dilithium_py import dilithium, ml_dsa
from kyber_py import ml_kem

KEMS = {f"ML-KEM-{n}": getattr(ml_kem, f"ML_KEM_{n}") for n in (512, 768, 1024)}
ML_DSA = {f"ML-DSA-{n}": getattr(ml_dsa, f"ML_DSA_{n}") for n in (44, 65, 87)}
DILITHIUM = {f"Dilithium{n}": getattr(dilithium, f"Dilithium{n}") for n in (2, 3, 5)}


def digest(alg: str, data: bytes, length: int | None = None) -> bytes:
    state = hashlib.new(alg.lower().replace("-", "_").replace("shake", "shake_"), data)
    return state.digest(length) if alg.startswith("SHAKE") else state.digest()


def m_prime(message: bytes, context: bytes = b"") -> bytes:
    return bytes([0, len(context)]) + context + message


class Software:
    """ML-KEM and ML-DSA from kyber-py and dilithium-py, called as `Core` is."""

    def keygen(self, alg: str, coins: bytes) -> tuple[bytes, bytes]:
        return (KEMS | ML_DSA)[alg].key_derive(coins)

    def encaps(self, alg: str, pk: bytes, coins: bytes) -> tuple[bytes, bytes]:
        ss, ct = KEMS[alg]._encaps_internal(pk, coins)
        return ct, ss

    def decaps(self, alg: str, sk: bytes, ct: bytes) -> bytes:
        return KEMS[alg].decaps(sk, ct)

    def sign(self, alg, sk, message, context=b"", deterministic=False, coins=None) -> bytes:
        rnd = bytes(32) if deterministic else coins
        return ML_DSA[alg]._sign_internal(sk, m_prime(message, context), rnd)
