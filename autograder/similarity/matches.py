"""The matches in a class, ready to be shown side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ..model.assignment import Assignment
from ..model.result import Result
from .neighbours import Pair, matching_pairs
from .phrases import Piece, in_pieces
from .questions import Given, Question, answers_in, reference_answers

REFERENCE = ""  # in the place of a student's id, which is never empty
MOST_COMPARISONS = 3  # that are shown for one match, however many students it has


@dataclass(frozen=True)
class Side:
    """One writer's answer, with what the other side has too."""

    writer: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Comparison:
    """Two answers to be read side by side."""

    share: float  # of the shorter one
    sides: tuple[Side, Side]


@dataclass(frozen=True)
class Match:
    """Answers to one question, each of which matches at least one of the others."""

    question: Question
    writers: tuple[str, ...]
    comparisons: tuple[Comparison, ...]  # from the closest


@dataclass(frozen=True)
class Similarity:
    """All that was found in one assignment."""

    compared: int = 0  # how many submissions
    matches: tuple[Match, ...] = ()  # from the closest
    # Students whose answers match because all their work is the same, and who are not known to be a group.
    same_work: tuple[tuple[str, ...], ...] = ()


def find_matches(assignment: Assignment, results: Iterable[Result], groups: Mapping[str, str]) -> Similarity:
    """`results` have their notebooks. `groups` gives the group of each student who is known to be in one."""
    answers: dict[Question, dict[str, str]] = defaultdict(dict)  # by writer
    for notebook in assignment.notebooks:
        for question, text in reference_answers(notebook).items():
            answers[question][REFERENCE] = text
    work_of: dict[str, str] = {}  # a digest, by student
    work_of_groups = set()
    for result in (result for result in results if result.notebooks):
        work_of[result.student] = result.work or result.student
        if group := groups.get(result.student):
            if (group, result.work) in work_of_groups:  # another member stands for this one
                continue
            work_of_groups.add((group, result.work))
        for question, text in answers_in(result).items():
            answers[question][result.student] = text

    given = Given(assignment)
    matches, same_work = [], set()
    for question, texts in answers.items():
        for match in _matches_among(question, texts, given):
            if _are_one_group(match.writers, groups):
                continue
            if len({work_of.get(writer) for writer in match.writers}) == 1:
                same_work.add(match.writers)
            else:
                matches.append(match)
    matches.sort(key=lambda match: -match.comparisons[0].share)
    return Similarity(len(work_of), tuple(matches), tuple(sorted(same_work)))


def _are_one_group(writers: tuple[str, ...], groups: Mapping[str, str]) -> bool:
    theirs = {groups.get(writer) for writer in writers}
    return len(theirs) == 1 and all(theirs)


def _matches_among(question: Question, texts: dict[str, str], given: Given) -> Iterator[Match]:
    writers = sorted(texts)
    phrases = [given.own_phrases(texts[writer], question.kind) for writer in writers]

    def comparison(pair: Pair) -> Comparison:
        shared = set(phrases[pair.first]) & set(phrases[pair.second])
        left, right = (
            Side(writers[place], in_pieces(texts[writers[place]], question.kind, shared))
            for place in (pair.first, pair.second)
        )
        return Comparison(pair.share, (left, right))

    for pairs in _linked(matching_pairs(phrases, question.kind)):
        places = sorted({place for pair in pairs for place in (pair.first, pair.second)})
        comparisons = tuple(map(comparison, pairs[:MOST_COMPARISONS]))
        yield Match(question, tuple(writers[place] for place in places), comparisons)


def _linked(pairs: list[Pair]) -> Iterable[list[Pair]]:
    """The pairs, sorted into sets that hang together. A pair that closer ones already link is left out."""
    # scipy has such sets, but importing it takes longer than comparing a class does.
    set_of = {place: [place] for pair in pairs for place in (pair.first, pair.second)}
    needed = []
    for pair in pairs:
        smaller, larger = sorted([set_of[pair.first], set_of[pair.second]], key=len)
        if smaller is not larger:
            needed.append(pair)
            larger += smaller
            set_of |= dict.fromkeys(smaller, larger)
    by_set = defaultdict(list)
    for pair in needed:
        by_set[set_of[pair.first][0]].append(pair)
    return by_set.values()
