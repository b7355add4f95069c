# SPDX-License-Identifier: Apache-2.0
"""What DECODE and ENCODE compute, on plain integers, after FIPS 203, FIPS 204 and Saber round 3."""

from collections.abc import Callable, Iterator, Sequence

from kumiko.spec.codecs import Format

DEGREE = 256
KEM_Q = 3329
DSA_Q = 8380417
SABER_Q = 1 << 13

Read = Callable[[int], bytes]


def ring_modulus(ring: str, saber_modulus: int = SABER_Q) -> int:
    """The modulus of a slot. Saber's is the NTT's prime, or 2^13 in a build without the NTT."""
    return {"saber": saber_modulus, "kem": KEM_Q, "dsa": DSA_Q}[ring]


def centred(value: int, modulus: int) -> int:
    """The standards' mod±: the representative in (-modulus/2, modulus/2]."""
    value %= modulus
    return value - modulus if value > modulus // 2 else value


def decompose(value: int, level: int) -> tuple[int, int]:
    """FIPS 204, algorithm 36, with gamma2 = (q - 1) / level."""
    step = 2 * (DSA_Q - 1) // level
    low = centred(value, step)
    if value - low == DSA_Q - 1:
        return 0, low - 1
    return (value - low) // step, low


def _split(data: bytes, bits: int) -> list[int]:
    number = int.from_bytes(data, "little")
    return [(number >> at) % (1 << bits) for at in range(0, 8 * len(data), bits)]


def _join(fields: Sequence[int], bits: int) -> bytes:
    number = sum((field % (1 << bits)) << (bits * at) for at, field in enumerate(fields))
    return number.to_bytes(len(fields) * bits // 8, "little")


def _uniform(form: Format, read: Read, modulus: int) -> Iterator[int]:
    """FIPS 203, algorithm 7, and FIPS 204, algorithm 30."""
    while True:
        candidates = (field % (1 << 23) for field in _split(read(3), form.bits))
        yield from (candidate for candidate in candidates if candidate < modulus)


def _bounded(form: Format, read: Read) -> Iterator[int]:
    """FIPS 204, algorithms 15 and 31."""
    eta = 1 << form.level
    while True:
        for half in _split(read(1), 4):
            if eta == 2 and half < 15:
                yield 2 - half % 5
            elif eta == 4 and half < 9:
                yield 4 - half


def _ball(tau: int, read: Read) -> list[int]:
    """FIPS 204, algorithm 29."""
    challenge = [0] * DEGREE
    for i, sign in zip(range(DEGREE - tau, DEGREE), _split(read(8), 1), strict=False):
        while (j := read(1)[0]) > i:
            pass
        challenge[i] = challenge[j]
        challenge[j] = 1 - 2 * sign
    return challenge


def _coefficient(form: Format, field: int) -> int:
    match form.kind:
        case "plain":
            return field
        case "signed":
            return field - (1 << form.bits) if field >> (form.bits - 1) else field
        case "binomial":
            upper, lower = divmod(field, 1 << (form.bits // 2))
            return lower.bit_count() - upper.bit_count()
        case "modq":
            return field % KEM_Q
        case "decompress":
            return (2 * KEM_Q * field + (1 << form.bits)) >> (form.bits + 1)
        case "offset":
            return (1 << form.level) - field
        case "shifted":
            return field << 13
    raise ValueError(f"{form.name} is not a format that DECODE reads")


def unpack(form: Format, read: Read, saber_modulus: int = SABER_Q) -> tuple[list[int], bool]:
    """One polynomial, as signed integers, and whether the fail flag is set.

    `read(n)` gives the next n bytes. The rejection samplers read no more than they need.
    """
    if form.kind == "ball":
        return _ball(form.level, read), False
    if form.kind in ("uniform", "bounded"):
        modulus = ring_modulus(form.ring, saber_modulus)
        accepted = _uniform(form, read, modulus) if form.kind == "uniform" else _bounded(form, read)
        return [next(accepted) for _ in range(DEGREE)], False
    fields = _split(read(form.size), form.bits)
    failed = form.kind == "modq" and form.level == 1 and max(fields) >= KEM_Q
    return [_coefficient(form, field) for field in fields], failed


def _saber_field(form: Format, x: int, y: int) -> int:
    match form.kind:
        case "through":
            return y
        case "lift":
            return x
        case "round":
            return (x + 4) >> 3
        case "seal":
            return (x + 4 - 512 * y) % 1024 >> (10 - form.bits)
        case "open":
            h2 = 256 - (1 << (9 - form.level)) + 4
            return (x + h2 - (y << (10 - form.level))) % 1024 >> 9
    raise ValueError(f"{form.name} is not a format that ENCODE writes")


def _kem_field(form: Format, x: int) -> int:
    if form.kind == "plain":
        return x
    return ((x << (form.bits + 1)) + KEM_Q) // (2 * KEM_Q)


def _dsa_field(form: Format, x: int, y: int) -> int:
    match form.kind:
        case "norm" | "low":
            return 0
        case "offset":
            return (1 << form.level) - centred(x, DSA_Q)
        case "power_high":
            return (x - centred(x, 1 << 13)) >> 13
        case "power_low":
            return (1 << 12) - centred(x, 1 << 13)
        case "high":
            return decompose(x, form.level)[0]
        case "make_hint":  # y is an earlier HighBits, which has six bits at most
            return int(decompose(x, form.level)[0] != y % 64)
        case "use_hint":  # FIPS 204, algorithm 40
            high, low = decompose(x, form.level)
            return (high + y % 2 * (1 if low > 0 else -1)) % (form.level // 2)
    raise ValueError(f"{form.name} is not a format that ENCODE writes")


def _magnitude(form: Format, x: int) -> int:
    """What the bound is checked against; 0 in a format that checks nothing."""
    if form.kind in ("offset", "norm"):
        return abs(centred(x, DSA_Q))
    return abs(decompose(x, form.level)[1]) if form.kind == "low" else 0


def pack(
    form: Format,
    x: Sequence[int] | None,
    y: Sequence[int] | None = None,
    bound: int = 0,
    saber_modulus: int = SABER_Q,
) -> tuple[bytes, bool]:
    """The bytes of one polynomial, and whether the fail flag is set.

    `x` comes from ARITH, in [0, modulus), and `y` from DECODE; one that the format does not read
    may be None. A bound of 0 checks nothing.
    """
    pairs = list(zip(x or [0] * DEGREE, y or [0] * DEGREE, strict=True))
    if form.ring == "saber":
        fields = [_saber_field(form, centred(a, saber_modulus), b) for a, b in pairs]
    elif form.ring == "kem":
        fields = [_kem_field(form, a) for a, _ in pairs]
    else:
        fields = [_dsa_field(form, a, b) for a, b in pairs]
    failed = bound > 0 and any(_magnitude(form, a) >= bound for a, _ in pairs)
    return _join(fields, form.bits), failed
