"""Which folders of exercises/ the site offers, and the zip of each."""

import zipfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..course.course import LOCAL_BOOK, Course
from ..model.errors import LensesError

FOLDER = "exercises"


def published_and_withdrawn(course: Course) -> tuple[list[str], list[str]]:
    """The names of the handouts, in two lists. One that was released from a source is withdrawn with that source.

    A course with no folder of sources at all, such as a public copy, withdraws nothing.
    """
    sources = course.assignments()
    has_sources = course.source(".").is_dir()
    published, withdrawn = [], []
    for handout in sorted((course.root / FOLDER).glob("[!.]*")):
        notebooks = [read_notebook(path) for path in notebooks_in(handout)]
        if has_sources and handout.name not in sources and any(map(is_from_nbgrader, notebooks)):
            withdrawn.append(handout.name)
        elif notebooks:
            published.append(handout.name)
    return published, withdrawn


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise LensesError(f"{path} is not a notebook that can be read: {error}") from error
    return notebook


def is_from_nbgrader(notebook: NotebookNode) -> bool:
    return any("nbgrader" in cell.metadata for cell in notebook.cells)


def visible_files(folder: Path) -> list[Path]:
    """The files in a folder at any depth, less the hidden ones and those that Python writes for itself."""

    def is_visible(path: Path) -> bool:
        return not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and is_visible(path)]


def write_zip(handout: Path, target: Path, address: str) -> None:
    """One flat zip, whose links point at the published site if that has an address."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in visible_files(handout):
            content = path.read_bytes()
            if address and path.suffix in (".ipynb", ".json"):
                content = content.replace(LOCAL_BOOK.encode(), address.encode())
            archive.writestr(path.relative_to(handout).as_posix(), content)
