# SPDX-License-Identifier: Apache-2.0
"""The named sets of options, and how a user's choices change them."""

from dataclasses import replace
from typing import Any

from kumiko.spec.options import FOLLOWS, OPERATIONS_OF, OPTIONS, Config
from kumiko.support import names

DEFAULT_PROFILE = "unified"

_SABER = Config(schemes=("saber",), multiplier="schoolbook")
_WIDE = replace(_SABER, data_width=256, bus_width=64, keccak_rounds=2, macs=1024)

PROFILES = {
    "unified": Config(),
    "unified-fast": Config(
        butterflies=8, keccak_rounds=2, data_width=256, bus_width=64, hash_ahead=True
    ),
    "saber": _SABER,
    "saber-fast": replace(_WIDE, store_matrix=True),
    "saber-tiny": replace(_SABER, multiplier="toom", squeeze_buffer=False, ram_ports=1),
    "kem": Config(schemes=("ml-kem",), butterflies=4, lut_ram=True, lean_keccak=True),
    "boot": Config(
        schemes=("ml-dsa",),
        operations=("verify",),
        butterflies=1,
        keccak_fold=8,
        squeeze_buffer=False,
        queue_depth=1,
        ram_ports=1,
    ),
    "secure": Config(
        schemes=("ml-kem", "ml-dsa"),
        squeeze_buffer=False,
        queue_depth=2,
        ram_ports=1,
        ram_split=2,
        masked=True,
        recompute=True,
    ),
    "hybrid": Config(
        schemes=("ml-kem", "ml-dsa", "sha2", "x25519", "p-256", "p-384"), lean_keccak=True
    ),
    "root": Config(
        schemes=("ml-dsa", "sha2", "p-256", "p-384", "slh-dsa", "lms"),
        operations=("verify",),
        butterflies=1,
        squeeze_buffer=False,
        queue_depth=1,
        ram_ports=1,
        verifier_test=True,
        eight_banks=True,
        lean_keccak=True,
    ),
    "kem-tiny": Config(
        schemes=("ml-kem",),
        butterflies=1,
        keccak_fold=8,
        squeeze_buffer=False,
        queue_depth=1,
        ram_ports=1,
    ),
}

# The designs of Table 7 in Imran's thesis; each has 8 KB of data memory.
PRESETS = {
    "DP_1": _SABER,
    "DP_2": replace(_SABER, ram_width=32),
    "DP_4": replace(_SABER, ram_width=16),
    "DP_8": replace(_SABER, ram_width=16, ram_split=2),
    "PIP_DP": replace(_SABER, ram_width=16, ram_register=True),
    "PIP_SP": replace(_SABER, ram_ports=1, ram_split=4, ram_register=True),
    "SS_Parallel": replace(_WIDE, macs=768, ram_ports=1, ram_register=True, keccak_rounds=1),
    "DS_Parallel": replace(_WIDE, macs=768, ram_ports=1, ram_register=True),
}


def complete_for(family: str) -> str:
    """The first profile that runs a family's algorithms, with all of their operations."""
    operations = set(OPERATIONS_OF.get(family, ()))
    return next(
        name
        for name, config in PROFILES.items()
        if config.has(family) and operations <= set(config.operations)
    )


def resolve(profile: str = DEFAULT_PROFILE, /, **overrides: object) -> Config:
    """The build that a profile or preset gives, with options overridden by value or by text."""
    named = PROFILES | PRESETS
    base = named[names.choose("the profile", profile, named)]
    given: dict[str, Any] = {}
    for name, value in overrides.items():
        option = OPTIONS[names.choose("an option", name, OPTIONS)]
        given[option.name] = option.parse(value)

    # What the profile chose for one multiplier gives way when the user picks another.
    multiplier = given.get("multiplier", base.multiplier)
    implied: dict[str, Any] = {}
    if multiplier != base.multiplier:
        implied = {"macs": 256, "butterflies": 2}
        implied["store_matrix"] = base.store_matrix and multiplier != "ntt"
    if multiplier == "ntt" and given.get("butterflies", 0) > base.butterflies:
        implied["data_width"] = max(base.data_width, 32 * given["butterflies"])
    if given.get("butterflies", base.butterflies) != 1:
        implied |= {"verifier_test": False, "eight_banks": False}
    if given.get("ram_ports") == 2:
        implied["eight_banks"] = False
    implied |= {name: given[leader] for name, leader in FOLLOWS.items() if leader in given}
    # So does a scheme that is left without an operation, unless all would.
    operations = set(given.get("operations", base.operations))
    served = tuple(s for s in base.schemes if operations & set(OPERATIONS_OF.get(s, operations)))
    if served:
        implied["schemes"] = served
    config = replace(base, **(implied | given))
    config.check()
    return config
