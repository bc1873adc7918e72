"""Choose the files that go into next year's course."""

import filecmp
import os
from dataclasses import dataclass, field
from pathlib import Path

from ..course.bundled import bundled_course
from ..course.config import CONFIG_FILE
from ..course.course import Course
from ..course.database import database_file
from ..course.private import TOOL_FOLDERS
from ..model.errors import LensesError
from ..site import handouts
from ..site.publishable import check_handouts
from ..site.workflow import INSTALL_FROM, WORKFLOW
from .strays import StudentNames, why_students_data

# Beside these go the assignments' sources, their handouts, and what the settings name.
ALLOWED = ["book", "_config.yml", "_toc.yml", ".gitignore", "README.md", "LICENSE", "requirements.txt"]
WRITTEN_ANEW = [Path(CONFIG_FILE), WORKFLOW, INSTALL_FROM, Path(handouts.PAGES)]  # the last by `lenses book`
CLUTTER = {*TOOL_FOLDERS, ".DS_Store", "Thumbs.db"} - {".git"}  # not worth a mention


@dataclass
class Material:
    """All paths are from the course's folder."""

    files: list[Path] = field(default_factory=list)
    links: dict[Path, Path] = field(default_factory=dict)  # to folders outside the course, such as shared data
    left_behind: dict[Path, str] = field(default_factory=dict)  # with the reason, unless it is just not on the list
    to_release: list[str] = field(default_factory=list)  # the assignments whose handouts are not among the files


def teaching_material(course: Course, named_in_settings: list[Path]) -> Material:
    """What is to be copied, and what is not."""
    chooser = _Chooser(course)
    sources = [course.source("."), *map(course.source, course.assignments())]
    allowed = [*(course.root / name for name in [*map(Path, ALLOWED), *named_in_settings]), *sources]
    for path in (Path(os.path.normpath(each)) for each in allowed):
        if path.is_relative_to(course.root) and path != course.root and path.exists():
            chooser.take(path)
    for name in course.assignments():
        chooser.take_handout(name)
    chooser.list_the_rest()
    return chooser.material


def _private_places(course: Course) -> list[Path]:
    """Where no link and no setting may lead. Handouts are among them, as they are checked in a way of their own."""
    steps = course.directory
    names = [steps.submitted_directory, steps.autograded_directory, steps.feedback_directory, steps.release_directory]
    names += ["reports", ".lenses", ".git"]
    if gradebook := database_file(course.gradebook_address):
        names.append(gradebook)
    return [(course.root / name).resolve() for name in names]


class _Chooser:
    """Gathers a `Material`."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.root = course.root
        self.material = Material()
        self._seen = set(WRITTEN_ANEW)
        self._private = _private_places(course)
        self._names = StudentNames(course)
        contents = self.root / "_toc.yml"
        self._words_of_contents = contents.read_text("utf-8", errors="replace").split() if contents.is_file() else []

    def take(self, path: Path, above: tuple[Path, ...] = ()) -> None:
        """Take a file, or a folder with what it holds. `above` has the real places of the folders that led to it."""
        inside, real = path.relative_to(self.root), path.resolve()
        if inside in self._seen or path.name in CLUTTER:
            return
        self._seen.add(inside)
        if reason := self._objection_to(path, real, above):
            self.material.left_behind[inside] = reason
        elif path.is_file():
            self.material.files.append(inside)
        elif not real.is_relative_to(self.root):
            self.material.links[inside] = real
        else:
            for child in sorted(path.iterdir()):
                self.take(child, (*above, real))

    def _objection_to(self, path: Path, real: Path, above: tuple[Path, ...]) -> str | None:
        if path.name == ".git" or any(real.is_relative_to(place) for place in self._private):
            return "may hold students' work or the course's history"
        if not (path.is_file() or path.is_dir()):
            return "is neither a file nor a folder"
        if any(folder.is_relative_to(real) for folder in (self.root, *above)):
            return "is a link to a folder that holds it"
        if not path.is_file() or self._is_source_or_chapter(path) or self._is_as_bundled(path):
            return None
        return why_students_data(path) or ("names a student" if self._names.are_in(path) else None)

    def _is_source_or_chapter(self, path: Path) -> bool:
        """A source is named after its assignment, or a handout was made from it. A chapter is in the contents."""
        name = path.parent.name
        if path.parent == self.course.source(name) and path.suffix in (".ipynb", ".md"):
            return path.stem == name or (self.course.release(name) / path.with_suffix(".ipynb").name).exists()
        inside = path.relative_to(self.root)
        spellings = {inside.as_posix(), inside.with_suffix("").as_posix()}
        return path.suffix == ".md" and not spellings.isdisjoint(self._words_of_contents)

    def _is_as_bundled(self, path: Path) -> bool:
        """The package's own data is about no student, even if one is called Jordan. A checkout proves nothing."""
        original = bundled_course() / path.relative_to(self.root)
        return bundled_course() != self.root and original.is_file() and filecmp.cmp(path, original, shallow=False)

    def take_handout(self, name: str) -> None:
        """Take it only if it could be published, which it cannot once somebody has worked in it."""
        folder = self.root / handouts.FOLDER / name
        if not folder.is_dir() or folder != self.course.release(name):
            self.material.to_release.append(name)
        elif self._is_clean(name):
            self.material.files += [path.relative_to(self.root) for path in handouts.visible_files(folder)]
        else:
            self.material.left_behind[folder.relative_to(self.root)] = "has been worked on, or holds something private"
            self.material.to_release.append(name)

    def _is_clean(self, name: str) -> bool:
        try:
            check_handouts(self.course, [name])
        except LensesError:
            return False
        # A stray file in the source folder may have been handed out with the rest.
        source = self.course.source(name)
        return not any((self.root / path).is_relative_to(source) for path in self.material.left_behind)

    def list_the_rest(self) -> None:
        """Note all else that the old course holds. A folder of which nothing was taken is noted as a whole."""
        material = self.material
        dealt_with = {*self._seen, *material.files, *material.left_behind}
        partly_taken = {folder for path in dealt_with for folder in path.parents} - dealt_with
        for folder in partly_taken:
            children = {folder / child.name for child in (self.root / folder).glob("*") if child.name not in CLUTTER}
            material.left_behind |= dict.fromkeys(children - dealt_with - partly_taken, "")
