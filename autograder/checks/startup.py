"""The first things that a handout's folded cell does: see that Python can run the notebook, and put its data in place.

A handout has this file outside `checks`, since it must work where numpy and pytest are missing.
"""

import atexit
import json
import os
import shutil
import sys
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

UNPACKED = Path(__file__).parents[1]  # the temporary folder that the cell has filled
OLDEST_PYTHON = (3, 11)
OLDEST_MAJOR_VERSIONS = {"numpy": 2, "pytest": 8}


def require_python_and_libraries() -> None:
    """Stop with one sentence if anything is missing or too old."""
    atexit.register(shutil.rmtree, UNPACKED, ignore_errors=True)
    _require_python()
    _require_libraries(_fact("needs"))


def _fact(name: str) -> Any:
    return json.loads((UNPACKED / "selfcheck" / "handout.json").read_bytes())[name]


def _require_python() -> None:
    if sys.version_info < OLDEST_PYTHON:
        oldest = ".".join(map(str, OLDEST_PYTHON))
        _stop(f"This notebook needs Python {oldest} or later: choose a newer kernel, then run this cell again.")


def _require_libraries(needs: dict[str, str]) -> None:
    """`needs` has the name under which pip knows each module, or "" where only the instructor can say."""
    invalidate_caches()  # one may have been installed a moment ago
    missing = [module for module in needs if not find_spec(module)]
    if packages := " ".join(sorted({needs[module] for module in missing})).strip():
        _stop(f"A package is missing: run `%pip install {packages}` in a new cell, then run this cell again.")
    if missing:
        _stop(f"`{missing[0]}` is missing: install it as your instructor says, then run this cell again.")
    for module, oldest in OLDEST_MAJOR_VERSIONS.items():
        if int(import_module(module).__version__.partition(".")[0]) < oldest:
            _stop(f"Your {module} is too old: run `%pip install --upgrade {module}`, then restart the kernel.")


def _stop(sentence: str) -> NoReturn:
    """An error ends "Run All". IPython shows this one as the sentence alone."""
    error = ImportError(sentence)
    error._render_traceback_ = lambda: [sentence]  # type: ignore[attr-defined]
    raise error


def put_data_in_place() -> str:
    """Beside the notebook if that replaces nothing, or else in another folder, in which Python then works.

    Returns a sentence that says where, if there is any data.
    """
    carried = UNPACKED / "data"
    paths = [path for path in sorted(carried.rglob("*")) if path.is_file()]
    files = {path.relative_to(carried).as_posix(): path.read_bytes() for path in paths}
    if not files:
        return ""
    names = ", ".join(f"`{path.name}`" for path in sorted(carried.iterdir()))
    try:
        folder = _folder_for(files, _fact("name"))
        _write_missing(files, folder)
    except OSError:
        _work_in(carried)
        return f"This folder cannot be written to, so Python now works in a temporary one, which has {names}."
    if taken := _taken_names(files, Path()):
        _work_in(folder)
        return f"Another `{taken[0]}` is here already, so Python now works in the folder `{folder}`, which has {names}."
    return f"The data is in your working folder: {names}."


def _folder_for(files: dict[str, bytes], assignment: str) -> Path:
    """The first in which none of the names belongs to another file."""
    folder, numbers = Path(), count(1)
    while _taken_names(files, folder):
        folder = Path(f"{assignment}-files-{next(numbers)}")
    return folder


def _taken_names(files: dict[str, bytes], folder: Path) -> list[str]:
    def is_taken(path: Path, content: bytes) -> bool:
        return os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content)

    return [name for name, content in files.items() if is_taken(folder / name, content)]


def _write_missing(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
    invalidate_caches()  # some of them may be modules


def _work_in(folder: Path) -> None:
    """The student's own modules can still be imported, after those of the assignment."""
    sys.path[:] = [str(folder.absolute()), *sys.path, str(Path.cwd())]
    os.chdir(folder)
