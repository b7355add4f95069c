"""Follows every path through a program, to find what would hang the core or spoil a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kumiko.asm.disassembler import Decoded, decode
from kumiko.asm.operands import field, indexed
from kumiko.asm.source import located
from kumiko.errors import InputError
from kumiko.spec import codecs, isa, memory

MAX_STATES = 200_000
SLOTS = 48
LANES = max(region.end for region in memory.REGIONS.values()) // memory.LANE_BYTES


@dataclass(frozen=True)
class State:
    pc: int
    registers: tuple[int, ...] = (0,) * len(isa.REGISTERS)
    stack: tuple[int, ...] = ()
    sponge: str = "unused"  # or absorbing, squeezing
    offered: range | None = None  # DECODE's output waits for ENCODE; the lanes that it reads
    secret: bool = False  # the multiplier has a secret and waits for its factor
    summing: bool = False
    product: bool = False  # the multiplier's sum waits for ENCODE


def check(words: Sequence[int], places: Sequence[object]) -> None:
    """Raises AssemblyError at the first fault. The leading jumps are the entry points."""
    program = [decode(word) for word in words]
    direct = any(d and d.form.unit == "decode" and d.operands[1] == "secret" for d in program)
    todo = [State(0)]
    for pc, decoded in enumerate(program[: len(isa.ENTRIES)]):
        if decoded is None or decoded.form.opcode not in ("jump", "stop"):
            break
        todo.append(State(pc))
    seen = set(todo)
    while todo:
        state = todo.pop()
        decoded = program[state.pc]
        if decoded is None:  # a .word that the core refuses, or whose author knows better
            continue
        with located(places[state.pc]):
            for after in _step(state, words[state.pc], decoded, direct):
                _need(after.pc < len(words), "the program runs past its last instruction")
                _need(len(seen) < MAX_STATES, f"more than {MAX_STATES} states to check")
                if after not in seen:
                    seen.add(after)
                    todo.append(after)


def _need(condition: object, fault: str) -> None:
    if not condition:
        raise InputError(fault)


def _step(state: State, word: int, decoded: Decoded, direct: bool) -> Iterator[State]:
    if decoded.form.unit == "control":
        yield from _control(state, word, decoded.form.opcode)
        return
    _check_ranges(state, word, decoded)
    state = _streams(_sponge(state, word, decoded), word, decoded, direct)
    yield replace(state, pc=state.pc + 1)


def _value(state: State, word: int, name: str, stride: int = 1) -> int:
    base, register = indexed(word, name)
    return base + stride * state.registers[register]


def _control(state: State, word: int, opcode: str) -> Iterator[State]:
    following, target = replace(state, pc=state.pc + 1), field(word, "imm")
    register, number = field(word, "mode"), field(word, "len")
    ends = opcode == "stop" or (opcode == "ret" and not state.stack)
    if ends or opcode in ("bfail", "yield", "barrier"):
        _need(
            state.offered is None, "this waits for a polynomial sent to `encode` that no pack takes"
        )
        _need(not state.product, "this waits while no pack has taken the multiplier's sum")
        _need(not (ends and (state.secret or state.summing)), "a sum has no `last` factor")

    def assign(value: int, pc: int) -> State:
        values = list(state.registers)
        values[register] = value % (1 << isa.INDEX_BITS)
        return replace(state, pc=pc, registers=tuple(values))

    if ends:
        return
    if opcode == "ret":
        yield replace(state, pc=state.stack[-1], stack=state.stack[:-1])
    elif opcode == "call":
        _need(len(state.stack) < isa.CALL_DEPTH, f"calls nest at most {isa.CALL_DEPTH} deep")
        yield replace(state, pc=target, stack=(*state.stack, state.pc + 1))
    elif opcode == "loop":
        count = state.registers[register] + 1
        yield assign(count, target) if count < number else assign(0, following.pc)
    elif opcode == "set":
        yield assign(_value(state, word, "d"), following.pc)
    elif opcode == "beq":
        yield replace(state, pc=target) if state.registers[register] == number else following
    else:
        if opcode in ("jump", "bflag", "bfail"):
            yield replace(state, pc=target)
        if opcode != "jump":
            yield following


def _check_ranges(state: State, word: int, decoded: Decoded) -> None:
    length = field(word, "len")
    for kind, name in decoded.form.operands:
        if kind == "address":
            start = _value(state, word, name, length)
            is_list = (decoded.form.mnemonic, name) in (
                ("packhints", "addr"),
                ("unpackhints", "source"),
            )
            size = -(-(field(word, "d") + length // 4) // memory.LANE_BYTES) if is_list else length
            _need(start + size <= LANES, f"byte {8 * (start + size) - 1} is outside the memory")
        elif kind in ("slot", "target"):
            slot = _value(state, word, name)
            _need(slot < SLOTS, f"slot {slot} does not exist; no build has more than {SLOTS}")
        elif kind == "byte":
            _need(_value(state, word, name) < 64, "the byte must stay below 64")


def _sponge(state: State, word: int, decoded: Decoded) -> State:
    opcode = decoded.form.opcode
    if opcode == "hash":
        return replace(state, sponge="absorbing")
    if opcode in ("absorb", "finish"):
        _need(state.sponge == "absorbing", f"{opcode} needs a hash that is not yet finished")
        return replace(state, sponge="squeezing") if opcode == "finish" else state
    if opcode in ("squeeze", "skip", "sample"):
        _need(state.sponge == "squeezing", f"{opcode} needs a finished hash")
        if opcode == "sample" and not field(word, "len"):
            return replace(state, sponge="unused")
    return state


def _lanes(state: State, word: int) -> range:
    start = _value(state, word, "addr", field(word, "len"))
    return range(start, start + field(word, "len"))


def _pack(state: State, word: int, direct: bool) -> State:
    kind = codecs.PACK_FORMATS[field(word, "mode")].kind
    takes = kind in codecs.READS_DECODE
    if state.offered is None:
        _need(not takes, "this format needs a polynomial sent to `encode` first")
    else:
        _need(takes, "this format does not take what was sent to `encode`")
        shared = set(state.offered) & set(_lanes(state, word))
        _need(not shared, "this would wait for ever: it writes bytes that its own input comes from")
    sums = direct and kind != "through"
    _need(state.product or not sums, "the multiplier has no finished sum to pack")
    return replace(state, offered=None, product=state.product and not sums)


def _streams(state: State, word: int, decoded: Decoded, direct: bool) -> State:
    if decoded.form.opcode == "pack":
        return _pack(state, word, direct)
    _need(state.offered is None, "the next instruction must pack what was sent to `encode`")
    if decoded.form.unit != "decode":
        return state
    target = isa.TARGETS[field(word, "imm")]
    if target == "slot":
        return state
    if target == "encode":
        from_memory = decoded.form.opcode == "unpack"
        return replace(state, offered=_lanes(state, word) if from_memory else range(0))
    _need(not state.product, "pack the multiplier's sum before starting the next")
    _need(state.secret != (target == "secret"), "each product takes one secret, then one factor")
    last = target == "last"
    return replace(state, secret=target == "secret", summing=not last, product=last)
