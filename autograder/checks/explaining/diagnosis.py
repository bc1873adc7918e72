"""Something true and useful to say of a wrong result that is no known mistake."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..calls import Call, Reply
from ..comparing.compare import as_array, difference
from ..comparing.mismatch import Comparison, Pair
from ..comparing.multiple_choice import plainly
from ..values import Opaque, handle_of, leaves
from ..wire import encode
from .experiments import Experiments, with_nudge
from .failure import Failure, has_no_inputs
from .patterns import Arguments, direction, dividing_line, wrong_region
from .probing import Probing
from .relations import Case, Relations

Parameters = dict[str, Sequence[str]]  # the names of each function's parameters


class Trial(NamedTuple):
    """One result of the student's, beside the right one."""

    check: str
    call: Call | None  # None if the check compared something that it had worked out itself
    got: Any
    want: Any


class Diagnosis:
    """`failures` are the checks that failed on a comparison. What is said is always true of the first of them."""

    def __init__(
        self,
        failures: Sequence[Failure],
        student: Probing,
        parameters: Parameters,
        experiments: Callable[[], Experiments],
        reveal: bool,
    ) -> None:
        self.failures, self.student, self.parameters = failures, student, parameters
        self.experiments, self.reveal = experiments, reveal
        self.first = failures[0]
        assert self.first.comparison
        self.comparison: Comparison = self.first.comparison
        self.fixed = has_no_inputs(self.first.log)

    def text(self) -> str:
        """A cause if one can be found, or else what there is to say of where the result is wrong."""
        with np.errstate(all="ignore"):
            causes = (self._same_text, self._unchanging, self._argument_returned, self._relation)
            for cause in (*causes, self._ignored_arguments, self._swapped_arguments):
                if sentence := cause():
                    return " ".join([sentence, *self._dividing_line()])
            return " ".join([*self._region_or_direction(), *self._dividing_line()])

    # What the student's code was seen to do.

    @cached_property
    def _trials(self) -> list[Trial]:
        """The failed comparisons and, where the reference's reply is the one right answer, all other calls alike."""
        alike = [one for one in self.failures if one.subject == self.first.subject and one.comparison]
        trials = [
            Trial(one.check, one.call, one.comparison.got, one.comparison.want) for one in alike if one.comparison
        ]
        if not self._reference_decides():
            return trials
        seen = {trial.call.inputs() for trial in trials if trial.call}
        return trials + [trial for trial in self._probed() if trial.call and trial.call.inputs() not in seen]

    def _reference_decides(self) -> bool:
        """A function that was passed in may keep a state, so a second call with it need not be like the first."""
        call = self.first.call
        if call is None or call.call_back or self.comparison.has_alternatives:
            return False
        same_call = (probe for probe in self.student.probes if probe.call.inputs() == call.inputs())
        return any(probe.right and not self._differ(self.comparison.want, probe.right.value) for probe in same_call)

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
            if is_alike and (check in failed or not self._differ(reply.value, right.value)):
                yield Trial(check, call, reply.value, right.value)

    @cached_property
    def _wrong(self) -> list[tuple[Trial, Pair | None]]:
        """Each wrong trial, with its first part that differs."""
        rules, what = self.comparison.rules, self.comparison.what
        compared = [(trial, difference(trial.got, trial.want, rules, what)) for trial in self._trials]
        return [(trial, mismatch.pair) for trial, mismatch in compared if mismatch]

    def _case_groups(self) -> Iterator[list[Case]]:
        """The wrong numbers of all checks, then those of the first alone, as a second fault may spoil the others."""
        first = self._wrong[0][1]
        if first is None or not isinstance(first.want, np.ndarray):
            return
        cases = [
            (trial.check, Case(pair.got, pair.want, self._sizes(trial.call)))
            for trial, pair in self._wrong
            if pair and pair.what == first.what and isinstance(pair.want, np.ndarray)
        ]
        yield [case for _, case in cases]
        yield [case for check, case in cases if check == self.first.check]

    def _differ(self, got: Any, want: Any) -> bool:
        return difference(got, want, self.comparison.rules) is not None

    def _arguments(self, call: Call | None) -> Arguments:
        return dict(named_arguments(call, self.parameters)) if call else {}

    def _sizes(self, call: Call | None) -> dict[str, float]:
        return dict(_sizes_in(self._arguments(call)))

    # Causes. Each gives a sentence, or nothing.

    def _same_text(self) -> str:
        pair = self._wrong[0][1]
        if pair and isinstance(pair.want, str) and plainly(pair.got) == plainly(pair.want):
            return "It differs from the right text only in capital letters, spaces or the marks around it."
        return ""

    def _unchanging(self) -> str:
        trials = [trial for trial in self._trials if trial.call]
        never_changes = len({encode(trial.got) for trial in trials}) == 1
        if never_changes and any(self._differ(trial.want, trials[0].want) for trial in trials):
            return "Your result was the same for every input that was tried, but should depend on the input."
        answers = [(trial.got, trial.want) for trial in trials]
        if len(answers) > 1 and all(isinstance(want, bool) and got is (not want) for got, want in answers):
            return "Your result was the opposite of the right one for every input that was tried."
        return ""

    def _argument_returned(self) -> str:
        for name in self._arguments(self.first.call):
            given = [(trial.got, self._arguments(trial.call).get(name)) for trial, _ in self._wrong]
            if all(_is_array(argument) and not self._differ(got, argument) for got, argument in given):
                return f"Your result is {name}, unchanged."
        return ""

    def _relation(self) -> str:
        for cases in self._case_groups():
            if found := Relations(cases, self.comparison.rules, self.reveal, self.fixed).first():
                return f"Yours {found}."
        return ""

    def _ignored_arguments(self) -> str:
        if not self._reference_decides():
            return ""
        tried: dict[int, list[bool]] = {}
        for index, position in self.experiments().sensitive:
            before = self.student.reply(index)
            if before and not before.error and all(tried.get(position, [])) and not self.student.stopped:
                after = self.student.caller(with_nudge(self.student.probes[index].call, position))
                self.student.stopped = bool(after.error and after.error.stopped)
                tried.setdefault(position, []).append(not after.error and encode(after.value) == encode(before.value))
        ignored = [self._name(position) for position, unmoved in sorted(tried.items()) if all(unmoved)]
        if not ignored:
            return ""
        return f"A small change to {' or '.join(ignored)} made no difference to your result, but should have."

    def _swapped_arguments(self) -> str:
        if not self._reference_decides():
            return ""
        tried: dict[tuple[int, int], list[bool]] = {}
        for index, one, other, value in self.experiments().swapped:
            reply = self.student.reply(index)
            matches = reply is not None and not reply.error and not self._differ(reply.value, value)
            tried.setdefault((one, other), []).append(matches)
        for (one, other), matched in tried.items():
            # One True or False would match by chance.
            if all(matched) and not isinstance(self.comparison.want, bool | str):
                return (
                    f"Your result is what a right one would be with {self._name(one)} and {self._name(other)} swapped."
                )
        return ""

    def _name(self, position: int) -> str:
        assert self.first.call
        return argument_name(self.first.call, position, self.parameters)

    # Where it is wrong.

    def _region_or_direction(self) -> Iterator[str]:
        rules = self.comparison.rules
        for cases in self._case_groups():
            if region := wrong_region(cases, rules):
                sentence, cases = region
                yield sentence
                if found := Relations(cases, rules, self.reveal, self.fixed).first():
                    yield f"The wrong part {found}."
                    return
            # For a fixed answer, "too large" would let a student home in on it.
            way = None if self.fixed else direction(cases, rules)
            if way:
                yield way
            if region or way:
                return

    def _dividing_line(self) -> list[str]:
        right = [self._arguments(trial.call) for trial in self._trials if not self._differ(trial.got, trial.want)]
        wrong = [self._arguments(trial.call) for trial, _ in self._wrong]
        return list(dividing_line(right, wrong))[:1]


