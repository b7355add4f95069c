# SPDX-License-Identifier: Apache-2.0
"""The rules of the streams between units, which the assembler and the model both apply.

Three paths bypass the memories: HASH to DECODE, DECODE to ENCODE, and through a multiplier other
than the NTT. A program that leaves one of them unbalanced would hang the core.
"""

from typing import NamedTuple

from kumiko.errors import InputError
from kumiko.spec import codecs

HASH_INPUTS = ("absorb", "finish")
HASH_OUTPUTS = ("squeeze", "skip", "sample")


class StreamError(InputError):
    """An instruction cannot follow those before it."""


def _need(condition: object, fault: str) -> None:
    if not condition:
        raise StreamError(fault)


class Streams(NamedTuple):
    """What is under way between two instructions. Each method gives the state after one more."""

    sponge: str = "unused"  # or absorbing, squeezing
    offered: range | None = None  # DECODE's output waits for ENCODE; the lanes that it reads
    secret: bool = False  # the multiplier has a secret and waits for its factor
    summing: bool = False  # it has a sum whose `last` factor is still to come
    product: bool = False  # its finished sum waits for ENCODE

    def drain(self, ends: bool = False) -> "Streams":
        """An instruction that waits for the units."""
        _need(
            self.offered is None, "this waits for a polynomial sent to `encode` that no pack takes"
        )
        _need(not self.product, "this waits while no pack has taken the multiplier's sum")
        _need(not (ends and (self.secret or self.summing)), "a sum has no `last` factor")
        return self

    def work(self, opcode: str, rejects: bool = False) -> "Streams":
        """Any instruction for a unit but ENCODE. One that `rejects` abandons the sponge."""
        _need(self.offered is None, "the next instruction must pack what was sent to `encode`")
        if opcode in HASH_INPUTS:
            _need(self.sponge == "absorbing", f"{opcode} needs a hash that is not yet finished")
        if opcode in HASH_OUTPUTS:
            _need(self.sponge == "squeezing", f"{opcode} needs a finished hash")
        after = {"hash": "absorbing", "finish": "squeezing"}.get(opcode, self.sponge)
        return self._replace(sponge="unused" if rejects else after)

    def deliver(self, target: str, source: range) -> "Streams":
        """DECODE's polynomial, read from these lanes, goes to its target."""
        if target == "slot":
            return self
        if target == "encode":
            return self._replace(offered=source)
        _need(not self.product, "pack the multiplier's sum before starting the next")
        _need(self.secret != (target == "secret"), "each product takes one secret, then one factor")
        last = target == "last"
        return self._replace(secret=target == "secret", summing=not last, product=last)

    def pack(self, kind: str, lanes: range, direct: bool) -> "Streams":
        """ENCODE writes these lanes. `direct` says that the multiplier is not the NTT."""
        takes = kind in codecs.READS_DECODE
        if self.offered is None:
            _need(not takes, "this format needs a polynomial sent to `encode` first")
        else:
            _need(takes, "this format does not take what was sent to `encode`")
            apart = set(self.offered).isdisjoint(lanes)
            _need(apart, "this would wait for ever: it writes bytes that its own input comes from")
        sums = direct and kind != "through"
        _need(self.product or not sums, "the multiplier has no finished sum to pack")
        return self._replace(offered=None, product=self.product and not sums)
