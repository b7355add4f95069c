# SPDX-License-Identifier: Apache-2.0
"""The serial bridge and its host side, with a small RAM in place of the core."""

import os
import random
import tty
from unittest import mock

import minimalmodbus
import pytest
from boards import Cable, bridge_only, serving

from kumiko.board import design, modbus
from kumiko.board.bus import BRIDGE
from kumiko.board.modbus import Link, Refused
from kumiko.errors import LinkError

pytestmark = pytest.mark.xdist_group("bridge")
PRODUCT = 0x400
PATIENT, IMPATIENT = 60, 0.5  # seconds, for a reply that is due and for one that is not


@pytest.fixture(scope="module")
def port():
    with mock.patch.object(design, "core_sources", bridge_only), serving(None) as name:
        yield name


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """A reply that is due may come late on a busy machine."""
    monkeypatch.setattr(modbus, "REPLY_SECONDS", PATIENT)


@pytest.fixture
def link(port):
    link = Link(port)
    link.connect()
    yield link
    link.close()


def test_an_outside_modbus_client_reads_and_writes(port):
    client = minimalmodbus.Instrument(port, 2)
    client.serial.timeout = PATIENT
    with client.serial:
        registers = [random.randrange(1 << 16) for _ in range(122)]
        client.write_registers(6, registers)
        client.address = 1
        assert client.read_registers(8, 120) == registers[2:]
        assert client.read_registers(4, 124)[2:] == registers
        read = client.serial.read  # the client would wait for more than a refusal's five bytes
        client.serial.read = lambda size: read(min(size, 5))
        for ask, complaint in (
            (lambda: client.read_registers(0x4000, 2), "illegal data address"),
            (lambda: client.read_registers(1, 2), "illegal data address"),
            (lambda: client.read_registers(0, 1), "illegal data value"),
            (lambda: client.read_registers(0, 2, functioncode=4), "illegal function"),
        ):
            with pytest.raises(minimalmodbus.IllegalRequestError, match=complaint):
                ask()
        client.address = 4
        client.serial.timeout = IMPATIENT
        with pytest.raises(minimalmodbus.NoResponseError):
            client.read_registers(0, 2)


def test_every_length_and_the_order_of_bytes(link):
    for size in range(4, modbus.FRAME_DATA_BYTES + 1, 4):
        data, address = random.randbytes(size), 4 * random.randrange(190)
        link.write(address, data)
        assert link.read(address, size) == data
    link.write(0, (300 << 16 | 7).to_bytes(4, "little"))
    assert link.read(PRODUCT, 4) == (2100).to_bytes(4, "little")


def test_a_refusal_stops_at_its_word_and_the_link_goes_on(link):
    with pytest.raises(Refused):
        link.write(0x3FC, b"goodbad!")
    with pytest.raises(Refused):
        link.read(BRIDGE + 4, 4)
    assert link.read(0x3FC, 4) == b"good"


def test_the_bridge_counts_cycles_and_resets_the_core(link):
    first, second = (int.from_bytes(link.read(BRIDGE, 4), "little") for _ in range(2))
    assert second - first >= 17 * 40  # a request and a reply, of 40 cycles for each byte
    link.write(0, b"\1\0\1\0")
    link.write(BRIDGE, bytes(4))
    assert link.read(PRODUCT, 4) == bytes(4)


def faults(way, length):
    """Every fault at every byte; the quick suite has one of each kind for each part of a frame."""
    quick = {(0, "lose"), (5, "flip"), (length - 4, "double"), (length - 1, "lose")}
    return [
        pytest.param(way, at, how, marks=[] if (at, how) in quick else [pytest.mark.full])
        for at in range(length)
        for how in ("lose", "flip", "double")
        if (at, how) != (length - 1, "double")  # that frame is whole; the extra byte hits the next
    ]


@pytest.mark.parametrize(("way", "at", "how"), [*faults("out", 17), *faults("back", 13)])
def test_a_spoiled_frame_gives_an_error_and_changes_nothing(port, tmp_path, way, at, how):
    cable = Cable(port, tmp_path / "tty")
    link = Link(str(cable.port))
    try:
        link.connect()
        link.write(0, b"the same")
        cable.spoil(way, at, how)
        link._serial.timeout = IMPATIENT
        with pytest.raises(LinkError, match="check the cable"):
            link.write(0, b"an other") if way == "out" else link.read(0, 8)
        link.connect()
        assert link.read(0, 8) == b"the same"
    finally:
        link.close()
        cable.pull()


