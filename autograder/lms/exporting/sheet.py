"""Read an LMS's sheet of grades, find the assignment's column, and write the sheet out again in the same dialect."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...model.errors import LensesError
from ..systems import SYSTEMS
from ..systems.base import Cells, Column, Lms, Table, fold


@dataclass(frozen=True)
class Sheet:
    path: Path
    lms: Lms
    lines: list[Cells]  # the whole file; the table's rows are these same lists, so filling one fills the sheet
    top: int  # the header's index in `lines`
    table: Table
    text: str
    encoding: str
    delimiter: str

    def heading(self, column: Column) -> str:
        return self.lines[self.top][column.index].strip()

    def column(self, name: str, chosen: str | None) -> Column:
        """The one column whose title is the assignment's name or, failing that, holds it as whole words."""
        columns = self.lms.columns(self.table)
        if not columns:
            raise LensesError(f"{self.path} looks like a {self.lms.name} sheet, but has no column that takes points.")
        if chosen:
            found = [column for column in columns if fold(chosen) in (self.table.header[column.index], column.title)]
        elif self.lms.one_column:
            found = columns
        else:
            found = [
                column for column in columns if _words(name).replace(" ", "") == _words(column.title).replace(" ", "")
            ]
            found = found or [column for column in columns if _words(name) in _words(column.title)]
        if len(found) != 1:
            headings = "".join(f"\n  {self.heading(column)}" for column in found or columns)
            raise LensesError(
                f"{self.path} has {len(found) or 'no'} columns that match {chosen or name!r}. "
                f'Choose one with --column "HEADING":{headings}'
            )
        return found[0]

    def maximum(self, column: Column) -> float:
        text = column.maximum.strip()
        where = f"{self.path}: the maximum of {self.heading(column)!r}"
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            raise LensesError(f"{where} is {text}, which can be read in two ways. Write it without the separator.")
        match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,](\d+))?", text)
        if match and (value := float(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0"))):
            return value
        raise LensesError(
            f"{where} is {text or 'missing'}, so grades cannot be scaled to it. "
            f"It must be a positive number of points, in {self.lms.maximum_from}."
        )

    def decimal_mark(self, column: Column) -> str:
        """That of the column's maximum or, if it is a whole number, of the sheet's other numbers."""
        cells = (cell for cells in self.table.body for cell in cells)
        marks = (re.fullmatch(r"\d+([.,])\d\d?(\d{3})?", text.strip()) for text in (column.maximum, *cells))
        return next((mark[1] for mark in marks if mark), ".")

    def encoded(self) -> bytes:
        quoted = f'"{self.lines[self.top][0]}"{self.delimiter}"' in self.text  # Blackboard quotes every cell
        buffer = io.StringIO()
        writer = csv.writer(
            buffer,
            delimiter=self.delimiter,
            lineterminator="\r\n" if "\r" in self.text else "\n",
            quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL,
        )
        writer.writerows(self.lines)
        return buffer.getvalue().encode(self.encoding)


def read_sheet(path: Path) -> Sheet:
    try:
        data = path.read_bytes()
        # Blackboard's ".xls" is UTF-16 text. A byte order mark is written back, as spreadsheets rely on it.
        encoding = {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF8[:2]: "utf-8-sig"}.get(data[:2], "utf-8")
        text = data.decode(encoding)
    except OSError as error:
        raise LensesError(f"{path} could not be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise LensesError(f'{path} is not UTF-8 text. Use the LMS\'s own export, or save it as "CSV UTF-8".') from error
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle puts whole online answers into a cell
    for delimiter in ",;\t":
        for top, cells in enumerate(islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), 20)):
            header = [fold(cell) for cell in cells]
            if len(header) > 1 and (lms := next((lms for lms in SYSTEMS if lms.is_header(header)), None)):
                lines = _lines(path, text, delimiter)
                return Sheet(path, lms, lines, top, Table(header, _body(path, lines, top)), text, encoding, delimiter)
    raise LensesError(
        f"{path} does not have the header of a sheet from {', '.join(sorted(lms.name for lms in SYSTEMS))}. "
        "Export the grades from the LMS and pass that file, or leave out --into for a plain CSV."
    )


def _lines(path: Path, text: str, delimiter: str) -> list[Cells]:
    lines = []
    try:
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True):
            lines.append(cells)
    except csv.Error as error:
        raise LensesError(f"{path}: row {len(lines) + 1} is cut short or has a stray quotation mark.") from error
    return lines


def _body(path: Path, lines: list[Cells], top: int) -> list[Cells]:
    width = len(lines[top])
    body = []
    for number, cells in enumerate(lines[top + 1 :], top + 2):
        if "".join(cells[width:]).strip():
            raise LensesError(f"{path}: row {number} has more cells than the header, so its columns are uncertain.")
        if "".join(cells).strip():
            cells += [""] * (width - len(cells))
            body.append(cells)
    return body


def _words(title: str) -> str:
    """With a space on each side of each word or number, so that "hw1" is found in "HW 1" and not in "HW 10"."""
    return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", fold(title)), ""])
