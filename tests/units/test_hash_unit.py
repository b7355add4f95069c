"""kumiko_hash against hashlib."""

import hashlib
import random
from itertools import pairwise

import pytest
from command_bench import CommandBench
from pins import Pins, rtl

from kumiko.spec.isa import FUNCTIONS

RATES = {"sha3_256": 17, "sha3_512": 9, "shake128": 21, "shake256": 17}
OUTPUT = 2000
QUICK = [(1, 1, 1, True), (4, 2, 2, True), (2, 1, 1, False)]
SLOW = [(1, 1, 1, False), (1, 2, 2, True), (2, 2, 1, True), (4, 1, 2, True), (4, 2, 1, False)]


class Sponge(CommandBench):
    def __init__(self, build, seed=0, stall=0.0):
        lanes, latency, rounds, buffer = build
        options = {"Lanes": lanes, "Latency": latency, "Rounds": rounds, "SqueezeBuffer": buffer}
        super().__init__(Pins("kumiko_hash", rtl("hash"), **options), lanes, latency, seed, stall)

    def absorb(self, function, message, cuts=(), addr=0, nonce=0):
        """Hashes the message, cut before these lanes; `finish` brings its last `nonce` bytes."""
        size = len(message) - nonce
        self.memory.put(addr, message[:size])
        edges = [*sorted(cuts), size // 8]
        cycles = self.run("hash", mode=FUNCTIONS.index(function), addr=addr, len=edges[0], imm=5)
        pieces = [(start, end - start, 0) for start, end in pairwise(edges)]
        if size % 8:  # the last piece ends inside a lane
            start = pieces.pop()[0] if pieces else edges[0]
            pieces.append((start, edges[-1] + 1 - start, size % 8))
        for start, lanes, partial in pieces:
            cycles += self.run("absorb", addr=addr + start, len=lanes, imm=partial)
        tail = int.from_bytes(message[size:].ljust(2, b"\xa5"), "little")
        return cycles + self.run("finish", mode=nonce, imm=tail)

    def squeeze(self, lanes, addr=OUTPUT):
        before = bytes(self.memory.data)
        self.run("squeeze", addr=addr, len=lanes)
        output = self.memory.get(addr, 8 * lanes)
        assert self.memory.data == before[: 8 * addr] + output + before[8 * (addr + lanes) :]
        return output

    def sample(self, lanes, endless=False):
        output, dut = bytearray(), self.dut

        def consume():
            enough = len(output) >= 8 * lanes
            dut.set(out_ready_i=not (self.memory.stalls() or enough), stop_i=enough)
            if dut.out_valid_o and dut.out_ready_i:
                output.extend(dut.out_data_o.to_bytes(8 * self.lanes, "little"))

        self.cycles = self.run("sample", consume, len=0 if endless else lanes)
        dut.set(stop_i=0)
        return bytes(output)


def expected(function, message, size):
    if function.startswith("sha3"):
        return hashlib.new(function, message).digest()[:size]
    return hashlib.new(function.replace("shake", "shake_"), message).digest(size)


@pytest.fixture(
    params=QUICK + [pytest.param(build, marks=pytest.mark.full) for build in SLOW], ids=str
)
def build(request):
    """Lanes, latency, rounds and the squeeze buffer."""
    return request.param


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_length_around_a_block(build, function):
    sponge, rng = Sponge(build, stall=0.1), random.Random(1)
    rate = 8 * RATES[function]
    for size in (*range(18), *range(rate - 17, rate + 18), 2 * rate - 1, 2 * rate):
        message = rng.randbytes(size)
        sponge.absorb(function, message)
        assert sponge.squeeze(4) == expected(function, message, 32), size


@pytest.mark.parametrize("stall", [0, 0.4])
def test_random_pieces_in_and_out(build, stall):
    sponge, rng = Sponge(build, seed=2, stall=stall), random.Random(3)
    for _ in range(40):
        function, lanes = rng.choice(["shake128", "shake256"]), rng.randrange(50)
        nonce = rng.randrange(3)
        message = rng.randbytes(8 * lanes + (nonce or rng.choice([0, rng.randrange(8)])))
        cuts = [rng.randint(0, lanes) for _ in range(rng.randrange(4))]
        sponge.absorb(function, message, cuts, rng.choice([0, 1, 2, 3, 1501]), nonce)
        stream, at = expected(function, message, 4000), 0
        for _ in range(rng.randrange(6)):
            kind, lanes = rng.choice(["squeeze", "skip", "sample"]), rng.randrange(45)
            if kind == "skip":
                sponge.run("skip", len=lanes)
            elif kind == "squeeze":
                assert sponge.squeeze(lanes, OUTPUT + at % 7) == stream[at : at + 8 * lanes]
            else:
                lanes = lanes // 4 * 4 + 4
                assert sponge.sample(lanes) == stream[at : at + 8 * lanes]
            at += 8 * lanes
        if lanes := 4 * rng.randrange(8):
            assert sponge.sample(lanes, endless=True) == stream[at : at + 8 * lanes]


def test_a_new_hash_abandons_the_last_at_any_point(build):
    sponge = Sponge(build)
    for lanes in (0, 3, 9):
        for wait in range(28):
            sponge.run("hash", mode=FUNCTIONS.index("sha3_512"), len=lanes)
            if lanes == 3:
                sponge.run("absorb", len=1, imm=3)
            if lanes == 0:
                sponge.run("finish")
            sponge.idle(wait)
            message = bytes(range(wait % 3 * 8))
            sponge.absorb("sha3_256", message, addr=100)
            assert sponge.squeeze(4) == hashlib.sha3_256(message).digest()


def test_commands_out_of_order_still_end(build):
    sponge, rng = Sponge(build, stall=0.1), random.Random(4)
    sponge.dut.out_ready_i = 1
    for _ in range(200):
        opcode = rng.choice(["hash", "absorb", "finish", "squeeze", "skip", "sample"])
        lanes = 4 * rng.randint(1, 6) if opcode == "sample" else rng.randrange(24)
        sponge.run(opcode, mode=rng.randrange(3), len=lanes, imm=rng.randrange(8))
    sponge.absorb("sha3_256", b"abc")
    assert sponge.squeeze(4) == hashlib.sha3_256(b"abc").digest()


def test_timing_does_not_depend_on_data(build):
    traces = []
    for message in (bytes(300), random.Random(5).randbytes(300)):
        sponge = Sponge(build, stall=0.2)
        sponge.absorb("shake256", message)
        sponge.squeeze(40)
        traces.append(sponge.memory.trace)
    assert traces[0] == traces[1]


def test_cycles(build):
    lanes, latency, rounds, buffer = build
    sponge, permutation = Sponge(build), 24 // rounds
    beats = -(-17 // lanes)
    assert sponge.absorb("sha3_256", bytes(3 * 136)) == 3 * (beats + permutation) + latency + 1

    cycles = sponge.absorb("shake128", bytes(34), nonce=2)
    assert cycles == 4 // lanes + latency + 1
    sponge.sample(104)  # almost five blocks
    reading = -(-21 // lanes)
    if buffer:
        assert sponge.cycles <= permutation + 4 * max(permutation, reading) + reading + 1
    else:
        assert sponge.cycles <= 5 * (permutation + reading)
