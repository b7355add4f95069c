# SPDX-License-Identifier: Apache-2.0
"""HASH: the one sponge, on hashlib."""

import hashlib

from kumiko.model.faults import need

_XOFS = {"shake128": hashlib.shake_128, "shake256": hashlib.shake_256}


class Sponge:
    def __init__(self) -> None:
        self._function = ""
        self._message = bytearray()
        self._output = b""
        self._position = 0

    def start(self, function: str) -> None:
        self._function, self._message = function, bytearray()

    def absorb(self, data: bytes) -> None:
        need(len(self._message) % 8 == 0 or not data, "only the last piece may end inside a lane")
        self._message += data

    def finish(self, suffix: bytes) -> None:
        self.absorb(suffix)
        self._output, self._position = b"", 0

    def squeeze(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._output):
            if self._function in _XOFS:
                self._output = _XOFS[self._function](self._message).digest(2 * self._position + 256)
            else:
                self._output = hashlib.new(self._function, self._message).digest()
        need(self._position <= len(self._output), f"this reads past the end of a {self._function}")
        return self._output[start : self._position]
