"""The marking page's server. It listens on the loopback address, and answers only requests that carry its token."""

import json
import logging
import secrets
import socket
from typing import Any

import msgspec
import waitress
from flask import Flask, Response, abort, redirect, request
from werkzeug.exceptions import HTTPException

from ..model.errors import LensesError
from ..model.limits import MB
from ..model.marking import Action
from .desk import Desk
from .document import marking_page
from .publishing import Publisher
from .work import Work

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642  # a browser keeps unsent marks by port, so a server that is started again should get the same one
ANY_FREE_PORT = 0
LARGEST_REQUEST = 64 * MB
NO_TOKEN = "This page needs its token. Open the whole address that `lenses mark` printed."
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page itself carries the rest of its policy
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Exchange(msgspec.Struct):
    actions: list[Action] = []
    cursor: str = ""


class Server:
    """It is listening from when it is made, and answers from when it is `run`."""

    def __init__(self, desk: Desk, publisher: Publisher, marker: str, port: int | None = None) -> None:
        self.desk = desk
        self.publisher = publisher
        self.marker = marker
        self._token = secrets.token_urlsafe()
        self._ticket: str | None = secrets.token_urlsafe()
        self._socket = _listening(port)
        origin = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}"
        self.address = f"{origin}/?token={self._token}"
        # Other users of a machine can read a browser's command line, so the address on it works only once.
        self.address_for_one_use = f"{origin}/?ticket={self._ticket}"

    def run(self) -> None:
        """Answer requests until Ctrl+C."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        waitress.create_server(self._app(), sockets=[self._socket], max_request_body_size=LARGEST_REQUEST).run()

    def _app(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]  # another site's name could be made to lead here
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_error_handler(HTTPException, lambda error: _plain(error.description, error.code))
        app.register_error_handler(msgspec.DecodeError, lambda error: _plain(f"That cannot be saved: {error}", 400))
        app.register_error_handler(LensesError, lambda error: _plain(str(error), 503))
        app.get("/")(self._page)
        app.get("/api/outline")(self._outline)
        app.post("/api/exchange")(self._exchange)
        app.get("/api/history")(self._history)
        app.get("/api/answer")(self._answer)
        app.get("/api/notebook")(self._notebook)
        app.get("/api/evidence")(self._evidence)
        return app

    def _admit(self) -> Any:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Requests from other pages are refused.")
        if self._ticket and _same(request.args.get("ticket", ""), self._ticket):
            self._ticket = None
            return redirect(self.address)
        # No cookie is used, since a browser would send it along with any other page's requests.
        offered = request.args.get("token") if request.path == "/" else request.headers.get("X-Token")
        if not _same(offered or "", self._token):
            abort(403, NO_TOKEN)
        return None

    def _page(self) -> Response:
        return Response(marking_page(self.desk, self.marker), mimetype="text/html")

    def _outline(self) -> Response:
        return _json(self.desk.outline())

    def _exchange(self) -> Response:
        asked = msgspec.json.decode(request.get_data(), type=_Exchange)
        reply = self.desk.exchange(asked.actions, asked.cursor)
        if asked.actions or (asked.cursor and reply["marks"]):
            self.publisher.marks_changed()
        if self.publisher.problem:
            reply["notices"].append(self.publisher.problem)
        return _json(reply)

    def _history(self) -> Response:
        return _json(self.desk.history(request.args.get("most", default=0, type=int)))

    def _answer(self) -> Response:
        return _json(self.desk.answer(self._work(), request.args["question"], request.args.get("since")))

    def _notebook(self) -> Response:
        return _json(self._work().notebook())

    def _evidence(self) -> Response:
        return _json(self._work().evidence())

    def _work(self) -> Work:
        alias = request.args["student"]
        if alias not in self.desk.roster.students:
            abort(404, "This student is no longer in the gradebook.")
        return self.desk.work(alias, with_names=request.args.get("names") == "true")


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            raise LensesError(f"Port {port} cannot be used: {error.strerror}. Choose another.") from error
        return socket.create_server((LOOPBACK, ANY_FREE_PORT))


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())


def _json(value: object) -> Response:
    # msgspec's own JSON refuses the broken characters that a student's text can hold.
    return Response(json.dumps(msgspec.to_builtins(value, enc_hook=str)), mimetype="application/json")


def _plain(text: str | None, status: int | None) -> Response:
    return Response(text, status, mimetype="text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
