"""Finding the assignment's notebooks among a student's files, by content and not by name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeVar

from ...model.assignment import Assignment, Notebook
from ...model.code import defined_names, words
from ...model.errors import UngradableError
from ...model.result import Note
from .parse import HandedCell, parse_notebook

LEAST_RESEMBLANCE = 0.4
STUB_LINES = set(map(words, ["# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE"]))
Item = TypeVar("Item")


@dataclass(frozen=True)
class Candidate:
    path: str
    cells: list[HandedCell]


@dataclass(frozen=True)
class Choice:
    found: dict[str, Candidate]  # by the notebook's name
    notes: list[Note]
    unreadable: bool  # some file that may have been a notebook could not be used


def choose_notebooks(assignment: Assignment, files: Mapping[str, bytes], refused: tuple[str, ...]) -> Choice:
    """`files` runs from oldest to newest. Raises UngradableError if none of them is one of the notebooks."""
    candidates: dict[str, list[Candidate]] = {}
    broken: list[str] = []
    other: list[str] = []
    for path, data in files.items():
        named_as_notebook = ".ipynb" in PurePosixPath(path).name.lower()
        try:
            if not named_as_notebook and b'"cells"' not in data and not data.startswith(b"%PDF"):
                raise UngradableError("is not a notebook")
            candidate = Candidate(path, parse_notebook(data))
        except UngradableError as error:
            (broken if named_as_notebook else other).append(f"{path} {error}.")
            continue
        fits = [notebook for notebook in assignment.notebooks if _resemblance(notebook, candidate) >= LEAST_RESEMBLANCE]
        if fits:
            best = max(fits, key=lambda fit: _resemblance(fit, candidate) + _share_of_text(fit, candidate))
            candidates.setdefault(best.name, []).append(candidate)
        else:
            other.insert(0, f"{path} is a notebook, but not one of the assignment {assignment.name}.")
    if not candidates:
        raise UngradableError(" ".join([*refused, *(broken or other)][:5]) or "No file was handed in.")
    notes = [Note(text, attention=True) for text in [*refused, *broken][:10]]
    found = {}
    for notebook in assignment.notebooks:
        if notebook.name in candidates:
            found[notebook.name] = chosen = _newest(notebook, candidates[notebook.name], notes)
            if _share_of_text(notebook, chosen) < 0.5:
                notes.append(Note(f"Most of the handout's text is not in {chosen.path}. Is it the right file?", True))
        elif any(cell.points for cell in notebook.cells):
            notes.append(Note(f"{notebook.name}.ipynb was not handed in.", attention=True))
    return Choice(found, notes, bool(refused or broken))


def _resemblance(notebook: Notebook, candidate: Candidate) -> float:
    """From 0 to about 1. Names of cells alone are weak evidence: two assignments may both have a "q1"."""
    texts = [cell.text for cell in candidate.cells]
    stubs = "\n".join(cell.handout for cell in notebook.with_role("answer", "written"))
    defined = _share(defined_names(stubs), defined_names("\n".join(texts)))
    # The cells that set the questions count most, not a header that every assignment of the course shares.
    asking = notebook.with_role("answer", "written", "task", "asserts", "check")
    questions, whole = _lines(cell.handout for cell in asking), _share_of_text(notebook, candidate)
    text = max(_share(questions, _lines(texts)), whole - 0.5) if questions else whole
    ids = _share({cell.id for cell in asking}, {cell.id for cell in candidate.cells})
    named = re.search(rf"{re.escape(notebook.name)}(?![a-z0-9])", PurePosixPath(candidate.path).name, re.IGNORECASE)
    from_scratch = bool(defined) and not any(cell.id for cell in candidate.cells)
    return max(text, defined, 0.35 * from_scratch) + 0.25 * ids + 0.1 * bool(named)


def _share_of_text(notebook: Notebook, candidate: Candidate) -> float:
    """How much is there of the text that a student has no cause to change."""
    fixed = _lines(cell.handout for cell in notebook.cells if cell.role not in ("answer", "written"))
    return _share(fixed, _lines(cell.text for cell in candidate.cells)) if fixed else 0.5


def _share(ours: set[Item], theirs: set[Item]) -> float:
    return len(ours & theirs) / len(ours) if ours else 0.0


def _lines(texts: Iterable[str]) -> set[tuple[str, ...]]:
    return {words(line) for text in texts for line in text.splitlines() if len(line.strip()) > 8} - STUB_LINES


def _newest(notebook: Notebook, candidates: list[Candidate], notes: list[Note]) -> Candidate:
    """The newest that differs from the handout."""

    def is_blank(candidate: Candidate) -> bool:
        return {words(cell.text) for cell in candidate.cells} <= {(), *(words(cell.handout) for cell in notebook.cells)}

    worked = [candidate for candidate in candidates if not is_blank(candidate)] or candidates
    chosen = worked[-1]
    if rivals := [candidate.path for candidate in candidates if candidate.cells != chosen.cells]:
        rule = "the newest that is not a blank handout"
        notes.append(
            Note(f"{chosen.path} was graded, as {rule}. Passed over: {', '.join(rivals[:5])}.", attention=True)
        )
    elif chosen.path != f"{notebook.name}.ipynb":
        notes.append(Note(f"{chosen.path} was recognised as {notebook.name}.ipynb."))
    return chosen
