"""Find the assignment's column in a sheet, and the maximum that grades are scaled to."""

import re

from ...model.errors import LensesError
from ..systems.description import Column, fold
from .sheet import Sheet

THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # such as 1.000
NUMBER = re.compile(r"(?P<whole>\d+|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,](?P<decimals>\d+))?")


def choose_column(sheet: Sheet, name: str, chosen: str | None) -> Column:
    """The column that --column has chosen, or else the one for the assignment. Stops if there is not exactly one."""
    columns = sheet.lms.columns(sheet.table)
    if not columns:
        raise LensesError(f"{sheet.path} looks like a {sheet.lms.name} sheet, but has no column that takes points.")
    if chosen:
        found = [column for column in columns if fold(chosen) in (sheet.table.header[column.index], column.title)]
    elif sheet.lms.sheet_per_assignment:
        found = columns
    else:
        found = _titled(name, columns)
    if len(found) != 1:
        headings = "".join(f"\n  {sheet.heading(column)}" for column in found or columns)
        raise LensesError(
            f"{sheet.path} has {len(found) or 'no'} columns that match {chosen or name!r}. "
            f'Choose one with --column "HEADING":{headings}'
        )
    return found[0]


def maximum_of(sheet: Sheet, column: Column) -> float:
    """Stops unless it is a positive number that can be read in only one way."""
    text = column.maximum.strip()
    where = f"{sheet.path}: the maximum of {sheet.heading(column)!r}"
    if THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise LensesError(f"{where} is {text}, which can be read in two ways. Write it without the separator.")
    if number := NUMBER.fullmatch(text):
        whole = re.sub(r"\D", "", number["whole"])
        maximum = float(f"{whole}.{number['decimals'] or 0}")
        if maximum > 0:
            return maximum
    raise LensesError(
        f"{where} is {text or 'missing'}, so grades cannot be scaled to it. "
        f"It must be a positive number of points, in {sheet.lms.maximum_from}."
    )


def _titled(name: str, columns: list[Column]) -> list[Column]:
    """Those whose title is the assignment's name or, failing that, holds it as whole words."""
    wanted = _words(name)
    exact = [column for column in columns if "".join(_words(column.title)) == "".join(wanted)]
    return exact or [column for column in columns if _spaced(wanted) in _spaced(_words(column.title))]


def _words(title: str) -> list[str]:
    """Its words and numbers, so that "hw1" and "HW 1" give the same."""
    return re.findall(r"\d+|[^\W\d_]+", fold(title))


def _spaced(words: list[str]) -> str:
    """With a space on each side of each word, so that "hw 1" is not found in "hw 10"."""
    return f" {' '.join(words)} "
