"""Rebuilding a handed-in notebook: the student's work, with every cell of the handout present exactly once."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ...model.assignment import Cell, Notebook
from ...model.code import additions, defined_names, is_untouched, words
from ...model.result import Note
from .match import match_cells, similarity
from .parse import HandedCell

LINES_COMPARED = 300
STUDENTS_TEXT = ("answer", "written", "given")
# What is said about each kind of repair, and whether a person should look at it.
REPAIRS = {
    "unnamed": ("Cells had lost their nbgrader metadata and were recognised by content: {}.", False),
    "copied": ("Cells that were there more than once are counted once: {}.", False),
    "missing": ("Deleted cells were put back from the handout: {}.", False),
    "edited": ("Changed locked cells were restored, keeping any added imports and helpers: {}.", False),
    "elsewhere": ("Functions were taken from new cells, as their own cells were blank or deleted: {}.", False),
    "converted": ("Cells were changed back to their own type: {}.", False),
    "not code": ("Answers had been turned into text cells, and were run as code: {}.", True),
    "doubtful": ("It is not certain which cell holds the written answer to: {}.", True),
    "lost": ("No cell could be found for these answers: {}.", True),
}


@dataclass(frozen=True)
class Rebuilt:
    cells: tuple[Cell, ...]
    notes: tuple[Note, ...]
    reordered: bool


def rebuild(notebook: Notebook, handed: list[HandedCell]) -> Rebuilt:
    return _Rebuilder(notebook, handed).result()


@dataclass(frozen=True, eq=False)
class _Placed:
    cell: Cell
    origin: int | None = None  # its position in the handout


class _Rebuilder:
    def __init__(self, notebook: Notebook, handed: list[HandedCell]) -> None:
        self.notebook, self.handout, self.handed = notebook, notebook.cells, handed
        self.matching = match_cells(self.handout, handed)
        self.differing: set[int] = set()  # cells whose spare copies may hold work of their own
        self.converted: set[int] = set()
        self.repairs: dict[str, dict[str, None]] = defaultdict(dict)

    def result(self) -> Rebuilt:
        copies = defaultdict(list)
        for position, index in sorted(self.matching.origin.items()):
            copies[index].append(position)
        chosen = {index: self._choose(index, positions) for index, positions in copies.items()}
        placed = [item for position in range(len(self.handed)) for item in self._place(position, chosen)]
        origins = [item.origin for item in placed if item.origin is not None]
        self._restore_missing(placed)
        placed = self._in_running_order(placed)
        self._prefer_retyped_answers(placed)
        notes = [
            Note(text.format(_listed(list(self.repairs[kind]))), attention)
            for kind, (text, attention) in REPAIRS.items()
            if self.repairs[kind]
        ]
        return Rebuilt(tuple(item.cell for item in placed), tuple(notes), origins != sorted(origins))

    def _note(self, kind: str, index: int) -> None:
        self.repairs[kind][self.handout[index].id or f"cell {index + 1}"] = None

    def _choose(self, index: int, positions: list[int]) -> int:
        """Of several copies: the answered one that is in its place, or the one most like a locked original."""
        cell = self.handout[index]
        if len(positions) == 1:
            return positions[0]
        self._note("copied", index)
        answered = [n for n in positions if not is_untouched(self.handed[n].text, cell.handout, cell.kind)]
        if cell.role not in STUDENTS_TEXT or len({words(self.handed[n].text) for n in answered}) > 1:
            self.differing.add(index)
        if cell.role not in STUDENTS_TEXT:
            return max(positions, key=lambda n: similarity(self.handed[n].text, cell.handout))

        def misfit(position: int) -> tuple[bool, int]:
            above = next(
                (self.matching.origin[n] for n in range(position - 1, -1, -1) if n in self.matching.origin), -1
            )
            return self.handed[position].kind != cell.kind, abs(index - 1 - above)

        return min(answered or positions, key=misfit)

    def _place(self, position: int, chosen: dict[int, int]) -> list[_Placed]:
        handed, index = self.handed[position], self.matching.origin.get(position)
        if index is None:
            stubs = (cell for cell in self.notebook.with_role("answer") if cell.kind == handed.kind == "code")
            return [] if any(is_untouched(handed.text, cell.handout, "code") for cell in stubs) else _own(*handed[:2])
        cell = self.handout[index]
        if chosen[index] != position:
            return self._spare_copy(handed, index)
        if cell.id and handed.id != cell.id:
            self._note("unnamed", index)
        if cell.role == "written" and index in self.matching.doubtful | self.differing:
            self._note("doubtful", index)
        if handed.kind != cell.kind:
            self.converted.add(index)
            self._note("not code" if cell.role in ("answer", "written") and cell.kind == "code" else "converted", index)
        if cell.role in STUDENTS_TEXT:
            return [_Placed(replace(cell, text=handed.text), index)]
        if words(handed.text) in (words(cell.handout), words(cell.text)):
            return [_Placed(cell, index)]
        self._note("edited", index)
        added = _added_to(cell, handed)
        return [*added, _Placed(cell, index)] if cell.role == "asserts" else [_Placed(cell, index), *added]

    def _spare_copy(self, handed: HandedCell, index: int) -> list[_Placed]:
        """Students paste a cell to get a new one, so what is new in a copy is their own work."""
        cell = self.handout[index]
        if index not in self.differing or is_untouched(handed.text, cell.handout, cell.kind):
            return []
        return _own(handed.kind, handed.text) if cell.role in STUDENTS_TEXT else _added_to(cell, handed)

    def _restore_missing(self, placed: list[_Placed]) -> None:
        for index, cell in enumerate(self.handout):
            origins = [item.origin for item in placed]
            if index in origins or (cell.role, cell.kind) == ("given", "markdown"):
                continue
            retyped = defined_names(cell.handout) & defined_names("\n".join(item.text for item in self.handed))
            self._note("lost" if cell.role in ("answer", "written") and not retyped else "missing", index)
            earlier = max((origin for origin in origins if origin is not None and origin < index), default=None)
            at = 0 if earlier is None else origins.index(earlier) + 1
            while cell.role == "asserts" and at < len(placed) and placed[at].origin is None:
                at += 1  # a test follows whatever the student added below their answer
            placed.insert(at, _Placed(cell, index))

    def _in_running_order(self, placed: list[_Placed]) -> list[_Placed]:
        """Assert cells need the handout's order. Checks come last anyway, so only the set-up has to come first."""
        first_answer = next((n for n, cell in enumerate(self.handout) if cell.role == "answer"), 0)
        fixed = len(self.handout) if self.notebook.with_role("asserts") else first_answer
        ranks, rank = [], -1
        for item in placed:  # a new cell stays with the cell above it
            rank = rank if item.origin is None else min(item.origin, fixed)
            ranks.append(rank)
        return [item for _, item in sorted(zip(ranks, placed, strict=True), key=lambda pair: pair[0])]

    def _prefer_retyped_answers(self, placed: list[_Placed]) -> None:
        """A stub that was left blank, or turned into text, must not overwrite its function in another cell."""
        for stub in [item for item in placed if item.cell.role == "answer" and item.cell.kind == "code"]:
            names = defined_names(stub.cell.handout)
            unused = stub.origin in self.converted or is_untouched(stub.cell.text, stub.cell.handout, "code")
            if stub.origin is None or not unused:
                continue
            retyped = [
                item
                for item in placed
                if item.cell.kind == "code"
                and item.cell.text != item.cell.handout
                and item is not stub
                and names & defined_names(item.cell.text)
            ]
            if not retyped:
                continue
            self._note("elsewhere", stub.origin)
            at = placed.index(stub)
            if placed.index(retyped[0]) < at:
                placed.insert(placed.index(retyped[0]), placed.pop(at))
            elif retyped[0].origin is None and self.notebook.with_role("asserts"):
                placed.insert(at + 1, placed.pop(placed.index(retyped[0])))


def _own(kind: str, text: str) -> list[_Placed]:
    return [_Placed(Cell("own", kind, text))] if text.strip() else []


def _added_to(cell: Cell, handed: HandedCell) -> list[_Placed]:
    if cell.kind == handed.kind == "code":
        return _own("code", additions(handed.text, cell.handout, in_test=cell.role == "asserts"))
    given, lines = cell.handout.splitlines(), handed.text.splitlines()

    def is_given(line: str) -> bool:
        """Or nearly: the instructor may have reworded it since this handout went out."""
        return any(similarity(line, old) > 0.7 and len(words(line)) <= len(words(old)) + 2 for old in given)

    return _own(
        handed.kind, "\n".join(line for n, line in enumerate(lines) if n > LINES_COMPARED or not is_given(line))
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 5 else f"{', '.join(names[:4])} and {len(names) - 4} more"
