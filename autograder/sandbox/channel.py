"""Messages of plain data over a socket, each preceded by its length."""

import contextlib
import math
import socket
from collections.abc import Callable
from typing import Any

from ..checks.wire import WireError, decode, encode
from ..model.limits import MB

HEADER_BYTES = 8


class Channel:
    """With a time-out on the socket, `while_waiting` is called regularly, and may raise to give up."""

    def __init__(self, end: socket.socket, most_bytes: float = math.inf) -> None:
        self.end = end
        self.most_bytes = most_bytes
        self.while_waiting: Callable[[], None] = lambda: None

    def send(self, message: object) -> None:
        data = encode(message)
        left = memoryview(len(data).to_bytes(HEADER_BYTES) + data)
        while left:
            self.while_waiting()
            with contextlib.suppress(TimeoutError):
                sent = self.end.send(left)
                left = left[sent:]

    def receive(self) -> Any:
        size = int.from_bytes(self._read(HEADER_BYTES))
        if size > self.most_bytes:
            raise WireError("too large")
        return decode(self._read(size))

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            self.while_waiting()
            with contextlib.suppress(TimeoutError):
                chunk = self.end.recv(min(size - len(data), MB))
                if not chunk:
                    raise EOFError
                data += chunk
        return bytes(data)
