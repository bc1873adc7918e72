"""The format in which a result is stored, and how earlier formats are read.

The names of the fields of `SavedResult` and `Result` are part of the format. A new field with a default needs
nothing here. Any other change needs a new FORMAT, and a step in `decode` for what is already stored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from ..model.errors import LaterFormatError
from ..model.result import Result

FORMAT = 2


@dataclass(frozen=True)
class SavedResult:
    """A student's result, with what it was made from."""

    result: Result  # its notebooks and documents are not stored here, but by `shown_cells.py`
    fingerprint: str  # a digest of the setup and of the files that were last read from submitted/
    setup: str = ""  # the digest of the setup that `result` was graded against; format 1 has none
    notebooks: str = ""  # a digest of the stored notebooks, if there are any
    overwritten: str = ""  # if `result` is of earlier files, why the files now in submitted/ have not replaced it
    changed_since_marked: tuple[str, ...] = ()  # the answers, as "notebook/id", that changed after a person's mark


def encode(saved: SavedResult) -> dict[str, Any]:
    """The values for a row of the results table."""
    fields = msgspec.to_builtins(saved)
    return {
        "fingerprint": fields.pop("fingerprint"),
        "changed_since_marked": fields.pop("changed_since_marked"),
        "result": {"format": FORMAT, **fields},
    }


def decode(row: Mapping[Any, Any]) -> SavedResult:
    """The inverse of `encode`, for a row of this format or an earlier one."""
    fields = row["result"]
    if format_of(fields) == 1:  # the bare result, which told only whether there was a notebook to grade
        contents = "work" if fields.get("graded", True) else "unreadable"
        fields = {"result": fields | {"contents": contents}}
    columns = {name: row[name] for name in ("fingerprint", "changed_since_marked")}
    return msgspec.convert(fields | columns, SavedResult)


class _Versioned(msgspec.Struct):
    format: int = 1  # the first format had no number


def format_of(fields: object) -> int:
    """The format of a stored result. One from a later version is refused, since reading it might lose part of it."""
    found = msgspec.convert(fields, _Versioned).format
    if found > FORMAT:
        raise LaterFormatError("results", found, FORMAT)
    return found
