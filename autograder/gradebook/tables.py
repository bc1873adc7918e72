"""The gradebook's tables: nbgrader's, and ours for results beside them. marking_tables.py has ours for marks.

They are used as plain tables. nbgrader's classes commit row by row, which takes longer than grading does.
"""

from typing import Any

import sqlalchemy as sql
from nbgrader import api

from ..course.database import RESULTS_TABLE

NBGRADER_TABLES: sql.MetaData = api.Base.metadata
# `nbgrader db upgrade` reads from this table which revision of its tables a gradebook has. A test keeps it the latest.
SCHEMA_VERSION = sql.Table("alembic_version", sql.MetaData(), sql.Column("version_num", sql.String(32), nullable=False))
NBGRADER_REVISION = "e43177bfe90b"

# What is asked.
COURSES = NBGRADER_TABLES.tables["course"]
ASSIGNMENTS = NBGRADER_TABLES.tables["assignment"]
NOTEBOOKS = NBGRADER_TABLES.tables["notebook"]
SOURCE_CELLS = NBGRADER_TABLES.tables["source_cell"]
CELLS = NBGRADER_TABLES.tables["base_cell"]
# A row of CELLS has a type, and a second row with the same id in that type's table.
CELLS_OF_TYPE = {
    "GradeCell": NBGRADER_TABLES.tables["grade_cells"],  # has points
    "SolutionCell": NBGRADER_TABLES.tables["solution_cells"],  # takes a comment
    "TaskCell": NBGRADER_TABLES.tables["task_cells"],  # both
}

# What was handed in, and what it was given.
STUDENTS = NBGRADER_TABLES.tables["student"]
SUBMISSIONS = NBGRADER_TABLES.tables["submitted_assignment"]
SUBMITTED_NOTEBOOKS = NBGRADER_TABLES.tables["submitted_notebook"]  # its assignment_id is a submission's id
SCORES = NBGRADER_TABLES.tables["grade"]  # its notebook_id is a submitted notebook's id
COMMENTS = NBGRADER_TABLES.tables["comment"]  # likewise

# Being in the same database, these change in the same transaction as the scores.
OUR_TABLES = sql.MetaData()
RESULTS = sql.Table(
    RESULTS_TABLE,
    OUR_TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("fingerprint", sql.String(64), nullable=False),
    sql.Column("result", sql.JSON, nullable=False),
    sql.Column("changed_since_marked", sql.JSON, nullable=False),
)
REMARKS = sql.Table(
    "lenses_remark",
    OUR_TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("topic", sql.String(128), primary_key=True),
    sql.Column("lines", sql.JSON, nullable=False),
)


def add_row(db: sql.Connection, table: sql.Table, **values: object) -> Any:
    """Insert a row, and return its id."""
    key = db.execute(table.insert(), values).inserted_primary_key
    assert key
    return key[0]


def find_or_add_row(db: sql.Connection, table: sql.Table, **values: object) -> Any:
    """The id of the row with these values, which is added if it is missing."""
    return db.scalar(sql.select(table.c.id).filter_by(**values)) or add_row(db, table, **values)
