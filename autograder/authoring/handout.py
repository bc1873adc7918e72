"""Making a handout, and putting it in place of the last one without losing anybody's work."""

import copy
import json
import logging
import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from ..course.bundled import bundled_course
from ..course.course import LOCAL_BOOK, SET_BOOK_URL, Course
from ..course.notebooks.stubs import put_in_own_stubs
from ..course.source import SourceFiles, sort_source
from ..course.writing import replacing_folder, write_atomically
from ..grading.grader import Grader
from ..model.assignment import Assignment
from ..model.digests import digest_of
from ..model.errors import LensesError
from ..model.folded_cell import Files, FoldedCell, without_unpacked_data
from .bench import Bench
from .one_notebook import add_folded_cell, link_to_book, why_files_stay_beside
from .selfcheck_package import RECORDING, folded_cell_for


def write_handout(course: Course, grader: Grader) -> list[str]:
    """Make a handout and put it in place, whole or not at all, with no audit. Returns what the author should know."""
    files = make_handout(course, Bench(grader))
    assignment = grader.assignment
    return [*notes_for_author(course, assignment), *replace_handout(course, assignment.name, files)]


def make_handout(course: Course, bench: Bench) -> Files:
    """All the files of a handout: nbgrader's release of the notebooks, and any files that these cannot carry."""
    assignment = bench.assignment
    source = sort_source(course.source(assignment.name), course.directory.ignore)
    if source.needed_but_private:
        name, reason = min(source.needed_but_private.items())
        raise LensesError(
            f"{assignment.name} was not released: its notebook uses {name}, which {reason}. "
            "Students would get that file, so take the private part out of it."
        )
    notebooks = _released_notebooks(course, assignment.name, source, assignment.files)
    for notebook in notebooks.values():
        link_to_book(notebook, course.book_address)
    beside = dict(assignment.files)
    if assignment.checks:  # without any, the handout is just as nbgrader makes it
        carried, beside = ({}, beside) if why_files_stay_beside(assignment) else (beside, {})
        folded = folded_cell_for(course, bench, carried)
        for notebook in notebooks.values():
            add_folded_cell(notebook, folded)
    return beside | {name: f"{nbformat.writes(notebook)}\n".encode() for name, notebook in notebooks.items()}


def notes_for_author(course: Course, assignment: Assignment) -> list[str]:
    """What is left out as a backup or a copy of something private, and what students will not find as expected."""
    notes = notes_on_withheld(course, assignment.name)
    if assignment.checks and (reason := why_files_stay_beside(assignment)):
        notes.append(f"Students need the whole folder, or its zip, since {reason}.")
    if not course.settings.book_url and _links_to_book(assignment):
        notes.append(f"Links to the book will be dead in any handout or feedback that you send out. {SET_BOOK_URL}")
    return notes


def notes_on_withheld(course: Course, name: str) -> list[str]:
    withheld = sort_source(course.source(name), course.directory.ignore).withheld
    return [f"Not handed out: {file}, which {reason}." for file, reason in sorted(withheld.items())]


def _links_to_book(assignment: Assignment) -> bool:
    in_text = any(LOCAL_BOOK in cell.handout for notebook in assignment.notebooks for cell in notebook.cells)
    return in_text or any(mistake.see for mistake in assignment.mistakes.items)


def is_up_to_date(course: Course, name: str, files: Files) -> bool:
    """Whether the handout's folder holds these files and no others, apart from Jupyter's checkpoints."""
    present = {
        path: content
        for path, content in _read_folder(course.release(name)).items()
        if ".ipynb_checkpoints" not in Path(path).parts
    }
    return _digests(present) == _digests(files)


def replace_handout(course: Course, name: str, files: Files) -> list[str]:
    """Put these files in place of a handout. If a person may have worked in that, keep it, and say where."""
    folder, notes = course.release(name), []
    record = course.state / "handouts" / f"{name}.json"
    written = _digests(files)
    with replacing_folder(folder) as fresh:
        _write_folder(fresh, files)
        if course.directory.groupshared:
            _share_with_group(fresh)
        ours = {*written.items(), *_last_written(record).items(), *_as_bundled(folder).items()}
        if work := sorted(
            path for path, digest in _digests(_read_folder(folder)).items() if (path, digest) not in ours
        ):
            kept = _keep_copy(folder, course.state / "replaced")
            notes.append(f"The last handout may have held someone's work, such as {work[0]}. It is kept in {kept}.")
    write_atomically(record, json.dumps(written).encode())
    return notes


