"""Make next year's course, and say what was left behind."""

import shutil
import stat
from pathlib import Path

from ..course.config import CONFIG_FILE
from ..course.course import Course
from ..model.errors import LensesError
from ..site.workflow import write_workflow
from .material import teaching_material
from .settings import carried_settings


def start_from(old: Path, new: Path) -> list[str]:
    """The old course is only read. Returns the lines to print."""
    course = _old_course(old)
    if new.exists() and (not new.is_dir() or any(path.name != ".git" for path in new.iterdir())):
        raise LensesError(f"{new} is not an empty folder. Choose a new one; nothing was changed.")
    if new.resolve().is_relative_to(course.root):
        raise LensesError(f"{new} is inside {old}. Put the new course beside the old one; nothing was changed.")
    settings = carried_settings(course.root)
    material = teaching_material(course, settings.paths)
    _copy(material.files, course.root, new)
    unmade_links = _link(material.links, new)
    (new / CONFIG_FILE).write_text(settings.text, encoding="utf-8")
    if (new / "_config.yml").is_file():
        write_workflow(new)

    lines = [f"The course is in {new}, with {', '.join(course.assignments())}. It will make a secret seed of its own."]
    if material.left_behind:
        lines += [f"Left behind in {old}:", *_describe(material.left_behind)]
    if settings.left_behind:
        lines.append(f"Settings left behind: {', '.join(settings.left_behind)}.")
    lines.append(f"{CONFIG_FILE} was written anew, without its comments and code. Set this year's deadlines in it.")
    if settings.course_id:
        lines.append(f"Its course_id is now {settings.course_id}, so that nbgrader's exchange keeps the years apart.")
    if material.to_release:
        lines.append(f"Run `lenses release` there, for the handouts of {', '.join(material.to_release)}.")
    return lines + unmade_links


def _old_course(old: Path) -> Course:
    if not old.is_dir():
        raise LensesError(f"{old} is not a folder. --from takes the folder of an earlier course.")
    course = Course.open(old.resolve())
    if course.root != old.resolve():
        raise LensesError(f"The settings in {old} say that the course is in {course.root}. Give that folder to --from.")
    if not course.assignments():
        raise LensesError(f"There are no assignments in {course.source('.')}, so {old} is not a course.")
    return course


def _copy(files: list[Path], old: Path, new: Path) -> None:
    new.mkdir(parents=True, exist_ok=True)
    for path in files:
        (new / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(old / path, new / path)
        (new / path).chmod((new / path).stat().st_mode | stat.S_IWUSR)  # an old course may have been made read-only


def _link(links: dict[Path, Path], new: Path) -> list[str]:
    """Returns a line for each link that could not be made. On Windows, making one takes a special right."""
    lines = []
    for path, target in links.items():
        (new / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            (new / path).symlink_to(target, target_is_directory=True)
        except OSError:
            lines.append(f"{new / path} could not be made a link to {target}. Link or copy that folder yourself.")
    return lines


def _describe(left_behind: dict[Path, str]) -> list[str]:
    """One line for all that was not on the list, and one for each thing that was found among the material."""
    not_allowed = sorted(path.as_posix() for path, reason in left_behind.items() if not reason)
    found = [f"  {path.as_posix()}, which {reason}" for path, reason in sorted(left_behind.items()) if reason]
    return [f"  {', '.join(not_allowed)}", *found] if not_allowed else found
