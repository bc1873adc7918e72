"""Stop the build before it publishes an answer, an editor's backup or one of the course's private files."""

import copy
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_solution

from ..course.course import LOCAL_BOOK, Course
from ..course.private import SECRET_REGION, is_backup, why_private
from ..course.source import PRIVATE_FILES, SourceFiles, sort_source
from ..model.errors import LensesError
from ..model.folded_cell import DATA, FoldedCell, folded_cells_in, is_folded_cell
from ..model.reminders import without_reminders
from . import handouts

LINK_TARGET = re.compile(r"(?<=\])\([^)\s]*\)")
SELFCHECK = "selfcheck"


@dataclass(frozen=True)
class Source:
    """What a handout was released from."""

    folder: Path
    files: SourceFiles


def check_handouts(course: Course, names: list[str]) -> None:
    _refuse([fault for name in names for fault in _handout_faults(course, name)])


def check_book(course: Course, used: Mapping[str, list[Path]]) -> None:
    """`used` gives, for each page, the files that it would bring into the site."""
    private = _private_paths(course)
    faults = []
    for path in handouts.visible_files(course.root / "book" / "_static"):
        if is_backup(path.name):
            faults.append(f"{path} looks like a backup. Delete it, or move it out of book/_static.")
        elif _is_within(path, private):
            faults.append(f"{path} is a link to a private file. Delete it.")
    for page, paths in used.items():
        faults += [f"{page} uses {path.resolve()}. Remove that link." for path in paths if _is_within(path, private)]
    _refuse(faults)


def _refuse(faults: list[str]) -> None:
    if faults:
        raise LensesError("\n  ".join(["The site would publish what may be private:", *faults]))


def _private_paths(course: Course) -> list[Path]:
    steps = course.directory
    names = [steps.source_directory, steps.submitted_directory, steps.autograded_directory, steps.feedback_directory]
    return [(course.root / name).resolve() for name in [*names, "reports", ".lenses", "gradebook.db"]]


def _is_within(path: Path, places: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(place) for place in places)


def _handout_faults(course: Course, name: str) -> Iterator[str]:
    """One sentence for each file that must not go out, and one that says what to do."""
    handout = course.root / handouts.FOLDER / name
    source = _source_of(course, name)
    for path in handouts.visible_files(handout):
        if fault := _file_fault(course, path, handout, source):
            yield f"{path} {fault}. Move it out of the course's {handouts.FOLDER}/, and out of its sources too."
        elif path.suffix == ".ipynb":
            name_inside = path.relative_to(handout).as_posix()
            original = source.files.notebooks.get(name_inside) if source else None
            fault = _notebook_fault(course, path, original) or _carried_fault(course, path, source)
            if fault:
                way_out = f"run `lenses release {name}`" if source else "put back the notebook as it was released"
                yield f"{path} {fault}. Copy elsewhere any work that you want to keep, then {way_out}."


def _source_of(course: Course, name: str) -> Source | None:
    if name not in course.assignments():
        return None
    folder = course.source(name)
    return Source(folder, sort_source(folder, course.directory.ignore))


def _carried_fault(course: Course, notebook: Path, source: Source | None) -> str | None:
    """The files in a folded cell are unpacked, and held to the same rules as those that lie in a handout."""
    for cell in folded_cells_in(notebook.read_bytes()):
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in cell.files.items():
                path = Path(scratch, name.removeprefix(DATA))
                if not _is_within(path, [Path(scratch).resolve()]):
                    return f"carries {name}, which lies outside its folder"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            for path in handouts.visible_files(Path(scratch)):
                if fault := _file_fault(course, path, Path(scratch), source):
                    return f"carries {path.relative_to(scratch).as_posix()}, which {fault}"
    return None


def _has_selfcheck(handout: Path) -> bool:
    """In a folder, as in an unpacked cell or a handout of version 0.1.0, or in a folded cell."""
    in_cells = (folded_cells_in(path.read_bytes()) for path in handouts.notebooks_in(handout))
    return (handout / SELFCHECK).is_dir() or any(in_cells)


