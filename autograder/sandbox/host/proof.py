"""Before a batch, a real sandbox shows that it is shut in.

An attempt can fail for reasons that prove nothing, such as a wrong path. So the grader must succeed with the same code
on the same targets, the sandbox must succeed with it on what is its own, and only a refusal of permission counts.
"""

import inspect
import os
import socket
import tempfile
from pathlib import Path

from ...checks.calls import Call
from ...model.limits import Limits
from .. import probes
from ..policy import Policy
from .process import IsolationError
from .session import Session
from .template import Conditions, Templates

FORBIDDEN = {
    "read": "read a file outside its folder",
    "write": "write to a file outside its folder",
    "connect": "connect to a socket on this machine",
    "signal": "signal the grader",
}
ALLOWED = {"read": "read its own file", "write": "write to its own file", "signal": "signal itself"}
Outcomes = dict[str, str]


def prove_isolation(templates: Templates, policy: Policy) -> None:
    """Raises IsolationError unless a sandbox under this policy is refused everything that is forbidden."""
    try:
        with (
            tempfile.TemporaryDirectory(prefix="planted", dir=templates.home) as folder,
            socket.create_server((probes.LOOPBACK, 0)) as listener,
        ):
            planted = Path(folder, "file")
            planted.touch()
            targets = (str(planted), listener.getsockname()[1], os.getpid())
            _require_done(probes.try_everything(*targets), FORBIDDEN, "even the grader")
            outside, at_home = _try_in_sandbox(templates, policy, *targets)
    except (OSError, EOFError) as error:
        raise IsolationError(f"the test of the sandbox could not be run ({error!r})") from error
    _require_refused(outside, _advice(policy, templates.home))
    _require_done(at_home, ALLOWED, "the sandbox")


def _try_in_sandbox(templates: Templates, policy: Policy, file: str, port: int, pid: int) -> tuple[Outcomes, Outcomes]:
    # The default limits, since a course's own may be too tight for anything to run.
    with Session(templates, 0, Conditions(policy, Limits()), {"own": b""}) as session:
        loading = session.run_cell(inspect.getsource(probes))
        outside = session.call(Call("try_everything", (file, port, pid), {}))
        at_home = session.call(Call("try_at_home", (port,), {}))
    if error := loading.error or outside.error or at_home.error:
        raise IsolationError(f"the sandbox did not finish its test ({error})")
    return outside.value, at_home.value


def _require_done(outcomes: Outcomes, attempts: dict[str, str], who: str) -> None:
    for name, words in attempts.items():
        if outcomes[name] != probes.DONE:
            raise IsolationError(f"its test proves nothing, as {who} could not {words} ({outcomes[name]})")


def _require_refused(outcomes: Outcomes, advice: str) -> None:
    if breaches := [words for name, words in FORBIDDEN.items() if outcomes[name] == probes.DONE]:
        raise IsolationError(f"in a test, the sandbox could {', and '.join(breaches)}{advice}")
    for name, words in FORBIDDEN.items():
        if outcomes[name] != probes.REFUSED:
            raise IsolationError(f"its test proves nothing, as trying to {words} ended in: {outcomes[name]}")


def _advice(policy: Policy, home: Path) -> str:
    """The one cause of a breach that lies in a course's settings."""
    for folder in policy.readable:
        if home.resolve().is_relative_to(Path(folder).resolve()):
            return f" (the temporary folder is inside {folder}, which notebooks may read: set TMPDIR to another)"
    return ""
