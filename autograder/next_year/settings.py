"""Write next year's nbgrader_config.py from the values of this year's settings.

The file's own text is not copied, since its comments, variables and code may name students.
"""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path
from pprint import pformat
from typing import Any
from unittest import mock

from nbgrader import preprocessors
from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from .. import hooks
from ..course.config import read_config_in

COURSE_ID = "CourseDirectory.course_id"
YEAR_AT_THE_END = re.compile(r"-(20\d\d)$")
# By "Section.name". Missing on purpose: due dates, extensions, lists of students, and the
# places of the course, its gradebook and its exchange.
ALLOWED = [
    *["Lenses.*", "Limits.*", "Gradescope.*"],
    *["Deadlines.timezone", "Deadlines.lms_timezone", "Deadlines.percent_per_day", "Deadlines.grace_minutes"],
    *[COURSE_ID, "CourseDirectory.*_directory", "CourseDirectory.directory_structure"],
    *["CourseDirectory.ignore", "CourseDirectory.include", "CourseDirectory.max_*", "CourseDirectory.groupshared"],
    *["Autograde.exclude_overwriting", "*.permissions", "Exchange.timezone", "Exchange.timestamp_format"],
    *["ExecutePreprocessor.*", "NotebookClient.*", *(f"{step}.*" for step in preprocessors.__all__)],
]
# A folder outside the course would be shared with the old one, and these hold students' work or are written to.
MUST_BE_INSIDE = "CourseDirectory.*_directory"
SOURCES = "CourseDirectory.source_directory"
PATHS = [MUST_BE_INSIDE, "Lenses.readable", "IncludeHeaderFooter.header", "IncludeHeaderFooter.footer"]
# The calls such as `c.Section.name.extend(...)` that can be written out again.
CHANGES = {"extend", "prepend", "update"}

HEAD = '''"""The course's settings, read by both `lenses` and `nbgrader`."""

{imports}c = get_config()  # noqa: F821
'''
IMPORT = "from autograder.hooks import connect_nbgrader\n\n"
DEADLINES = """
# This year's deadlines. Changing them needs no regrade.
# c.Deadlines.due = {"NAME": "YYYY-MM-DD 23:59"}
# c.Deadlines.extensions = {"NAME": {"STUDENT": "YYYY-MM-DD 23:59"}}
"""


@dataclass
class CarriedSettings:
    """The new file's text, and what became of the old one's settings."""

    text: str = ""
    course_id: str = ""  # the new one, if the old course had any
    left_behind: list[str] = field(default_factory=list)  # by name alone, since a value may be about a student
    paths: list[Path] = field(default_factory=list)  # what the settings name inside the course, from its folder


def carried_settings(root: Path) -> CarriedSettings:
    """Of the course in this folder. Settings from Jupyter's own folders apply to the new course anyway."""
    # It is only noted whether the course calls this, so that the settings that it makes are not taken for the course's.
    with mock.patch.object(hooks, "connect_nbgrader") as connect:
        config = read_config_in(root, root)
    carried, lines = CarriedSettings(), []
    for name, value in _flattened(config):
        try:
            lines += _statements(name, _for_the_new_course(name, value, root, carried))
        except ValueError:
            carried.left_behind.append(f"c.{name}")
    parts = [HEAD.format(imports=IMPORT if connect.called else ""), "\n", *lines, DEADLINES]
    carried.text = "".join([*parts, "\nconnect_nbgrader(c)\n" if connect.called else ""])
    return carried


def _flattened(config: Config, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        if isinstance(value, Config):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _is_among(name: str, patterns: list[str]) -> bool:
    """A section may stand inside another, as in c.Autograde.Execute.timeout."""
    innermost = ".".join(name.split(".")[-2:])
    return any(fnmatchcase(innermost, pattern) for pattern in patterns)


def _for_the_new_course(name: str, value: Any, root: Path, carried: CarriedSettings) -> Any:
    """The value with its paths no longer leading into the old course. Raises ValueError if it must stay behind."""
    if not _is_among(name, ALLOWED):
        raise ValueError(name)
    if name == COURSE_ID and value:
        carried.course_id = _next_id(str(value))
        return carried.course_id
    if not _is_among(name, PATHS) or not value or isinstance(value, LazyConfigValue):
        return value
    if isinstance(value, list | tuple):
        return [_for_the_new_course(name, each, root, carried) for each in value]
    path = Path(os.path.normpath(root / value))
    if path.is_relative_to(root):
        if not _is_among(name, [MUST_BE_INSIDE]):
            carried.paths.append(path.relative_to(root))
        return path.relative_to(root).as_posix()
    if _is_among(name, [MUST_BE_INSIDE]) and name != SOURCES:
        raise ValueError(name)
    return str(path)


def _next_id(old: str) -> str:
    """nbgrader's exchange files work by the course's id, so under the old one it would hand over last year's."""
    year = date.today().year
    if ending := YEAR_AT_THE_END.search(old):
        year = max(year, int(ending[1]) + 1)
    return f"{YEAR_AT_THE_END.sub('', old)}-{year}"


def _statements(name: str, value: Any) -> list[str]:
    """The lines that make this setting. Raises ValueError if it cannot be written out, as a function cannot."""
    if not isinstance(value, LazyConfigValue):
        return [f"c.{name} = {_literal(value)}\n"]
    changes = value.to_dict()
    if changes.keys() - CHANGES:
        raise ValueError(name)
    return [f"c.{name}.{call}({_literal(argument)})\n" for call, argument in changes.items()]


def _literal(value: Any) -> str:
    text = pformat(value, sort_dicts=False)
    try:
        ast.literal_eval(text)
    except SyntaxError as error:
        raise ValueError(text) from error
    return text
