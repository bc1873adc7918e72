"""Running a notebook's cells, and saying what happened to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..model.assignment import Cell
from ..model.result import Note, QuestionResult, ShownCell
from ..sandbox.host.session import CellRun, Session

IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
LACKS_A_NAME = re.compile("NameError|ImportError|ModuleNotFoundError|is not defined")
GONE = re.compile("is not defined|is no longer a function")


@dataclass(frozen=True)
class RanCell:
    cell: Cell
    run: CellRun = CellRun()
    number: int = 0  # counts the code cells, as the feedback shows them


def run_cells(session: Session, cells: tuple[Cell, ...], keep_output: bool = True) -> list[RanCell]:
    # Each assert cell is a question, so where there are any, nothing is cut short for an earlier cell's time-out.
    patient = any(cell.role == "asserts" for cell in cells)
    checked = [cell.id for cell in cells if cell.role == "check"]
    ran, number = [], 0
    for cell in cells:
        if cell.kind != "code" or cell.role == "check" or cell.skipped:
            ran.append(RanCell(cell))
        else:
            number += 1
            showing = checked if cell.role == "locked" and keep_output else []
            run = session.run_cell(cell.text, cell.role != "asserts", keep_output, patient, showing)
            ran.append(RanCell(cell, run, number))
    return ran


def as_shown(item: RanCell) -> ShownCell:
    cell, error = item.cell, str(item.run.error or "")
    if cell.role == "asserts":
        outputs = () if cell.has_secrets else item.run.outputs
        return ShownCell(cell.role, cell.kind, cell.handout, cell.id, False, item.number, outputs, for_marker=error)
    return ShownCell(
        cell.role, cell.kind, cell.text, cell.id, cell.text != cell.handout, item.number, item.run.outputs, error
    )


def name_cell(item: RanCell) -> str:
    return f"cell [{item.number}]" + (f" ({item.cell.id})" if item.cell.id else "")


def describe_trouble(item: RanCell) -> str:
    error, name = item.run.error, name_cell(item)
    assert error
    sentence = error.message.replace("This cell", name) if error.stopped else f"{name} raised {error}."
    return sentence[0].upper() + sentence[1:]


def remarks_on(ran: list[RanCell], scored: list[QuestionResult], reordered: bool, out_of_time: bool) -> Iterator[Note]:
    stopped = [item for item in ran if item.run.error and item.run.error.stopped]
    yield from (Note(describe_trouble(item)) for item in stopped[:5])
    if any(output.kind == "cut" for item in ran for output in item.run.outputs):
        yield Note("Very long output was cut short.")
    if reordered:
        lost_points = any(question.outcome != "passed" for question in scored)
        yield Note("The cells were not in the handout's order.", attention=lost_points)
    missing = [item for item in ran if item.run.error and item.run.error.builtin in IMPORT_ERRORS]
    if missing and any(LACKS_A_NAME.search(question.message) for question in scored):
        yield Note(f"A failed import may have cost points. {describe_trouble(missing[0])}", attention=True)
    elif gone := [
        question.id for question in scored if question.outcome == "unanswered" and GONE.search(question.message)
    ]:
        yield Note(f"These functions were gone by the notebook's end, or had been renamed: {', '.join(gone)}.", True)
    if out_of_time:
        yield Note("The notebook used up all its time, so not everything was run.", attention=True)
    for question in scored:
        if question.outcome == "grader_error":
            yield Note(f"{question.id} has no score. {question.message}", attention=True)
