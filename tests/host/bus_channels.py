# SPDX-License-Identifier: Apache-2.0
"""cocotb tests of a top under cocotbext-axi's managers; test_bus_channels.py runs them."""

import itertools
import logging
import random
from types import SimpleNamespace

import cocotb
from bus_jobs import Job, hash_job, jobs, noise, padded
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import ApbBus, ApbMaster, AxiLiteBus, AxiLiteMaster, AxiResp

from kumiko.spec.registers import (
    MAGIC,
    WINDOW_BYTES,
    Control,
    Error,
    IrqEnable,
    Register,
    Status,
    Window,
)

ALG = "LightSaber"
IS_AXI = cocotb.top._name == "kumiko_axil"
bounded = cocotb.test(timeout_time=1, timeout_unit="ms")  # 100,000 cycles: a hang is a failure


def pauses(mean: float):
    """Stretches of stalling and of running, of random lengths."""
    for stalled in itertools.cycle((False, True)):
        yield from [stalled] * (int(random.expovariate(1 / mean)) + (not stalled))


class Manager:
    def __init__(self, dut) -> None:
        self.dut = dut
        # The managers look for the signals under their standard names.
        ports = {h._name[:-2]: h for h in dut if h._name.startswith("s_")}
        top = SimpleNamespace(_name=dut._name, _log=dut._log, **ports)
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        reset = dut.clk_i, dut.rst_ni, False
        if IS_AXI:
            self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(top, "s_axil"), *reset)
            w, r = self.bus.write_if, self.bus.read_if
            self.channels = [w.aw_channel, w.w_channel, w.b_channel, r.ar_channel, r.r_channel]
            self.step = len(dut.s_axil_wstrb_i)
            cocotb.start_soon(self.watch("b", "bresp"))
            cocotb.start_soon(self.watch("r", "rresp", "rdata"))
        else:
            self.bus = ApbMaster(ApbBus.from_prefix(top, "s_apb"), *reset)
            self.channels, self.step = [self.bus], len(dut.s_apb_pstrb_i)

    @classmethod
    async def start(cls, dut, stalls=()) -> "Manager":
        Clock(dut.clk_i, 10, "ns").start()
        dut.rst_ni.value = 0
        self = cls(dut)
        await ClockCycles(dut.clk_i, 2)
        dut.rst_ni.value = 1
        while Status.BUSY.of(await self.word(Register.STATUS)):
            await ClockCycles(dut.clk_i, 200)
        for channel, mean in zip(self.channels, stalls, strict=False):
            if mean:
                channel.set_pause_generator(pauses(mean))
        await self.write(Register.IRQ_ENABLE, IrqEnable.ATTENTION())
        return self

    async def watch(self, channel: str, *payload: str) -> None:
        """A response on offer must stay put until it is taken."""
        valid = self.dut[f"s_axil_{channel}valid_o"]
        ready = self.dut[f"s_axil_{channel}ready_i"]
        signals = [valid, *(self.dut[f"s_axil_{name}_o"] for name in payload)]
        while True:
            await RisingEdge(valid)
            stalled = None
            while True:
                await RisingEdge(self.dut.clk_i)
                now = [signal.value for signal in signals]
                assert stalled in (None, now) or not self.dut.rst_ni.value
                if not valid.value:
                    break
                stalled = None if ready.value else now

    async def write(self, address: int, data: bytes | int, expected=AxiResp.OKAY) -> None:
        data = data.to_bytes(4, "little") if isinstance(data, int) else data
        assert (await self.bus.write(address, data)).resp == expected, hex(address)

    async def read(self, address: int, size: int, expected=AxiResp.OKAY) -> bytes:
        answer = await self.bus.read(address, size)
        assert answer.resp == expected, hex(address)
        return answer.data

    async def word(self, address: int) -> int:
        return int.from_bytes(await self.read(address, 4), "little")

    async def launch(self, job: Job) -> None:
        for window, data in job.inputs.items():
            await self.write(window, padded(data))
        await self.write(Register.PIECE, job.piece)
        await self.write(Register.COMMAND, job.command)

    async def finish(self, job: Job) -> int:
        await ClockCycles(self.dut.clk_i, 1)
        if not self.dut.irq_o.value:
            await RisingEdge(self.dut.irq_o)
        assert await self.word(Register.STATUS) == Status.DONE() | Status.VALID()
        for window, data in job.results.items():
            assert await self.read(window, len(data)) == data
        return await self.word(Register.CYCLES)

    async def pester(self, going: list[bool]) -> None:
        """Accesses whose answers are the same in every state, from a second thread of the host."""
        while going:
            window = random.choice(list(Window))
            past, kind = window + WINDOW_BYTES[window], random.randrange(5)
            if kind == 0:
                assert await self.word(Register.ID) == MAGIC
            elif kind == 1:
                assert not any(await self.read(past, 16, AxiResp.SLVERR))
            elif kind == 2:
                await self.write(past, noise(16), AxiResp.SLVERR)
            elif kind == 3:
                place = random.choice([*Register, *Window]) + random.randrange(self.step)
                await self.write(place, b"\xff", AxiResp.SLVERR)
            else:
                assert not any(await self.read(Window.COINS, 32, AxiResp.SLVERR))


