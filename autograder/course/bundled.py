"""The course that comes with the package, and copying it for `lenses init`."""

import shutil
from functools import cache
from importlib import metadata
from pathlib import Path

from ..model.errors import LensesError

CONTENTS = ["nbgrader_config.py", "_config.yml", "_toc.yml", ".gitignore", "book", "solutions", "exercises", ".github"]


@cache
def bundled_course() -> Path:
    """A checkout has it beside the package. A wheel puts it under share/, as student code can read site-packages."""
    checkout = Path(__file__).resolve().parents[2]
    if not (checkout / "nbgrader_config.py").exists():  # an editable install's copy under share/ goes out of date
        for file in metadata.files("three-lenses") or []:
            if file.match("share/three-lenses/nbgrader_config.py"):
                return Path(file.locate()).resolve().parent
    return checkout


def copy_course(target: Path) -> None:
    if target.exists() and not target.is_dir():
        raise LensesError(f"{target} is a file, not a folder.")
    if taken := [name for name in CONTENTS if (target / name).exists()]:
        raise LensesError(f"{target} already holds {', '.join(taken)}. Choose a new folder; nothing was changed.")
    target.mkdir(parents=True, exist_ok=True)
    clutter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
    own_tests = shutil.ignore_patterns("tests.yml")  # the workflow that tests this project is of no use to a course
    for source in (bundled_course() / name for name in CONTENTS):
        if source.is_dir():
            shutil.copytree(source, target / source.name, ignore=own_tests if source.name == ".github" else clutter)
        elif source.exists():
            shutil.copy(source, target)
