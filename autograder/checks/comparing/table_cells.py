"""The cells and labels of two tables, in a form in which numpy can compare them."""

import datetime
import numbers
from collections.abc import Hashable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .mismatch import Rules

SIGNIFICANT_DIGITS = 12  # of a label that is a float
# A whole number is mostly a count, a year or an id, so the check's tolerance does not apply to it.
WHOLE_NUMBERS = Rules(rtol=1e-12, atol=1e-9)
NUMBER_CODE, MISSING_CODE = 0, 1
MISSING = object()


def as_key(cell: Any) -> Hashable:
    """Equal for two cells or labels that mean the same, such as None and NaN, or a date and its midnight."""
    match cell:
        case str() | int():
            return cell
        case list() | tuple() | np.ndarray():
            return tuple(map(as_key, cell))
        case set():
            return frozenset(cell)
        case dict():
            return frozenset((key, as_key(value)) for key, value in cell.items())
        case _ if _is_missing(cell):
            return MISSING
        case float():
            return cell if cell.is_integer() else float(f"{cell:.{SIGNIFICANT_DIGITS}g}")
        case datetime.date() if not isinstance(cell, datetime.datetime):
            return datetime.datetime.combine(cell, datetime.time())
    return cell


def _is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or (isinstance(cell, float) and cell != cell)


class Cells(NamedTuple):
    """One column. A cell that is no number has a code of its own, and NaN for its number."""

    codes: NDArray[np.int64]
    numbers: NDArray[np.float64]

    @classmethod
    def of(cls, column: Any, codes: dict[Hashable, int]) -> Self:
        """`codes` is shared with the column that this one is compared with."""
        if column.dtype.kind in "biuf":
            values = column.to_numpy(dtype=float, na_value=np.nan)
            return cls(np.where(np.isnan(values), MISSING_CODE, NUMBER_CODE), values)
        cells = column.tolist()
        values = np.array([_as_number(cell) for cell in cells], dtype=float)
        coded = [
            codes.setdefault(as_key(cell), MISSING_CODE + len(codes)) if np.isnan(value) else NUMBER_CODE
            for cell, value in zip(cells, values, strict=True)
        ]
        return cls(np.array(coded, dtype=np.int64), values)

    def at(self, rows: Any) -> Self:
        return type(self)(self.codes[rows], self.numbers[rows])

    @property
    def are_numbers(self) -> bool:
        return bool((self.codes <= MISSING_CODE).all())


def _as_number(cell: Any) -> float:
    is_number = isinstance(cell, numbers.Real | np.bool_) and not (isinstance(cell, int) and cell.bit_length() > 1000)
    return float(cell) if is_number else np.nan


class ColumnPair(NamedTuple):
    """A column of the student's table, and the reference's of the same name."""

    got: Cells
    want: Cells
    rules: Rules

    @classmethod
    def of(cls, got: Any, want: Any, rules: Rules) -> Self:
        codes: dict[Hashable, int] = {MISSING: MISSING_CODE}
        wanted = Cells.of(want, codes)
        return cls(Cells.of(got, codes), wanted, WHOLE_NUMBERS if want.dtype.kind in "iu" else rules)

    def agree(self, rows: Any, wanted_rows: Any = slice(None)) -> NDArray[np.bool_]:
        """Whether each of these rows of the student's column is right for the wanted row beside it."""
        got, want = self.got.at(rows), self.want.at(wanted_rows)
        return (got.codes == want.codes) & self.rules.close(got.numbers, want.numbers)  # type: ignore[no-any-return]
