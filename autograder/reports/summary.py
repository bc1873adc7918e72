"""The summary that `lenses grade` prints."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from ..model.assignment import Assignment
from .pages import points
from .tally import Tally
from .terminal import printable

MOST_ROWS = 50


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(out: Console, assignment: Assignment, tally: Tally) -> None:
    """A large class shows only those who need attention. The report has everyone."""
    rows = tally.rows if len(tally.rows) <= MOST_ROWS else tally.attention[:MOST_ROWS]
    score = Column(f"Score /{points(assignment.max_score)}", justify="right", no_wrap=True)
    table = Table(Column("Student", overflow="fold"), score, Column("Notes", overflow="fold"), box=box.SIMPLE_HEAD)
    for row in rows:
        notes = [*["NEEDS ATTENTION:"] * bool(row.attention), *row.attention, *row.repairs, ", ".join(row.mistakes)]
        who = f"{row.name} ({row.student})" if row.name else row.student
        cells = who, "not graded" if row.score is None else points(row.score), " ".join(notes)
        table.add_row(*map(printable, cells), style="yellow" if row.attention else None)
    if rows:
        out.print(table)


def print_summary(out: Console, assignment: Assignment, tally: Tally, report: Path) -> None:
    lines = [line for remarks in tally.remarks.values() for line in remarks]
    lines += [f"Score changed: {who} from {points(old)} to {points(new)}" for who, old, new in sorted(tally.changed)]
    lines.append(
        f"{len(tally.scores)} of {len(tally.rows)} submissions graded, with a median of {points(tally.median)} of "
        f"{points(assignment.max_score)} automatic points. Needing attention: {len(tally.attention)}."
    )
    if tally.to_mark:
        lines.append(f"Answers to mark by hand: {tally.to_mark}. Run `jupyter lab` and open Nbgrader > Formgrader.")
    lines.append(f"Class report, with links to the feedback: {report}")
    for line in lines:
        out.print(printable(line), soft_wrap=True)
