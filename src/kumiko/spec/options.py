# SPDX-License-Identifier: Apache-2.0
"""The one table of a build's options, and the rules between them.

`make generate` turns it into the RTL's `config_t` and rules, the parameters of every top, FuseSoC's
list and the manual's table. To add an option, add a field at the end of `Config`, since a released
top's parameters keep their order, and read `Cfg.<name>` in the module that uses it.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from kumiko.errors import InputError
from kumiko.support import names

_T = TypeVar("_T")

LATTICES = ("saber", "ml-kem", "ml-dsa", "dilithium")
CURVES = ("x25519", "p-256", "p-384")
HASH_BASED = ("slh-dsa", "lms")
SCHEMES = (*LATTICES, "sha2", *CURVES, *HASH_BASED)
MULTIPLIERS = ("schoolbook", "crop", "toom", "ntt")
OPERATIONS = ("keygen", "encaps", "decaps", "sign", "verify")
KEM_OPERATIONS = ("keygen", "encaps", "decaps")
SIGNATURE_OPERATIONS = ("keygen", "sign", "verify")
# By scheme and by family. A hash has none of these.
OPERATIONS_OF = {
    "saber": KEM_OPERATIONS,
    "ml-kem": KEM_OPERATIONS,
    "ml-dsa": SIGNATURE_OPERATIONS,
    "dilithium": SIGNATURE_OPERATIONS,
    "x25519": KEM_OPERATIONS,
    **dict.fromkeys(CURVES[1:], (*KEM_OPERATIONS, "verify")),
    **{f"{kind}-{curve}": KEM_OPERATIONS for kind in ("ecdh", "hybrid") for curve in CURVES},
    **{f"ecdsa-{curve}": ("verify",) for curve in CURVES[1:]},
    **dict.fromkeys(HASH_BASED, ("verify",)),
}


def any_of(members: tuple[str, ...], option: str) -> str:
    """A condition, written as in RULES."""
    return "(" + " or ".join(f"{each!r} in {option}" for each in members) + ")"


_AGREES = any_of(KEM_OPERATIONS, "operations")
# A family is a group of algorithms that a build has or lacks together. These builds have it.
FAMILIES = {
    **{scheme: f"{scheme!r} in schemes" for scheme in (*LATTICES, "sha2")},
    "sha3": "",
    **{f"ecdh-{curve}": f"{curve!r} in schemes and {_AGREES}" for curve in CURVES},
    **{f"hybrid-{curve}": f"{curve!r} in schemes and 'ml-kem' in schemes" for curve in CURVES},
    **{f"ecdsa-{c}": f"{c!r} in schemes and 'verify' in operations" for c in CURVES[1:]},
    **{scheme: f"{scheme!r} in schemes" for scheme in HASH_BASED},
}
HAS_CURVES = any_of(CURVES, "schemes")
HAS_MERKLE = any_of(HASH_BASED, "schemes")
LONG_KEMS = f"({HAS_CURVES} and {_AGREES})"  # the builds with memory.LONG_REGIONS
KEM_NTT = "(lut_ram and not programmable)"  # the builds with the NTT for ML-KEM alone
SERIAL = "(butterflies == 1 and 'ml-kem' in schemes)"  # the builds with the serial ARITH
# Unless it is given, each of these options, and its parameter, has the value of another.
FOLLOWS = {"recompute": "masked"}


def _option(default: _T, choices: tuple[Any, ...], meaning: str, prefix: str = "") -> _T:
    metadata = {"choices": choices, "meaning": meaning, "prefix": prefix}
    return field(default=default, metadata=metadata)


def _switch(default: bool, meaning: str) -> bool:
    return _option(default, (False, True), meaning)


@dataclass(frozen=True)
class Config:
    """One build of the core. The defaults are the profile `unified`.

    The default's type gives an option's kind: a switch, a number, a name or a set of names.
    """

    schemes: tuple[str, ...] = _option(
        LATTICES, SCHEMES, "units, ROM and RAM that no chosen scheme uses are left out"
    )
    multiplier: str = _option(
        "ntt", MULTIPLIERS, "the polynomial multiplier; all but `ntt` run only Saber", prefix="Mul"
    )
    macs: int = _option(
        256,
        (256, 512, 768, 1024),
        "multiply-accumulate cells of `schoolbook`; over 256 need a wider data path to stay busy",
    )
    toom_macs: int = _option(
        4, (1, 2, 4, 8), "multiply-accumulate cells for each of `toom`'s seven evaluation points"
    )
    butterflies: int = _option(
        2,
        (1, 2, 4, 8),
        "butterflies of `ntt`; adding some to a profile widens `data_width` to 32 bits for each, "
        "and ML-KEM with 1 gets a [serial unit](../design/serial.md)",
    )
    saber_prime: int = _option(
        23, (23, 24, 25), "bits of the prime for Saber's products in the [NTT](../design/ntt.md)"
    )
    keccak_rounds: int = _option(1, (1, 2), "Keccak rounds in each cycle")
    squeeze_buffer: bool = _switch(
        True, "a buffer of 1,344 flip-flops, so that Keccak can permute while its output is read"
    )
    data_width: int = _option(
        64, (64, 128, 256), "bits that move in each cycle between the byte memory and the units"
    )
    ram_ports: int = _option(
        2,
        (1, 2),
        "2 gives each RAM a read and a write port, and 1 one port for both; "
        "two small RAMs of `toom` always have 2",
    )
    ram_width: int = _option(64, (16, 32, 64), "the width of each RAM instance in the byte memory")
    ram_split: int = _option(
        1, (1, 2, 4), "RAM instances among which each bank of the byte memory is divided in depth"
    )
    ram_register: bool = _switch(False, "a register after the byte memory's output")
    store_matrix: bool = _switch(
        False,
        "6.5 KB more RAM, so that Saber's key generation expands its matrix once; not with `ntt`",
    )
    programmable: bool = _switch(
        False,
        "program RAM and host-issued [instructions](../guide/writing-programs.md)",
    )
    bus_width: int = _option(32, (32, 64), "data bits of the bus port")
    debug_memory: bool = _switch(
        False, "a bus window on all of the byte memory, **secret keys included**"
    )
    operations: tuple[str, ...] = _option(
        OPERATIONS,
        OPERATIONS,
        "the operations to build; a scheme that has none of them is left out",
    )
    queue_depth: int = _option(
        4,
        (1, 2, 4),
        "the depth of the units' queues; fewer entries save area and cost cycles, "
        "and 1 also slows bursts of AXI4-Lite reads",
    )
    keccak_fold: int = _option(
        1,
        (1, 8),
        "cycles for each Keccak round; 8 needs an eighth of [its logic](../design/hash.md)",
    )
    hash_ahead: bool = _switch(
        False,
        "the next hash [starts before](../design/hash.md) a rejection sampler has finished",
    )
    paired: bool = _switch(
        True,
        "each butterfly of `ntt` takes two of ML-KEM's coefficients, which halves its transforms; "
        "no effect in a `masked` build, or in a `programmable` one that has other schemes too",
    )
    key_slots: int = _option(
        0,
        tuple(range(17)),
        "key slots in the [vault](../guide/vault.md), whose keys software can use and not read",
    )
    scrub: bool = _switch(
        True,
        "no intermediate value or withdrawn result [stays in RAM](../design/scrubbing.md)",
    )
    lut_ram: bool = _switch(
        False,
        "[an NTT for ML-KEM alone](../design/kem-ntt.md), whose transforms work in a small RAM of "
        "LUTs or flip-flops; no effect in a `programmable` build",
    )
    masked: bool = _switch(
        False,
        "secrets are [masked](../design/masking.md) in two shares, and control is checked",
    )
    verifier_test: bool = _switch(
        False, "a self-test of the lattice signatures, for a build with `butterflies=1`"
    )
    eight_banks: bool = _switch(
        False,
        "one butterfly gets eight [single-port banks](../design/ntt.md#memory) instead of two, "
        "which doubles its speed",
    )
    recompute: bool = _switch(
        False,
        "a masked build [computes each result twice](../design/masking.md#fault-defences), "
        "against faults in data; `masked` turns it on",
    )
    lean_keccak: bool = _switch(
        False,
        "Keccak takes [fewer LUTs and more gates](../design/hash.md#the-way-into-the-state), "
        "at one round and 64 bits in each cycle",
    )

    def has(self, family: str) -> bool:
        """Whether the build has the algorithms of a family."""
        return self.meets(FAMILIES[family] or "True")

    def offers(self, family: str, operation: str) -> bool:
        """Whether the ROM runs an operation, named as in COMMAND, or `pairwise`, for a scheme."""
        if not self.has(family):
            return False
        if family not in OPERATIONS_OF:
            return operation in ("hash", "self_test")
        own = OPERATIONS_OF[family]
        if "keygen" not in own and operation in ("pairwise", "check_key", "store_key"):
            return False
        if operation == "self_test" and self.verifier_test:
            return True
        if operation in ("self_test", "pairwise", "check_key"):
            return set(own) <= set(self.operations)
        if operation == "store_key":
            return self.key_slots > 0
        return operation in own and operation in self.operations

    def parameters(self) -> dict[str, int]:
        """The parameters of every top: each option in CamelCase, as an integer."""
        return {each.parameter: each.code(getattr(self, each.name)) for each in OPTIONS.values()}

    def meets(self, condition: str) -> bool:
        """Whether a condition of ours, written as in RULES, holds for this build."""
        return bool(eval(condition, {"__builtins__": {}}, vars(self)))

    def check(self) -> None:
        """Raises InputError with the first rule that these options break."""
        for rule, condition in RULES.items():
            if not self.meets(condition):
                raise InputError(f"impossible options: {rule}")


# What each rule says, and the condition that holds in a good build. The generator translates it
# into SystemVerilog, and knows `and`, `or`, `not`, `in`, comparisons, `*` and `+`.
RULES = {
    "only multiplier=ntt runs schemes other than saber": (
        "multiplier == 'ntt' or schemes == ('saber',)"
    ),
    "data_width must be at least 32 bits for each butterfly, or 16 for ml-kem alone": (
        "multiplier != 'ntt' or data_width >= 32 * butterflies"
        " or (schemes == ('ml-kem',) and data_width >= 16 * butterflies)"
    ),
    "butterflies=1 needs operations=verify or schemes=ml-kem, and programmable=false": (
        "butterflies != 1"
        " or ((operations == ('verify',) or schemes == ('ml-kem',)) and not programmable)"
    ),
    "verifier_test needs butterflies=1 and operations=verify": (
        "not verifier_test or (butterflies == 1 and operations == ('verify',))"
    ),
    "eight_banks needs butterflies=1, operations=verify and ram_ports=1": (
        "not eight_banks or (butterflies == 1 and operations == ('verify',) and ram_ports == 1)"
    ),
    "macs needs multiplier=schoolbook": "macs == 256 or multiplier == 'schoolbook'",
    "toom_macs needs multiplier=toom": "toom_macs == 4 or multiplier == 'toom'",
    "butterflies needs multiplier=ntt": "butterflies == 2 or multiplier == 'ntt'",
    "saber_prime needs multiplier=ntt and the scheme saber": (
        "saber_prime == 23 or (multiplier == 'ntt' and 'saber' in schemes)"
    ),
    "store_matrix needs a multiplier other than ntt": "not store_matrix or multiplier != 'ntt'",
    "keccak_fold needs keccak_rounds=1, data_width=64 and squeeze_buffer=false": (
        "keccak_fold == 1 or (keccak_rounds == 1 and data_width == 64 and not squeeze_buffer)"
    ),
    "hash_ahead needs squeeze_buffer": "squeeze_buffer or not hash_ahead",
    "lut_ram needs schemes=ml-kem, butterflies=4 and ram_ports=2": (
        "not lut_ram or (schemes == ('ml-kem',) and butterflies == 4 and ram_ports == 2)"
    ),
    "masked runs only ml-kem and ml-dsa": (
        "not masked or ('saber' not in schemes and 'dilithium' not in schemes)"
    ),
    "masked needs scrub, and excludes programmable and debug_memory": (
        "not masked or (scrub and not programmable and not debug_memory)"
    ),
    "recompute needs masked": "masked or not recompute",
    "masked needs keccak_fold=1": "not masked or keccak_fold == 1",
    "masked needs butterflies=2, data_width=64 and ram_register=false": (
        "not masked or (butterflies == 2 and data_width == 64 and not ram_register)"
    ),
    "schemes needs one of saber, ml-kem, ml-dsa and dilithium": any_of(LATTICES, "schemes"),
    "masked excludes sha2 and the curves": f"not masked or not ('sha2' in schemes or {HAS_CURVES})",
    "the curves exclude programmable": f"not programmable or not {HAS_CURVES}",
    "slh-dsa and lms need sha2 and keccak_fold=1, and exclude programmable": (
        f"not {HAS_MERKLE} or ('sha2' in schemes and keccak_fold == 1 and not programmable)"
    ),
    "key_slots needs the operation keygen": "key_slots == 0 or 'keygen' in operations",
    **{
        f"the scheme {scheme} needs one of the operations {', '.join(own)}": " or ".join(
            [f"{scheme!r} not in schemes", *(f"{each!r} in operations" for each in own)]
        )
        for scheme, own in OPERATIONS_OF.items()
        if scheme in SCHEMES
    },
}


@dataclass(frozen=True)
class Option:
    """One field of `Config`."""

    name: str
    default: Any
    choices: tuple[Any, ...]  # for a set, its possible members
    meaning: str  # in Markdown
    prefix: str  # of the RTL's enum, for an option that is a name

    @property
    def kind(self) -> str:
        return {bool: "switch", int: "number", str: "name", tuple: "set"}[type(self.default)]

    @property
    def parameter(self) -> str:
        return self.name.title().replace("_", "")

    def code(self, value: Any) -> int:
        """A value as the RTL's parameter: a name is its position, and a set has a bit for each."""
        if self.kind == "set":
            return sum(1 << self.choices.index(member) for member in value)
        return self.choices.index(value) if self.kind == "name" else int(value)

    def decode(self, code: int) -> Any:
        """The inverse of `code`."""
        if self.kind == "set":
            return tuple(member for n, member in enumerate(self.choices) if code >> n & 1)
        return code if self.kind == "number" else self.choices[code]

    def parse(self, given: object) -> Any:
        """A value from a user, as itself or as text."""
        if self.kind == "switch":
            return names.truth(self.name, given)
        if self.kind != "set":
            return names.choose(self.name, given, self.choices)
        listed = given if isinstance(given, list | tuple | set) else str(given).split(",")
        member = f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.name.removesuffix('s')}"
        chosen = {names.choose(member, name, self.choices) for name in listed if str(name).strip()}
        if not chosen:
            raise InputError(f"{self.name} needs at least one of {', '.join(self.choices)}")
        return tuple(each for each in self.choices if each in chosen)


OPTIONS = {each.name: Option(each.name, each.default, **each.metadata) for each in fields(Config)}
