"""The repairs: from a handed-in notebook to the student's work with every cell of the handout present exactly once.

A repair is a guess at what the student meant. So the cells are also given as they were handed in, and the grader falls
back on those wherever the repaired ones lose a point.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...model.assignment import Cell, Notebook
from ...model.code import answered_names, is_untouched, words
from ...model.listing import listed
from ...model.result import Note
from .additions import added_to, only_adds_to
from .match import CELLS_COMPARED, CellMatching, similarity
from .parse import HandedCell

ANSWERS = ("answer", "written")
# What is said about each kind of repair. The cells that had it follow.
REPAIRS = {
    "unnamed": Note("Cells had lost their nbgrader metadata and were recognised by content"),
    "copied": Note("Cells that were there more than once are counted once"),
    "missing": Note("Deleted cells were put back from the handout"),
    "edited": Note("Changed locked cells were restored, keeping any added imports and helpers"),
    "elsewhere": Note("Functions were taken from new cells, as their own cells were blank or deleted"),
    "converted": Note("Cells were changed back to their own type"),
    "not code": Note("Answers had been turned into text cells, and were run as code", attention=True),
    "doubtful": Note("It is not certain which cell holds the written answer to", attention=True),
    "lost": Note("No cell could be found for these answers", attention=True),
}


@dataclass(frozen=True, eq=False)
class Placed:
    """A cell on its way into the rebuilt notebook."""

    cell: Cell
    index: int | None = None  # in the handout; None for a cell of the student's own


class Rebuilder:
    """One handed-in notebook, set against the handout."""

    def __init__(self, notebook: Notebook, handed: list[HandedCell]) -> None:
        self.notebook = notebook
        self.handout = notebook.cells
        self.handed = handed
        self.matching = CellMatching(self.handout, handed)
        self._repairs: dict[str, list[int]] = defaultdict(list)
        self._differing: set[int] = set()  # cells whose spare copies may hold work of their own
        copies = defaultdict(list)
        for position, index in sorted(self.matching.index_of.items()):
            copies[index].append(position)
        # For each cell of the handout that is there, the position of the copy that counts.
        self.position_of = {index: self._choose_copy(index, positions) for index, positions in copies.items()}

    def repaired(self) -> tuple[Cell, ...]:
        """The notebook that the student meant. Each repair is one step here, with its sentence in REPAIRS."""
        placed = [item for position in range(len(self.handed)) for item in self._repair_cell(position)]
        for index in self._missing():
            self._note_missing(index)
            self._put_back(index, placed)
        placed = self._in_running_order(placed)
        self._prefer_retyped_answers(placed)
        return tuple(item.cell for item in placed)

    def as_handed_in(self) -> tuple[Cell, ...]:
        """The student's cells from top to bottom. Only locked cells and tests come from the source, as in nbgrader."""
        placed = [item for position in range(len(self.handed)) for item in self._keep_cell(position)]
        for index in self._missing():
            if not self.handout[index].editable:
                self._put_back(index, placed)
        return tuple(item.cell for item in placed)

    @property
    def notes(self) -> list[Note]:
        """What `repaired` had to do."""
        return [
            replace(note, text=f"{note.text}: {self._listed(self._repairs[kind])}.")
            for kind, note in REPAIRS.items()
            if self._repairs[kind]
        ]

    @property
    def reordered(self) -> bool:
        positions = [position for _, position in sorted(self.position_of.items())]
        return positions != sorted(positions)

    def _listed(self, indices: list[int]) -> str:
        return listed(self.handout[index].id or f"cell {index + 1}" for index in dict.fromkeys(indices))

    def _choose_copy(self, index: int, positions: list[int]) -> int:
        """Of several copies: the answered one that is in its place, or the one most like a locked original."""
        cell = self.handout[index]
        if len(positions) == 1:
            return positions[0]
        self._repairs["copied"].append(index)
        if not cell.editable:
            self._differing.add(index)
            compared = positions[:CELLS_COMPARED]
            return max(compared, key=lambda position: similarity(self.handed[position].text, cell.handout))
        answered = [at for at in positions if not is_untouched(self.handed[at].text, cell.handout, cell.kind)]
        if len({words(self.handed[position].text) for position in answered}) > 1:
            self._differing.add(index)
        return min(answered or positions, key=lambda position: self._misfit(position, index))

    def _misfit(self, position: int, index: int) -> tuple[bool, int]:
        """Whether a copy has the wrong type, and how far it is from the cell that it should follow."""
        index_of = self.matching.index_of
        above = next((index_of[earlier] for earlier in reversed(range(position)) if earlier in index_of), -1)
        return self.handed[position].kind != self.handout[index].kind, abs(index - 1 - above)

    def _repair_cell(self, position: int) -> list[Placed]:
        handed, index = self.handed[position], self.matching.index_of.get(position)
        if index is None:
            return [] if self._is_blank_stub(handed) else self._own(handed, handed.text)
        cell = self.handout[index]
        if self.position_of[index] != position:
            return self._spare_copy(handed, index)
        is_renamed_in_source = cell.role == "locked" and bool(handed.id)
        if cell.id and handed.id != cell.id and not is_renamed_in_source:
            self._repairs["unnamed"].append(index)
        if cell.role == "written" and index in self.matching.doubtful | self._differing:
            self._repairs["doubtful"].append(index)
        if handed.kind != cell.kind:
            is_code_answer = cell.role in ANSWERS and cell.kind == "code"
            self._repairs["not code" if is_code_answer else "converted"].append(index)
        if cell.editable:
            return [Placed(replace(cell, text=handed.text), index)]
        if _is_unchanged(cell, handed):
            return [Placed(cell, index)]
        self._repairs["edited"].append(index)
        return self._restored(handed, index)

    def _keep_cell(self, position: int) -> list[Placed]:
        handed, index = self.handed[position], self.matching.index_of.get(position)
        if index is None:
            return self._own(handed, handed.text)
        cell = self.handout[index]
        counts = self.position_of[index] == position
        if cell.editable:
            typed = replace(cell, text=handed.text, kind=handed.kind, skipped=self._skips(handed))
            return [Placed(typed, index)] if counts else self._own(handed, handed.text)
        if not counts:
            return [] if cell.role == "check" else self._own(handed, handed.text)
        if _is_unchanged(cell, handed):
            return [Placed(cell, index)]
        # Typing more into a locked cell gives a student nothing that a new cell would not.
        is_plain_code = cell.role == "locked" and cell.kind == handed.kind == "code" and not cell.hides_code
        if is_plain_code and only_adds_to(cell, handed):
            return [Placed(replace(cell, text=handed.text), index)]
        return self._restored(handed, index)

    def _restored(self, handed: HandedCell, index: int) -> list[Placed]:
        """A locked cell from the source, and what the student added. A test may need those additions first."""
        cell = self.handout[index]
        original = [Placed(cell, index)]
        added = self._own(handed, added_to(cell, handed))
        return added + original if cell.role == "asserts" else original + added

    def _spare_copy(self, handed: HandedCell, index: int) -> list[Placed]:
        """Students paste a cell to get a new one, so what is new in a copy is their own work."""
        cell = self.handout[index]
        if index not in self._differing or is_untouched(handed.text, cell.handout, cell.kind):
            return []
        return self._own(handed, handed.text if cell.editable else added_to(cell, handed))

    def _own(self, handed: HandedCell, text: str) -> list[Placed]:
        if not text.strip() or handed.is_instructors_prose:  # an old prompt must not pass for part of an answer
            return []
        return [Placed(Cell("own", handed.kind, text, skipped=self._skips(handed)))]

    def _skips(self, handed: HandedCell) -> bool:
        return self.notebook.skip_tag in handed.tags

    def _is_blank_stub(self, handed: HandedCell) -> bool:
        stubs = (cell for cell in self.notebook.with_role("answer") if cell.kind == handed.kind == "code")
        return any(is_untouched(handed.text, stub.handout, "code") for stub in stubs)

    def _missing(self) -> list[int]:
        """The deleted cells that matter, which is all but plain prose."""
        return [
            index
            for index, cell in enumerate(self.handout)
            if index not in self.position_of and (cell.role, cell.kind) != ("given", "markdown")
        ]

    def _note_missing(self, index: int) -> None:
        cell = self.handout[index]
        retyped = any(answered_names(cell.handout, handed.text) for handed in self.handed)
        self._repairs["lost" if cell.role in ANSWERS and not retyped else "missing"].append(index)

    def _put_back(self, index: int, placed: list[Placed]) -> None:
        """Below the nearest earlier cell of the handout. A test also goes below what the student added there."""
        indices = [item.index for item in placed]
        earlier = max((other for other in indices if other is not None and other < index), default=None)
        at = 0 if earlier is None else indices.index(earlier) + 1
        while self.handout[index].role == "asserts" and at < len(placed) and indices[at] is None:
            at += 1
        placed.insert(at, Placed(self.handout[index], index))

    def _in_running_order(self, placed: list[Placed]) -> list[Placed]:
        """Assert cells need the handout's order. Checks come last anyway, so only the set-up has to come first."""
        first_answer = next((index for index, cell in enumerate(self.handout) if cell.role == "answer"), 0)
        free_from = len(self.handout) if self.notebook.with_role("asserts") else first_answer
        ranks, rank = {}, -1
        for item in placed:
            if item.index is not None:  # a new cell keeps the rank of the cell above, and so stays with it
                rank = min(item.index, free_from)
            ranks[item] = rank
        return sorted(placed, key=ranks.__getitem__)

    def _prefer_retyped_answers(self, placed: list[Placed]) -> None:
        """A stub that was left blank, or turned into text, must not overwrite its answer in another cell."""
        for stub in [item for item in placed if self._is_unused_stub(item)]:
            retyped = next((item for item in placed if _redefines(item, stub)), None)
            if retyped is None or stub.index is None:
                continue
            self._repairs["elsewhere"].append(stub.index)
            stub_at, retyped_at = placed.index(stub), placed.index(retyped)
            if retyped_at < stub_at:
                placed.insert(retyped_at, placed.pop(stub_at))
            elif retyped.index is None and self.notebook.with_role("asserts"):  # its test would come too early
                placed.insert(stub_at + 1, placed.pop(retyped_at))

    def _is_unused_stub(self, item: Placed) -> bool:
        cell = item.cell
        if (cell.role, cell.kind) != ("answer", "code"):
            return False
        return item.index in self._repairs["not code"] or is_untouched(cell.text, cell.handout, "code")


def _is_unchanged(cell: Cell, handed: HandedCell) -> bool:
    is_reworded = cell.kind == "markdown" and handed.is_instructors_prose
    return is_reworded or words(handed.text) in (words(cell.handout), words(cell.text))


def _redefines(item: Placed, stub: Placed) -> bool:
    cell = item.cell
    if item is stub or cell.kind != "code" or cell.text == cell.handout:
        return False
    return bool(answered_names(stub.cell.handout, cell.text))
