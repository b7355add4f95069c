# SPDX-License-Identifier: Apache-2.0
"""Recognizes keys of the schemes' other versions, so that nobody blames the core for them."""

import hashlib

from kumiko.spec import schemes

_DILITHIUM_3_0_EXTRA = 16  # its tr has 48 bytes
# The public and secret keys' sizes in round 2, whose sets were numbered 1 to 4.
_DILITHIUM_ROUND_2 = {(896, 2096), (1184, 2800), (1472, 3504), (1760, 3856)}


def by_size(sk_bytes: int, pk_bytes: int | None = None) -> str | None:
    """The signature scheme, Kumiko's or not, whose keys have these sizes."""
    for scheme in schemes.SIGNATURES:
        if pk_bytes not in (None, scheme.pk_bytes):
            continue
        if sk_bytes == scheme.sk_bytes:
            return scheme.name
        if scheme.family == "dilithium" and sk_bytes == scheme.sk_bytes + _DILITHIUM_3_0_EXTRA:
            return f"{scheme.name} in version 3.0; Kumiko has version 3.1"
    if any(sk == sk_bytes and pk_bytes in (None, pk) for pk, sk in _DILITHIUM_ROUND_2):
        return "round-2 Dilithium; Kumiko has version 3.1"
    return None


def explain(
    scheme: schemes.Scheme, pk: bytes | None, sk: bytes | None, coins: bytes | None = None
) -> str | None:
    """Says so if the keys are provably another version's. `coins` are those that made them."""
    if isinstance(scheme, schemes.Signature) and sk is not None and len(sk) != scheme.sk_bytes:
        other = by_size(len(sk), None if pk is None else len(pk))
        same_level = pk is None or len(pk) == scheme.pk_bytes or "round-2" in (other or "")
        if other and same_level:
            return f"a secret key of {len(sk)} bytes is that of {other}"
    if pk is None or coins is None:
        return None
    # The final standards hash the matrix's size with the seed; what came before them does not.
    if scheme.family == "ml-kem" and pk.endswith(hashlib.sha3_512(coins[:32]).digest()[:32]):
        return "the keys are those of round-3 Kyber or of the draft of FIPS 203, not of ML-KEM"
    if scheme.family == "ml-dsa" and pk.startswith(hashlib.shake_256(coins).digest(32)):
        return "the keys are those of the draft of FIPS 204, not of the final ML-DSA"
    return None
