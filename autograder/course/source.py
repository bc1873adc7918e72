"""Sorting the files of an assignment's source folder: notebooks, checks, supporting files, and what is withheld."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from ..model.errors import LensesError
from .private import is_backup, why_private

CHECKS = "test_*.py"
MISTAKES = "mistakes.py"
RIGHT_ANSWERS = "right_answers.py"
EQUIVALENT_MUTANTS = "equivalent_mutants.txt"
PRIVATE_FILES = [CHECKS, MISTAKES, RIGHT_ANSWERS, EQUIVALENT_MUTANTS]

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf")
MARKED_REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.DOTALL)
# A shorter line, such as "return result", turns up anywhere by chance.
SHORTEST_TELLING_LINE = 25


@dataclass(frozen=True)
class SourceFiles:
    notebooks: list[Path]
    checks: Path | None
    supporting: list[str]  # relative paths; these are handed out, and lie beside a notebook in grading
    withheld: dict[str, str]  # backups and copies of private files, each with the reason
    # Supporting files that hold something private. Grading needs them, so no handout can be made.
    needed_but_private: dict[str, str]


def sort_source(folder: Path, ignore: Sequence[str]) -> SourceFiles:
    """`ignore` is nbgrader's `CourseDirectory.ignore`."""
    checks = _checks_file(folder)
    cells = {path: _cells(path) for path in sorted(folder.glob("[!.]*.ipynb"))}
    withheld = _spare_notebooks(folder, cells)
    notebooks = [path for path in cells if path.name not in withheld]
    own_cells = [cell for path in notebooks for cell in cells[path]]
    answers = _secret_lines(own_cells)

    left_out = [*ignore, "*.ipynb", *(PRIVATE_FILES if checks else [])]
    found = sorted(map(Path, utils.find_all_files(str(folder), left_out)))
    others = [path for path in found if path.is_file()]  # Emacs marks an open file with a link that has no target
    used = _used_files(others, "\n".join(cell.source for cell in own_cells))

    supporting, needed_but_private = [], {}
    for path in others:
        name = path.relative_to(folder).as_posix()
        in_use = path in used
        reason = why_private(folder, name, answers, in_use)
        if _illustrates_only_an_answer(path, own_cells):
            in_use, reason = False, "only a model answer or a rubric shows"
        if reason and not in_use:
            withheld[name] = reason
            continue
        supporting.append(name)
        if reason:
            needed_but_private[name] = reason
    return SourceFiles(notebooks, checks, supporting, withheld, needed_but_private)


def _checks_file(folder: Path) -> Path | None:
    """An ordinary nbgrader assignment may have a test_*.py of its own, which is a supporting file."""
    found = [path for path in sorted(folder.glob(CHECKS)) if b"mark.question" in path.read_bytes()]
    originals = [path for path in found if not is_backup(path.name)] or found
    if len(originals) > 1:
        names = ", ".join(path.name for path in originals)
        raise LensesError(f"{folder} has several files of checks: {names}. Keep them in one.")
    return originals[0] if originals else None


def _cells(path: Path) -> list[NotebookNode]:
    try:
        return list(nbformat.read(path, as_version=4).cells)
    except Exception:  # nbformat raises many kinds, and loading the assignment names the fault
        return []


def _spare_notebooks(folder: Path, cells: dict[Path, list[NotebookNode]]) -> dict[str, str]:
    """The notebooks that are not part of the assignment, each with the reason. One always stays."""

    def likely_original_first(path: Path) -> tuple[bool, bool, bool, int]:
        return not _questions(cells[path]), path.stem != folder.name, is_backup(path.name), len(path.name)

    spare, kept = {}, list[Path]()
    for path in sorted(cells, key=likely_original_first):
        questions = _questions(cells[path])
        twins = [other for other in kept if questions and questions == _questions(cells[other])]
        if kept and is_backup(path.name):
            spare[path.name] = "looks like a backup or a scratch file"
        elif twins:
            spare[path.name] = f"is a copy of {twins[0].name}"
        elif kept and not questions and _is_solved_copy(path, [cell for other in kept for cell in cells[other]]):
            spare[path.name] = "holds a solution or a hidden test"
        else:
            kept.append(path)
    return spare


def _questions(cells: list[NotebookNode]) -> list[str]:
    """The text of the cells that hold an answer or carry points."""
    return [cell.source for cell in cells if utils.is_solution(cell) or utils.is_grade(cell)]


def _is_solved_copy(path: Path, originals: list[NotebookNode]) -> bool:
    """A copy that has lost nbgrader's metadata would be handed out with its answers still in it."""
    return why_private(path.parent, path.name, _secret_lines(originals)) is not None


def _secret_lines(cells: list[NotebookNode]) -> list[set[str]]:
    """For each cell that hides something from students, the telling lines of what it hides."""
    public = "\n".join(_public_part(cell) for cell in cells)
    secrets = []
    for cell in cells:
        lines = {line.strip() for line in cell.source.splitlines()}
        secrets.append({line for line in lines if len(line) >= SHORTEST_TELLING_LINE and line not in public})
    return [lines for lines in secrets if lines]


def _public_part(cell: NotebookNode) -> str:
    """An answer without markers is secret from its first line to its last."""
    text, regions = MARKED_REGION.subn("", cell.source)
    return "" if utils.is_solution(cell) and not regions else text


def _illustrates_only_an_answer(path: Path, cells: list[NotebookNode]) -> bool:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        return False
    naming = [cell for cell in cells if _is_named_in(cell.source, path)]
    in_secret_prose = (cell.cell_type == "markdown" and not _is_named_in(_public_part(cell), path) for cell in naming)
    return bool(naming) and all(in_secret_prose)


def _used_files(paths: list[Path], text: str) -> set[Path]:
    """The files that the notebooks' text names or imports, and those that such modules use in turn."""
    used = {path for path in paths if _is_named_in(text, path)}
    for module in [path for path in used if path.suffix == ".py"]:
        rest = [path for path in paths if path not in used]
        used |= _used_files(rest, module.read_text(encoding="utf-8", errors="replace"))
    return used


def _is_named_in(text: str, path: Path) -> bool:
    if path.name not in text and path.suffix != ".py":  # the quick answer, for a folder of many data files
        return False
    if re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w~-]|\.\w)", text):
        return True
    statement = rf"^\s*(from|import)\b.*\b{re.escape(path.stem)}\b"
    return path.suffix == ".py" and re.search(statement, text, re.MULTILINE) is not None
