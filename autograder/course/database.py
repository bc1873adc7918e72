"""Where a course's gradebook is, and whether anything has been graded into it."""

from pathlib import Path

import sqlalchemy as sql

from ..model.errors import LensesError

RESULTS_TABLE = "lenses_result"


def default_address(root: Path) -> str:
    """The address of gradebook.db in a course. Unlike nbgrader's, it holds whatever characters the path has."""
    return sql.URL.create("sqlite", database=str(root.absolute() / "gradebook.db")).render_as_string()


def database_file(address: str) -> Path | None:
    """The file that an address names, or None if the gradebook is on a server."""
    url = sql.make_url(address)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def holds_results(address: str) -> bool:
    """Whether `lenses` has graded anyone into this gradebook."""
    return bool(graded_assignments(address))


def graded_assignments(address: str) -> set[str]:
    """The assignments of which this gradebook holds results. Asking does not create it."""
    file = database_file(address)
    if file and not file.is_file():
        return set()
    engine = sql.create_engine(address, poolclass=sql.NullPool)
    names = sql.select(sql.table(RESULTS_TABLE, sql.column("assignment"))).distinct()
    try:
        with engine.connect() as db:
            return set(db.scalars(names)) if sql.inspect(db).has_table(RESULTS_TABLE) else set()
    except sql.exc.DatabaseError as error:
        raise unusable(address, error.orig) from error


def unusable(address: str, cause: object) -> LensesError:
    """The error for a gradebook that cannot be used. It shows no password."""
    return LensesError(f"The gradebook {database_file(address) or sql.make_url(address)} cannot be used: {cause}.")