def argument_name(call: Call, position: int, parameters: Parameters) -> str:
    """`position` does not count the object that a method belongs to."""
    names = parameters.get(call.function, ()) if call.by_name else ()
    return f"`{names[position]}`" if position < len(names) else f"argument {position + 1}"


def named_arguments(call: Call, parameters: Parameters) -> Iterator[tuple[str, Any]]:
    for position, value in enumerate(call.given):
        yield argument_name(call, position, parameters), value
    for name, value in call.kwargs.items():
        yield f"`{name}`", value


def _is_array(value: Any) -> bool:
    array = as_array(value)
    return array is not None and array.size > 1


def _objects_in(reply: Reply) -> list[int | None]:
    return [handle_of(leaf) for leaf in leaves(reply.value) if isinstance(leaf, Opaque)]


def _sizes_in(arguments: Arguments) -> Iterator[tuple[str, float]]:
    """The numbers that a formula is most often wrong by."""
    for name, value in arguments.items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            yield name, value
            yield f"the square of {name}", float(value) * float(value)
        elif shape := getattr(value, "shape", None) or getattr(as_array(value), "shape", None):
            n, p = np.float64(shape[0]), np.float64(shape[-1])
            meaning = f"n is the {'length' if len(shape) == 1 else 'number of rows'} of {name}"
            formulas = {"n": n, "n - 1": n - 1, "n / (n - 1)": n / (n - 1), "n / (n - 2)": n / (n - 2)}
            yield from _with_roots(formulas, meaning)
            if len(shape) == 2:
                formulas = {"n - p": n - p, "n / (n - p)": n / (n - p), "(n - 1) / (n - p)": (n - 1) / (n - p)}
                yield from _with_roots(formulas, f"{meaning} and p its number of columns")
                yield f"the number of columns of {name}", p


def _with_roots(formulas: dict[str, Any], meaning: str) -> Iterator[tuple[str, float]]:
    for formula, size in formulas.items():
        bracketed = formula if formula == "n" else f"({formula})"
        yield f"{bracketed}, where {meaning}", size
        yield f"√{bracketed}, where {meaning}", np.sqrt(size)
