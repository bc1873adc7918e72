"""A course: where its folders, its gradebook and its seed are."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from nbgrader.coursedir import CourseDirectory
from traitlets import TraitError
from traitlets.config import Config

from ..model.assignment import Assignment
from ..model.errors import LensesError
from .bundled import bundled_course
from .config import CONFIG_FILE, Section, read_config, read_limits, read_section
from .database import database_file, default_address, holds_results
from .load import load_assignment
from .notebooks.originals import holds_a_source
from .source import is_private_data
from .writing import write_atomically

# Where `lenses book` puts the book, from the course's folder.
BUILT_BOOK = "_build/html/"
# Where that is from a handout's folder. Links use it until the course says where the book is published.
LOCAL_BOOK = f"../../{BUILT_BOOK}"
SET_BOOK_URL = f"Set c.Lenses.book_url in {CONFIG_FILE} to where the book is published, and run this again."


@dataclass(frozen=True)
class Lenses:
    """The settings under `c.Lenses`."""

    book_url: str = ""
    readable: tuple[str, ...] = ()  # folders outside Python's own that student code may read, such as shared data
    libraries: tuple[str, ...] = ()  # modules that you have installed for students to import, beyond the usual ones


class Course:
    """Knows where everything of a course is."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.directory: Any = CourseDirectory(config=config)
        self.root = Path(self.directory.root).resolve()
        self.id: str = self.directory.course_id or "default_course"  # as nbgrader calls a course that has no id
        if not config.CourseDirectory.get("db_url"):
            self.directory.db_url = default_address(Path(self.directory.root))
        self.gradebook_address: str = self.directory.db_url
        self.settings = self.section(Lenses)
        self.limits = read_limits(config)

    @classmethod
    def open(cls, root: Path) -> "Course":
        """The course in this folder."""
        try:
            return cls(read_config(root.absolute()))
        except TraitError as error:
            raise LensesError(f"{CONFIG_FILE}: {error}") from error

    def section(self, kind: type[Section]) -> Section:
        return read_section(self.config, kind)

    def _folder(self, step: str, student: str, name: str) -> Path:
        return Path(self.directory.format_path(step, student, name))

    def source(self, name: str) -> Path:
        return self._folder(self.directory.source_directory, ".", name)

    def release(self, name: str) -> Path:
        return self._folder(self.directory.release_directory, ".", name)

    def submitted(self, student: str, name: str) -> Path:
        return self._folder(self.directory.submitted_directory, student, name)

    def autograded(self, student: str, name: str) -> Path:
        return self._folder(self.directory.autograded_directory, student, name)

    def feedback(self, student: str, name: str) -> Path:
        return self._folder(self.directory.feedback_directory, student, name)

    def report(self, name: str) -> Path:
        return self.root / "reports" / f"{name}.html"

    @property
    def state(self) -> Path:
        """A private folder for the seed, the lock and what was learnt from LMS downloads."""
        folder = self.root / ".lenses"
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
            (folder / ".gitignore").write_bytes(b"*\n")
        return folder

    def assignments(self) -> list[str]:
        return sorted(folder.name for folder in self.source(".").glob("[!.]*") if holds_a_source(folder))

    def require(self, name: str) -> None:
        """Stop, with the cause, unless the course has this assignment."""
        known = self.assignments()
        if name and name not in known and self.source(name).is_dir():
            raise LensesError(
                f"{self.source(name)} holds no source. It needs {name}.md with a `### BEGIN SOLUTION` in it, the same "
                f"in {name}.py with `# %%` above each cell, or an .ipynb notebook."
            )
        if not known:
            raise LensesError(
                f"There are no assignments in {self.source('.')}. Run this in a course folder, "
                "or make one with `lenses init DIR`."
            )
        if name not in known:
            raise LensesError(f"There is no assignment called {name!r}. This course has: {', '.join(known)}.")

    def assignment(self, name: str) -> Assignment:
        """An assignment, read from its source folder."""
        self.require(name)
        return load_assignment(self.source(name), name, self.config, self.directory)

    def private_paths(self) -> list[Path]:
        """What student code must never read, wherever the settings have put it."""
        paths = [self.root, bundled_course(), self.source("."), self.submitted(".", ".")]
        paths += filter(is_private_data, self.source(".").glob("*/*"))  # each may be a link to another place
        if gradebook := database_file(self.gradebook_address):
            paths.append(self.root / gradebook)
        return paths

    def students(self, name: str) -> list[str]:
        """Everyone with a folder for this assignment under submitted/."""
        before, after = self.submitted("\0", name).as_posix().split("\0")
        after = after.strip("/")
        folders = Path(before).glob("[!.]*")
        excluded = self.directory.student_id_exclude.split(",")
        return sorted(folder.name for folder in folders if (folder / after).is_dir() and folder.name not in excluded)

    def seed(self) -> str:
        """The secret from which graded inputs are drawn, made on first use."""
        path = self.state / "seed"
        with FileLock(self.state / "seed.lock"):  # so that two first runs agree on it
            if path.exists() and (seed := path.read_text("utf-8", errors="replace").strip()):
                return seed
            if holds_results(self.gradebook_address):
                raise LensesError(
                    f"{path} is missing or empty, although this course has been graded with it. Restore it from a "
                    "backup. Failing that, write any long random text into it: everyone is then graded on new inputs."
                )
            seed = secrets.token_hex(16)
            write_atomically(path, seed.encode())
            return seed

    @property
    def book_address(self) -> str:
        """What a handout's links to the book start with."""
        return self.settings.book_url.rstrip("/") + "/" if self.settings.book_url else LOCAL_BOOK

    def book_link(self, see: str, page: Path) -> str:
        """The address of a section of the book, for use on the HTML page at `page`."""
        if self.settings.book_url:
            return self.book_address + see
        return "../" * (len(page.parents) - len(self.root.parents) - 1) + BUILT_BOOK + see

    @property
    def hides_marking_notes(self) -> bool:
        """Whether `nbgrader generate_feedback` is set up to leave out what only the marker may see."""
        return "HideMarkingNotes" in str(self.config.GenerateFeedback.get("preprocessors", ""))