def test_a_late_reply_is_not_taken_for_the_next(link):
    link.write(0, b"old!new!")
    link._serial.write(modbus.with_crc(bytes([1, 3, 0, 0, 0, 2])))  # as if Ctrl-C came just after
    link.close()
    link.connect()
    assert link.read(4, 4) == b"new!"


@pytest.mark.parametrize(
    "request_",
    ["0f 0000 000a 02 cd01", "11", "2b 0e 01 00", "06 0000 0001", "07", "41" + "5a" * 250],
    ids=lambda text: f"function {int(text[:2], 16)}",
)
def test_an_unknown_function_of_any_length_gets_exception_1(link, request_):
    frame = bytes.fromhex("01" + request_)
    link.write(0, b"the same")
    link._serial.write(modbus.with_crc(frame))
    assert link._serial.read(5) == modbus.with_crc(bytes([1, frame[1] | 0x80, 1]))
    assert link.read(0, 8) == b"the same"


def test_an_unknown_function_with_a_bad_crc_gets_no_reply(link):
    link._serial.write(bytes.fromhex("01 11 c02d"))
    link._serial.timeout = IMPATIENT
    assert link._serial.read(1) == b""
    link._serial.timeout = PATIENT
    assert link.read(BRIDGE, 4)


def test_the_end_of_an_overlong_frame_is_no_request(link):
    """The bridge counts bytes in 9 bits, and must not start again when those run over."""
    link.write(0, b"the same")
    write = modbus.with_crc(bytes.fromhex("01 10 0000 0004 08") + b"an other")
    link._serial.write(bytes.fromhex("01 41") + bytes(510) + write)
    link._serial.timeout = IMPATIENT
    assert link._serial.read(1) == b""
    link._serial.timeout = PATIENT
    assert link.read(0, 8) == b"the same"


def test_the_host_never_sends_ctrl_x_ctrl_c(port, tmp_path):
    """Not in data, an address or a CRC, and not from one frame into the next."""

    def data_for(ending):
        tries = (number.to_bytes(4) for number in range(1 << 20))
        header = bytes.fromhex("01 10 0000 0002 04")
        return next(data for data in tries if modbus.with_crc(header + data).endswith(ending))

    mixed = [bytes(random.choices(b"\x18\x03\x00\xfe", k=240)) for _ in range(4)]
    cable = Cable(port, tmp_path / "tty")
    link = Link(str(cable.port))
    try:
        link.connect()
        for data in (*mixed, data_for(b"\x18\x03"), data_for(b"\x18")):
            link.write(0, data)
            link.read(BRIDGE, 4)  # a frame that begins with 03
            assert link.read(0, len(data)) == data
        with pytest.raises(Refused):
            link.read(2 * 0x1803, 4)
    finally:
        link.close()
        cable.pull()
    assert b"\x18" in cable.sent and b"\x18\x03" not in cable.sent


def test_a_plain_frame_may_hold_any_bytes(link):
    data = b"\x18\x03\x18\x00\xfe\x18\x18\x03"
    link._serial.write(modbus.with_crc(bytes.fromhex("01 10 0000 0004 08") + data))
    assert len(link._serial.read(8)) == 8
    assert link.read(0, 8) == data


def test_wrong_ports(tmp_path, monkeypatch):
    monkeypatch.setattr(modbus, "GREETING_SECONDS", 0.05)
    file = tmp_path / "notes.txt"
    file.write_text("mine")
    ours, silent = os.openpty()
    tty.setraw(silent)
    for port, complaint in (
        (tmp_path / "ttyUSB9", "No such file"),
        (file, "no serial port"),
        (os.ttyname(silent), "no Kumiko board answers"),
    ):
        with pytest.raises(LinkError, match=complaint):
            Link(str(port)).connect()
    assert file.read_text() == "mine"
    os.close(ours)
    os.close(silent)
