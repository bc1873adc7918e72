"""One handed-in file, graded. This is where a repair is kept from costing a point."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.assignment import Cell, Notebook
from ..model.code import words
from ..model.result import Note, QuestionResult
from . import flags
from .repair.choose import Candidate
from .repair.rebuild import Rebuilder
from .repair.versions import outdated_stubs
from .runner import FilesBeside, Run, Runner


@dataclass(frozen=True)
class BestRun:
    """The run of the repaired notebook, and the scores that count."""

    candidate: Candidate
    run: Run
    questions: list[QuestionResult]
    notes: list[Note]

    @property
    def points(self) -> float:
        return sum(question.score or 0.0 for question in self.questions)


def best_run(runner: Runner, notebook: Notebook, candidate: Candidate, files: FilesBeside) -> BestRun:
    """Run the repaired notebook. If that loses points, each question also gets what it earns as it was handed in."""
    rebuilder = Rebuilder(notebook, candidate.cells)
    run = runner.run(notebook, rebuilder.repaired(), files)
    questions = run.questions
    notes = rebuilder.notes
    if _lost(questions) and _could_differ(run, as_handed_in := rebuilder.as_handed_in()):
        literal = runner.run(notebook, as_handed_in, files, strict=True)
        questions = list(map(_better, questions, literal.questions))
        if gained := [new.id for new, old in zip(questions, run.questions, strict=True) if new is not old]:
            notes.append(Note(f"These earn more with the cells run just as they were handed in: {', '.join(gained)}."))
    if rebuilder.reordered:
        notes.append(Note("The cells were not in the handout's order.", attention=bool(_lost(questions))))
    if lost := _lost(questions):
        if not candidate.evidence.has_the_questions:
            notes.append(Note(f"The questions in {candidate.path} differ from the handout's.", attention=True))
        notes += flags.notes_on_older_handout(list(outdated_stubs(rebuilder)), notebook.cells, lost)
    return BestRun(candidate, run, questions, [*notes, *flags.notes_on(run, questions)])


def _lost(questions: list[QuestionResult]) -> set[str]:
    return {question.id for question in questions if question.outcome != "passed"}


def _could_differ(run: Run, as_handed_in: Sequence[Cell]) -> bool:
    """Whether this run was anything but Jupyter's own, from top to bottom."""
    ran = [item.cell.text for item in run.cells if item.cell.runs]
    if list(map(words, ran)) != [words(cell.text) for cell in as_handed_in if cell.runs]:
        return True
    if any(item.run.forgiven for item in run.cells):
        return True
    # A cell that was stopped early may only have been slow, unless the checks have timed out too.
    stopped = any(item.run.error and item.run.error.stopped and item.cell.role == "locked" for item in run.cells)
    has_checks = any(item.cell.role == "check" for item in run.cells)
    return stopped and has_checks and not any(question.outcome == "timeout" for question in run.questions)


def _better(repaired: QuestionResult, literal: QuestionResult) -> QuestionResult:
    return literal if (literal.score or 0.0) > (repaired.score or 0.0) else repaired
