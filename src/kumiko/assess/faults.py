# SPDX-License-Identifier: Apache-2.0
"""Campaigns of single faults: each run flips one bit in one cycle, or skips one instruction.

Every run starts from the same state and is compared with a clean one. docs/security.md says how
the runs are sorted.
"""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from kumiko import __version__
from kumiko.assess import inputs
from kumiko.assess.crew import Crew
from kumiko.assess.datapath import holds_data
from kumiko.assess.probe import Action, Hung, Model, Probe
from kumiko.assess.storage import Signal
from kumiko.core import Core
from kumiko.errors import InputError, KumikoError
from kumiko.spec.schemes import Kem, MlKem, Scheme, Signature

VERSION = 1  # of the report
KINDS = ("control", "skip", "data", "ram")
CONTROL_KINDS = ("control", "skip")
OUTCOMES = ("unchanged", "alarm", "harmless", "dangerous")

_PATIENCE = {"sign": 60}  # times the clean run's cycles; a fault may cost further attempts
_USUAL_PATIENCE = 4
_GRACE = 20_000  # cycles more, for transfers and for a watchdog
_ROUND = 8  # runs for each simulation between two looks at Ctrl-C
_LANE = 8  # bytes; a result that holds so much of a secret gives it away


@dataclass(frozen=True)
class Campaign:
    alg: str
    operation: str
    runs: int
    seed: int = 1
    kinds: Sequence[str] = KINDS

    def check(self) -> None:
        if self.runs < 1:
            raise InputError("a campaign takes at least one run")
        if not self.kinds or not set(self.kinds) <= set(KINDS):
            raise InputError(f"the kinds of fault are {', '.join(KINDS)}")


@dataclass(frozen=True)
class Case:
    """One input. `danger` says why a result that differs from the clean one is dangerous."""

    action: Action
    danger: Callable[[Any], str | None]


@dataclass(frozen=True)
class Fault:
    kind: str
    signal: Signal
    bit: int
    cycle: int
    case: int


def run(model: Model, campaign: Campaign, jobs: int = 1) -> dict[str, Any]:
    """The report."""
    campaign.check()
    with Crew(model, jobs) as crew:
        bench = Bench(crew, campaign.alg, campaign.operation, campaign.seed)
        faults = list(itertools.islice(bench.faults(campaign.kinds), campaign.runs))
        results: list[tuple[str, str]] = []
        with tqdm(desc="Faults", total=len(faults), leave=False, unit=" runs", disable=None) as bar:
            while batch := faults[len(results) :][: _ROUND * jobs]:
                results += crew.map(bench.inject, batch)
                bar.update(len(batch))
                if crew.interrupted:
                    raise KeyboardInterrupt

    counts = Counter((fault.kind, end) for fault, (end, _) in zip(faults, results, strict=True))
    return {
        "version": VERSION,
        "kumiko": __version__,
        "options": asdict(model.config),
        "alg": bench.scheme.name,
        "operation": bench.operation,
        "runs": campaign.runs,
        "seed": campaign.seed,
        "cycles": bench.cycles,
        **{end: sum(counts[kind, end] for kind in KINDS) for end in OUTCOMES},
        "dangerous_in_control": sum(counts[kind, "dangerous"] for kind in CONTROL_KINDS),
        "kinds": {
            kind: {"targets": bench.targets(kind)} | {end: counts[kind, end] for end in OUTCOMES}
            for kind in KINDS
            if kind in campaign.kinds
        },
        "dangers": [
            {"kind": f.kind, "signal": f.signal.path, "bit": f.bit, "cycle": f.cycle, "why": why}
            for f, (end, why) in zip(faults, results, strict=True)
            if end == "dangerous"
        ],
    }


