"""Finding the assignment's notebooks among a student's files, by content and not by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..assignment import Assignment, Notebook
from ..errors import UngradableError
from ..result import Note
from .code import defined_names
from .parse import HandedCell, parse_notebook

LEAST_RESEMBLANCE = 0.4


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
        notebook = max(assignment.notebooks, key=lambda notebook: _resemblance(notebook, candidate))
        if _resemblance(notebook, candidate) >= LEAST_RESEMBLANCE:
            candidates.setdefault(notebook.name, []).append(candidate)
        else:
            other.insert(0, f"{path} is a notebook, but not one of the assignment {assignment.name}.")
    if not candidates:
        raise UngradableError(" ".join([*refused, *broken, *other][:5]) or "No file was handed in.")
    notes = [Note(text, attention=True) for text in [*refused, *broken][:10]]
    found = {}
    for notebook in assignment.notebooks:
        if notebook.name in candidates:
            found[notebook.name] = _newest(notebook, candidates[notebook.name], notes)
        elif any(cell.points for cell in notebook.cells):
            notes.append(Note(f"{notebook.name}.ipynb was not handed in.", attention=True))
    return Choice(found, notes, bool(refused or broken))


def _resemblance(notebook: Notebook, candidate: Candidate) -> float:
    """From 0 to about 1. Names of cells alone are weak evidence: two assignments may both have a "q1"."""

    def share(ours: set[str], theirs: set[str]) -> float:
        return len(ours & theirs) / len(ours) if ours else 0.0

    def lines(texts: list[str]) -> set[str]:
        return {line.strip() for text in texts for line in text.splitlines() if len(line.strip()) > 8}

    texts = [cell.text for cell in candidate.cells]
    stubs = "\n".join(cell.handout for cell in notebook.with_role("answer", "written"))
    functions = defined_names(stubs)
    defined = share(functions, defined_names("\n".join(texts)))
    # The cells that set the questions count, not a header that every assignment of the course shares.
    own_cells = notebook.with_role("answer", "written", "task", "asserts", "check") or list(notebook.cells)
    boilerplate = lines(["# YOUR CODE HERE\nraise NotImplementedError()\nYOUR ANSWER HERE"])
    questions = lines([cell.handout for cell in own_cells]) - boilerplate
    whole = share(lines([cell.handout for cell in notebook.cells]), lines(texts))
    text = max(share(questions, lines(texts)), whole - 0.5) if questions else whole
    ids = share({cell.id for cell in own_cells if cell.id}, {cell.id for cell in candidate.cells})
    named = notebook.name.lower() in candidate.path.lower()
    from_scratch = bool(defined) and not any(cell.id for cell in candidate.cells)
    return max(text, defined, 0.35 * from_scratch) + 0.25 * ids + 0.1 * named


def _newest(notebook: Notebook, candidates: list[Candidate], notes: list[Note]) -> Candidate:
    """The newest that differs from the handout."""

    def is_blank(candidate: Candidate) -> bool:
        given = {tuple(cell.handout.split()) for cell in notebook.cells}
        return all(tuple(cell.text.split()) in given or not cell.text.strip() for cell in candidate.cells)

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
