"""Put the grades into an LMS's own sheet, changing no other cell."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from ...model.errors import LensesError
from ...model.grade import Grade
from ..collecting.origin import Origin
from ..lateness import LatePolicy
from ..systems.base import Row, fold, is_number
from .sheet import Sheet

# Any other text in a grade's cell, such as "EX", is someone's decision and stays.
AWAITING = re.compile(r"-?|(needs (grading|marking)|in progress|ready to post).*")


def fill(
    sheet: Sheet, name: str, chosen: str | None, students: list[tuple[Grade, Origin]], policy: LatePolicy
) -> tuple[list[Grade], list[str]]:
    column = sheet.column(name, chosen)
    maximum, decimal_mark = sheet.maximum(column), sheet.decimal_mark(column)
    rows = sheet.lms.rows(sheet.table)
    matches = _match(sheet, rows, students)
    claims = Counter(index for found in matches for index in found)
    grades, lines, filled = [], [], 0
    for (on_time, origin), found in zip(students, matches, strict=True):
        row = rows[found[0]] if len(found) == 1 and claims[found[0]] == 1 else None
        # Work that came by another way was not handed in at the sheet's time.
        if row and row.time and origin.lms == sheet.lms.name:
            origin = replace(origin, time=row.time.isoformat())
        grade = policy.apply(on_time, origin)
        grades.append(grade)
        student = grade.result.student
        if grade.final is None:
            lines.append(
                f"{student}: left untouched, as {'a check broke' if grade.broken else 'nothing could be graded'}."
            )
            continue
        scaled = grade.final / grade.max_score * maximum
        text = f"{min(scaled, maximum) if sheet.lms.capped else scaled:.2f}".rstrip("0").rstrip(".")
        before = row.cells[column.index].strip() if row else ""
        remarks = [grade.lateness.remark]
        if not row:
            why = "the sheet cannot tell them from another student" if found else "they have no row in the sheet"
            remarks.insert(0, f"not entered, as {why}; their grade is {text}")
        elif row.locked or not (is_number(before) or AWAITING.fullmatch(fold(before))):
            remarks = ["left untouched, as " + ("the grade is locked" if row.locked else f"the sheet says {before!r}")]
        else:
            row.cells[column.index] = text.replace(".", decimal_mark)
            filled += 1
            if is_number(before) and re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", before.replace(",", ".")) != text:
                remarks.append(f"{text} replaces {before}")
            if sheet.lms.capped and scaled > maximum:
                remarks.append(f"cut to the maximum, as {sheet.lms.name} takes no more")
        if any(remarks):
            lines.append(f"{student}: {'; '.join(filter(None, remarks))}.")
    if absent := [
        f"{row.name} ({next(filter(None, row.logins + row.keys))})" for i, row in enumerate(rows) if i not in claims
    ]:
        lines.append(f"Left untouched, as no submission matches: {'; '.join(absent)}.")
    if sheet.top:
        lines.append(f"The header is on row {sheet.top + 1}. Delete the rows above it before importing.")
    summary = f"Filled {filled} of {len(rows)} rows of {sheet.heading(column)!r}, out of {maximum:g}."
    return grades, [summary, *lines]


def _match(sheet: Sheet, rows: list[Row], students: list[tuple[Grade, Origin]]) -> list[list[int]]:
    """For each student, every row that could be theirs."""
    by_key, by_login = defaultdict(set), defaultdict(set)
    for index, row in enumerate(rows):
        for key in filter(None, row.keys):
            by_key[fold(key)].add(index)
        for login in filter(None, row.logins):
            by_login[fold(login)].add(index)
    matches, sought = [], []
    for grade, origin in students:
        if origin.lms == sheet.lms.name:
            known, sought = by_key, list(origin.keys)
        else:  # without an LMS, the name is the file's own, before it was made safe as an id
            known, sought = by_login, [origin.name if origin.name and not origin.lms else grade.result.student]
        matches.append(sorted({index for key in sought for index in known.get(fold(key), ())}))
    if not any(matches):
        held = f"values such as {next(iter(known))!r}" if known else "no column of such ids or names, or no rows"
        raise LensesError(
            f"No student matches a row of {sheet.path}. Students go by {sought[0]!r} and the like, but this "
            f"{sheet.lms.name} sheet has {held}. Is it a whole export, from the same course and assignment?"
        )
    return matches
