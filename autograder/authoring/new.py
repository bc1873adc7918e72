"""`lenses new`: a small assignment that works, for an author to turn into their own."""

import re
from pathlib import Path
from string import Template

from ..course.config import CONFIG_FILE
from ..course.course import Course
from ..course.private import is_backup
from ..course.source import MISTAKES
from ..model.errors import LensesError

TEMPLATE = Path(__file__).with_name("new_template")
# A name ends up in paths, addresses and commands, on every system.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def write_new_assignment(root: Path, name: str) -> str:
    """Write the assignment's folder, and return what to do next. Nothing that exists is changed."""
    if not (root / CONFIG_FILE).is_file():
        raise LensesError(
            f"There is no {CONFIG_FILE} here. Run this in a course folder, or make one: `lenses init DIR`."
        )
    course = Course.open(root)
    _require_usable(course, name)
    notebook, checks = f"{name}.md", f"test_{name.replace('-', '_')}.py"
    title = re.sub(r"[-_]+", " ", name[0].upper() + name[1:])
    folder = course.source(name)
    folder.mkdir(parents=True, exist_ok=True)
    for file, template in {notebook: "notebook.md", checks: "checks.py", MISTAKES: "mistakes.py"}.items():
        text = Template((TEMPLATE / f"{template}.txt").read_text(encoding="utf-8")).substitute(title=title)
        with (folder / file).open("x", encoding="utf-8") as written:
            written.write(text)
    return "\n".join(
        [
            f"Wrote {folder}, which works as it stands. Next:",
            f"  1. Run `lenses release {name}`, and open the handout in {course.release(name)}.",
            f"  2. Write your questions and their solutions in {notebook}.",
            f"  3. Write their checks in {checks}, and the mistakes that you expect in {MISTAKES}.",
            f"  4. Run `lenses release {name}` again. It tests your checks, and says what to mend.",
        ]
    )


def _require_usable(course: Course, name: str) -> None:
    if not NAME.fullmatch(name):
        raise LensesError(f"{name!r} cannot be a name. Use up to 60 letters, digits, - and _, as in week-3.")
    if WINDOWS_DEVICE.fullmatch(name) or is_backup(name):
        raise LensesError(f"{name} is a name that Windows or Jupyter keeps for itself. Choose another.")
    # Names that differ only in letter case are one folder on Windows and macOS.
    for existing in [*course.source(".").glob("*"), *course.release(".").glob("*")]:
        is_empty = existing.is_dir() and not any(existing.iterdir())  # as formgrader's "Add new assignment" leaves it
        if existing.name.lower() == name.lower() and not (is_empty and existing.name == name):
            raise LensesError(f"{existing} exists already. Choose another name; nothing was changed.")
