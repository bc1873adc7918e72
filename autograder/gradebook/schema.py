"""Opening the gradebook, and bringing its picture of an assignment in line with the source notebooks."""

import json
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from ..course.settings import Course
from ..model.assignment import Assignment, Cell, Notebook

# Our one table beside nbgrader's. Being in the same database, it changes in the same transaction as the grades.
RESULTS = sql.Table(
    "lenses_result",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("fingerprint", sql.String(64), nullable=False),
    sql.Column("result", sql.JSON, nullable=False),
    sql.Column("changed_since_marked", sql.JSON, nullable=False),
)
REMARKS = sql.Table(
    "lenses_remark",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("topic", sql.String(128), primary_key=True),
    sql.Column("lines", sql.JSON, nullable=False),
)
BUSY_SECONDS = 60


def connect(course: Course) -> sql.Engine:
    url = course.directory.db_url
    engine = sql.create_engine(url, connect_args={"timeout": BUSY_SECONDS} if url.startswith("sqlite") else {})
    if engine.dialect.name == "sqlite":
        # Taking the write lock first means that nothing formgrader saves can fall between a read and a write.
        sql.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    with engine.begin() as connection:
        if not sql.inspect(connection).get_table_names():
            _create_gradebook(connection)
        RESULTS.create(connection, checkfirst=True)
        REMARKS.create(connection, checkfirst=True)
    return engine


def _create_gradebook(connection: sql.Connection) -> None:
    """As nbgrader does, but in one transaction, and without needing the `alembic` command on the PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    api.Base.metadata.create_all(connection)
    MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def sync_assignment(db: Session, course: Course, assignment: Assignment) -> Any:
    """Unlike `nbgrader generate_assignment`, this adds and removes cells while keeping the other cells' marks."""
    row = db.scalar(sql.select(api.Assignment).filter_by(name=assignment.name))
    if row is None:
        course_id = course.directory.course_id or "default_course"
        db.merge(api.Course(id=course_id))
        db.add(row := api.Assignment(name=assignment.name, course_id=course_id))
    stored = {notebook.name: notebook for notebook in row.notebooks}
    for notebook in assignment.notebooks:
        if notebook.name not in stored:
            db.add(
                added := api.Notebook(name=notebook.name, assignment=row, kernelspec=json.dumps(notebook.kernelspec))
            )
            stored[notebook.name] = added
        _sync_cells(db, course, stored.pop(notebook.name), notebook)
    for gone in stored.values():
        _sync_cells(db, course, gone, Notebook(gone.name, (), {}))
        for item in [*gone.submissions, gone]:
            db.delete(item)
    db.flush()
    return row


def _sync_cells(db: Session, course: Course, row: Any, notebook: Notebook) -> None:
    stored = {(type(cell), cell.name): cell for cell in [*row._base_cells, *row.source_cells]}
    for cell in notebook.cells:
        for kind, values in _rows_for(cell).items():
            if (kind, cell.id) not in stored:
                db.add(added := kind(name=cell.id, notebook=row, **values))
                stored[kind, cell.id] = added
            item = stored.pop((kind, cell.id))
            for name, value in values.items():
                setattr(item, name, value)
    for gone in stored.values():
        marks = [*getattr(gone, "grades", []), *getattr(gone, "comments", [])]
        _keep_manual_marks(course, row, marks)
        for item in [*marks, gone]:
            db.delete(item)


def _rows_for(cell: Cell) -> dict[Any, dict[str, Any]]:
    rows: dict[Any, dict[str, Any]] = {}
    if cell.id:
        locked = cell.role not in ("answer", "written")
        source = {"source": cell.text, "checksum": cell.nbgrader.get("checksum"), "locked": locked}
        rows[api.SourceCell] = {"cell_type": cell.kind, **source}
    if cell.role in ("answer", "written"):
        rows[api.SolutionCell] = {}
    if cell.points is not None:
        rows[api.TaskCell if cell.role == "task" else api.GradeCell] = {
            "max_score": cell.points,
            "cell_type": cell.kind,
        }
    return rows


def _keep_manual_marks(course: Course, notebook: Any, marks: list[Any]) -> None:
    """A question that leaves the assignment takes its rows along, so what people wrote in them is saved first."""
    for mark in marks:
        given = {name: getattr(mark, name, None) for name in ("manual_score", "extra_credit", "manual_comment")}
        if any(value is not None for value in given.values()):
            where = {"assignment": notebook.assignment.name, "question": mark.name, "student": mark.student.id}
            with (course.state / "removed-marks.jsonl").open("a", encoding="utf-8") as file:
                print(json.dumps(where | given), file=file)
