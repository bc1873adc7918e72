"""Running a notebook's cells."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..checks.calls import Error
from ..model.assignment import Cell
from ..model.code import defined_names
from ..sandbox.host.session import Session
from ..sandbox.messages import CellRequest, CellRun
from .trusted_names import trusted_names

# Later cells may change a variable, even a demonstration that hands a table to the student's own function.
KEEP_A_COPY = "globals()[{copy!r}] = __import__('copy').deepcopy({name})"


def as_checked(variable: str) -> str:
    """The name of the copy that a variable leaves at its check's cell. The spaces keep it apart from any other."""
    return f"{variable} as checked"


@dataclass(frozen=True, eq=False)
class RanCell:
    """A cell with all that came of it, which may include things that a student must not see."""

    cell: Cell
    run: CellRun = CellRun()
    number: int = 0  # counts the cells that ran, as the feedback shows them

    @property
    def name(self) -> str:
        """The ids of cells that are neither answers nor tests are often generated, and mean nothing to a reader."""
        is_named = self.cell.id and self.cell.role not in ("locked", "given")
        return f"cell [{self.number}] ({self.cell.id})" if is_named else f"cell [{self.number}]"

    def describe(self, error: Error) -> str:
        """A sentence about an error of this cell."""
        sentence = error.message.replace("This cell", self.name) if error.stopped else f"{self.name} raised {error}."
        return sentence[0].upper() + sentence[1:]


def run_cells(session: Session, cells: Sequence[Cell], keep_output: bool = True, strict: bool = False) -> list[RanCell]:
    """With `strict`, each cell runs just as in Jupyter: up to its first error, and for the whole time limit."""
    # Each assert cell is a question, so where there are any, nothing is cut short for an earlier cell's time-out.
    has_asserts = any(cell.role == "asserts" for cell in cells)
    trusted = trusted_names(cells) if has_asserts else ()
    checked_functions = [cell.id for cell in cells if cell.role == "check"]
    definitions = {name for cell in cells if cell.role == "answer" for name in defined_names(cell.solution)}
    ran, number = [], 0
    for cell in cells:
        if cell.role == "check" and cell.id not in definitions:
            session.run_cell(KEEP_A_COPY.format(name=cell.id, copy=as_checked(cell.id)), keep_output=False)
        if not cell.runs:
            ran.append(RanCell(cell))
            continue
        number += 1
        is_test = cell.role == "asserts"
        request = CellRequest(
            cell.text,
            keep_output=keep_output and not cell.hides_code,
            forgiving=not (strict or is_test),
            by_student=cell.by_student,
            is_test=is_test,
            trusted_names=trusted if is_test else (),
        )
        is_demonstration = cell.role == "locked" and keep_output
        run = session.run(request, patient=strict or has_asserts, showing=checked_functions if is_demonstration else ())
        ran.append(RanCell(cell, run, number))
    return ran
