"""One table for the term: a row per person, with each assignment's score and penalty.

A score that does not exist is an empty cell, never a 0. A row with such a cell has no total, and says why.
"""

from ...model.grade import Grade
from .people import Entry, GradedAssignment, Person, people_in
from .plain_csv import as_csv, why_no_score

NAMESAKE = "they cannot be told from another student, so some of their work may be in another row"


def term_table(assignments: list[GradedAssignment]) -> tuple[bytes, list[str]]:
    """The CSV file, and the lines to print about it. Each assignment has at least one grade."""
    people = people_in(assignments)
    rows = sorted((_row(person, assignments) for person in people), key=lambda row: f"{row['student']} {row['name']}")
    incomplete = [row for row in rows if row["total"] is None]
    lines = [f"{len(rows) - len(incomplete)} of {len(rows)} students have a total."]
    if incomplete:
        lines.append("For the others, points_so_far adds up the scores that they have.")
    lines += [f"  {row['student'] or row['name']}: {row['remark']}." for row in rows if row["remark"]]
    if by_name := sum(person.is_joined_by_name for person in people):
        lines.append(
            f"The assignments of {by_name} students were joined by name, as their ids differ from one to the next."
        )
    if not any(assignment.roster for assignment in assignments):
        lines.append("No sheet from the LMS has been seen, so anyone who never handed in has no row.")
    return as_csv([list(rows[0]), *(list(row.values()) for row in rows)]), lines


def _row(person: Person, assignments: list[GradedAssignment]) -> dict[str, object]:
    """By heading. An assignment's name is followed by a word, so that it cannot be another column's heading."""
    # Those who handed in are best known by the id that their work has.
    entries = sorted(person.entries.values(), key=lambda entry: entry.grade is None)
    row: dict[str, object] = {
        "student": next((entry.student for entry in entries if entry.student), ""),
        "name": next((entry.name for entry in entries if entry.name), ""),
        "lms_id": next((entry.lms_id for entry in entries if entry.lms_id), ""),
    }
    scores, remarks = [], []
    for assignment in assignments:
        entry = person.entries.get(assignment.name)
        grade = entry.grade if entry else None
        score = grade.final if grade else None
        row[assignment.name + " score"] = score
        row[assignment.name + " late_penalty"] = grade.lateness.penalty if grade and score is not None else None
        scores.append(score)
        remarks += [f"{assignment.name}: {remark}" for remark in _remarks(entry)]
    so_far = sum((score for score in scores if score is not None), 0.0)
    is_complete = None not in scores
    if person.has_namesake and not is_complete:
        remarks.append(NAMESAKE)
    return row | {
        "total": so_far if is_complete else None,
        "points_so_far": so_far if any(score is not None for score in scores) else None,
        "max_total": sum(assignment.grades[0].max_score for assignment in assignments),
        "remark": "; ".join(remarks),
    }


def _remarks(entry: Entry | None) -> list[str]:
    """What the numbers do not say about one person's assignment."""
    if entry and entry.grade:
        remarks = [why_no_score(entry.grade) or _about_waiting(entry.grade), _about_unknown_lateness(entry.grade)]
    else:
        remarks = ["no submission was found"]
    if entry and entry.sheet_says:
        remarks.append(f"the sheet says {entry.sheet_says!r}")
    return [remark for remark in remarks if remark]


def _about_waiting(grade: Grade) -> str:
    return ", ".join(
        f"{mark.id} has changed since marking" if mark.stale else f"{mark.id} is unmarked and counts as 0"
        for mark in grade.waiting
    )


def _about_unknown_lateness(grade: Grade) -> str:
    return "" if grade.lateness.days else grade.lateness.remark
