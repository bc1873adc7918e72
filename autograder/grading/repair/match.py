"""Working out which cell of the handout each handed-in cell is, from the surest evidence to the weakest."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ...model.assignment import Cell
from ...model.code import defined_names, words
from .parse import HandedCell

SIMILAR_ENOUGH = 0.6
WORDS_COMPARED = 400


@dataclass
class Matching:
    origin: dict[int, int] = field(default_factory=dict)  # handed-in position to handout position; copies share one
    doubtful: set[int] = field(default_factory=set)  # handout positions


def match_cells(handout: Sequence[Cell], handed: Sequence[HandedCell]) -> Matching:
    matching = Matching()

    def by_key(ours: Callable[[Cell], Hashable], theirs: Callable[[HandedCell], Hashable]) -> None:
        keys = [ours(cell) for cell in handout]
        unique = {key: keys.index(key) for key, count in Counter(keys).items() if key and count == 1}
        for position, cell in enumerate(handed):
            if position not in matching.origin and (key := theirs(cell)) in unique:
                matching.origin[position] = unique[key]

    by_key(lambda cell: cell.id, lambda cell: cell.id)
    by_key(lambda cell: cell.uid, lambda cell: cell.uid)
    by_key(lambda cell: words(cell.handout), lambda cell: words(cell.text))
    _by_definition(handout, handed, matching)
    _by_similarity(handout, handed, matching)
    _by_place(handout, handed, matching)
    return matching


def similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, words(one)[:WORDS_COMPARED], words(other)[:WORDS_COMPARED], autojunk=False).ratio()


def _unmatched(handout: Sequence[Cell], matching: Matching) -> list[int]:
    return sorted(set(range(len(handout))) - set(matching.origin.values()))


def _by_definition(handout: Sequence[Cell], handed: Sequence[HandedCell], matching: Matching) -> None:
    for index in _unmatched(handout, matching):
        if handout[index].role in ("answer", "written") and (names := defined_names(handout[index].handout)):
            free = [n for n, cell in enumerate(handed) if n not in matching.origin and names & defined_names(cell.text)]
            if free:
                matching.origin[max(free, key=lambda n: (handed[n].kind == "code", n))] = index


def _by_similarity(handout: Sequence[Cell], handed: Sequence[HandedCell], matching: Matching) -> None:
    for index in _unmatched(handout, matching):
        if handout[index].role not in ("answer", "written"):
            near = [n for n in _gap(index, len(handed), matching) if handed[n].kind == handout[index].kind]
            scores = {n: similarity(handed[n].text, handout[index].handout) for n in near[:50]}
            if scores and max(scores.values()) >= SIMILAR_ENOUGH:
                matching.origin[max(scores, key=scores.__getitem__)] = index


def _by_place(handout: Sequence[Cell], handed: Sequence[HandedCell], matching: Matching) -> None:
    """An answer may hold anything, so it is known only by lying between cells that are already matched."""
    for index in _unmatched(handout, matching):
        cell = handout[index]
        if cell.role in ("answer", "written", "given") and not defined_names(cell.handout):
            gap = _gap(index, len(handed), matching)
            if candidates := [n for n in gap if handed[n].kind == cell.kind and handed[n].text.strip()]:
                neighbours_known = {index - 1, index + 1} <= {-1, len(handout), *matching.origin.values()}
                matching.origin[candidates[0]] = index
                if len(candidates) > 1 or not neighbours_known:
                    matching.doubtful.add(index)


def _gap(index: int, count: int, matching: Matching) -> range:
    """The run of unmatched cells that follows the handout's nearest earlier cell."""
    earlier = [(origin, position) for position, origin in matching.origin.items() if origin < index]
    start = max(earlier)[1] + 1 if earlier else 0
    return range(start, min((position for position in matching.origin if position >= start), default=count))
