# SPDX-License-Identifier: Apache-2.0
"""What each unit is told: the fields of its command, and where an instruction has them.

The sequencer first applies the index registers, which turns an instruction into OPERANDS. A unit's
command is a selection of those, and its queue is only as wide as that.
"""

from dataclasses import dataclass

from kumiko.spec import isa

# The opcodes that reach HASH: its own, and `sample`, which goes to DECODE too.
HASH_OPS = (*dict.fromkeys(i.opcode for i in isa.INSTRUCTIONS if i.unit == "hash"), "sample")
# Queue entries with the option queue_depth=4. ARITH's let DECODE run a row of the matrix ahead.
DEEPEST_QUEUES = {"hash": 4, "decode": 4, "arith": 8, "encode": 4, "bytes": 2}
AGE_BITS = 3  # of a wait; one for an older command waits for the oldest that this can name


@dataclass(frozen=True)
class Operand:
    bits: int
    type: str = ""  # in the RTL; a plain vector if empty
    note: str = ""


_ADDRESS = Operand(isa.ADDRESS_BITS, "addr_t")
_SLOT = Operand(isa.SLOT_BITS, "slot_t")
OPERANDS = {
    "hash_op": Operand(isa.code_bits(HASH_OPS), "hash_op_e"),
    "mode": Operand(isa.FIELDS["mode"][1]),
    "sampled": Operand(1, note="the input comes from the sponge, not from addr"),
    "addr": _ADDRESS,
    "source": _ADDRESS,
    "len": Operand(isa.FIELDS["len"][1], "len_t"),
    "tail_bytes": Operand(3, note="absorb: the bytes that count in the last lane, or 0 for all"),
    "nonce_bytes": Operand(2, note="finish: how many bytes of the nonce to append"),
    "nonce": Operand(16),
    "d": _SLOT,
    "a": _SLOT,
    "b": _SLOT,
    "omega": Operand(7, note="the most hints in a list"),
    "imm": Operand(isa.FIELDS["imm"][1]),
}


@dataclass(frozen=True)
class Field:
    """A field of a command: a whole operand, or these bits of it, lowest first."""

    name: str
    operand: str = ""  # the field's own name if empty
    type: str = ""
    bits: tuple[int, ...] = ()
    note: str = ""


def _low(count: int) -> tuple[int, ...]:
    return tuple(range(count))


def _code(names: tuple[str, ...]) -> tuple[int, ...]:
    return _low(isa.code_bits(names))


COMMANDS = {
    "hash": (
        Field("op", "hash_op"),
        Field("func", "mode", "function_e", _code(isa.FUNCTIONS), "of HashStart"),
        Field("addr"),
        Field("len", note="sample: 0 for as long as DECODE asks"),
        Field("format", "mode", note="of a sample of length 0; see unpack_format()"),
        Field("tail_bytes"),
        Field("nonce_bytes"),
        Field("nonce"),
    ),
    "decode": (
        Field("sampled"),
        Field("format", "mode", note="see unpack_format()"),
        Field("target", "imm", "target_e", _code(isa.TARGETS)),
        Field("slot", "d"),
        Field("addr"),
        Field("len"),
    ),
    "arith": (
        Field("op", "mode", "arith_e", isa.ARITH_OP_BITS[: isa.code_bits(isa.ARITH_OPS)]),
        Field("ring", "mode", "ring_e", isa.ARITH_RING_BITS),
        Field("d"),
        Field("a"),
        Field("b"),
    ),
    "encode": (
        Field("format", "mode", note="see pack_format()"),
        Field("slot", "d"),
        Field("addr"),
        Field("bound", "imm", note="every magnitude must be below it; 0 checks nothing"),
    ),
    "bytes": (
        Field("op", "mode", "bytes_e", _code(isa.BYTES_OPS)),
        Field("addr"),
        Field("source"),
        Field("len"),
        Field("expected", "imm", bits=_low(16)),
        Field("omega"),
    ),
}


def width(field: Field) -> int:
    return len(field.bits) or OPERANDS[field.operand or field.name].bits


def pack(unit: str, **values: int) -> int:
    """A command as the number that its struct holds, for a bench. Fields not given are 0."""
    word = 0
    for field in COMMANDS[unit]:
        word = word << width(field) | values.pop(field.name, 0)
    if values:
        raise KeyError(f"a command of {unit} has no {', '.join(values)}")
    return word