def _file_fault(course: Course, path: Path, handout: Path, source: Source | None) -> str | None:
    """Why this file does not belong in a handout, if it does not."""
    inside = path.relative_to(handout)
    name = inside.as_posix()
    if source and (reason := source.files.withheld.get(name) or source.files.needed_but_private.get(name)):
        return reason
    in_use = source is not None and name in [*source.files.supporting, *source.files.notebooks]
    if is_backup(name) and not in_use:
        return "looks like a backup or a scratch file"
    if not _is_within(path, [handout.resolve()]) or _is_within(path, _private_paths(course)):
        return "is a link to a file outside the handout"
    # In an assignment without a self-check, a test file is one that students are meant to have.
    if path.name == "gradebook.db" or (any(map(path.match, PRIVATE_FILES)) and _has_selfcheck(handout)):
        return "has the name of a private file"
    is_selfcheck = inside.parts[0] == SELFCHECK and path.suffix in (".py", ".json")
    if source and not is_selfcheck and not in_use:
        return f"was not released from {source.folder}"
    # A notebook is judged cell by cell, and the self-check rightly holds the visible checks.
    if path.suffix == ".ipynb" or _is_own_selfcheck_file(inside):
        return None
    return why_private(handout, name, in_use=in_use)


def _is_own_selfcheck_file(inside: Path) -> bool:
    """Its file of visible checks, or the library under it, whose messages quote the markers."""
    return inside.parts[0] == SELFCHECK and (inside.name == "visible_checks.py" or len(inside.parts) > 2)


def _notebook_fault(course: Course, path: Path, original: NotebookNode | None) -> str | None:
    """The sign that a notebook has been worked on since its release, if there is one."""
    notebook = handouts.read_notebook(path)
    if any(_holds_secret_region(cell) for cell in notebook.cells):
        return "holds a solution or a hidden test"
    if not handouts.is_from_nbgrader(notebook):
        is_stripped = original and handouts.is_from_nbgrader(original)
        return "is not the notebook that was released" if is_stripped else None

    source_cells = _source_cells(course, original) if original else None
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.get("outputs"):
            return f"has been run, and cell {number} holds output"
        if is_folded_cell(cell.source) and not FoldedCell.read(cell.source):
            return f"has been changed in its folded cell, cell {number}"
        if is_folded_cell(cell.source) or _is_as_released(cell, course.book_address):
            continue
        if is_solution(cell):
            return f"has an answer in cell {number}"
        if not _is_accounted_for(cell, source_cells):
            return f"differs from its source in cell {number}"
    return None


def _holds_secret_region(cell: NotebookNode) -> bool:
    """A marker counts when it opens a line, so that a handout can mention one in a sentence."""
    return any(SECRET_REGION.match(line.lstrip("#= \t").encode()) for line in cell.source.splitlines())


def _source_cells(course: Course, original: NotebookNode) -> list[NotebookNode]:
    """The cells that a release draws on: the source's, and those of the course's header and footer."""
    additions = [course.config.IncludeHeaderFooter.get(part) for part in ("header", "footer")]
    notebooks = [original, *(handouts.read_notebook(course.root / name) for name in additions if name)]
    return [cell for notebook in notebooks for cell in notebook.cells]


def _is_as_released(cell: NotebookNode, book_address: str) -> bool:
    """nbgrader writes a checksum into each cell that it knows. In 0.1.0 it was of the text with local links."""
    checksum = cell.metadata.get("nbgrader", {}).get("checksum")
    if not checksum:
        return False
    unlinked = copy.deepcopy(cell)
    unlinked.source = cell.source.replace(book_address, LOCAL_BOOK)
    return checksum in (compute_checksum(cell), compute_checksum(unlinked))


def _is_accounted_for(cell: NotebookNode, source_cells: list[NotebookNode] | None) -> bool:
    """Whether a cell that is not an answer says what its source says. Without the source, only locked code is known."""
    if source_cells is None:
        was_locked_code = cell.cell_type == "code" and "checksum" in cell.metadata.get("nbgrader", {})
        return not was_locked_code
    public = {_without_links(each.source) for each in source_cells if not is_solution(each)}
    return _without_links(without_reminders(cell.source)) in public | {""}


def _without_links(text: str) -> str:
    return LINK_TARGET.sub("", text).strip()
