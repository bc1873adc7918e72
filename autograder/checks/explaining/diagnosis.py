"""Something true and useful to say of a wrong result that is no known mistake."""

import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from ..calls import Reply
from ..comparing.compare import as_array
from ..comparing.mismatch import mid_sentence, quoted
from ..comparing.multiple_choice import plainly
from ..values import is_table
from ..wire import encode
from .arguments import Named, Parameters, named_arguments, sizes_in
from .experiments import Experiments
from .failure import has_no_inputs
from .patterns import direction, dividing_line, near_miss, wrong_region
from .relations import Case, Relations
from .trials import Trial, Trials
from .variations import Variation, chain_to

MOST_CLUES = 2
# The reference's reply to a variation of a call, which is given by its check and its place in that check's log.
VariedReference = Callable[[str, int, Variation], Reply | None]


class Diagnosis:
    """What is said is always true of the first failure, and of each other case that it speaks of."""

    def __init__(
        self, question: str, trials: Trials, parameters: Parameters, reference: VariedReference, reveal: bool
    ) -> None:
        self.question, self.trials, self.parameters = question, trials, parameters
        self.reference, self.reveal = reference, reveal
        self.rules = trials.comparison.rules
        self.fixed = has_no_inputs(trials.first.log)

    def cause(self) -> str:
        """What accounts for the whole error, or "" if nothing was found that does."""
        return _first_of(self._causes(), 1)

    def clues(self) -> str:
        """What may help to find the error."""
        return _first_of(self._clues(), MOST_CLUES)

    def _causes(self) -> Iterator[str]:
        yield self._same_text()
        yield self._unchanging()
        yield self._argument_returned()
        yield self._wrong_pick()
        for cases in self._case_groups():
            when = "Here" if len(cases) == 1 else "Each time that it was wrong,"
            subject = "that part of yours" if self._first_pair_is_a_part() else "yours"
            yield self._relation(f"{when} {subject}", cases)
        yield from (near_miss(cases, self.rules) for cases in self._case_groups())
        if experiments := self._experiments:
            yield self._randomness(experiments)
            yield experiments.swapped_arguments()
            yield experiments.ignored_arguments()
            yield experiments.where_it_is_right("rescaled")

    def _clues(self) -> Iterator[str]:
        region = next(filter(None, (wrong_region(cases, self.rules) for cases in self._case_groups())), None)
        if region:
            sentence, cases = region
            yield f"{sentence} {self._relation('The wrong part', cases)}".strip()
        if experiments := self._experiments:
            yield experiments.where_it_is_right("special")
            yield experiments.wrong_trend()
            yield experiments.wrong_response()
        yield self._one_sided()
        yield self._verdict_given()
        yield self._dividing_line()
        if not self.fixed:  # there, "too large" would let a student home in on the answer
            way = next(filter(None, (direction(cases, self.rules) for cases in self._case_groups())), "")
            yield f"In that part, {mid_sentence(way)}" if way and self._first_pair_is_a_part() else way

    @cached_property
    def _experiments(self) -> Experiments | None:
        """On the call that failed, if the check held it to the reference's reply or to a part of that."""
        first, student, comparison = self.trials.first, self.trials.student, self.trials.comparison
        step = first.likely_step
        chain = chain_to(step, first.log, self.question)
        if student.stopped or not chain:
            return None
        reference = partial(self.reference, first.check, step)
        experiments = Experiments(chain, self.parameters, student.caller, reference, self.rules)
        right = experiments.unvaried.want if experiments.unvaried else None
        is_held_to_it = any(not self.trials.differ(part, comparison.want) for part in _with_its_parts(right))
        return experiments if is_held_to_it else None

    def _case_groups(self) -> Iterator[list[Case]]:
        """The wrong numbers of all checks, then those of the first alone, as a second fault may spoil the others."""
        if self._cases:
            yield [case for _, case in self._cases]
            yield [case for check, case in self._cases if check == self.trials.first.check]

    @cached_property
    def _cases(self) -> list[tuple[str, Case]]:
        first = self.trials.wrong[0][1]
        if first is None or not first.are_numbers:
            return []
        return [
            (trial.check, Case(pair.got, pair.want, sizes_in(self._arguments(trial))))
            for trial, pair in self.trials.wrong
            if pair and pair.what == first.what and pair.are_numbers
        ]

    def _first_pair_is_a_part(self) -> bool:
        pair = self.trials.wrong[0][1]
        return pair is not None and pair.what != self.trials.comparison.what

    def _arguments(self, trial: Trial) -> Named:
        return named_arguments(trial.call, self.parameters)

    def _relation(self, subject: str, cases: list[Case]) -> str:
        found = Relations(cases, self.rules, self.reveal, self.fixed).first()
        return f"{subject} {found}." if found else ""

    def _same_text(self) -> str:
        pair = self.trials.wrong[0][1]
        if pair and isinstance(pair.want, str) and plainly(pair.got) == plainly(pair.want):
            return "It differs from the right text only in capital letters, spaces or the marks around it."
        return ""

    def _unchanging(self) -> str:
        trials = [trial for trial in self.trials.all if trial.call]
        never_changes = len({encode(trial.got) for trial in trials}) == 1
        is_returned = self.trials.comparison.got is not None  # of a missing `return` the student is told already
        if never_changes and is_returned and any(self.trials.differ(trial.want, trials[0].want) for trial in trials):
            return "Your result was the same for every input that was tried, but should depend on the input."
        answers = [(trial.got, trial.want) for trial in trials]
        if len(answers) > 1 and all(isinstance(want, bool) and got is (not want) for got, want in answers):
            return "Your result was the opposite of the right one for every input that was tried."
        return ""

    def _argument_returned(self) -> str:
        wrong = [trial for trial, _ in self.trials.wrong]
        for name in self._arguments(wrong[0]):
            given = [(trial.got, self._arguments(trial).get(name)) for trial in wrong]
            if all(_is_array(argument) and not self.trials.differ(got, argument) for got, argument in given):
                return f"Your result is {name}, unchanged."
        return ""

    def _wrong_pick(self) -> str:
        """Where the result is picked from an argument, a ratio between two picks is an accident of that argument."""
        trial, pair = self.trials.wrong[0]
        if not pair or not pair.are_numbers or (pair.got.shape, pair.want.shape) != ((), ()):
            return ""
        for name, argument in self._arguments(trial).items():
            options = np.unique(_options_in(argument))
            if pair.want % 1 and np.isin([pair.got, pair.want], options).all():
                gap = abs(int(np.searchsorted(options, pair.got) - np.searchsorted(options, pair.want)))
                size = "larger" if pair.got > pair.want else "smaller"
                which = f"the next {size} one after the right one" if gap == 1 else f"a {size} one than the right one"
                return f"Of the candidates in {name}, you picked {which} here."
        return ""

    def _randomness(self, experiments: Experiments) -> str:
        assert experiments.unvaried
        _, reply = self.trials.first.log[self.trials.first.likely_step]
        if self.trials.differ(experiments.unvaried.got, reply.value):
            return "Your function gave another result when it was called again on the same input."
        return ""

    def _one_sided(self) -> str:
        """Of a function that answers True or False."""
        answers = {trial.got if isinstance(trial.got, bool) else None for trial, _ in self.trials.wrong}
        if self.fixed or answers not in ({True}, {False}) or not isinstance(self.trials.comparison.want, bool):
            return ""
        answer = answers.pop()
        return (
            f"Each time that it was wrong it said {answer}, so your test is too {'easy' if answer else 'hard'} to pass."
        )

    def _verdict_given(self) -> str:
        """Of a function that answers in words. Only words that the reference also gives are repeated."""
        got = self.trials.comparison.got
        replies = [probe.right.value for probe in self.trials.student.probes if probe.right]
        is_a_verdict = isinstance(got, str) and got in [reply for reply in replies if isinstance(reply, str)]
        return f"Yours gave the answer {quoted(got)}." if is_a_verdict and not self.fixed else ""

    def _dividing_line(self) -> str:
        right = [self._arguments(trial) for trial in self.trials.all if not self.trials.differ(trial.got, trial.want)]
        return next(dividing_line(right, [self._arguments(trial) for trial, _ in self.trials.wrong]), "")


def _first_of(sentences: Iterator[str], count: int) -> str:
    """They are worked out one by one, on numbers that may overflow or be undefined. Empty ones do not count."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return " ".join(islice(filter(None, sentences), count))


def _with_its_parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [value, *value.values()]
    return [value, *value] if isinstance(value, tuple | list) else [value]


def _options_in(argument: Any) -> Any:
    """A table's labels count too, as `idxmin` picks from those."""
    parts = [argument, *argument.axes] if is_table(argument) else [argument]
    return [number for part in parts if (array := as_array(part)) is not None for number in array.ravel()]


def _is_array(value: Any) -> bool:
    array = as_array(value)
    return array is not None and array.size > 1
