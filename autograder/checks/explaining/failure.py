"""What is known of one failed check: what it compared, and which call that came from."""

from typing import NamedTuple, Self

from ..calls import Call, Log, Reply
from ..comparing.mismatch import Comparison, Mismatch


class Failure(NamedTuple):
    check: str
    log: Log  # the check's calls to the student's code
    comparison: Comparison | None  # None if it failed on anything but `expect_close`
    step: int | None  # the place in the log of the call whose value was compared, if it was one call's

    @classmethod
    def of(cls, check: str, log: Log, raised: BaseException) -> Self:
        comparison = raised.comparison if isinstance(raised, Mismatch) else None
        steps = [step for step, (_, reply) in enumerate(log) if comparison and _gave(reply, comparison.got)]
        # Python keeps one object for each small number, so several calls may seem to have given it. A check most
        # often compares straight after the call, and in any other case there is no telling.
        is_clear = len(steps) == 1 or (steps and steps[-1] == len(log) - 1)
        return cls(check, log, comparison, steps[-1] if is_clear else None)

    @property
    def call(self) -> Call | None:
        return None if self.step is None else self.log[self.step][0]

    @property
    def likely_step(self) -> int:
        """The step that was compared or, if that is not known, the last."""
        return len(self.log) - 1 if self.step is None else self.step

    @property
    def subject(self) -> tuple[str, str] | None:
        """The same for two failures that are about the same thing."""
        if self.call:
            return self.call.action, self.call.function
        return (self.check, self.comparison.what) if self.comparison else None


def has_no_inputs(log: Log) -> bool:
    """Whether a check gave the student's code nothing to work on, so that its right answer is always the same."""
    return not any(call.given or call.kwargs for call, _ in log)


def _gave(reply: Reply, value: object) -> bool:
    return not reply.error and reply.value is value
