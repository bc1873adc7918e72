"""Lining up the rows of two tables of the same length, where labels alone do not settle which is which."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .table_cells import Cells, ColumnPair

Rows = NDArray[np.int64]
# Trying every row against every other takes time and memory in proportion to this.
MOST_CELL_PAIRS = 2 * 10**7
SORTING_DIGITS = 9
NO_MATCH = -1


def lined_up(got_labels: Rows, want_labels: Rows, columns: Sequence[ColumnPair]) -> Rows:
    """For each wanted row, the student's row that has its label and suits it best. Labels are given as codes."""
    as_they_come = _in_step(np.argsort(got_labels, kind="stable"), np.argsort(want_labels, kind="stable"))
    if len(set(want_labels.tolist())) == len(want_labels) or _wrong_cells(as_they_come, columns) == 0:
        return as_they_come
    got_order = _sorted_rows(got_labels, [column.got for column in columns])
    by_content = _in_step(got_order, _sorted_rows(want_labels, [column.want for column in columns]))
    candidates = [as_they_come, by_content]
    if _wrong_cells(by_content, columns) and len(want_labels) ** 2 * len(columns) <= MOST_CELL_PAIRS:
        candidates.append(_by_likeness(got_labels, want_labels, columns))
    return min(candidates, key=lambda rows: _wrong_cells(rows, columns))


def _wrong_cells(rows: Rows, columns: Sequence[ColumnPair]) -> int:
    return sum(int((~column.agree(rows)).sum()) for column in columns)


def _in_step(got_order: Rows, want_order: Rows) -> Rows:
    rows = np.empty_like(got_order)
    rows[want_order] = got_order
    return rows


def _sorted_rows(labels: Rows, columns: Sequence[Cells]) -> Rows:
    """By label, then by the cells that are compared exactly, then by the numbers."""
    keys = [labels, *(cells.codes for cells in columns), *(_rounded(cells.numbers) for cells in columns)]
    return np.lexsort(keys[::-1])


def _rounded(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """So that two numbers which differ only by rounding error tie, and the next column decides their order."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(fraction.round(SORTING_DIGITS), exponent)


def _by_likeness(got_labels: Rows, want_labels: Rows, columns: Sequence[ColumnPair]) -> Rows:
    """Each wanted row takes the free row that agrees with it in most columns. The closest matches are made first."""
    everyone = np.arange(len(want_labels))
    likeness = sum((column.agree(everyone[None, :], everyone[:, None]) for column in columns), np.int32(0))
    likeness = np.where(want_labels[:, None] == got_labels[None, :], likeness, NO_MATCH)
    rows = np.full_like(everyone, NO_MATCH)
    for agreeing in range(len(columns), -1, -1):
        for wanted in everyone[rows == NO_MATCH]:
            best = likeness[wanted].argmax()
            if likeness[wanted, best] == agreeing:
                rows[wanted] = best
                likeness[:, best] = NO_MATCH
    return rows
