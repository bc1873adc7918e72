"""Serve a built site to this machine alone."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000
ANY_FREE_PORT = 0


class QuietHandler(SimpleHTTPRequestHandler):
    # Browsers insist on these types, and on Windows the registry may give others.
    extensions_map = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # So that a reload shows the latest build.
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing of each request."""


class Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is taken.


@contextmanager
def serving(site: Path, port: int = ANY_FREE_PORT) -> Iterator[str]:
    """Serve a folder in the background, and give its address. If `port` is taken, a free one is used."""
    handler = partial(QuietHandler, directory=str(site))
    try:
        server = Server((LOOPBACK, port), handler)
    except OSError:
        server = Server((LOOPBACK, ANY_FREE_PORT), handler)
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/"
        finally:
            server.shutdown()


def serve_until_interrupted(site: Path) -> None:
    with serving(site, USUAL_PORT) as address, suppress(KeyboardInterrupt):
        print(f"Open {address} in a browser. Press Ctrl+C to stop.", flush=True)
        while True:
            time.sleep(1)  # On Windows, Ctrl+C does not end a wait for an event.
