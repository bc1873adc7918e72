"""Which folders of exercises/ the site offers, and the download of each."""

import zipfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..course.course import LOCAL_BOOK, Course
from ..model.errors import LensesError
from ..model.folded_cell import Files, is_folded_cell, without_unpacked_data
from ..model.reminders import without_reminders

FOLDER = "exercises"
PAGES = "book/assignments"  # where the site has their pages and downloads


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


def cells_for_reading(handout: Path) -> list[NotebookNode]:
    """The cells of a handout's notebooks, without what is there only to make them run."""
    cells = [cell for path in notebooks_in(handout) for cell in read_notebook(path).cells]
    for cell in cells:
        cell.source = without_reminders(cell.source)
    return [cell for cell in cells if not is_folded_cell(cell.source)]


def download_name(handout: Path) -> str:
    """What the handout's page offers: its notebook if that is all there is, and otherwise its zip."""
    return f"{handout.name}.ipynb" if len(files_to_publish(handout, "")) == 1 else f"{handout.name}.zip"


def write_downloads(handout: Path, folder: Path, address: str) -> None:
    """Every handout has a zip, so that a link to that outlasts a change in what the handout holds."""
    files = files_to_publish(handout, address)
    with zipfile.ZipFile(folder / f"{handout.name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    if len(files) == 1:
        [notebook] = files.values()
        (folder / f"{handout.name}.ipynb").write_bytes(notebook)


def files_to_publish(handout: Path, address: str) -> Files:
    """Their links point at the published site, if that has an address."""
    files = {}
    for path in visible_files(handout):
        content = path.read_bytes()
        if address and path.suffix in (".ipynb", ".json"):
            content = content.replace(LOCAL_BOOK.encode(), address.encode())
        files[path.relative_to(handout).as_posix()] = content
    return without_unpacked_data(files)
