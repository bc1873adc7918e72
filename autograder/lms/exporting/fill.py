"""Put the grades into the assignment's column of an LMS's own sheet."""

import re

from ...model.grade import Grade
from ..collecting.origin import Origin
from ..systems.description import Column, Row, fold, is_number
from .column import maximum_of
from .matching import RowMatching
from .plain_csv import why_no_score
from .sheet import Sheet

# Any other text in a grade's cell, such as "EX", is someone's decision and stays.
AWAITING_A_GRADE = re.compile(r"-?|(needs (grading|marking)|in progress|ready to post).*")
DECIMALS = 2


def fill(sheet: Sheet, column: Column, students: list[tuple[Grade, Origin]]) -> list[str]:
    """Change the sheet in memory, and return the lines to print."""
    filler = _Filler(sheet, column)
    matching = RowMatching(sheet, {grade.result.student: origin for grade, origin in students})
    lines = []
    for grade, _ in students:
        if remarks := filler.enter(grade, matching):
            lines.append(f"{grade.result.student}: {'; '.join(remarks)}.")
    if unclaimed := matching.unclaimed():
        lines.append(f"Left untouched, as no submission matches: {'; '.join(row.who for row in unclaimed)}.")
    if sheet.above:
        lines.append(f"The header is on row {len(sheet.above) + 1}. Delete the rows above it before importing.")
    if sheet.table.in_code_page:
        lines.append('Like the sheet, the copy is not UTF-8. If the LMS refuses it, save it as "CSV UTF-8".')
    count = f"{filler.filled} of {len(matching.rows)}"
    return [f"Filled {count} rows of {sheet.heading(column)!r}, out of {filler.maximum:g}.", *lines]


class _Filler:
    """Writes into one column, and counts the cells that it has filled."""

    def __init__(self, sheet: Sheet, column: Column) -> None:
        self.lms = sheet.lms
        self.place = column.index
        self.maximum = maximum_of(sheet, column)
        self.decimal_mark = sheet.decimal_mark(column)
        self.filled = 0

    def enter(self, grade: Grade, matching: RowMatching) -> list[str]:
        """Give the grade to its student, or to each member of its group. Returns what there is to say about it."""
        if grade.final is None:
            return [f"left untouched, as {why_no_score(grade)}"]
        remarks = [grade.lateness.remark]
        scaled = grade.final / grade.max_score * self.maximum
        if self.lms.capped and round(scaled, DECIMALS) > self.maximum:
            scaled = self.maximum
            remarks.append(f"cut to the maximum, as {self.lms.name} takes no more")
        text = _without_trailing_zeros(f"{scaled:.{DECIMALS}f}")

        rows = matching.rows_of(grade.result.student)
        if not rows:
            remarks.insert(0, f"not entered, as {matching.why_no_row(grade.result.student)}; their grade is {text}")
        for row in rows:
            remark = self._write(row, text)
            remarks.append(f"for {row.who}, {remark}" if remark and len(rows) > 1 else remark)
        return [remark for remark in remarks if remark]

    def _write(self, row: Row, text: str) -> str:
        """Returns a remark if the cell was left alone, or if another number was replaced."""
        before = row.cells[self.place].strip()
        if row.locked:
            return "left untouched, as the grade is locked"
        if is_decided_in_words(before):
            return f"left untouched, as the sheet says {before!r}"
        row.cells[self.place] = text.replace(".", self.decimal_mark)
        self.filled += 1
        if is_number(before) and _without_trailing_zeros(before.replace(",", ".")) != text:
            return f"{text} replaces {before}"
        return ""


def is_decided_in_words(cell: str) -> bool:
    """Whether a grade's cell holds text such as "EX"."""
    return not is_number(cell) and not AWAITING_A_GRADE.fullmatch(fold(cell))


def _without_trailing_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number