def _released_notebooks(course: Course, name: str, source: SourceFiles, supporting: Files) -> dict[str, NotebookNode]:
    """Run `nbgrader generate_assignment` in a scratch folder, on a source that holds nothing to be withheld."""
    with tempfile.TemporaryDirectory(dir=course.state) as temporary:
        scratch = Path(temporary).relative_to(course.root)
        config = copy.deepcopy(course.config)
        config.CourseDirectory.update(
            assignment_id=name,
            notebook_id="*",
            source_directory=str(scratch / "source"),
            release_directory=str(scratch / "release"),
        )
        # The gradebook is brought up to date when grading, where marks that were already given can be kept.
        config.GenerateAssignment.no_database = True
        config.SaveCells.enabled = False
        for hook in ("pre_convert_hook", "post_convert_hook", "exporter_class"):
            config.GenerateAssignment.pop(hook, None)
        directory = CourseDirectory(config=config)
        notebooks = {file: nbformat.writes(notebook).encode() for file, notebook in source.notebooks.items()}
        _write_folder(Path(directory.format_path(directory.source_directory, ".", name)), supporting | notebooks)
        try:
            GenerateAssignment(directory, config=config, log=logging.getLogger(__name__)).start()
        except NbGraderException as error:
            raise LensesError(f"nbgrader could not generate the handout of {name}: {error}") from error
        released = Path(directory.format_path(directory.release_directory, ".", name))
        return {notebook: _finished(released / notebook) for notebook in notebooks}


def _finished(path: Path) -> NotebookNode:
    """nbgrader's release with our stubs, and without the pictures of model answers, which nbgrader leaves in."""
    notebook: NotebookNode = nbformat.read(path, as_version=nbformat.NO_CONVERT)
    put_in_own_stubs(notebook)
    for cell in notebook.cells:
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in f"{cell.source} {unquote(cell.source)}":
                del cell.attachments[name]
    return notebook


def _read_folder(folder: Path) -> Files:
    paths = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != "__pycache__"]
    return without_unpacked_data({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})


def _write_folder(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _share_with_group(folder: Path) -> None:
    """The permissions that nbgrader gives under `CourseDirectory.groupshared`."""
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o2775 if path.is_dir() else 0o664)


def _digests(files: Files) -> dict[str, str]:
    return {name: digest_of(_comparable(name, content)) for name, content in files.items()}


def _comparable(name: str, content: bytes) -> object:
    """A file without what differs between machines: how the folded cell was compressed, and its recording.

    Recorded numbers differ in their last digits, so the digest of their source, which the cell holds, stands for them.
    """
    if not name.endswith(".ipynb"):
        return content
    try:
        notebook = json.loads(content)
        folded = [(cell, FoldedCell.read("".join(cell["source"]))) for cell in notebook["cells"]]
    except (ValueError, TypeError, KeyError):
        return content
    for cell, inside in folded:
        if inside:
            cell["source"] = [inside.book, inside.libraries, inside.files | {RECORDING: RECORDING in inside.files}]
    return notebook if any(inside for _, inside in folded) else content


def _last_written(record: Path) -> dict[str, str]:
    """The digests of what the last release wrote. Without them every file that differs is taken for work."""
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _as_bundled(folder: Path) -> dict[str, str]:
    """The digests of the handout that `lenses init` copied. In a checkout that is this folder, which proves nothing."""
    bundled = bundled_course() / "exercises" / folder.name
    return {} if bundled.resolve() == folder.resolve() else _digests(_read_folder(bundled))


def _keep_copy(folder: Path, shelf: Path) -> Path:
    shelf.mkdir(exist_ok=True)
    kept = Path(tempfile.mkdtemp(prefix=f"{folder.name}-{datetime.now():%Y-%m-%d}-", dir=shelf))
    shutil.copytree(folder, kept, symlinks=True, dirs_exist_ok=True)
    return kept
