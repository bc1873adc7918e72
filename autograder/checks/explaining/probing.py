"""Putting all of a question's calls to a student's code. A failed check stops early, and these go on to the end."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..calls import Call, Caller, Reply
from ..reaching.proxy import Link
from ..values import Callback, leaves


class Probe(NamedTuple):
    """A call that a check makes."""

    check: str
    call: Call
    right: Reply | None  # the reference's reply. None in a handout, where it would give an answer away.


class Probing:
    """The replies to the probes, fetched when they are first wanted.

    `links` are the checks' own, by the check's name. They hold the functions that each has passed in.
    """

    def __init__(self, probes: Sequence[Probe], caller: Caller, links: Mapping[str, Link]) -> None:
        self.probes, self.caller, self.links = probes, caller, links
        self.stopped = False  # a probe timed out or crashed, so no more are made
        self._replies: dict[int, Reply] = {}
        self._checks_done: set[str] = set()

    def reply(self, index: int) -> Reply | None:
        """None if the probe could not be made."""
        check = self.probes[index].check
        if check not in self._checks_done and not self.stopped:
            self._checks_done.add(check)
            self._probe(check)
        return self._replies.get(index)

    def _probe(self, check: str) -> None:
        """A check's probes go together and in order, as one may use an object that an earlier one made."""
        link = self.links[check]
        for index, probe in enumerate(self.probes):
            if probe.check != check:
                continue
            passed_in = [leaf for leaf in leaves((probe.call.args, probe.call.kwargs)) if isinstance(leaf, Callback)]
            if any(callback.number >= len(link.passed_in) for callback in passed_in):
                return  # the check failed before it had made this function
            call = probe.call._replace(call_back=link.call_back)
            reply = self.caller(call)
            self.stopped = bool(reply.error and reply.error.stopped)
            self._replies[index] = reply
            if self.stopped:
                return
