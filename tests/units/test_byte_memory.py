# SPDX-License-Identifier: Apache-2.0
"""kumiko_byte_memory with each option, at every address."""

import itertools
import random
from collections import deque

import pytest
from command_bench import LANES_IN_MEMORY
from pins import Pins, join, rtl, split

from kumiko.spec.options import OPTIONS
from kumiko.spec.profiles import PRESETS

NAMES = ("Lanes", "Ports", "RamWidth", "Split", "Register", "First", "Size")
CLIENTS = 3
WIPE_WRITE, WIPE_READ = 1 << 13, 1 << 12

# Every value of every option, and ranges that start and end anywhere.
QUICK = [(1, 1, 64, 4, 1, 0, 1024), (2, 2, 32, 1, 0, 787, 1753), (4, 2, 16, 2, 0, 0, 1021)]
_PRESETS = {
    (c.data_width // 64, c.ram_ports, c.ram_width, c.ram_split, int(c.ram_register), 0, 1024)
    for c in PRESETS.values()
}
_SHAPES = itertools.product(
    (1, 2, 4), *(OPTIONS[name].choices for name in ("ram_ports", "ram_width", "ram_split"))
)
SLOW = sorted(_PRESETS - set(QUICK))
SLOW += [(*shape, n % 2, 0, 2540) for n, shape in enumerate(_SHAPES)]


class Memory:
    """Compares the RTL with a dictionary in every cycle."""

    def __init__(self, build):
        options = dict(zip(NAMES, build, strict=True))
        sources = rtl("prim", "memory")
        self.dut = Pins("kumiko_byte_memory", sources, Readers=CLIENTS, Writers=CLIENTS, **options)
        self.lanes, self.ports, self.register = build[0], build[1], build[4]
        self.held = range(options["First"], options["First"] + options["Size"])
        self.wipe()

    def wipe(self):
        self.dut.set(flush_i=1, rd_req_i=0, wr_req_i=0)
        for step in (*(WIPE_WRITE | addr for addr in range(len(self.held))), WIPE_READ):
            self.dut.wipe_i = step
            self.dut.tick()
        self.dut.set(wipe_i=0, flush_i=0)
        self.contents = dict.fromkeys(self.held, 0)
        self.replies = deque([(0, None)] * (2 + self.register))

    def covered(self, addr):
        return [(addr + lane) % LANES_IN_MEMORY for lane in range(self.lanes)]

    def cycle(self, reads=None, writes=None):
        """Requests by client: an address to read; an address, a mask and data to write."""
        dut, reads, writes = self.dut, reads or {}, writes or {}
        addrs, masks, data = zip(*(writes.get(c, (5, 1, 1)) for c in range(CLIENTS)), strict=True)
        dut.set(
            rd_req_i=sum(1 << client for client in reads),
            rd_addr_i=join(12, (reads.get(client, 9) for client in range(CLIENTS))),
            wr_req_i=sum(1 << client for client in writes),
            wr_addr_i=join(12, addrs),
            wr_mask_i=join(self.lanes, masks),
            wr_data_i=join(64 * self.lanes, data),
        )
        valid, reply = self.replies.popleft()
        assert dut.rd_valid_o == valid
        assert split(64, self.lanes, dut.rd_data_o) == (reply or [0] * self.lanes)

        grant, reply = 0, None
        if reads and not (writes and self.ports == 1):
            grant = 1 << min(reads)
            reply = [self.contents.get(addr, 0) for addr in self.covered(reads[min(reads)])]
        assert (dut.rd_gnt_o, dut.wr_gnt_o) == (grant, 1 << min(writes) if writes else 0)
        self.replies.append((grant, reply))
        if writes:
            start, mask, data = writes[min(writes)]
            for lane, addr in enumerate(self.covered(start)):
                if mask >> lane & 1 and addr in self.held:
                    self.contents[addr] = data >> 64 * lane & (1 << 64) - 1
        dut.tick()

    def read_all(self):
        for addr in range(LANES_IN_MEMORY + 2):
            self.cycle(reads={addr % CLIENTS: addr % LANES_IN_MEMORY})


@pytest.fixture(
    params=QUICK + [pytest.param(build, marks=pytest.mark.full) for build in SLOW], ids=str
)
def memory(request):
    return Memory(request.param)


def test_every_address_holds_its_own_word_until_a_wipe(memory):
    rng, lanes = random.Random(1), memory.lanes
    for addr in rng.sample(range(LANES_IN_MEMORY), LANES_IN_MEMORY):
        memory.cycle(writes={addr % CLIENTS: (addr, 2**lanes - 1, rng.getrandbits(64 * lanes))})
    assert len(set(memory.contents.values())) == len(memory.held)
    memory.read_all()
    memory.wipe()
    memory.read_all()


def test_clients_that_compete(memory):
    rng, lanes = random.Random(2), memory.lanes

    def addr():  # crowded around both ends of the range
        return (rng.choice([memory.held.start, memory.held.stop]) + rng.randint(-8, 8)) % 4096

    for _ in range(3000):
        readers, writers = ([c for c in range(CLIENTS) if rng.random() < 0.3] for _ in range(2))
        writes = {c: (addr(), rng.getrandbits(lanes), rng.getrandbits(64 * lanes)) for c in writers}
        memory.cycle({client: addr() for client in readers}, writes)
