"""Whether a handed-in notebook is one of the assignment's, judged by what is in it."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TypeVar

from ...model.assignment import Cell, Notebook
from ...model.code import CELLS_REMEMBERED, defined_names, is_untouched, names_bound_in, names_read_in, words
from .parse import HandedCell

# Shares of the handout that a file may hold.
A_TRACE, A_GOOD_PART, HALF, NEARLY_ALL = 0.15, 0.4, 0.5, 0.9
WORDS_IN_AN_ANSWER = 15  # more than a name and a student number take
SHORTEST_TELLING_LINE = 9  # characters
# Every nbgrader handout has these lines, so they tell nothing.
STUB_LINES = set(map(words, ["# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE"]))
Item = TypeVar("Item")


@dataclass(frozen=True)
class Evidence:
    """How much of one of the assignment's notebooks a file holds. Each share runs from 0 to 1."""

    questions: float  # of the lines of stubs and tests
    text: float  # of the lines that a student has no cause to change, a header that all assignments share included
    functions: float  # of the functions that the stubs define
    ids: float  # of the questions' grade_ids
    named: bool  # its file name holds the notebook's name
    from_scratch: bool  # it has no nbgrader cells
    on_topic: bool  # it defines something that the questions ask for, or they ask for no name

    @property
    def convinces(self) -> bool:
        """Content is enough alone. A name or ids need support, as any assignment may have a "q1"."""
        if self.has_the_questions or self.text >= NEARLY_ALL:
            return True
        content = max(self.questions, self.functions)
        same_ids = self.ids >= HALF
        if self.named and self.on_topic and (same_ids or self.from_scratch):
            return True
        return (same_ids and content >= A_TRACE) or (self.named and content >= 2 * A_TRACE)

    @property
    def has_the_questions(self) -> bool:
        return max(self.questions, self.functions) >= A_GOOD_PART

    @property
    def strength(self) -> float:
        """To choose among several notebooks of one assignment that all convince."""
        return self.questions + self.text + self.functions + self.ids + (A_TRACE if self.named else 0)

    @property
    def has_handout_text(self) -> bool:
        return self.text >= HALF


def weigh(notebook: Notebook, path: str, cells: list[HandedCell]) -> Evidence:
    asking = notebook.with_role("answer", "written", "task", "asserts", "check")
    stubs = notebook.with_role("answer", "written")
    handed_lines = _lines(cell.text for cell in cells)
    question_lines = _lines(cell.handout for cell in asking)
    fixed_lines = _lines(cell.handout for cell in notebook.cells if cell.role not in ("answer", "written"))
    text = _share(fixed_lines, handed_lines) if fixed_lines else HALF
    wanted = defined_names("\n".join(cell.handout for cell in stubs))
    functions = _share(wanted, defined_names("\n".join(cell.text for cell in cells)))
    ids = {cell.id for cell in cells if cell.id}
    return Evidence(
        questions=_share(question_lines, handed_lines) if question_lines else text,
        text=text,
        functions=functions,
        ids=_share({cell.id for cell in asking}, ids),
        named=bool(re.search(rf"{re.escape(notebook.name)}(?![a-z0-9])", PurePosixPath(path).name, re.IGNORECASE)),
        from_scratch=not ids,
        on_topic=functions > 0 or _is_on_topic(notebook, cells),
    )


def is_blank_handout(notebook: Notebook, cells: list[HandedCell]) -> bool:
    """Whether every stub is still there, and no answer stands anywhere else. A name or a set-up cell is no answer."""
    stubs = notebook.with_role("answer", "written")
    if not stubs or not _all_untouched(stubs, cells):
        return False
    given = {words(cell.handout) for cell in notebook.cells}
    changed = [cell for cell in cells if words(cell.text) not in given and not _is_one_of(stubs, cell)]
    asked = _asked_for(notebook)
    if any(asked & (defined_names(cell.text) | names_bound_in(cell.text)) for cell in changed):
        return False
    # Without a function or a variable to look for, only the amount of new text can tell.
    could_answer = [cell for cell in changed if cell.kind != "code" or not asked]
    new_lines = _lines(cell.text for cell in could_answer) - _lines(cell.handout for cell in notebook.cells)
    return sum(map(len, new_lines)) < WORDS_IN_AN_ANSWER


def _all_untouched(stubs: list[Cell], cells: list[HandedCell]) -> bool:
    named = [(stub, cell) for stub in stubs for cell in cells if cell.id == stub.id]
    unnamed = [cell for cell in cells if not cell.id and cell.text.strip() and _is_one_of(stubs, cell)]
    found = len({stub.id for stub, _ in named}) + len(unnamed)
    return found >= len(stubs) and all(is_untouched(cell.text, stub.handout, stub.kind) for stub, cell in named)


def _is_one_of(stubs: list[Cell], cell: HandedCell) -> bool:
    return any(is_untouched(cell.text, stub.handout, stub.kind) for stub in stubs)


def _asked_for(notebook: Notebook) -> set[str]:
    """The functions that the stubs define, and the variables of the model answers that tests or checks read."""
    answers = notebook.with_role("answer", "written")
    tested = {name for cell in notebook.with_role("asserts") for name in names_read_in(cell.text)}
    tested |= {cell.id for cell in notebook.with_role("check")}
    variables = tested & {name for cell in answers for name in names_bound_in(cell.solution)}
    return variables | defined_names("\n".join(cell.handout for cell in answers))


def _is_on_topic(notebook: Notebook, cells: list[HandedCell]) -> bool:
    asked = _asked_for(notebook)
    if not asked:  # then only ids can tell
        return any(cell.id for cell in cells)
    return any(asked & names_bound_in(cell.text) for cell in cells if cell.kind == "code")


def _share(ours: Set[Item], theirs: Set[Item]) -> float:
    return len(ours & theirs) / len(ours) if ours else 0.0


def _lines(texts: Iterable[str]) -> set[tuple[str, ...]]:
    return {line for text in texts for line in _telling_lines(text)}


@lru_cache(CELLS_REMEMBERED)
def _telling_lines(text: str) -> set[tuple[str, ...]]:
    return {words(line) for line in text.splitlines() if len(line.strip()) >= SHORTEST_TELLING_LINE} - STUB_LINES
