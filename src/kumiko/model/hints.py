# SPDX-License-Identifier: Apache-2.0
"""ML-DSA's hint list, to and from a map with one bit for each coefficient."""

POLYNOMIAL_BYTES = 32


def pack(bit_map: bytes, omega: int) -> tuple[bytes, bool]:
    """FIPS 204, algorithm 20. Hints past omega are dropped, and the second result says so."""
    positions: list[int] = []
    counts = []
    for start in range(0, len(bit_map), POLYNOMIAL_BYTES):
        bits = int.from_bytes(bit_map[start : start + POLYNOMIAL_BYTES], "little")
        positions += [j for j in range(256) if bits >> j & 1]
        counts.append(min(len(positions), omega))
    return bytes(positions[:omega]).ljust(omega, b"\0") + bytes(counts), len(positions) > omega


def unpack(listed: bytes, omega: int) -> bytes | None:
    """FIPS 204, algorithm 21. None for a malformed list."""
    bit_map, first = b"", 0
    for end in listed[omega:]:
        positions = list(listed[first:end])
        if not first <= end <= omega or positions != sorted(set(positions)):
            return None
        bit_map += sum(1 << j for j in positions).to_bytes(POLYNOMIAL_BYTES, "little")
        first = end
    return None if any(listed[first:omega]) else bit_map
