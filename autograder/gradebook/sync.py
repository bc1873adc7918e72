"""Bringing the gradebook's picture of an assignment in line with the source notebooks.

Unlike `nbgrader generate_assignment`, this adds and removes cells while keeping the other cells' marks.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql

from ..course.course import Course
from ..model.assignment import Assignment, Cell, Notebook
from .removed_marks import RemovedMarks
from .tables import (
    ASSIGNMENTS,
    CELLS,
    CELLS_OF_TYPE,
    COMMENTS,
    COURSES,
    NOTEBOOKS,
    SCORES,
    SOURCE_CELLS,
    SUBMITTED_NOTEBOOKS,
    add_row,
    find_or_add_row,
)


@dataclass(frozen=True)
class RowIds:
    """The ids that the gradebook has for one assignment and its parts."""

    assignment: str
    notebooks: dict[str, str] = field(default_factory=dict)  # by name
    scored_cells: dict[str, str] = field(default_factory=dict)  # by "notebook/id"
    commented_cells: dict[str, str] = field(default_factory=dict)  # by "notebook/id"


def sync_assignment(db: sql.Connection, course: Course, assignment: Assignment, removed: RemovedMarks) -> RowIds:
    """Add, change and remove rows until they describe the assignment as it is now."""
    ids = RowIds(_assignment_id(db, course, assignment.name))
    rows = db.execute(NOTEBOOKS.select().filter_by(assignment_id=ids.assignment))
    known = {row.name: row.id for row in rows}
    unwanted_cells = []
    for notebook in assignment.notebooks:
        place = {"assignment_id": ids.assignment, "name": notebook.name}
        ids.notebooks[notebook.name] = known.pop(notebook.name, None) or add_row(
            db, NOTEBOOKS, **place, kernelspec=json.dumps(notebook.kernelspec)
        )
        _sync_source_cells(db, ids.notebooks[notebook.name], notebook)
        unwanted_cells += _sync_cells(db, ids, notebook)

    unwanted_notebooks = list(known.values())
    unwanted_cells += db.scalars(sql.select(CELLS.c.id).where(CELLS.c.notebook_id.in_(unwanted_notebooks)))
    if unwanted_cells:
        removed.set_aside(db, unwanted_cells)
        _delete(db, unwanted_cells, SCORES.c.cell_id, COMMENTS.c.cell_id)
        _delete(db, unwanted_cells, *(table.c.id for table in CELLS_OF_TYPE.values()), CELLS.c.id)
    if unwanted_notebooks:
        _delete(db, unwanted_notebooks, SUBMITTED_NOTEBOOKS.c.notebook_id, SOURCE_CELLS.c.notebook_id, NOTEBOOKS.c.id)
    return ids


def would_remove_cells(db: sql.Connection, assignment: Assignment) -> bool:
    """Whether syncing with this version of the assignment would take a cell, and its marks, out of the gradebook."""
    query = (
        sql.select(NOTEBOOKS.c.name, CELLS.c.name, CELLS.c.type)
        .join_from(CELLS, NOTEBOOKS)
        .join_from(NOTEBOOKS, ASSIGNMENTS)
        .where(ASSIGNMENTS.c.name == assignment.name)
    )
    cells = [(notebook.name, cell) for notebook in assignment.notebooks for cell in notebook.cells]
    wanted = {(notebook, cell.id, cell_type) for notebook, cell in cells for cell_type in _types_of(cell)}
    return not wanted.issuperset(map(tuple, db.execute(query)))


def stored_points(db: sql.Connection, name: str) -> dict[str, float]:
    """What each question of an assignment was worth at the last sync, by "notebook/id"."""
    points: dict[str, float] = {}
    for table in (CELLS_OF_TYPE["GradeCell"], CELLS_OF_TYPE["TaskCell"]):
        query = (
            sql.select(NOTEBOOKS.c.name, CELLS.c.name, table.c.max_score)
            .join_from(table, CELLS, table.c.id == CELLS.c.id)
            .join_from(CELLS, NOTEBOOKS)
            .join_from(NOTEBOOKS, ASSIGNMENTS)
            .where(ASSIGNMENTS.c.name == name)
        )
        points |= {f"{notebook}/{cell}": max_score for notebook, cell, max_score in db.execute(query)}
    return points


def _assignment_id(db: sql.Connection, course: Course, name: str) -> Any:
    if found := db.scalar(sql.select(ASSIGNMENTS.c.id).filter_by(name=name)):
        return found
    return add_row(db, ASSIGNMENTS, name=name, course_id=find_or_add_row(db, COURSES, id=course.id))


def _sync_source_cells(db: sql.Connection, notebook_id: str, notebook: Notebook) -> None:
    """The text of each cell, which stock nbgrader restores locked cells from. No mark hangs on these rows."""
    rows = [
        {
            "notebook_id": notebook_id,
            "name": cell.id,
            "cell_type": cell.kind,
            "source": cell.text,
            "checksum": cell.nbgrader.get("checksum"),
            "locked": cell.role not in ("answer", "written"),
        }
        for cell in notebook.cells
        if cell.id
    ]
    _delete(db, [notebook_id], SOURCE_CELLS.c.notebook_id)
    if rows:
        db.execute(SOURCE_CELLS.insert(), rows)


def _sync_cells(db: sql.Connection, ids: RowIds, notebook: Notebook) -> list[str]:
    """Give each cell its rows, and enter them in `ids`. Returns the ids of the rows that no cell needs any more."""
    notebook_id = ids.notebooks[notebook.name]
    rows = db.execute(CELLS.select().filter_by(notebook_id=notebook_id))
    known = {(row.type, row.name): row.id for row in rows}
    for cell in notebook.cells:
        for cell_type, values in _types_of(cell).items():
            table = CELLS_OF_TYPE[cell_type]
            row_id = known.pop((cell_type, cell.id), None)
            if row_id is None:
                row_id = add_row(db, CELLS, notebook_id=notebook_id, name=cell.id, type=cell_type)
                add_row(db, table, id=row_id, **values)
            elif values:
                db.execute(table.update().filter_by(id=row_id), values)
            if cell_type in ("GradeCell", "TaskCell"):
                ids.scored_cells[f"{notebook.name}/{cell.id}"] = row_id
            if cell_type in ("SolutionCell", "TaskCell"):
                ids.commented_cells[f"{notebook.name}/{cell.id}"] = row_id
    return list(known.values())


def _types_of(cell: Cell) -> dict[str, dict[str, Any]]:
    """What nbgrader takes a cell for, with the values that each type's table holds."""
    types: dict[str, dict[str, Any]] = {}
    if cell.role in ("answer", "written"):
        types["SolutionCell"] = {}
    if cell.points is not None:
        scored_as = "TaskCell" if cell.role == "task" else "GradeCell"
        types[scored_as] = {"max_score": cell.points, "cell_type": cell.kind}
    return types


def _delete(db: sql.Connection, ids: list[str], *columns: sql.Column[Any]) -> None:
    """From each column's table in turn, delete the rows that have one of these ids in that column."""
    for column in columns:
        db.execute(column.table.delete().where(column.in_(ids)))
