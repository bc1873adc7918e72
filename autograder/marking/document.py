"""The marking page as one HTML document, which is the same whether it is served or sent to a marker."""

import base64
import secrets
from importlib.resources import files
from typing import Any

import msgspec
from jinja2 import ChoiceLoader, PackageLoader

from ..model.digests import digest_of
from ..reports.pages import TEMPLATES
from .desk import Desk

# The page shows cells with the styles that feedback has for them.
PAGE_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader(__package__, "page"), PackageLoader("autograder.reports")])
)
PAGE_TEMPLATES.policies = TEMPLATES.policies | {"json.dumps_kwargs": {}}  # unsorted, as a rubric has an order
# Only the scripts that carry the nonce can run, and they can reach only the page's own server, if it has one.
POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; "
    "connect-src {server}; base-uri 'none'; form-action 'none'"
)


def marking_page(desk: Desk, marker: str, share: dict[str, Any] | None = None) -> bytes:
    """With a `share` the page holds all its data and needs no server."""
    nonce = secrets.token_urlsafe()
    start = {"assignment": desk.name, "course": course_mark(desk), "marker": marker, "share": share}
    html = PAGE_TEMPLATES.get_template("marking.html").render(
        assignment=desk.name,
        nonce=nonce,
        policy=POLICY.format(nonce=nonce, server="'none'" if share else "'self'"),
        import_map={"imports": _modules()},
        start=msgspec.to_builtins(start, enc_hook=str),
    )
    return html.encode(errors="replace")


def course_mark(desk: Desk) -> str:
    """Tells this assignment of this course from any other, and gives nothing away."""
    return digest_of("marking", desk.name, desk.roster.alias(""))[:16]


def _modules() -> dict[str, str]:
    """Each script as a data: address, so that one file holds them all and they still import one another by name."""
    scripts = [path for path in (files(__package__) / "page").iterdir() if path.name.endswith(".js")]
    return {
        path.name: "data:text/javascript;base64," + base64.b64encode(path.read_bytes()).decode() for path in scripts
    }
