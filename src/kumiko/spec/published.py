"""Cycle counts that other designs have published, to print beside ours.

Signing is one attempt. Dang's and Zhao's figures are latency times clock, from Tables 5 and 6 of
Aikata et al. Beckwith's were simulated from that design's source and include its streamed input
and output. Newer designs may be faster than any of these.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    design: str
    work: str  # as its authors name it
    cycles: tuple[int, int, int]  # keygen, encaps or sign, decaps or verify
    size: str


_AIKATA = "18,406 LUT, 4 DSP, 24 BRAM"
_BECKWITH = "53,187 LUT, 16 DSP, 29 BRAM"
_ADAMS = "0.11 mm2, 5 nm, masked"
PUBLISHED = (
    Published("Sinha Roy and Basso", "Saber", (5453, 6618, 8034), "23,686 LUT"),
    Published("Imran, DP", "Saber", (5644, 6990, 8664), "0.299 to 0.478 mm2, 65 nm"),
    Published("Imran, PIP_DP", "Saber", (5741, 7087, 8761), "0.365 mm2, 65 nm"),
    Published("Imran, PIP_SP", "Saber", (7154, 7136, 9359), "0.314 mm2, 65 nm"),
    Published("Imran, SS_Parallel", "Saber", (4166, 4917, 5249), "0.944 mm2, 65 nm"),
    Published("Imran, DS_Parallel", "Saber", (3836, 4554, 4908), "1.026 mm2, 65 nm"),
    Published("Dang et al.", "Saber", (3040, 4200, 5680), "21,600 LUT, 24 DSP"),
    Published("LWRpro", "Saber", (1066, 1456, 1701), "0.38 mm2, 40 nm"),
    Published("Ghosh et al.", "Saber", (14336, 18704, 23376), "0.158 mm2, 65 nm"),
    Published("Aikata et al.", "LightSaber", (5935, 8081, 11678), _AIKATA),
    Published("Aikata et al.", "Saber", (10980, 13941, 18991), _AIKATA),
    Published("Aikata et al.", "FireSaber", (17523, 21603, 27890), _AIKATA),
    Published("Aikata et al.", "Dilithium2", (14183, 30358, 15044), _AIKATA),
    Published("Aikata et al.", "Dilithium3", (22957, 47418, 25535), _AIKATA),
    Published("Aikata et al.", "Dilithium5", (38841, 68460, 45789), _AIKATA),
    Published("Beckwith et al.", "Dilithium2", (4875, 10945, 6582), _BECKWITH),
    Published("Beckwith et al.", "Dilithium3", (8291, 16178, 9724), _BECKWITH),
    Published("Beckwith et al.", "Dilithium5", (14037, 24846, 14642), _BECKWITH),
    Published("Zhao et al.", "Dilithium3", (5800, 11600, 6200), "30,000 LUT, 10 DSP, 11 BRAM"),
    Published("Xing and Li", "Kyber-768", (6316, 7925, 10049), "7,412 LUT, 2 DSP, 3 BRAM"),
    Published("Adams Bridge", "ML-KEM-1024", (6640, 7930, 11054), _ADAMS),
    Published("Adams Bridge", "ML-DSA-87", (15154, 34928, 18252), _ADAMS),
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
