"""Serve a built site to this machine alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import Any

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000
ANY_FREE_PORT = 0


class QuietHandler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # So that a reload shows the latest build.
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing of each request."""


@contextmanager
def serving(site: Path, port: int = ANY_FREE_PORT) -> Iterator[str]:
    """Serve a folder in the background, and give its address. If `port` is taken, a free one is used."""
    handler = partial(QuietHandler, directory=str(site))
    try:
        server = ThreadingHTTPServer((LOOPBACK, port), handler)
    except OSError:
        server = ThreadingHTTPServer((LOOPBACK, ANY_FREE_PORT), handler)
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/"
        finally:
            server.shutdown()


def serve_until_interrupted(site: Path) -> None:
    with serving(site, USUAL_PORT) as address, suppress(KeyboardInterrupt):
        print(f"Open {address} in a browser. Press Ctrl+C to stop.", flush=True)
        Event().wait()
