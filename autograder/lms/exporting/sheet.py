"""Read an LMS's sheet of grades, and write it out again in the way that it was saved."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from ...model.errors import LensesError
from ..systems.description import Cells, Column, Lms, Table, fold
from ..systems.known import SYSTEMS

# Tried in turn where there is no byte order mark. The last reads any bytes, and gives the same ones back.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
DELIMITERS = ",;\t"
MOST_ROWS_TO_THE_HEADER = 20
WORKBOOK_SIGNATURES = {
    b"PK\3\4": "a workbook (.xlsx or .ods) or a zip",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls)",
}
NUMBER_WITH_DECIMALS = re.compile(r"\d+(?P<mark>[.,])\d\d?(\d{3})?")  # three decimals could be thousands


@dataclass(frozen=True)
class Dialect:
    """How a sheet was saved."""

    byte_order_mark: bytes
    encoding: str
    delimiter: str
    line_end: str
    quotes_every_cell: bool  # as Blackboard does

    def encode(self, lines: list[Cells]) -> bytes:
        buffer = io.StringIO()
        writer = csv.writer(
            buffer,
            delimiter=self.delimiter,
            lineterminator=self.line_end,
            quoting=csv.QUOTE_ALL if self.quotes_every_cell else csv.QUOTE_MINIMAL,
        )
        writer.writerows(lines)
        return self.byte_order_mark + buffer.getvalue().encode(self.encoding)


@dataclass(frozen=True)
class Sheet:
    """A sheet in memory."""

    path: Path
    lms: Lms
    dialect: Dialect
    above: list[Cells]  # a title or empty rows above the header
    lines: list[Cells]  # from the header down; the table's rows are these same lists, so filling one fills the sheet
    table: Table

    def heading(self, column: Column) -> str:
        """As it is written."""
        return self.lines[0][column.index].strip()

    def decimal_mark(self, column: Column) -> str:
        """That of the column's maximum or, if it is a whole number, of the sheet's other numbers."""
        texts = [column.maximum, *(cell for cells in self.table.body for cell in cells)]
        numbers = (NUMBER_WITH_DECIMALS.fullmatch(text.strip()) for text in texts)
        return next((number["mark"] for number in numbers if number), ".")

    def for_import(self, column: Column) -> bytes:
        """The file with no grades but this column's, since the others may have changed in the LMS meanwhile."""
        kept = [
            place
            for place, heading in enumerate(self.table.header)
            if place == column.index or heading in self.lms.identity_headings or self.lms.sheet_per_assignment
        ]
        lines = [[cells[place] for place in kept if place < len(cells)] for cells in self.lines]
        return self.dialect.encode([*self.above, *lines])


def read_sheet(path: Path) -> Sheet:
    """Stops, with the cause, unless this is a whole sheet from an LMS that is known."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise LensesError(f"{path} could not be read: {error.strerror}.") from error
    if not data.removeprefix(codecs.BOM_UTF8):
        raise LensesError(f"{path} is empty.")
    for signature, what in WORKBOOK_SIGNATURES.items():
        if data.startswith(signature):
            raise LensesError(f"{path} is {what}, not a CSV file. Use the LMS's CSV export, or save it as CSV.")
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle puts whole online answers into a cell

    lms, delimiter, top = _find_header(path, text)
    lines = _all_lines(path, text, delimiter)
    header = lines[top]
    dialect = Dialect(
        byte_order_mark=data[: len(data) - len(decoded.markup)],
        encoding=decoded.original_encoding or "utf-8",
        delimiter=delimiter,
        line_end="\r\n" if "\r" in text else "\n",
        quotes_every_cell=f'"{header[0]}"{delimiter}"' in text,
    )
    in_code_page = not dialect.encoding.startswith("utf")
    table = Table([fold(heading) for heading in header], _body(path, lines, top), in_code_page)
    return Sheet(path, lms, dialect, lines[:top], lines[top:], table)


def _find_header(path: Path, text: str) -> tuple[Lms, str, int]:
    """The LMS whose header the text has, the delimiter with which it has it, and the number of rows above it."""
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        for top, cells in enumerate(islice(reader, MOST_ROWS_TO_THE_HEADER)):
            header = [fold(cell) for cell in cells]
            for lms in SYSTEMS:
                if len(header) > 1 and lms.is_header(header):
                    return lms, delimiter, top
    raise LensesError(
        f"{path} does not have the header of a sheet from {', '.join(sorted(lms.name for lms in SYSTEMS))}. "
        "Export the grades from the LMS and pass that file, or leave out --into for a plain CSV."
    )


def _all_lines(path: Path, text: str, delimiter: str) -> list[Cells]:
    lines = []
    try:
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True):
            lines.append(cells)
    except csv.Error as error:
        raise LensesError(f"{path}: row {len(lines) + 1} is cut short or has a stray quotation mark.") from error
    return lines


def _body(path: Path, lines: list[Cells], top: int) -> list[Cells]:
    """The lines below the header that are not empty, each padded to the header's width."""
    width = len(lines[top])
    body = []
    for index in range(top + 1, len(lines)):
        cells = lines[index]
        if "".join(cells[width:]).strip():
            raise LensesError(f"{path}: row {index + 1} has more cells than the header, so its columns are uncertain.")
        if "".join(cells).strip():
            cells += [""] * (width - len(cells))
            body.append(cells)
    return body
