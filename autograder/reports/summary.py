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
    table.add_column(f"Automatic /{points(assignment.max_score)}", justify="right", no_wrap=True)
    table.add_column("Notes", overflow="fold")
    for row in rows:
        cells = [_who(row), _score(row.score), _notes(row)]
        table.add_row(*map(printable, cells), style="yellow" if row.flags else None)
    Console(markup=False, emoji=False, highlight=False).print(table)


def _score(score: float | None) -> str:
    return "not graded" if score is None else points(score)


def _who(row: StudentSummary) -> str:
    """Moodle's and Brightspace's ids hold the name already."""
    return row.student if row.name.replace(" ", "_") in row.student else f"{row.name} ({row.student})"


def _notes(row: StudentSummary) -> str:
    flags = ["NEEDS ATTENTION:", *row.flags] if row.flags else []
    mistakes = [f"Mistakes: {', '.join(row.mistakes).replace('_', ' ')}."] if row.mistakes else []
    return " ".join([*flags, *row.repairs, *mistakes])


def summary_lines(assignment: Assignment, tally: Tally, report: Path) -> list[str]:
    """What is said about the class as a whole."""
    lines = [line for remarks in tally.remarks.values() for line in remarks]
    for change in sorted(tally.changes):
        lines.append(f"Score changed: {change.student} from {_score(change.before)} to {_score(change.after)}")
    lines.append(
        f"{len(tally.scores)} of {len(tally.rows)} submissions graded, with a median of {points(tally.median)} of "
        f"{points(assignment.max_score)} automatic points. Needing attention: {len(tally.needing_attention)}."
    )
    if tally.to_mark:
        lines.append(f"Answers to mark by hand: {tally.to_mark}. Run `lenses mark {assignment.name}`.")
    lines.append(f"Class report, with links to the feedback: {report}")
    return lines
