"""The programs in the core's ROM. Their sources are the `.s` files beside this one."""

from functools import cache
from pathlib import Path

from kumiko.asm import assemble_file
from kumiko.spec import schemes
from kumiko.spec.profiles import Config
from kumiko.spec.self_test import DIGESTS

_SOURCES = {
    "saber": "saber.s",
    "ml-kem": "ml_kem.s",
    "ml-dsa": "ml_dsa.s",
    "dilithium": "ml_dsa.s",
    "sha3": "sha3.s",
}


@cache
def rom_program(algorithm: str, config: Config) -> tuple[int, ...]:
    """The words that this build runs for the algorithm; the first four are its entry points."""
    found = schemes.lookup(algorithm)
    defines = {
        "NTT": int(config.multiplier == "ntt"),
        "STORE_MATRIX": int(config.store_matrix),
        "SELF_TEST_DIGEST": DIGESTS[found.name],
    }
    path = Path(__file__).with_name(_SOURCES[found.family])
    return tuple(assemble_file(path, algorithm=found.name, defines=defines))