class Bench:
    """The clean runs of one operation, and the faults that can strike it."""

    def __init__(self, crew: Crew, alg: str, operation: str, seed: int) -> None:
        probe, self._rng = crew.probes[0], random.Random(seed)
        found, self._seed = probe.model.storage, seed
        self.scheme, self.operation = inputs.subject(probe.core, alg, operation)
        maker = inputs.maker(probe.core, self.scheme)
        self.cases = _cases(maker, self.scheme, self.operation, self._rng)
        self._state = (*found.registers, *found.rams)
        self._signals = {
            "control": [each for each in found.registers if not holds_data(each)],
            "data": [each for each in found.registers if holds_data(each)],
            "ram": list(found.rams),
        }
        probe.core.reset()
        self._start = [bytes(probe.memory(signal)) for signal in self._state]
        self._memories = {each: list(map(each.memory, self._state)) for each in crew.probes}

        self._clean = []
        for case in self.cases:
            self._rewind(probe)
            self._clean.append(case.action(probe.core))
        self.cycles = probe.core.cycles
        fetch = {e.name: e for e in found.registers if ".u_core.u_sequencer.u_fetch." in e.path}
        self._offered = fetch["valid_o"]
        self._instructions = self._find_instructions(probe, fetch["next_pc_o"])

    def targets(self, kind: str) -> int:
        """How many bits, or instructions, the faults of a kind choose from."""
        if kind == "skip":
            return len(self._instructions)
        return sum(signal.bits for signal in self._signals[kind])

    def faults(self, kinds: Sequence[str]) -> Iterator[Fault]:
        """The kinds take turns. Each strikes all its targets before it strikes one again."""
        streams = [self._faults_of(kind) for kind in KINDS if kind in kinds]
        return itertools.chain.from_iterable(zip(*streams, strict=True))

    def inject(self, probe: Probe, fault: Fault) -> tuple[str, str]:
        """The run's outcome, and why if it is dangerous."""

        def strike() -> None:
            probe.pins.run(fault.cycle)
            probe.flip(fault.signal, fault.bit)

        case = self.cases[fault.case]
        self._rewind(probe)
        patience = self.cycles * _PATIENCE.get(self.operation, _USUAL_PATIENCE)
        probe.pins.deadline = probe.pins.now + patience + _GRACE
        try:
            result = probe.during(case.action, strike)
        except Hung:
            return "dangerous", "a hang"
        except KumikoError:
            return "alarm", ""
        finally:
            probe.pins.deadline = None
        if result == self._clean[fault.case]:
            return "unchanged", ""
        why = case.danger(result)
        return ("dangerous", why) if why else ("harmless", "")

    def _rewind(self, probe: Probe) -> None:
        for memory, content in zip(self._memories[probe], self._start, strict=True):
            memory[:] = content
        probe.mask_with(random.Random(self._seed))

    def _find_instructions(self, probe: Probe, address: Signal) -> list[list[int]]:
        """For each instruction that the first case runs, the cycles in which it comes on offer."""
        cycles: dict[int, list[int]] = {}

        def watch() -> None:
            rows = probe.watch(probe.words([self._offered, address]), self.cycles).tolist()
            for cycle, (before, now) in enumerate(itertools.pairwise(rows), 1):
                if now[0] and now != before:
                    cycles.setdefault(now[1], []).append(cycle)

        self._rewind(probe)
        probe.observe(self.cases[0].action, watch)
        return list(cycles.values())

    def _faults_of(self, kind: str) -> Iterator[Fault]:
        rng = random.Random(self._rng.getrandbits(64))
        if kind == "skip":  # an instruction that is no longer on offer is never carried out
            choices = [(self._offered, 0, cycles) for cycles in self._instructions]
        else:
            anytime: Any = range(self.cycles)
            choices = [(s, bit, anytime) for s in self._signals[kind] for bit in range(s.bits)]
        while True:
            rng.shuffle(choices)
            for signal, bit, cycles in choices:
                yield Fault(kind, signal, bit, rng.choice(cycles), rng.randrange(len(self.cases)))


def _cases(core: Core, scheme: Scheme, operation: str, rng: random.Random) -> list[Case]:
    alg, seed = scheme.name, rng.randbytes(scheme.keygen_coins)
    if operation == "keygen":
        return [Case(lambda core: core.keygen(alg, seed), lambda _: "a faulty key pair")]
    pk, sk = inputs.key_pair(core, scheme, seed)
    if not isinstance(scheme, Signature):
        m = rng.randbytes(scheme.encaps_coins)
        if operation == "decaps":
            return _invalid_ciphertexts(scheme, sk, m, *core.encaps(alg, pk, m))
        return [Case(lambda core: core.encaps(alg, pk, m), lambda _: "a faulty encapsulation")]

    coins = inputs.quick_coins(core, scheme, sk, rng)

    def sign(core: Core) -> bytes:
        return core.sign(alg, sk, inputs.MESSAGE, coins=coins)

    if operation == "sign":
        return [Case(sign, lambda _: "a faulty signature")]
    signature = sign(core)
    return [Case(lambda core: core.verify(alg, pk, b"other", signature), lambda _: "a forgery")]


def _invalid_ciphertexts(scheme: Kem, sk: bytes, m: bytes, ct: bytes, key: bytes) -> list[Case]:
    """Each differs from `ct` in the lowest bit of one coefficient, so it still decrypts to m."""
    rank, bits = (scheme.k, scheme.du) if isinstance(scheme, MlKem) else (scheme.rank, scheme.ep)
    secrets = {
        "the true key": key,
        "the message": m,
        "the secret key": sk[: -scheme.pk_bytes - 64] + sk[-32:],
    }

    def danger(result: bytes) -> str | None:
        for lane in (result[at : at + _LANE] for at in range(0, len(result), _LANE)):
            for name, secret in secrets.items():
                if any(lane) and lane in secret:
                    return f"{name} for an invalid ciphertext"
        return None

    def case(at: int) -> Case:
        invalid = ct[:at] + bytes([ct[at] ^ 1]) + ct[at + 1 :]
        return Case(lambda core: core.decaps(scheme.name, sk, invalid), danger)

    return [case(32 * bits * polynomial) for polynomial in range(rank + 1)]
