"""What a person should be told about one run of a notebook. Each function here is one kind of note."""

from collections.abc import Iterator, Sequence

from ..checks.calls import OVER_LIMIT, UNDEFINED, Error
from ..model.assignment import Cell
from ..model.listing import MOST_LISTED, listed
from ..model.result import Note, QuestionResult
from .runner import Run

IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
# What a notebook meets when it asks for something that the student had and that the sandbox lacks or refuses.
REFUSALS = (
    *("PermissionError", "FileNotFoundError", "MemoryError", OVER_LIMIT),
    *("URLError", "gaierror", "ConnectionError", "ConnectError"),
)
SUSPICIONS = {
    "replaced": "These tests passed with one of the functions that they use replaced",
    "agreeable": "These tests passed on a value that agrees with any comparison",
    "changed": "These answers got their points as they stood at their checks, and had other values by the end",
}


def notes_on(run: Run, questions: list[QuestionResult]) -> Iterator[Note]:
    """`questions` are the scores that count, which another run of the same notebook may have raised."""
    lost = [question for question in questions if question.outcome != "passed"]
    yield from _stopped_cells(run)
    yield from _dropped_output(run)
    yield from list(_failed_imports(run, lost)) or _missing_functions(run, lost)
    yield from _refusals(run, lost)
    if run.out_of_time:
        yield Note("The notebook used up all its time, so not everything was run.", attention=True)
    yield from (note_on_grader_error(question) for question in questions if question.outcome == "grader_error")


def may_pass_another_day(run: Run, questions: list[QuestionResult]) -> bool:
    """Whether the cause of a lost point may be this machine's, such as a library that is not installed yet."""
    lost = [question for question in questions if question.outcome != "passed"]
    return any(question.outcome == "grader_error" for question in lost) or any(_failed_imports(run, lost))


def note_on_grader_error(question: QuestionResult) -> Note:
    return Note(f"{question.id} has no score. {question.message}", attention=True)


def notes_on_tampering(questions: Sequence[QuestionResult]) -> Iterator[Note]:
    for suspicion, sentence in SUSPICIONS.items():
        if tests := [question.id for question in questions if question.suspicion == suspicion]:
            yield Note(f"{sentence}: {listed(tests)}.", attention=True)


def notes_on_older_handout(stubs: list[Cell], cells: tuple[Cell, ...], lost: set[str]) -> Iterator[Note]:
    """`stubs` have changed since the student got them. That matters if a question that follows one lost points."""
    ids = [cell.id for cell in cells]
    costly = [stub.id for stub in stubs if lost.intersection(ids[ids.index(stub.id) :])]
    if costly:
        yield Note(f"This is an older handout. These stubs have changed since: {listed(costly)}.", attention=True)


def _stopped_cells(run: Run) -> Iterator[Note]:
    stopped = [(item, error) for item in run.cells if (error := item.run.error) and error.stopped]
    yield from (Note(item.describe(error)) for item, error in stopped[:MOST_LISTED])


def _dropped_output(run: Run) -> Iterator[Note]:
    if any(output.kind == "cut" for item in run.cells for output in item.run.outputs):
        yield Note("Very long output was cut short.")
    if answers := [item.cell.id for item in run.cells if item.cell.role == "written" and item.run.lost_output]:
        text = f"These answers show something that is not kept, so open the file as handed in: {listed(answers)}."
        yield Note(text, attention=True)


def _failed_imports(run: Run, lost: list[QuestionResult]) -> Iterator[Note]:
    lacks_a_name = any(_is_one_of(error, (*IMPORT_ERRORS, "NameError", UNDEFINED)) for error in _errors_in(run, lost))
    if lacks_a_name and (cause := _first_cause(run, lost, IMPORT_ERRORS)):
        yield Note(f"A failed import may have cost points. {cause}", attention=True)


def _missing_functions(run: Run, lost: list[QuestionResult]) -> Iterator[Note]:
    unanswered = [question for question in lost if question.outcome == "unanswered"]
    gone = [one.id for one in unanswered if any(error.kind == UNDEFINED for error in _errors_in(run, [one]))]
    if gone:
        text = f"These functions were gone by the notebook's end, or had been renamed: {', '.join(gone)}."
        yield Note(text, attention=True)


def _refusals(run: Run, lost: list[QuestionResult]) -> Iterator[Note]:
    if lost and (cause := _first_cause(run, lost, REFUSALS)):
        yield Note(f"Something that grading lacks or does not allow may have cost points. {cause}", attention=True)


def _first_cause(run: Run, lost: list[QuestionResult], kinds: tuple[str, ...]) -> str:
    """A sentence about the first error of one of these kinds, in a cell or in a function that lost points."""
    for item in run.cells:
        if item.run.error and _is_one_of(item.run.error, kinds):
            return item.describe(run.disclosure.error_of(item) or item.run.error)
    for question in lost:
        for error in run.call_errors.get(question.id, []):
            if _is_one_of(error, kinds):
                told = run.disclosure.censor(error)
                return told.message if told.stopped else f"`{question.id}` raised {told}."
    return ""


def _errors_in(run: Run, questions: list[QuestionResult]) -> list[Error]:
    """What these questions' tests met."""
    ids = {question.id for question in questions}
    in_cells = [item.run.error for item in run.cells if item.cell.id in ids and item.run.error]
    return in_cells + [error for question in questions for error in run.call_errors.get(question.id, [])]


def _is_one_of(error: Error, kinds: tuple[str, ...]) -> bool:
    return error.kind in kinds or error.builtin in kinds
