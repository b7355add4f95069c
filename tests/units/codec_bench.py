"""Drives DECODE and ENCODE cycle by cycle, as memory, sponge and ARITH would, with stalls."""

import random
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from pins import Pins, join, rtl, split

from kumiko.spec.codecs import PACK_FORMATS, READS_DECODE, RINGS, UNPACK_FORMATS, Format

_PATIENCE = 20_000  # cycles for one command


@dataclass(frozen=True)
class Build:
    rings: tuple[str, ...] = RINGS
    n: int = 2
    lanes: int = 1
    latency: int = 1
    saber_prime: int = 23  # 0 without the NTT

    @property
    def width(self) -> int:
        return max(24, self.saber_prime) if self.saber_prime else 13

    @property
    def saber_modulus(self) -> int:
        return {0: 8192, 23: 8380417, 24: 16760833, 25: 33538049}[self.saber_prime]

    def __str__(self) -> str:
        return f"{'+'.join(self.rings)}-n{self.n}-lanes{self.lanes}-p{self.saber_prime}"


@dataclass
class Run:
    """What one command did. `trace` holds the control outputs of each cycle."""

    values: list[int] = field(default_factory=list)
    data: bytes = b""
    failed: bool = False
    first_beat: int | None = None
    last_beat: int = 0
    stops: list[int] = field(default_factory=list)
    words: int = 0  # taken from the sponge
    trace: list[tuple[int, ...]] = field(default_factory=list)

    @property
    def cycles(self) -> int:
        return len(self.trace)


class Bench:
    """One simulated pair of units. Commands follow each other with no idle cycle or reset."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.random = random.Random(str(build))
        self.stall = 0.0  # the chance that a partner is not ready in a cycle
        parameters = {
            "Lanes": build.lanes,
            "Latency": build.latency,
            "N": build.n,
            "CoeffWidth": build.width,
            "Rings": sum(1 << RINGS.index(ring) for ring in build.rings),
            "SaberPrime": build.saber_prime,
        }
        bench = Path(__file__).with_suffix(".sv")
        sources = rtl("prim", "memory", "codec") | {bench.name: bench.read_text()}
        self.pins = Pins(bench.stem, sources, **parameters)
        self.reset()

    def __getitem__(self, name: str) -> int:
        return getattr(self.pins, f"{name}_o")

    def drive(self, **inputs: int) -> None:
        self.pins.set(**{f"{name}_i": value for name, value in inputs.items()})

    def reset(self) -> None:
        self.drive(unpack=0, sample=0, pack=0, rd_valid=0, clk=0)
        self.pins.reset()

    def _goes(self) -> bool:
        return self.random.random() >= self.stall

    def _word(self, data: bytes, index: int) -> int:
        """A word of the data; noise beyond its end."""
        size = 8 * self.build.lanes
        word = data[size * index : size * (index + 1)]
        return int.from_bytes(word + self.random.randbytes(size - len(word)), "little")

    def _beat(self, values: list[int], at: int, width: int, valid: bool) -> int:
        if not valid or at >= len(values):
            return self.random.getrandbits(width * self.build.n)
        return join(width, values[at : at + self.build.n])

    def decode(
        self, form: Format, data: bytes, *, sample: bool, to_slot: bool = True, limit: int = 0
    ) -> Run:
        """Runs one command, or only `limit` cycles of it. The sponge never runs dry."""
        run, build = Run(), self.build
        base = self.random.randrange(3000)
        self.drive(unpack=not sample, sample=sample, pack=0, to_slot=to_slot, addr=base)
        self.drive(mode=UNPACK_FORMATS.index(form), len=form.size // 8)
        replies: deque[int | None] = deque([None] * build.latency)
        offered, waiting = False, None
        for cycle in range(limit or _PATIENCE):
            offered = offered or self._goes()
            reply, ready, granted = replies.popleft(), self._goes(), self._goes()
            self.drive(
                clk=0,
                rd_gnt=granted,
                rd_valid=reply is not None,
                rd_data=self._word(b"", 0) if reply is None else reply,
                hash_valid=offered,
                hash_data=self._word(data if offered and sample else b"", run.words),
                out_ready=ready,
            )
            names = ("rd_req", "hash_ready", "hash_stop", "out_valid", "done", "active")
            run.trace.append(tuple(self[name] for name in names))
            asks, takes, stop, valid, done, _ = run.trace[-1]
            replies.append(None)
            if asks and granted:
                index, skew = divmod(self["rd_addr"] - base, build.lanes)
                assert not sample and not skew and 0 <= 8 * build.lanes * index < form.size
                replies[-1] = self._word(data, index)
            run.stops += [cycle] * stop
            if takes and offered:
                assert sample and not run.stops, "took a word of another command"
                run.words, offered = run.words + 1, False
            beat = self["out_data"] if valid else None
            assert waiting in (None, beat), "an offered beat changed"
            waiting = None if ready else beat
            if valid and run.first_beat is None:
                run.first_beat = cycle
            if valid and ready:
                run.values += split(build.width, build.n, beat)
            run.failed |= bool(self["fail"])
            assert done == (valid and ready and len(run.values) == 256)
            self.drive(clk=1)
            if done:
                return run
        assert limit, f"{form.name} did not finish"
        return run

    def encode(
        self, form: Format, x: list[int], y: list[int], bound: int = 0, limit: int = 0
    ) -> Run:
        """Runs one command, or only `limit` cycles of it. Both sources offer more than it needs."""
        run, build = Run(), self.build
        base = self.random.randrange(3000)
        self.drive(unpack=0, sample=0, pack=1, mode=PACK_FORMATS.index(form), addr=base, imm=bound)
        reads_x, reads_y = form.kind != "through", form.kind in READS_DECODE
        x_at = y_at = 0
        x_valid = y_valid = False
        waiting = None
        for cycle in range(limit or _PATIENCE):
            x_valid, y_valid = x_valid or self._goes(), y_valid or self._goes()
            granted = self._goes()
            self.drive(
                clk=0,
                x_valid=x_valid,
                x_data=self._beat(x, x_at, build.width, x_valid and reads_x),
                y_valid=y_valid,
                y_data=self._beat(y, y_at, 13, y_valid and reads_y),
                wr_gnt=granted,
            )
            names = ("x_ready", "y_ready", "wr_req", "done", "active")
            run.trace.append(tuple(self[name] for name in names))
            x_ready, y_ready, writes, done, _ = run.trace[-1]
            assert self["x_start"] == (cycle == 0 and reads_x)
            if x_valid and x_ready:
                x_at, x_valid, run.last_beat = x_at + build.n, False, cycle
            if y_valid and y_ready:
                y_at, y_valid, run.last_beat = y_at + build.n, False, cycle
            word = self["wr_data"] if writes else None
            assert waiting in (None, word), "an offered word changed"
            waiting = None if granted else word
            if writes and granted:
                assert self["wr_addr"] == base + len(run.data) // 8
                assert self["wr_mask"] == 2**build.lanes - 1
                run.data += word.to_bytes(8 * build.lanes, "little")
            run.failed |= bool(self["fail"])
            self.drive(clk=1)
            if done:
                assert (x_at, y_at) == (256 * reads_x, 256 * reads_y)
                return run
        assert limit, f"{form.name} did not finish"
        return run
