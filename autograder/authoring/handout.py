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
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from ..course.course import LOCAL_BOOK, Course
from ..course.source import SourceFiles, sort_source
from ..course.writing import replacing_folder, write_atomically
from ..grading.grader import Grader
from ..model.digests import digest_of
from ..model.errors import LensesError
from .bench import Bench
from .selfcheck_folder import RECORDING, selfcheck_files, without_numbers

Files = dict[str, bytes]  # by path inside the handout


def write_handout(course: Course, grader: Grader) -> list[str]:
    """Make a handout and put it in place, whole or not at all, with no audit. Returns what the author should know."""
    files = make_handout(course, Bench(grader))
    name = grader.assignment.name
    return [*withheld_notes(course, name), *replace_handout(course, name, files)]


def make_handout(course: Course, bench: Bench) -> Files:
    """All the files of a handout: nbgrader's release of the notebooks, the supporting files and the self-check."""
    assignment = bench.assignment
    source = sort_source(course.source(assignment.name), course.directory.ignore)
    for name, reason in source.needed_but_private.items():
        raise LensesError(
            f"{assignment.name} was not released: its notebook uses {name}, which {reason}. "
            "Students would get that file, so take the private part out of it."
        )
    files = dict(assignment.files)
    for name, content in _released_notebooks(course, assignment.name, source, files).items():
        files[name] = content.replace(LOCAL_BOOK.encode(), course.book_address.encode())
    if assignment.checks:
        files |= selfcheck_files(course, bench)
    return files


def withheld_notes(course: Course, name: str) -> list[str]:
    """A sentence for each file of the source that is left out as a backup or a copy of something private."""
    withheld = sort_source(course.source(name), course.directory.ignore).withheld
    return [f"Not handed out: {file}, which {reason}." for file, reason in sorted(withheld.items())]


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
        ours = {*written.items(), *_last_written(record).items()}
        if work := sorted(
            path for path, digest in _digests(_read_folder(folder)).items() if (path, digest) not in ours
        ):
            kept = _keep_copy(folder, course.state / "replaced")
            notes.append(f"The last handout may have held someone's work, such as {work[0]}. It is kept in {kept}.")
    write_atomically(record, json.dumps(written).encode())
    return notes


def _released_notebooks(course: Course, name: str, source: SourceFiles, supporting: Files) -> Files:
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
        notebooks = {path.name: path.read_bytes() for path in source.notebooks}
        _write_folder(Path(directory.format_path(directory.source_directory, ".", name)), supporting | notebooks)
        try:
            GenerateAssignment(directory, config=config, log=logging.getLogger(__name__)).start()
        except NbGraderException as error:
            raise LensesError(f"nbgrader could not generate the handout of {name}: {error}") from error
        released = Path(directory.format_path(directory.release_directory, ".", name))
        return {notebook: _without_unused_pictures(released / notebook) for notebook in notebooks}


def _without_unused_pictures(path: Path) -> bytes:
    """nbgrader removes a model answer's text, and leaves the pictures that were pasted into it."""
    notebook = nbformat.read(path, as_version=nbformat.NO_CONVERT)
    for cell in notebook.cells:
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in f"{cell.source} {unquote(cell.source)}":
                del cell.attachments[name]
    return f"{nbformat.writes(notebook)}\n".encode()


def _read_folder(folder: Path) -> Files:
    paths = [path for path in folder.rglob("*") if path.is_file() and path.parent.name != "__pycache__"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _write_folder(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _share_with_group(folder: Path) -> None:
    """The permissions that nbgrader gives under `CourseDirectory.groupshared`."""
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o2775 if path.is_dir() else 0o664)


def _digests(files: Files) -> dict[str, str]:
    return {
        name: digest_of(without_numbers(content) if name == RECORDING else content) for name, content in files.items()
    }


def _last_written(record: Path) -> dict[str, str]:
    """The digests of what the last release wrote. Without them every file that differs is taken for work."""
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _keep_copy(folder: Path, shelf: Path) -> Path:
    shelf.mkdir(exist_ok=True)
    kept = Path(tempfile.mkdtemp(prefix=f"{folder.name}-{datetime.now():%Y-%m-%d}-", dir=shelf))
    shutil.copytree(folder, kept, symlinks=True, dirs_exist_ok=True)
    return kept
