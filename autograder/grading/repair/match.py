"""Working out which cell of the handout each handed-in cell is, from the surest evidence to the weakest."""

from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from ...model.assignment import Cell
from ...model.code import answered_names, defined_names, words
from .parse import HandedCell

SIMILAR_ENOUGH = 0.6
# Comparing texts is slow, so these bound it.
WORDS_COMPARED = 400
CELLS_COMPARED = 50


def similarity(one: str, other: str) -> float:
    """From 0 for texts with no word in common to 1 for the same words."""
    matcher = SequenceMatcher(None, words(one)[:WORDS_COMPARED], words(other)[:WORDS_COMPARED], autojunk=False)
    return matcher.ratio()


class CellMatching:
    """Throughout the repairs, an `index` counts the handout's cells and a `position` the handed-in ones."""

    def __init__(self, handout: Sequence[Cell], handed: Sequence[HandedCell]) -> None:
        self.handout = handout
        self.handed = handed
        self.index_of: dict[int, int] = {}  # by position; the copies of one cell share an index
        self.doubtful: set[int] = set()  # indices that were matched by little more than a guess
        self._by_key([cell.id for cell in handout], [cell.id for cell in handed])
        self._by_key([cell.uid for cell in handout], [cell.uid for cell in handed])
        self._by_key([words(cell.handout) for cell in handout], [words(cell.text) for cell in handed])
        self._by_definition()
        self._by_similarity()
        self._by_place()

    def _by_key(self, ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> None:
        """Match by an id or a text that only one cell of the handout has."""
        counts = Counter(ours)
        unique = {key: index for index, key in enumerate(ours) if key and counts[key] == 1}
        for position, key in enumerate(theirs):
            if key in unique:
                self.index_of.setdefault(position, unique[key])

    def _by_definition(self) -> None:
        """An answer is the last code that defines its function, or gives its variable a value."""
        for index in self._unmatched("answer", "written"):
            stub = self.handout[index].handout
            defining = [
                position
                for position, cell in enumerate(self.handed)
                if position not in self.index_of and answered_names(stub, cell.text)
            ]
            as_code = [position for position in defining if self.handed[position].kind == "code"]
            if defining:
                self.index_of[max(as_code or defining)] = index

    def _by_similarity(self) -> None:
        for index in self._unmatched("given", "locked", "task", "asserts", "check"):
            handout = self.handout[index].handout
            near = self._in_gap(index)[:CELLS_COMPARED]
            likeness = {position: similarity(self.handed[position].text, handout) for position in near}
            if likeness and max(likeness.values()) >= SIMILAR_ENOUGH:
                self.index_of[max(likeness, key=likeness.__getitem__)] = index

    def _by_place(self) -> None:
        """An answer may hold anything, so it is known only by lying between cells that are already matched."""
        for index in self._unmatched("answer", "written", "given"):
            filled = [position for position in self._in_gap(index) if self._holds_work(position)]
            if not filled or defined_names(self.handout[index].handout):
                continue
            known = {-1, len(self.handout), *self.index_of.values()}  # the notebook's two ends count as known
            if len(filled) > 1 or not {index - 1, index + 1} <= known:
                self.doubtful.add(index)
            self.index_of[filled[0]] = index

    def _holds_work(self, position: int) -> bool:
        cell = self.handed[position]
        return bool(cell.text.strip()) and not cell.is_instructors_prose

    def _unmatched(self, *roles: str) -> list[int]:
        matched = set(self.index_of.values())
        return [index for index, cell in enumerate(self.handout) if cell.role in roles and index not in matched]

    def _in_gap(self, index: int) -> list[int]:
        """The unmatched cells of the right type that follow the handout's nearest earlier cell."""
        earlier = [(matched, position) for position, matched in self.index_of.items() if matched < index]
        start = max(earlier)[1] + 1 if earlier else 0
        end = min((position for position in self.index_of if position >= start), default=len(self.handed))
        return [position for position in range(start, end) if self.handed[position].kind == self.handout[index].kind]
