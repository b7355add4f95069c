"""The ASN.1 structures around ML-KEM and ML-DSA keys (RFC 5280, 5958, 9881 and 9935)."""

from typing import Annotated, TypeVar

from cryptography.hazmat import asn1
from cryptography.x509 import ObjectIdentifier

from kumiko.errors import InputError
from kumiko.spec.schemes import Scheme

T = TypeVar("T")

OIDS = {
    "ML-KEM-512": "2.16.840.1.101.3.4.4.1",
    "ML-KEM-768": "2.16.840.1.101.3.4.4.2",
    "ML-KEM-1024": "2.16.840.1.101.3.4.4.3",
    "ML-DSA-44": "2.16.840.1.101.3.4.3.17",
    "ML-DSA-65": "2.16.840.1.101.3.4.3.18",
    "ML-DSA-87": "2.16.840.1.101.3.4.3.19",
}


@asn1.sequence
class _Algorithm:
    oid: ObjectIdentifier
    parameters: asn1.Null | ObjectIdentifier | None  # absent in ours; lets us name RSA and EC keys


@asn1.sequence
class _PublicKeyInfo:
    algorithm: _Algorithm
    key: asn1.BitString


@asn1.sequence
class _Attribute:
    oid: ObjectIdentifier
    values: asn1.TLV


@asn1.sequence
class _PrivateKeyInfo:
    version: int
    algorithm: _Algorithm
    key: bytes
    attributes: Annotated[asn1.SetOf[_Attribute] | None, asn1.Implicit(0)]
    public: Annotated[asn1.BitString | None, asn1.Implicit(1)]


@asn1.sequence
class _Both:
    seed: bytes
    expanded: bytes


# The private key is a CHOICE of a tagged seed, an OCTET STRING and _Both. The library puts tags
# only on fields, so the seed alternative is read and written as the one field of a sequence.
@asn1.sequence
class _Seed:
    seed: Annotated[bytes, asn1.Implicit(0)]


@asn1.sequence
class _Any:
    value: asn1.TLV


def encode_public(scheme: Scheme, key: bytes) -> bytes:
    return asn1.encode_der(_PublicKeyInfo(algorithm=_algorithm(scheme), key=asn1.BitString(key, 0)))


def encode_secret(scheme: Scheme, seed: bytes | None, expanded: bytes | None) -> bytes:
    if seed is None:
        key = asn1.encode_der(expanded)
    elif expanded is None:
        key = bytes(asn1.decode_der(asn1.TLV, asn1.encode_der(_Seed(seed=seed))).data)
    else:
        key = asn1.encode_der(_Both(seed=seed, expanded=expanded))
    return asn1.encode_der(
        _PrivateKeyInfo(
            version=0, algorithm=_algorithm(scheme), key=key, attributes=None, public=None
        )
    )


def looks_like_der(data: bytes) -> bool:
    return bool(_try(_PublicKeyInfo, data) or _try(_PrivateKeyInfo, data))


def decode_public(scheme: Scheme, der: bytes) -> bytes:
    info = _try(_PublicKeyInfo, der)
    if info is None and looks_like_der(der):
        raise InputError("this is a secret key, where a public key belongs")
    if info is None or info.key.padding_bits():
        raise InputError("the key is not a valid SubjectPublicKeyInfo")
    _check_algorithm(scheme, info.algorithm)
    return info.key.as_bytes()


def decode_secret(scheme: Scheme, der: bytes) -> tuple[bytes | None, bytes | None, bytes | None]:
    """The seed, the expanded key and the public key, as far as the structure holds them."""
    info = _try(_PrivateKeyInfo, der)
    if info is None and looks_like_der(der):
        raise InputError("this is a public key, where a secret key belongs")
    if info is None or info.version not in (0, 1):
        raise InputError("the key is not a valid PKCS#8 structure")
    _check_algorithm(scheme, info.algorithm)
    public = info.public.as_bytes() if info.public else None
    if both := _try(_Both, info.key):
        return both.seed, both.expanded, public
    if (expanded := _try(bytes, info.key)) is not None:
        return None, expanded, public
    alternative = _try(asn1.TLV, info.key)
    if alternative and (seed := _try(_Seed, asn1.encode_der(_Any(value=alternative)))):
        return seed.seed, None, public
    raise InputError("the PKCS#8 key is none of the forms seed, expandedKey and both")


def _algorithm(scheme: Scheme) -> _Algorithm:
    return _Algorithm(oid=ObjectIdentifier(OIDS[scheme.name]), parameters=None)


def _check_algorithm(scheme: Scheme, algorithm: _Algorithm) -> None:
    oid = algorithm.oid.dotted_string
    if oid != OIDS.get(scheme.name):
        found = next((name for name, each in OIDS.items() if each == oid), f"algorithm {oid}")
        raise InputError(f"the key is for {found}, not {scheme.name}")
    if algorithm.parameters is not None:
        raise InputError(f"the algorithm identifier of {scheme.name} must have no parameters")


def _try(structure: type[T], der: bytes) -> T | None:
    try:
        return asn1.decode_der(structure, der)
    except ValueError:
        return None
