"""Messages of plain data over a socket, each preceded by its length."""

import contextlib
import socket
from collections.abc import Callable
from typing import Any

from ..checks.wire import WireError, decode, encode

HEADER_BYTES = 8


class Channel:
    """With a time-out on the socket, `waiting` is called regularly, and may raise to give up."""

    def __init__(self, end: socket.socket, waiting: Callable[[], None] = lambda: None, limit: float = 2**40) -> None:
        self.end, self.waiting, self.limit = end, waiting, limit

    def send(self, message: object) -> None:
        data = encode(message)
        left = memoryview(len(data).to_bytes(HEADER_BYTES) + data)
        while left:
            self.waiting()
            with contextlib.suppress(TimeoutError):
                left = left[self.end.send(left) :]

    def receive(self) -> Any:
        size = int.from_bytes(self._read(HEADER_BYTES))
        if size > self.limit:
            raise WireError("too large")
        return decode(self._read(size))

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            self.waiting()
            with contextlib.suppress(TimeoutError):
                chunk = self.end.recv(min(size - len(data), 2**20))
                if not chunk:
                    raise EOFError
                data += chunk
        return bytes(data)
