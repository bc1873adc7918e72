"""One submission, from its files to its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..model.assignment import Assignment, Cell, Notebook
from ..model.digests import digest_of
from ..model.listing import MOST_LISTED, listed
from ..model.result import Note, QuestionResult, Result, ShownCell
from ..model.submission import Contents, Submission
from .answers import digest_answers, is_blank
from .best_run import BestRun, best_run
from .cells import RanCell, run_cells
from .flags import may_pass_another_day, notes_on_tampering
from .repair.choose import Candidate, Inventory, contenders, is_own_document, notes_on_choice, take_inventory
from .runner import FilesBeside, Runner


@dataclass
class _Part:
    """What one of the assignment's notebooks adds to the result."""

    cells: list[Cell]
    shown: tuple[ShownCell, ...]
    questions: list[QuestionResult]
    notes: list[Note]
    chosen: Candidate | None = None
    retry: bool = False


@dataclass
class _Inheritance:
    """The files that a submission's notebooks have written so far, which the next one finds, as it would in Jupyter."""

    graded: dict[str, bytes] = field(default_factory=dict)
    public: dict[str, bytes] = field(default_factory=dict)  # from runs that had no hidden test


class Grader(Runner):
    """Grades one student after another against the same setup."""

    def grade(self, student: str, submission: Submission) -> Result:
        assignment = self.assignment
        inventory = take_inventory(assignment, submission)
        if not inventory.candidates:
            return ungraded(student, assignment, inventory.why_nothing, inventory.contents)

        parts: dict[str, _Part] = {}
        inheritance = _Inheritance()
        for notebook in assignment.notebooks:
            if candidates := inventory.candidates.get(notebook.name):
                parts[notebook.name] = _grade_notebook(self, notebook, candidates, submission, inheritance)
            else:
                parts[notebook.name] = _absent(notebook, may_be_unreadable=bool(inventory.unreadable))

        chosen = [part.chosen for part in parts.values() if part.chosen]
        beside = _files_beside(chosen[0].path, submission.files)
        documents = {name: content for name, content in beside.items() if is_own_document(assignment, name, content)}
        answers: dict[str, str] = {}
        for name, part in parts.items():
            answers |= digest_answers(name, part.cells, documents)
        typed = [[(cell.kind, cell.text) for cell in file.cells] for file in chosen]
        return Result(
            student,
            assignment.max_score,
            questions=tuple(question for part in parts.values() for question in part.questions),
            notes=tuple(_notes(inventory, list(parts.values()), documents)),
            contents=inventory.contents,
            answers=answers,
            work=digest_of(typed, list(documents.values())),
            retry=any(part.retry for part in parts.values()),
            notebooks={name: part.shown for name, part in parts.items()},
            documents=documents,
        )


def _notes(inventory: Inventory, parts: list[_Part], documents: Mapping[str, bytes]) -> Iterator[Note]:
    """Each notebook's own notes, and those about the submission as a whole."""
    questions = [question for part in parts for question in part.questions]
    for text in inventory.unreadable[: 2 * MOST_LISTED]:
        yield Note(text, attention=True)
    for part in parts:
        yield from part.notes
    yield from notes_on_tampering(questions)

    has_blank_answer = any(is_blank(cell) for part in parts for cell in part.cells if cell.role == "written")
    # Another notebook needs a look only if it could hold something that this one lacks.
    is_incomplete = has_blank_answer or any(question.outcome != "passed" for question in questions)
    for text in inventory.foreign[:MOST_LISTED]:
        yield Note(f"{text} It was not graded.", attention=is_incomplete)
    if documents and has_blank_answer:
        yield Note(f"Written answers that are blank may be in: {listed(documents)}.", attention=True)


def ungraded(student: str, assignment: Assignment, cause: str, contents: Contents = "unreadable") -> Result:
    note = Note(f"Nothing could be graded. {cause}", attention=True)
    return Result(student, assignment.max_score, notes=(note,), contents=contents)


def _grade_notebook(
    runner: Runner, notebook: Notebook, candidates: list[Candidate], submission: Submission, inheritance: _Inheritance
) -> _Part:
    best: BestRun | None = None
    for candidate in contenders(notebook, candidates):
        files = FilesBeside(
            _files_for(notebook, candidate, submission),
            inheritance.graded,
            inheritance.graded != inheritance.public,
        )
        tried = best_run(runner, notebook, candidate, files)
        if best is None or tried.points > best.points:
            best = tried
    assert best
    notes = best.notes
    if len(runner.assignment.notebooks) > 1:
        notes = [replace(note, text=f"{notebook.name}.ipynb: {note.text}") for note in notes]
    return _Part(
        cells=[item.cell for item in best.run.cells],
        shown=_shown_cells(runner, best, _files_for(notebook, best.candidate, submission), inheritance),
        questions=best.questions,
        notes=[*notes_on_choice(notebook, best.candidate, candidates), *notes],
        chosen=best.candidate,
        retry=may_pass_another_day(best.run, best.questions),
    )


def _shown_cells(
    runner: Runner, best: BestRun, handed_in: dict[str, bytes], inheritance: _Inheritance
) -> tuple[ShownCell, ...]:
    """Also brings `inheritance` up to date."""
    disclosure = best.run.disclosure
    files = FilesBeside(handed_in, dict(inheritance.public))

    def rerun(cells: Sequence[Cell]) -> list[RanCell]:
        with runner.session(cells, files) as session:
            ran = run_cells(session, cells)
            inheritance.public |= session.files_written()
        return ran

    inheritance.graded |= best.run.written
    if not disclosure.through_files:
        inheritance.public |= best.run.written
    return disclosure.shown_cells(rerun)


def _files_for(notebook: Notebook, candidate: Candidate, submission: Submission) -> dict[str, bytes]:
    """A test may read the notebook's own file, so that is there under its proper name too."""
    proper = {f"{notebook.name}.ipynb": submission.files[candidate.path]}
    return _files_beside(candidate.path, submission.files) | proper


def _files_beside(notebook: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The student's files as the notebook sees them, from its own folder."""
    folder, slash, _ = notebook.rpartition("/")
    prefix = folder + slash
    return {name.removeprefix(prefix): content for name, content in files.items() if name.startswith(prefix)}


def _absent(notebook: Notebook, may_be_unreadable: bool) -> _Part:
    """A notebook that is missing scores 0. One that may merely be unreadable has no score."""
    missing = f"{notebook.name}.ipynb was not handed in"
    message = f"{missing}, or could not be read." if may_be_unreadable else f"{missing}."
    score = None if may_be_unreadable else 0.0
    questions = [
        QuestionResult(cell.id, notebook.name, score, cell.points or 0.0, "unanswered", message)
        for cell in notebook.with_role("asserts", "check")
    ]
    carries_points = any(cell.points for cell in notebook.cells)
    shown = tuple(ShownCell(cell.role, cell.kind, cell.handout, cell.id) for cell in notebook.cells)
    notes = [Note(f"{missing}.", attention=True)] if carries_points else []
    return _Part(list(notebook.cells), shown, questions, notes)
