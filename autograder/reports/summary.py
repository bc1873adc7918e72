"""The summary that `lenses grade` prints."""

from pathlib import Path

from ..model.assignment import Assignment
from .pages import points
from .tally import StudentSummary, Tally
from .terminal import printable

MOST_ROWS = 50


def print_students(assignment: Assignment, tally: Tally) -> None:
    """Print a table of the class. A large class shows only those who need attention; the report has everyone."""
    # rich is slow to import, and a run with --json draws no table.
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = tally.rows if len(tally.rows) <= MOST_ROWS else tally.needing_attention[:MOST_ROWS]
    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("Student", overflow="fold")
    table.add_column(f"Score /{points(assignment.max_score)}", justify="right", no_wrap=True)
    table.add_column("Notes", overflow="fold")
    for row in rows:
        who = f"{row.name} ({row.student})" if row.name else row.student
        score = "not graded" if row.score is None else points(row.score)
        table.add_row(printable(who), score, printable(_notes(row)), style="yellow" if row.flags else None)
    Console(markup=False, emoji=False, highlight=False).print(table)


def _notes(row: StudentSummary) -> str:
    flags = ["NEEDS ATTENTION:", *row.flags] if row.flags else []
    return " ".join([*flags, *row.repairs, ", ".join(row.mistakes)])


def summary_lines(assignment: Assignment, tally: Tally, report: Path) -> list[str]:
    """What is said about the class as a whole."""
    lines = [line for remarks in tally.remarks.values() for line in remarks]
    for change in sorted(tally.changes):
        lines.append(f"Score changed: {change.student} from {points(change.before)} to {points(change.after)}")
    lines.append(
        f"{len(tally.scores)} of {len(tally.rows)} submissions graded, with a median of {points(tally.median)} of "
        f"{points(assignment.max_score)} automatic points. Needing attention: {len(tally.needing_attention)}."
    )
    if tally.to_mark:
        lines.append(f"Answers to mark by hand: {tally.to_mark}. Run `lenses mark {assignment.name}`.")
    lines.append(f"Class report, with links to the feedback: {report}")
    return lines
