"""The options of a build, the rules between them, and the named sets of options."""

import re
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from kumiko.errors import InputError

SCHEMES = ("saber", "ml-kem", "ml-dsa", "dilithium")  # bit 0 to 3 of the RTL's `Schemes`
MULTIPLIERS = ("schoolbook", "crop", "toom", "ntt")
DEFAULT_PROFILE = "unified"


@dataclass(frozen=True)
class Config:
    """One build of the core. The defaults are the profile `unified`."""

    schemes: tuple[str, ...] = SCHEMES
    multiplier: str = "ntt"
    macs: int = 256
    toom_macs: int = 4
    butterflies: int = 2
    saber_prime: int = 23
    keccak_rounds: int = 1
    squeeze_buffer: bool = True
    data_width: int = 64
    ram_ports: int = 2
    ram_width: int = 64
    ram_split: int = 1
    ram_register: bool = False
    store_matrix: bool = False
    programmable: bool = False
    bus_width: int = 32
    debug_memory: bool = False

    def parameters(self) -> dict[str, int]:
        """The parameters of `kumiko_axil`: each option in CamelCase, as an integer."""
        values = asdict(self)
        values["schemes"] = sum(1 << SCHEMES.index(scheme) for scheme in self.schemes)
        values["multiplier"] = MULTIPLIERS.index(self.multiplier)
        return {name.title().replace("_", ""): int(value) for name, value in values.items()}


CHOICES: dict[str, tuple[Any, ...]] = {
    "multiplier": MULTIPLIERS,
    "macs": (256, 512, 768, 1024),
    "toom_macs": (1, 2, 4, 8),
    "butterflies": (2, 4, 8),
    "saber_prime": (23, 24, 25),
    "keccak_rounds": (1, 2),
    "data_width": (64, 128, 256),
    "ram_ports": (1, 2),
    "ram_width": (16, 32, 64),
    "ram_split": (1, 2, 4),
    "bus_width": (32, 64),
}

_SABER = Config(schemes=("saber",), multiplier="schoolbook")
_WIDE = replace(_SABER, data_width=256, bus_width=64, keccak_rounds=2, macs=1024)

PROFILES = {
    "unified": Config(),
    "unified-fast": Config(butterflies=8, keccak_rounds=2, data_width=256, bus_width=64),
    "saber": _SABER,
    "saber-fast": replace(_WIDE, store_matrix=True),
    "saber-tiny": replace(_SABER, multiplier="toom", squeeze_buffer=False),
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

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


def _key(name: object) -> str:
    """A name without its case and inner separators; a number keeps its sign."""
    return re.sub(r"(?<=.)[\s_-]", "", str(name).strip()).lower()


def _match(what: str, given: object, names: tuple[Any, ...]) -> Any:
    for name in names:
        if _key(name) == _key(given):
            return name
    raise InputError(f"{what} must be one of {', '.join(map(str, names))}, not {given!r}")


def _value(option: str, given: object) -> Any:
    if option in CHOICES:
        return _match(option, given, CHOICES[option])
    if option == "schemes":
        listed = given if isinstance(given, list | tuple | set) else str(given).split(",")
        chosen = {_match("a scheme", name, SCHEMES) for name in listed if str(name).strip()}
        if not chosen:
            raise InputError(f"schemes needs at least one of {', '.join(SCHEMES)}")
        return tuple(scheme for scheme in SCHEMES if scheme in chosen)
    if _key(given) not in _TRUTH:
        raise InputError(f"{option} must be true or false, not {given!r}")
    return _TRUTH[_key(given)]


def _check(config: Config) -> None:
    ntt = config.multiplier == "ntt"
    rules = (
        (ntt or config.schemes == ("saber",), "only multiplier=ntt runs schemes other than saber"),
        (
            not ntt or config.data_width >= 32 * config.butterflies,
            "data_width must be at least 32 bits for each butterfly",
        ),
        (
            config.multiplier == "schoolbook" or config.macs == 256,
            "macs needs multiplier=schoolbook",
        ),
        (config.multiplier == "toom" or config.toom_macs == 4, "toom_macs needs multiplier=toom"),
        (ntt or config.butterflies == 2, "butterflies needs multiplier=ntt"),
        (
            config.saber_prime == 23 or (ntt and "saber" in config.schemes),
            "saber_prime needs multiplier=ntt and the scheme saber",
        ),
        (not (ntt and config.store_matrix), "store_matrix needs a multiplier other than ntt"),
    )
    for holds, rule in rules:
        if not holds:
            raise InputError(f"impossible options: {rule}")


def resolve(profile: str = DEFAULT_PROFILE, /, **overrides: object) -> Config:
    """The build that a profile or preset gives, with options overridden by value or by text."""
    named = PROFILES | PRESETS
    base = named[_match("the profile", profile, tuple(named))]
    options = tuple(field.name for field in fields(Config))
    given: dict[str, Any] = {}
    for name, value in overrides.items():
        option = _match("an option", name, options)
        given[option] = _value(option, value)

    # What the profile chose for one multiplier gives way when the user picks another.
    multiplier = given.get("multiplier", base.multiplier)
    implied: dict[str, Any] = {}
    if multiplier != base.multiplier:
        implied = {"macs": 256, "butterflies": 2}
        implied["store_matrix"] = base.store_matrix and multiplier != "ntt"
    if multiplier == "ntt":
        implied["data_width"] = max(base.data_width, 32 * given.get("butterflies", 0))
    config = replace(base, **(implied | given))
    _check(config)
    return config
