# SPDX-License-Identifier: Apache-2.0
"""What can be asked of the generator, and the rules that a request must keep."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kumiko.errors import InputError
from kumiko.mulgen.reduction import MODULI

METHODS = ("schoolbook", "booth", "karatsuba", "toom3", "toom4", "digit-serial", "simple")
INNER_METHODS = tuple(method for method in METHODS if method != "digit-serial")
RESETS = ("high", "low", "none")
MAX_WIDTH = 16_384
MAX_PIPELINE = 8
DEFAULT_DIGIT = 32

# IEEE 1800's keywords, which include Verilog's: tools differ in which of the two they read.
_KEYWORDS = """accept_on alias always always_comb always_ff always_latch and assert assign assume
automatic before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell
chandle checker class clocking cmos config const constraint context continue cover covergroup
coverpoint cross deassign default defparam design disable dist do edge else end endcase endchecker
endclass endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage
endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually
expect export extends extern final first_match for force foreach forever fork forkjoin function
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies
import incdir include initial inout input inside instance int integer interconnect interface
intersect join join_any join_none large let liblist library local localparam logic longint
macromodule matches medium modport module nand negedge nettype new nexttime nmos nor
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive
priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on
release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime
s_until s_until_with scalared sequence shortint shortreal showcancelled signed small soft solve
specify specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on
sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1
tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with
untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard
wire with within wor xnor xor"""
_PORTS = "clk rst a b c in_valid in_ready out_valid out_ready"


def choose(what: str, given: object, names: Iterable[str]) -> str:
    """The one of `names` that `given` spells, whatever its case and separators."""
    known = {re.sub(r"[-_\s]", "", name).lower(): name for name in names}
    try:
        return known[re.sub(r"[-_\s]", "", str(given)).lower()]
    except KeyError:
        raise InputError(
            f"unknown {what} {str(given)[:60]!r}: expected one of {', '.join(known.values())}"
        ) from None


def check_range(what: str, value: object, limit: int) -> None:
    """Refuse anything but a whole number from 1 to `limit`."""
    if not isinstance(value, int) or isinstance(value, bool) or not 1 <= value <= limit:
        raise InputError(f"{what} must be a whole number from 1 to {limit}, not {value!r}")


@dataclass(frozen=True)
class Options:
    """One multiplier. Raises InputError if it cannot be built.

    Names are stored in their usual spelling and defaults are filled in: `width_b` is `width_a`,
    a binary modulus implies `carryless`, and a `digit` with another method becomes
    `digit-serial` around that method.
    """

    method: str
    width_a: int
    width_b: int = None  # type: ignore[assignment]
    signed: bool = False
    carryless: bool = False
    digit: int | None = None
    inner: str | None = None
    pipeline: int = 1
    modulus: str | None = None
    handshake: bool = False
    reset: str = "high"
    name: str | None = None

    def __post_init__(self) -> None:
        self._set("method", choose("method", self.method, METHODS))
        self._set("reset", choose("reset", self.reset, RESETS))
        if self.width_b is None:
            self._set("width_b", self.width_a)
        check_range("a width", self.width_a, MAX_WIDTH)
        check_range("a width", self.width_b, MAX_WIDTH)
        check_range("the number of pipeline stages", self.pipeline, MAX_PIPELINE)
        self._settle_digit()
        self._settle_modulus()
        if self.carryless and self.signed:
            raise InputError("a carry-less product has no sign")
        if self.carryless and "booth" in (self.method, self.inner):
            raise InputError("Booth recoding needs carries, so booth cannot be carry-less")
        if self.reset == "none" and (self.method != "simple" or self.handshake):
            raise InputError("only simple, with no handshake, can do without a reset")
        if self.name is not None:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", self.name):
                raise InputError(
                    f"module name {self.name!r} must be 1 to 100 letters, digits or underscores, "
                    "and not start with a digit"
                )
            if self.name in f"{_KEYWORDS} {_PORTS}".split():
                raise InputError(f"module name {self.name!r} is a Verilog keyword or a port")

    def _set(self, field: str, value: object) -> None:
        object.__setattr__(self, field, value)

    def _settle_digit(self) -> None:
        if self.method != "digit-serial":
            if self.inner is not None:
                raise InputError(f"only digit-serial has an inner method, not {self.method}")
            if self.digit is None:
                return
            self._set("inner", self.method)
            self._set("method", "digit-serial")
        self._set("inner", choose("inner method", self.inner or "schoolbook", INNER_METHODS))
        if self.digit is None:
            self._set("digit", min(DEFAULT_DIGIT, self.width_b))
        check_range("the digit size (a part of b)", self.digit, self.width_b)

    def _settle_modulus(self) -> None:
        if self.modulus is None:
            return
        name = choose("modulus", self.modulus, MODULI)
        self._set("modulus", name)
        if MODULI[name].binary:
            self._set("carryless", True)
        elif self.carryless:
            raise InputError(f"{name} is a prime, so its product cannot be carry-less")
        if self.signed:
            raise InputError(f"operands modulo {name} are unsigned")
        if max(self.width_a, self.width_b) > MODULI[name].width:
            raise InputError(f"operands modulo {name} have at most {MODULI[name].width} bits")

    @property
    def width_c(self) -> int:
        """The width of the result."""
        return MODULI[self.modulus].width if self.modulus else self.width_a + self.width_b

    @property
    def module(self) -> str:
        """`name`, or else a module name that no other set of options has."""
        parts = [
            f"kumiko_{self.method}_{self.width_a}x{self.width_b}".replace("-", "_"),
            self.inner and f"{self.inner}_dig{self.digit}",
            self.signed and "signed",
            self.carryless and "carryless",
            self.modulus and f"mod_{self.modulus.replace('-', '').lower()}",
            self.pipeline > 1 and f"pip{self.pipeline}",
            self.handshake and "handshake",
            self.reset != "high" and f"rst_{self.reset}",
        ]
        return self.name or "_".join(str(part) for part in parts if part)

    @property
    def command(self) -> str:
        """The command line that asks for this multiplier."""
        parts = [
            f"kumiko mulgen {self.method} --width {self.width_a}x{self.width_b}",
            self.inner and f"--inner {self.inner} --digit {self.digit}",
            self.signed and "--signed",
            self.carryless and "--carryless",
            self.modulus and f"--modulus {self.modulus}",
            self.pipeline > 1 and f"--pipeline {self.pipeline}",
            self.handshake and "--handshake",
            self.reset != "high" and f"--reset {self.reset}",
            self.name and f"--name {self.name}",
        ]
        return " ".join(str(part) for part in parts if part)
