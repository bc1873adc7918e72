"""The wrong results from which a diagnosis is made, and the right ones beside them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..calls import Call, Reply
from ..comparing.compare import difference
from ..comparing.mismatch import Comparison, Pair
from ..values import Opaque, handle_of, leaves
from .failure import Failure
from .probing import Probing


class Trial(NamedTuple):
    """One result of the student's, beside the right one."""

    check: str
    call: Call | None  # None if the check compared something that it had worked out itself
    got: Any
    want: Any


class Trials:
    """What the student's code was seen to do. The first of the `failures` has to be a failed comparison."""

    def __init__(self, failures: Sequence[Failure], student: Probing) -> None:
        self.failures, self.student = failures, student
        self.first = failures[0]
        assert self.first.comparison
        self.comparison: Comparison = self.first.comparison

    @cached_property
    def all(self) -> list[Trial]:
        """The failed comparisons and, where the reference's reply is the one right answer, all other calls alike."""
        trials = [
            Trial(failure.check, failure.call, failure.comparison.got, failure.comparison.want)
            for failure in self.failures
            if failure.comparison and failure.subject == self.first.subject
        ]
        if not self._reference_decides():
            return trials
        seen = {trial.call.inputs() for trial in trials if trial.call}
        return trials + [trial for trial in self._probed() if trial.call and trial.call.inputs() not in seen]

    @cached_property
    def wrong(self) -> list[tuple[Trial, Pair | None]]:
        """Each wrong trial, with its first part that differs."""
        rules, what = self.comparison.rules, self.comparison.what
        compared = [(trial, difference(trial.got, trial.want, rules, what)) for trial in self.all]
        return [(trial, mismatch.pair) for trial, mismatch in compared if mismatch]

    def differ(self, got: Any, want: Any) -> bool:
        return difference(got, want, self.comparison.rules) is not None

    def _reference_decides(self) -> bool:
        """A function that was passed in may keep a state, so a second call with it need not be like the first."""
        call = self.first.call
        if call is None or call.call_back or self.comparison.has_alternatives:
            return False
        same_call = (probe for probe in self.student.probes if probe.call.inputs() == call.inputs())
        return any(probe.right and not self.differ(self.comparison.want, probe.right.value) for probe in same_call)

    def _probed(self) -> Iterator[Trial]:
        """Once an object's reply is not the reference's kind, later probes of that check no longer mean the same."""
        failed, astray = {failure.check for failure in self.failures}, set()
        for index, (check, call, right) in enumerate(self.student.probes):
            reply = self.student.reply(index)
            if reply is None or right is None or check in astray:
                continue
            if _objects_in(reply) != _objects_in(right) or (reply.error and not call.by_name):
                astray.add(check)
                continue
            is_alike = (call.action, call.function) == self.first.subject and not reply.error and not right.error
            # A check that passed has its own tolerance, or other right answers, so nothing in it counts as wrong.
            if is_alike and (check in failed or not self.differ(reply.value, right.value)):
                yield Trial(check, call, reply.value, right.value)


def _objects_in(reply: Reply) -> list[int | None]:
    return [handle_of(leaf) for leaf in leaves(reply.value) if isinstance(leaf, Opaque)]
