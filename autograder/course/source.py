"""Sorting the files of an assignment's source folder: notebooks, checks, supporting files, and what is withheld."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils

from ..model.digests import digest_of
from ..model.errors import LensesError
from .documents import Mentions, is_document, used_files
from .notebooks.completion import read_source
from .notebooks.originals import find_originals
from .notebooks.secret_text import secret_lines
from .private import is_backup, why_private

CHECKS = "test_*.py"
MISTAKES = "mistakes.py"
RIGHT_ANSWERS = "right_answers.py"
EQUIVALENT_MUTANTS = "equivalent_mutants.txt"
PRIVATE_FILES = [CHECKS, MISTAKES, RIGHT_ANSWERS, EQUIVALENT_MUTANTS]
PRIVATE_DATA = "private"


@dataclass(frozen=True)
class SourceFiles:
    """What an assignment's folder holds."""

    notebooks: dict[str, NotebookNode]  # with all of nbgrader's metadata, by their file names in the handout
    paths: dict[str, Path]  # where each of those is written
    checks: Path | None
    private_data: dict[str, bytes]  # by path inside private/
    supporting: list[str]  # relative paths; these are handed out, and lie beside a notebook in grading
    withheld: dict[str, str]  # backups and copies of private files, each with the reason
    # Supporting files that hold something private. Grading needs them, so no handout can be made.
    needed_but_private: dict[str, str]


def sort_source(folder: Path, ignore: Sequence[str]) -> SourceFiles:
    """`ignore` is nbgrader's `CourseDirectory.ignore`."""
    checks = _checks_file(folder)
    originals, withheld = find_originals(folder)
    paths = {f"{path.stem}.ipynb": path for path in originals}
    notebooks = {name: read_source(path, has_checks=checks is not None) for name, path in paths.items()}
    own_cells = [cell for notebook in notebooks.values() for cell in notebook.cells]
    answers = secret_lines(own_cells)
    private_data = _private_data(folder, ignore)
    private_digests = {digest_of(content) for content in private_data.values() if content}

    left_out = [*ignore, "*.ipynb", *(PRIVATE_FILES if checks else [])]
    set_apart = {*originals, *(folder / name for name in withheld), *filter(is_private_data, folder.iterdir())}
    found = sorted(map(Path, utils.find_all_files(str(folder), left_out)))
    # Emacs marks an open file with a link that has no target.
    others = [path for path in found if path.is_file() and set_apart.isdisjoint([path, *path.parents])]
    used = used_files(others, "\n".join(cell.source for cell in own_cells))
    mentions = Mentions(folder, own_cells, used)

    supporting, needed_but_private = [], {}
    for path in others:
        name = path.relative_to(folder).as_posix()
        in_use = path in used
        reason = why_private(folder, name, answers, in_use)
        if is_document(path) and mentions.is_only_in_an_answer(path):
            in_use, reason = False, "only a model answer or a rubric shows"
        elif private_digests and not in_use and digest_of(path.read_bytes()) in private_digests:
            reason = f"is a copy of a file in {PRIVATE_DATA}/"
        elif is_document(path) and not (reason or in_use or mentions.may_be_opened(path)):
            reason = "could be a copy of the solutions, as the notebook does not name it"
        if reason and not in_use:
            withheld[name] = reason
            continue
        supporting.append(name)
        if reason:
            needed_but_private[name] = reason
    return SourceFiles(notebooks, paths, checks, private_data, supporting, withheld, needed_but_private)


def _checks_file(folder: Path) -> Path | None:
    """An ordinary nbgrader assignment may have a test_*.py of its own, which is a supporting file."""
    found = [path for path in sorted(folder.glob(CHECKS)) if b"mark.question" in path.read_bytes()]
    originals = [path for path in found if not is_backup(path.name)] or found
    if len(originals) > 1:
        names = ", ".join(path.name for path in originals)
        raise LensesError(f"{folder} has several files of checks: {names}. Keep them in one.")
    return originals[0] if originals else None


def _private_data(folder: Path, ignore: Sequence[str]) -> dict[str, bytes]:
    """The files under private/, which may be a link to a folder elsewhere."""
    data: dict[str, bytes] = {}
    for private in filter(is_private_data, folder.iterdir()):
        found = sorted(map(Path, utils.find_all_files(str(private), list(ignore))))
        data |= {path.relative_to(private).as_posix(): path.read_bytes() for path in found if path.is_file()}
    return data


def is_private_data(entry: Path) -> bool:
    """Whether an entry of an assignment's folder is its folder of data for the checks."""
    return entry.name.lower() == PRIVATE_DATA and entry.is_dir()
