"""A copy of the files behind each student's result, under .lenses/graded/.

`nbgrader collect --update` overwrites what is in submitted/, and so can a person. If the new files hold no work, the
earlier result stands, and this copy is what a mended check is then run on.
"""

from pathlib import Path

import msgspec

from ..course.course import Course
from ..course.writing import write_atomically
from ..model.submission import Submission


class GradedFiles:
    """The copies of one assignment."""

    def __init__(self, course: Course, name: str) -> None:
        self.folder: Path = course.state / "graded" / name

    def keep(self, student: str, submission: Submission) -> None:
        write_atomically(self.folder / student, msgspec.msgpack.encode(submission), durable=False)

    def restore(self, student: str) -> Submission | None:
        """None if the copy is damaged or missing, as it is for a result from version 0.1.0."""
        try:
            return msgspec.msgpack.decode((self.folder / student).read_bytes(), type=Submission)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
            return None
