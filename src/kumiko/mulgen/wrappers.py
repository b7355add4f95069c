# SPDX-License-Identifier: Apache-2.0
"""What goes around a multiplier: the digit-serial loop and the valid/ready handshake."""

from collections.abc import Callable

from kumiko.mulgen.adders import Term, add_wide
from kumiko.mulgen.verilog import Bits, Module, concat, literal

# Given operands that hold still and a synchronous clear, adds the logic for their product. Gives
# that product and the edges after the clear from which it is right.
Core = Callable[[Module, Bits, Bits, Bits], tuple[Bits, int]]


def digit_serial(
    inner: Core, size: int, m: Module, a: Bits, b: Bits, clear: Bits
) -> tuple[Bits, int]:
    """Run `inner` on `a` and each `size`-bit digit of `b` in turn, low digit first."""
    rounds = -(-b.width // size)
    m.section(
        f"Digit-serial loop: {rounds} rounds, each for {size} bits of {b}. On the first edge of a "
        "round the digit changes, the multiplier restarts and its last product is absorbed."
    )
    restart, absorb = m.reg("restart"), m.reg("absorb")
    number = m.reg("round", rounds.bit_length())
    pending = m.reg("pending", rounds * size, b.signed)
    rest = pending.part(size).resized(pending.width) if rounds > 1 else pending
    m.update(pending, f"{absorb} ? {rest} : {b.resized(pending.width)}", enable=restart)
    digit = pending.part(0, size)
    if b.signed and rounds > 1:  # only the top digit has a sign
        last = f"{number} == {literal(number.width, rounds - 1)}"
        negative = m.update(m.reg("digit_sign"), f"{last} && {b.bit(-1)}", enable=restart)
        digit = m.wire("digit", size + 1, concat(negative, digit), signed=True)

    partial, inner_edges = inner(m, a, digit, restart)

    m.section("Add this digit's product to the high part of the earlier ones, and shift right.")
    high = m.reg("total_high", a.width, a.signed)
    kept = m.wire("total_kept", a.width + size, high.resized(a.width + size))
    value, add_edges = add_wide(m, "total", [Term(partial), Term(kept)], kept.width)
    total = m.wire("total", a.width + size, value)
    m.update(high, total.part(size), clear=clear, enable=absorb)
    low = m.shift_in("total_low", rounds * size, total.part(0, size), absorb)
    product = m.wire("total_all", a.width + low.width, concat(high, low))

    period = 1 + inner_edges + add_edges
    m.section(f"A round takes {period} edges.")
    phase = m.reg("phase", (period - 1).bit_length())
    ending = m.wire("ending", 1, f"{phase} == {literal(phase.width, period - 1)}")
    running = f"{number} != {literal(number.width, rounds)}"
    m.update(
        phase, f"{phase} + {literal(phase.width, 1)}", clear=f"{clear} || {ending}", enable=running
    )
    m.update(number, f"{number} + {literal(number.width, 1)}", clear=clear, enable=ending)
    m.update(restart, ending, clear=clear, initial=1)
    m.update(absorb, ending, clear=clear)
    return product.part(0, a.width + b.width), rounds * period + 1


def handshake(core: Core, m: Module, a: Bits, b: Bits, clear: Bits) -> tuple[Bits, int]:
    """Take operands on in_valid and in_ready; offer the product on out_valid until out_ready."""
    in_valid, out_ready = m.input("in_valid"), m.input("out_ready")
    m.section("While idle, the multiplier is held in reset and waits for operands.")
    idle, done = m.reg("idle"), m.reg("done")
    taken = f"{idle} && {in_valid}"
    held_a = m.update(m.reg("a_held", a.width, a.signed), a, enable=taken)
    held_b = m.update(m.reg("b_held", b.width, b.signed), b, enable=taken)

    product, cycles = core(m, held_a, held_b, idle)

    m.section(f"The product is offered {cycles} edges after the operands were taken.")
    timer = m.reg("timer", cycles.bit_length())
    m.update(timer, f"{timer} + {literal(timer.width, 1)}", clear=idle, enable=f"!{done}")
    due = f"!{idle} && {timer} == {literal(timer.width, cycles - 1)}"
    m.update(done, f"{done} ? !{out_ready} : {due}", clear=clear)
    m.update(idle, f"{idle} ? !{in_valid} : {done} && {out_ready}", clear=clear, initial=1)
    m.output("in_ready", 1, f"{idle} && !{clear}")
    m.output("out_valid", 1, done)
    return product, cycles
