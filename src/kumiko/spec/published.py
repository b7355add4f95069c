# SPDX-License-Identifier: Apache-2.0
"""What other designs have published, to print beside ours. Newer ones may beat any of these.

Signing is one attempt. LUTs and clocks are Vivado's. The sources, beyond each design's own paper:

- Aikata et al., "A Unified Cryptoprocessor for Lattice-based Signature and Key-exchange", Tables 5
  and 6, for Zhao's figures and Dang's for Saber, as latency times clock.
- Truong, Jang and Lee, "High-Performance Unified Hardware Architecture for ML-DSA and ML-KEM PQC
  Standards" (2025); Nguyen et al., "An Area-Time Efficient Hardware Architecture for ML-KEM
  Post-Quantum Cryptography Standard" (2025); Truong, Duong and Lee, "Efficient Low-Latency Hardware
  Architecture for Module-Lattice-Based Digital Signature Standard" (2024). Their tables also give
  HPKA, KaLi, Gupta's figures and Dang's for Kyber, rounded as printed.
- Beckwith's cycles were simulated from that design's source, and include its streamed input and
  output. Those of Xing and Li, and of Adams Bridge, are from their repositories.
"""

from dataclasses import dataclass

# Yosys' LUTs over Vivado's for Xing and Li's core, the one design that we know in both.
YOSYS_LUTS_PER_VIVADO_LUT = 1.19


@dataclass(frozen=True)
class Hardware:
    lut: int | None = None
    dsp: int | None = None
    bram: float | None = None
    mhz: float | None = None
    platform: str = ""  # of the clock
    silicon: str = ""  # the size of a design that has no LUTs

    @property
    def size(self) -> str:
        counts = ((self.lut, "LUT"), (self.dsp, "DSP"), (self.bram, "BRAM"))
        named = (f"{count:,g} {unit}" for count, unit in counts if count is not None)
        return ", ".join(named) or self.silicon


@dataclass(frozen=True)
class Published:
    design: str
    work: str  # as its authors name it
    cycles: tuple[int, int, int]  # keygen, encaps or sign, decaps or verify
    hardware: Hardware

    @property
    def size(self) -> str:
        return self.hardware.size


def _design(
    name: str, hardware: Hardware | str, *works: tuple[str, int, int, int]
) -> list[Published]:
    built = Hardware(silicon=hardware) if isinstance(hardware, str) else hardware
    return [Published(name, work[0], work[1:], built) for work in works]


_ARTIX, _ULTRASCALE = "Artix-7", "UltraScale+"
PUBLISHED = (
    *_design("Sinha Roy and Basso", Hardware(23686), ("Saber", 5453, 6618, 8034)),
    *_design("Imran, DP", "0.299 to 0.478 mm2, 65 nm", ("Saber", 5644, 6990, 8664)),
    *_design("Imran, PIP_DP", "0.365 mm2, 65 nm", ("Saber", 5741, 7087, 8761)),
    *_design("Imran, PIP_SP", "0.314 mm2, 65 nm", ("Saber", 7154, 7136, 9359)),
    *_design("Imran, SS_Parallel", "0.944 mm2, 65 nm", ("Saber", 4166, 4917, 5249)),
    *_design("Imran, DS_Parallel", "1.026 mm2, 65 nm", ("Saber", 3836, 4554, 4908)),
    *_design("Dang et al.", Hardware(21600, 24), ("Saber", 3040, 4200, 5680)),
    *_design("LWRpro", "0.38 mm2, 40 nm", ("Saber", 1066, 1456, 1701)),
    *_design("Ghosh et al.", "0.158 mm2, 65 nm", ("Saber", 14336, 18704, 23376)),
    *_design(
        "Aikata et al.",
        Hardware(18406, 4, 24),
        ("LightSaber", 5935, 8081, 11678),
        ("Saber", 10980, 13941, 18991),
        ("FireSaber", 17523, 21603, 27890),
        ("Dilithium2", 14183, 30358, 15044),
        ("Dilithium3", 22957, 47418, 25535),
        ("Dilithium5", 38841, 68460, 45789),
    ),
    *_design(
        "Beckwith et al.",
        Hardware(53187, 16, 29),
        ("Dilithium2", 4875, 10945, 6582),
        ("Dilithium3", 8291, 16178, 9724),
        ("Dilithium5", 14037, 24846, 14642),
    ),
    *_design("Zhao et al.", Hardware(30000, 10, 11), ("Dilithium3", 5800, 11600, 6200)),
    *_design(
        "Gupta et al.",
        Hardware(13975, 4, 35, 391, _ULTRASCALE),
        ("Dilithium5", 63200, 113900, 67900),
    ),
    *_design(
        "Adams Bridge",
        "0.11 mm2, 5 nm, masked",
        ("ML-KEM-1024", 6640, 7930, 11054),
        ("ML-DSA-87", 15154, 34928, 18252),
    ),
    *_design(
        "Truong et al.",
        Hardware(67310, 16, 27.5, 300, _ULTRASCALE),
        ("ML-KEM-512", 890, 1470, 2180),
        ("ML-KEM-768", 1190, 2000, 2840),
        ("ML-KEM-1024", 1550, 2440, 3310),
        ("ML-DSA-44", 3180, 10480, 3290),
        ("ML-DSA-65", 5020, 14410, 5570),
        ("ML-DSA-87", 8240, 20610, 8000),
    ),
    *_design("Xing and Li", Hardware(7412, 2, 3, 161, _ARTIX), ("Kyber-768", 6316, 7925, 10049)),
    *_design("HPKA", Hardware(16800, 2, 0, 208, _ARTIX), ("Kyber-768", 1700, 2400, 3000)),
    *_design("Dang et al.", Hardware(10400, 6, 8.5, 220, _ARTIX), ("Kyber-768", 2700, 3900, 5000)),
    *_design("Nguyen et al.", Hardware(7600, 4, 3, 169, _ARTIX), ("ML-KEM-768", 3100, 3600, 5600)),
    *_design(
        "Nguyen et al., smallest",
        Hardware(5500, 2, 3.5, 185, _ARTIX),
        ("Kyber-768", 5600, 7100, 9200),
    ),
    *_design("KaLi", Hardware(23277, 4, 24, 270, _ULTRASCALE), ("Kyber-768", 6290, 7860, 11290)),
)

# A standard and its round-3 parent do the same arithmetic, so each is compared with both.
_PARENTS = {
    "ML-KEM-768": "Kyber-768",
    "ML-DSA-44": "Dilithium2",
    "ML-DSA-65": "Dilithium3",
    "ML-DSA-87": "Dilithium5",
}


def for_algorithm(name: str) -> list[Published]:
    """The figures for this work, fastest first."""
    work = _PARENTS.get(name, name)
    rows = [row for row in PUBLISHED if _PARENTS.get(row.work, row.work) == work]
    return sorted(rows, key=lambda row: sum(row.cycles))
