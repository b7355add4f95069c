# SPDX-License-Identifier: Apache-2.0
"""The polynomial formats: what DECODE can read and what ENCODE can write.

A format's position in its table is its code in an instruction, so new formats go at the end.
"""

from dataclasses import dataclass

RINGS = ("saber", "kem", "dsa")
RING_OF = {"saber": "saber", "ml-kem": "kem", "ml-dsa": "dsa", "dilithium": "dsa"}  # by scheme


@dataclass(frozen=True)
class Format:
    """One way to turn bytes into 256 coefficients, or back."""

    name: str
    ring: str
    kind: str
    bits: int  # per coefficient (per candidate in a rejection sampler); 0 if no bytes are written
    level: int = 0  # the constant that the kind's description calls `level`

    @property
    def size(self) -> int:
        """Bytes that one polynomial takes; 0 where rejection decides."""
        return 0 if self.kind in REJECTING else 32 * self.bits


UNPACK_KINDS = {
    "plain": "the unsigned value v",
    "signed": "v in two's complement",
    "binomial": "ones in the lower half of v minus ones in the upper half",
    "modq": "v mod 3329; with level 1, v >= 3329 also sets the fail flag",
    "decompress": "Decompress of FIPS 203",
    "offset": "2^level - v",
    "shifted": "v * 2^13",
    "uniform": "v (bit 23 cleared), rejected unless below the modulus",
    "bounded": "CoeffFromHalfByte of FIPS 204, with eta = 2^level",
    "ball": "SampleInBall of FIPS 204, with tau = level",
}
REJECTING = ("uniform", "bounded", "ball")

UNPACK_FORMATS = (
    Format("matrix13", "saber", "signed", 13),
    Format("vector10", "saber", "signed", 10),
    *(Format(f"plain{bits}", "saber", "plain", bits) for bits in (1, 3, 4, 6)),
    *(Format(f"secret{bits}", "saber", "binomial", bits) for bits in (6, 8, 10)),
    Format("modq12", "kem", "modq", 12),
    Format("checked12", "kem", "modq", 12, 1),
    *(Format(f"decompress{bits}", "kem", "decompress", bits) for bits in (1, 4, 5, 10, 11)),
    *(Format(f"cbd{eta}", "kem", "binomial", 2 * eta) for eta in (2, 3)),
    Format("uniform12", "kem", "uniform", 12),
    Format("uniform23", "dsa", "uniform", 24),
    Format("bounded2", "dsa", "bounded", 4, 1),
    Format("bounded4", "dsa", "bounded", 4, 2),
    *(Format(f"ball{tau}", "dsa", "ball", 8, tau) for tau in (39, 49, 60)),
    Format("eta2", "dsa", "offset", 3, 1),
    Format("eta4", "dsa", "offset", 4, 2),
    Format("t0", "dsa", "offset", 13, 12),
    Format("t1", "dsa", "shifted", 10),
    Format("z18", "dsa", "offset", 18, 17),
    Format("z20", "dsa", "offset", 20, 19),
    *(Format(f"field{bits}", "dsa", "plain", bits) for bits in (1, 4, 6)),
)

# x comes from ARITH (for Saber: lifted to the integers, then mod 2^13), y from DECODE.
PACK_KINDS = {
    "through": "y mod 2^13; x is not read",
    "lift": "x",
    "round": "(x + 4) >> 3",
    "seal": "((x + 4 - 512 y) mod 2^10) >> (10 - bits)",
    "open": "((x + h2 - (y << (10 - level))) mod 2^10) >> 9, with h2 = 260 - 2^(9 - level)",
    "plain": "the low 12 bits of x",
    "compress": "Compress of FIPS 203",
    "offset": "2^level - x, centred; checks x against the bound",
    "power_high": "t1 of Power2Round",
    "power_low": "2^12 - t0 of Power2Round",
    "norm": "writes nothing; checks x, centred, against the bound",
    "high": "HighBits, with gamma2 = (q - 1) / level",
    "low": "writes nothing; checks LowBits against the bound",
    "make_hint": "1 where HighBits of x differs from y",
    "use_hint": "UseHint of FIPS 204, with y as the hint",
}
READS_DECODE = ("through", "seal", "open", "make_hint", "use_hint")

PACK_FORMATS = (
    Format("through13", "saber", "through", 13),
    Format("lift13", "saber", "lift", 13),
    Format("round10", "saber", "round", 10),
    *(Format(f"seal{bits}", "saber", "seal", bits) for bits in (3, 4, 6)),
    *(Format(f"open{bits}", "saber", "open", 1, bits) for bits in (3, 4, 6)),
    Format("modq12", "kem", "plain", 12),
    *(Format(f"compress{bits}", "kem", "compress", bits) for bits in (1, 4, 5, 10, 11)),
    Format("eta2", "dsa", "offset", 3, 1),
    Format("eta4", "dsa", "offset", 4, 2),
    Format("z18", "dsa", "offset", 18, 17),
    Format("z20", "dsa", "offset", 20, 19),
    Format("t1", "dsa", "power_high", 10),
    Format("t0", "dsa", "power_low", 13),
    Format("norm", "dsa", "norm", 0),
    Format("high32", "dsa", "high", 4, 32),
    Format("high88", "dsa", "high", 6, 88),
    Format("low32", "dsa", "low", 0, 32),
    Format("low88", "dsa", "low", 0, 88),
    Format("makehint32", "dsa", "make_hint", 1, 32),
    Format("makehint88", "dsa", "make_hint", 1, 88),
    Format("usehint32", "dsa", "use_hint", 4, 32),
    Format("usehint88", "dsa", "use_hint", 6, 88),
)
