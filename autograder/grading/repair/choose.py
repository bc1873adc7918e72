"""Finding the assignment's notebooks among a student's files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...model.assignment import Assignment, Notebook
from ...model.errors import UngradableError
from ...model.listing import MOST_LISTED, listed
from ...model.result import Note
from ...model.submission import Contents, Submission
from .evidence import Evidence, is_blank_handout, weigh
from .parse import UNREADABLE_CHARACTER, HandedCell, parse_notebook

DOCUMENTS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".pdf", ".doc", ".docx", ".odt", ".md", ".tex")


@dataclass(frozen=True)
class Candidate:
    """A file that is one of the assignment's notebooks."""

    path: str
    cells: list[HandedCell]
    evidence: Evidence
    blank: bool


@dataclass
class Inventory:
    """What each of a student's files is. The lists of strings hold a sentence about each file."""

    candidates: dict[str, list[Candidate]] = field(default_factory=dict)  # by notebook, from oldest to newest
    unreadable: list[str] = field(default_factory=list)  # these may have been notebooks
    foreign: list[str] = field(default_factory=list)  # notebooks of something else
    others: list[str] = field(default_factory=list)
    answers_elsewhere: bool = False  # all the questions are written ones, and a picture or a PDF may answer them

    @property
    def contents(self) -> Contents:
        found = [candidate for candidates in self.candidates.values() for candidate in candidates]
        if not found:
            return "foreign" if self.foreign and not self.unreadable else "unreadable"
        return "work" if self.answers_elsewhere or not all(candidate.blank for candidate in found) else "blank"

    @property
    def why_nothing(self) -> str:
        """The cause to give when there is no candidate."""
        causes = [*self.unreadable, *self.foreign] or self.others
        return " ".join(causes[:MOST_LISTED]) or "No file was handed in."


def contents_of(assignment: Assignment, submission: Submission) -> Contents:
    """What a submission holds, found without running it."""
    return take_inventory(assignment, submission).contents


def take_inventory(assignment: Assignment, submission: Submission) -> Inventory:
    inventory = Inventory(unreadable=list(submission.refused))
    for path, data in submission.files.items():
        named_as_notebook = ".ipynb" in PurePosixPath(path).name.lower()
        inventory.answers_elsewhere |= not assignment.max_score and is_own_document(assignment, path, data)
        try:
            if not named_as_notebook and b'"cells"' not in data and not data.startswith(b"%PDF"):
                raise UngradableError("is not a notebook")
            cells = parse_notebook(data)
        except UngradableError as error:
            (inventory.unreadable if named_as_notebook else inventory.others).append(f"{path} {error}.")
            continue
        weighed = [(notebook, weigh(notebook, path, cells)) for notebook in assignment.notebooks]
        if fits := [(notebook, evidence) for notebook, evidence in weighed if evidence.convinces]:
            notebook, evidence = max(fits, key=lambda fit: fit[1].strength)
            candidate = Candidate(path, cells, evidence, is_blank_handout(notebook, cells))
            inventory.candidates.setdefault(notebook.name, []).append(candidate)
        elif data not in assignment.files.values():
            inventory.foreign.append(f"{path} is a notebook, but not one of the assignment {assignment.name}.")
    return inventory


def is_own_document(assignment: Assignment, path: str, data: bytes) -> bool:
    """Whether a file is a picture or a text that did not come with the handout."""
    return path.lower().endswith(DOCUMENTS) and data not in assignment.files.values()


def contenders(notebook: Notebook, candidates: list[Candidate]) -> list[Candidate]:
    """The few files that are worth grading. The one that earns most counts, and of equals the first.

    They are the newest whole notebook, the newest of any kind, and the one that nbgrader would take by its name.
    """
    worked = [candidate for candidate in candidates if not candidate.blank] or candidates
    whole = [candidate for candidate in worked if candidate.evidence.has_handout_text]
    by_name = [candidate for candidate in worked if PurePosixPath(candidate.path).name == f"{notebook.name}.ipynb"]
    chosen: list[Candidate] = []
    for candidate in whole[-1:] + worked[-1:] + by_name[-1:]:
        if all(candidate.cells != other.cells for other in chosen):
            chosen.append(candidate)
    return chosen


def notes_on_choice(notebook: Notebook, chosen: Candidate, candidates: list[Candidate]) -> Iterator[Note]:
    """What a student and a marker should know about the file that was graded."""
    if rivals := [candidate.path for candidate in candidates if candidate.cells != chosen.cells]:
        rule = "the newest that is not a blank handout, unless the whole or rightly named notebook earns more"
        yield Note(f"{chosen.path} was graded. The rule takes {rule}. Passed over: {listed(rivals)}.", attention=True)
    elif chosen.path != f"{notebook.name}.ipynb":
        yield Note(f"{chosen.path} was recognised as {notebook.name}.ipynb.")
    if chosen.blank:
        yield Note(f"{chosen.path} is the blank handout. Was the wrong file handed in?", attention=True)
    if not chosen.evidence.has_handout_text:
        yield Note(f"Most of the handout's text is not in {chosen.path}. Is it the right file?", attention=True)
    handout_is_readable = not _has_unreadable_characters(cell.handout for cell in notebook.cells)
    if handout_is_readable and _has_unreadable_characters(cell.text for cell in chosen.cells):
        yield Note(f"{chosen.path} is not all in the UTF-8 encoding, so some characters were lost.", attention=True)


def _has_unreadable_characters(texts: Iterable[str]) -> bool:
    return any(UNREADABLE_CHARACTER in text for text in texts)
