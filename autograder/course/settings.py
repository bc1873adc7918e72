"""A course's folders and settings, read from nbgrader_config.py."""

import contextlib
import secrets
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets import TraitError
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from ..model.assignment import Assignment
from ..model.errors import LensesError
from ..model.limits import Limits
from .bundled import bundled_course
from .database import database_file, default_address, holds_results
from .load import load_assignment
from .writing import write_atomically

CONFIG_FILE = "nbgrader_config.py"
# Where `lenses book` puts the book, from the course's folder.
BUILT_BOOK = "_build/html/"
# Where that is from a handout's folder. Links use it until the course says where the book is published.
LOCAL_BOOK = f"../../{BUILT_BOOK}"

Section = TypeVar("Section")


@dataclass(frozen=True)
class Lenses:
    """The settings under `c.Lenses`."""

    book_url: str = ""
    readable: tuple[str, ...] = ()  # folders outside Python's own that student code may read, such as shared data
    libraries: tuple[str, ...] = ()  # modules that you have installed for students to import, beyond the usual ones


class Course:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.directory: Any = CourseDirectory(config=config)
        self.root = Path(self.directory.root).resolve()
        self.id: str = self.directory.course_id or "default_course"  # as nbgrader calls a course that has no id
        if not config.CourseDirectory.get("db_url"):
            self.directory.db_url = default_address(Path(self.directory.root))
        self.gradebook_address: str = self.directory.db_url
        self.settings = self.section(Lenses)
        self.limits = self._limits()

    @classmethod
    def open(cls, root: Path) -> "Course":
        """Read the same configuration files as nbgrader does, the course's own last."""
        root = root.absolute()
        config = Config({"CourseDirectory": {"root": str(root)}})
        for path in [Path(folder, CONFIG_FILE) for folder in [*jupyter_config_path()[::-1], str(root)]]:
            if path.is_file():
                try:
                    with contextlib.chdir(root):  # as under nbgrader, which is run in the course's folder
                        config.merge(PyFileConfigLoader(str(path)).load_config())
                except Exception as error:
                    raise LensesError(f"{path} could not be read: {type(error).__name__}: {error}") from error
        try:
            return cls(config)
        except TraitError as error:
            raise LensesError(f"{CONFIG_FILE}: {error}") from error

    def section(self, kind: type[Section]) -> Section:
        """The settings under `c.<name of the dataclass>`. A misspelt one is an error, as it could change grades."""
        given: dict[str, Any] = dict(self.config[kind.__name__])
        known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
        for name in given.keys() - known:
            raise LensesError(f"{CONFIG_FILE}: c.{kind.__name__}.{name} is not a setting. Known: {', '.join(known)}.")
        return kind(**given)

    def _limits(self) -> Limits:
        limits = self.section(Limits)
        for name, value in vars(limits).items():
            if not isinstance(value, int | float) or not 0 < value < 1e9:
                raise LensesError(f"{CONFIG_FILE}: c.Limits.{name} must be a positive number, not {value!r}.")
        # An existing nbgrader course may already allow its cells more time.
        timeout = self.config.Execute.get("timeout") or self.config.ExecutePreprocessor.get("timeout")
        if timeout and "cell_seconds" not in self.config.Limits:
            seconds = timeout if timeout > 0 else limits.submission_seconds
            return replace(limits, cell_seconds=seconds, submission_seconds=max(limits.submission_seconds, 3 * seconds))
        return limits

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
            (folder / ".gitignore").write_text("*\n")
        return folder

    def assignments(self) -> list[str]:
        return sorted(folder.name for folder in self.source(".").glob("[!.]*") if any(folder.glob("*.ipynb")))

    def require(self, name: str) -> None:
        """Stop, with the cause, unless the course has this assignment."""
        known = self.assignments()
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
        if gradebook := database_file(self.gradebook_address):
            paths.append(self.root / gradebook)
        return paths

    def students(self, name: str) -> list[str]:
        """Everyone with a folder for this assignment under submitted/."""
        before, after = (part.strip("/") for part in str(self.submitted("\0", name)).split("\0"))
        folders = Path("/", before).glob("[!.]*")
        excluded = self.directory.student_id_exclude.split(",")
        return sorted(folder.name for folder in folders if (folder / after).is_dir() and folder.name not in excluded)

    def seed(self) -> str:
        """The secret from which graded inputs are drawn, made on first use."""
        path = self.state / "seed"
        with FileLock(self.state / "seed.lock"):  # so that two first runs agree on it
            if path.exists() and (seed := path.read_text(errors="replace").strip()):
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
