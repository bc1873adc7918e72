"""Our tables for what nbgrader has no column for: rubrics, who marked what and when, and what was decided.

A score and its comment stay in nbgrader's tables. These say how the score came about.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sql

from ..model.errors import LaterFormatError
from .tables import OUR_TABLES

# Raise this, and migrate in `require_known_format`, when these tables or the types of model/marking.py change.
MARKING_FORMAT = 1


def _key(name: str) -> sql.Column[str]:
    return sql.Column(name, sql.String(257), primary_key=True)  # a question is two of nbgrader's names and a slash


def _who_and_when() -> list[sql.Column[Any]]:
    return [sql.Column("marker", sql.String(64), nullable=False), sql.Column("time", sql.DateTime, nullable=False)]


FORMATS = sql.Table("lenses_format", OUR_TABLES, _key("part"), sql.Column("format", sql.Integer, nullable=False))
ITEMS = sql.Table(
    "lenses_rubric_item",
    OUR_TABLES,
    _key("assignment"),
    _key("question"),
    _key("id"),
    sql.Column("position", sql.Integer, nullable=False),
    sql.Column("item", sql.JSON),  # null once it is removed; the row stays, so that it can come back
    sql.Column("as_in_source", sql.JSON),  # as it was last read there; null for one that a marker added
    sql.Column("left_source", sql.Boolean, nullable=False, default=False),
    *_who_and_when(),
)
MARKINGS = sql.Table(
    "lenses_marking",
    OUR_TABLES,
    _key("assignment"),
    _key("student"),
    _key("question"),
    sql.Column("marking", sql.JSON, nullable=False),
    # What was entered in nbgrader's table. If that holds another score, someone has changed it in formgrader.
    sql.Column("score", sql.Double),
    *_who_and_when(),
)
DECISIONS = sql.Table(
    "lenses_decision",
    OUR_TABLES,
    _key("assignment"),
    _key("id"),
    sql.Column("verdict", sql.String(16), nullable=False),
    *_who_and_when(),
)
ACTIONS = sql.Table(
    "lenses_action",
    OUR_TABLES,
    sql.Column("number", sql.Integer, primary_key=True),
    sql.Column("assignment", sql.String(128), nullable=False),
    sql.Column("id", sql.String(64), nullable=False),
    sql.Column("action", sql.JSON, nullable=False),  # with only the changes that were made
    sql.Column("refusals", sql.JSON(none_as_null=True)),
    sql.UniqueConstraint("assignment", "id"),
)
SHARES = sql.Table(
    "lenses_share",
    OUR_TABLES,
    _key("assignment"),
    _key("question"),
    _key("student"),
    sql.Column("share", sql.String(64), nullable=False),  # the id of the file that holds this answer
    sql.Column("marker", sql.String(64), nullable=False),
)
EARLIER_ANSWERS = sql.Table(
    "lenses_earlier_answer",
    OUR_TABLES,
    _key("assignment"),
    _key("student"),
    _key("question"),
    _key("digest"),
    sql.Column("text", sql.JSON, nullable=False),  # JSON can hold the broken characters that a text column cannot
    sql.Column("was_marked", sql.Boolean, nullable=False),  # this is the version that the present mark was given for
)


def require_known_format(db: sql.Connection) -> None:
    """Note the format of new tables, and refuse those of a later version, since writing to them might lose marks."""
    found = db.scalar(sql.select(FORMATS.c.format).filter_by(part="marking"))
    if found is None:
        db.execute(FORMATS.insert(), {"part": "marking", "format": MARKING_FORMAT})
    elif found > MARKING_FORMAT:
        raise LaterFormatError("marks", found, MARKING_FORMAT)


def signature(marker: str, time: datetime) -> dict[str, Any]:
    """The values of the columns that say who and when. Times are stored as nbgrader's are: in UTC, without a zone."""
    return {"marker": marker, "time": time.astimezone(UTC).replace(tzinfo=None)}


def replace_row(db: sql.Connection, table: sql.Table, values: dict[str, Any]) -> None:
    """Insert a row, in place of any that has the same primary key."""
    key = {column.name: values[column.name] for column in table.primary_key}
    db.execute(table.delete().filter_by(**key))
    db.execute(table.insert(), values)