# The mean length of a stall on AW, W, B, AR and R; APB has the first only.
STALLS = [(0, 0, 0, 0, 0), (2, 2, 2, 2, 2), (8, 0, 1, 0, 8), (0, 8, 8, 8, 0)]


@bounded
@cocotb.parametrize(stalls=STALLS if IS_AXI else STALLS[:2])
async def operations_among_bad_accesses(dut, stalls):
    host, going = await Manager.start(dut, stalls), [True]
    others = [cocotb.start_soon(host.pester(going)) for _ in range(2)]
    for job in (hash_job(301, 299), jobs(ALG)["encaps"]):
        await host.launch(job)
        await host.finish(job)
    going.clear()
    for task in others:
        await task


@bounded
async def writes_while_busy(dut):
    host, job = await Manager.start(dut, STALLS[1]), jobs(ALG)["decaps"]
    await host.launch(job)
    cycles = await host.finish(job)
    await host.launch(job)
    closed = {*Register, *Window} - {Register.CONTROL, Register.EVENTS, Register.IRQ_ENABLE}
    writes = [cocotb.start_soon(host.write(place, noise(4), AxiResp.SLVERR)) for place in closed]
    for task in writes:
        await task
    assert await host.finish(job) == cycles


@cocotb.skipif(not IS_AXI, reason="APB has one channel")
@bounded
async def a_stalled_channel_holds_up_no_other(dut):
    host, job = await Manager.start(dut), hash_job()
    aw, w, b, _, r = host.channels
    await host.launch(job)
    await host.finish(job)
    for stalled in (aw, w, b):
        stalled.pause = True
        writes = cocotb.start_soon(host.write(Window.SHARED, bytes(32), AxiResp.SLVERR))
        await ClockCycles(dut.clk_i, 30)
        await host.finish(job)
        assert not writes.done()
        stalled.pause = False
        await writes

    # Reads that were answered before a zeroize arrive as they were; later ones are refused.
    r.pause = True
    reads = cocotb.start_soon(host.read(Window.DIGEST, 96, AxiResp.SLVERR))
    await ClockCycles(dut.clk_i, 30)
    await host.write(Register.CONTROL, Control.ZEROIZE())
    await RisingEdge(dut.irq_o)
    r.pause = False
    early = (await reads).rstrip(b"\0")
    queued = 5 + int(cocotb.plusargs["ram_register"])  # two more than a read's latency
    assert early == job.results[Window.DIGEST][: queued * host.step].rstrip(b"\0")
    assert await host.word(Register.STATUS) == Status.DONE() | Status.ERROR(Error.ZEROIZED)


@cocotb.skipif(not IS_AXI, reason="APB has one channel")
@bounded
async def a_stream_of_reads_cannot_starve_an_abort(dut):
    host = await Manager.start(dut)
    reads = cocotb.start_soon(host.read(Window.KEM_SECRET, 3168, AxiResp.SLVERR))
    await ClockCycles(dut.clk_i, 20)
    await host.write(Register.CONTROL, Control.ABORT())
    assert not reads.done()
    await reads
