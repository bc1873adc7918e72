"""Connecting to the gradebook: making a new one, and refusing one that is lost or too old."""

import sqlalchemy as sql

from ..course.course import Course
from ..course.database import database_file, holds_results, unusable
from ..model.errors import LensesError
from .marking_tables import require_known_format
from .tables import NBGRADER_REVISION, NBGRADER_TABLES, OUR_TABLES, SCHEMA_VERSION

BUSY_SECONDS = 60  # how long to wait while formgrader is writing


def connect(course: Course) -> sql.Engine:
    """An engine for the course's gradebook, with all the tables in place."""
    _refuse_if_lost(course)
    if database_file(course.gradebook_address):
        engine = sql.create_engine(course.gradebook_address, connect_args={"timeout": BUSY_SECONDS})
        sql.event.listen(engine, "begin", _begin)
    else:
        engine = sql.create_engine(course.gradebook_address)
    with engine.begin() as db:
        if not sql.inspect(db).get_table_names():
            _create_nbgrader_tables(db)
        elif _is_from_an_older_nbgrader(db):
            advice = "it was made by an older nbgrader. Run `nbgrader db upgrade`, which also keeps a copy"
            raise unusable(course.gradebook_address, advice)
        OUR_TABLES.create_all(db)
        require_known_format(db)
    return engine


def for_reading(engine: sql.Engine) -> sql.Engine:
    """The same engine, for transactions that write nothing and so need not queue with those that do."""
    return engine.execution_options(only_reads=True)


def _begin(db: sql.Connection) -> None:
    """Taking the write lock first means that nothing formgrader saves can fall between a read and a write."""
    db.exec_driver_sql("BEGIN" if db.get_execution_options().get("only_reads") else "BEGIN IMMEDIATE")


def _refuse_if_lost(course: Course) -> None:
    """Stop where going on would put a new, empty gradebook in the place of one that holds marks."""
    file = database_file(course.gradebook_address)
    if file is None:
        return
    if file.exists():
        was_graded = any(course.report(name).exists() for name in course.assignments())
        if was_graded and file.stat().st_size == 0:
            advice = "Restore it from a backup, or delete it to start again without the marks"
            raise unusable(course.gradebook_address, f"it is empty, although this course has been graded. {advice}")
        return
    # nbgrader's own address ends at the first "?" in the course's path, and so leads to a file elsewhere.
    misread_address = f"sqlite:///{file}"
    if holds_results(misread_address):
        elsewhere = database_file(misread_address)
        raise LensesError(
            f'The "?" in its path had put this course\'s gradebook in "{elsewhere}". Move it to "{file}".'
        )


def _create_nbgrader_tables(db: sql.Connection) -> None:
    """As nbgrader does, but in one transaction, and without running or importing alembic, which is slow."""
    NBGRADER_TABLES.create_all(db)
    SCHEMA_VERSION.create(db)
    db.execute(SCHEMA_VERSION.insert(), {"version_num": NBGRADER_REVISION})


def _is_from_an_older_nbgrader(db: sql.Connection) -> bool:
    found = sql.inspect(db).get_multi_columns()
    present = {(table, column["name"]) for (_, table), columns in found.items() for column in columns}
    needed = {(table.name, column.name) for table in NBGRADER_TABLES.tables.values() for column in table.columns}
    return not needed <= present
