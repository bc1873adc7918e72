"""Give each person in a download a student id that is safe as a folder's name, lasting, and nobody else's."""

import hashlib
import unicodedata
from collections import Counter
from typing import NamedTuple

from ...course.course import Course
from ..systems.description import Lms, Upload
from .listing import shortened
from .origin import origins

SAFE_CATEGORIES = "LMN"  # Unicode's letters, accents and numbers
SAFE_PUNCTUATION = " .@-"
LONGEST_ID = 120  # bytes
DIGEST_LENGTH = 6


class Uploader(NamedTuple):
    """Two files are one person's only if they agree on both of these."""

    student: str
    lms_id: str

    @classmethod
    def of(cls, upload: Upload) -> "Uploader":
        return cls(upload.student, upload.lms_id)


def student_ids(course: Course, name: str, lms: Lms | None, people: set[Uploader]) -> dict[Uploader, str]:
    """No two of the ids are equal even in another letter case, as macOS and Windows would give them one folder."""
    known = _known_ids(course, name, lms) if lms else {}
    holders = Counter(person.lms_id for person in people)
    existing = set(course.students(name))
    taken_in_any_case = {student.casefold() for student in existing}

    ids: dict[Uploader, str] = {}
    given: set[str] = set()
    # Of two Unicode forms of a name, the usual one comes first, and so gets the id without a digest.
    for person in sorted(people, key=lambda person: (person.lms_id != _composed(person.lms_id), person)):
        is_known = person.lms_id in known and holders[person.lms_id] == 1
        student = known[person.lms_id] if is_known else _natural_id(person)
        with_digest = f"{student}-{_digest(' '.join(person))}"
        has_own_folder = student in existing and student not in given
        is_anothers = student.casefold() in taken_in_any_case and not has_own_folder
        if is_anothers or with_digest in existing:
            student = with_digest
        ids[person] = student
        given.add(student)
        taken_in_any_case.add(student.casefold())
    return ids


def _known_ids(course: Course, name: str, lms: Lms) -> dict[str, str]:
    """Student ids by LMS id, so that someone whose name has changed in the LMS keeps theirs."""
    others = course.assignments() if lms.lasting_ids else []
    return {
        origin.lms_id: student
        for assignment in [*others, name]
        for student, origin in origins(course, assignment).items()
        if origin.lms == lms.name
    }


def _natural_id(person: Uploader) -> str:
    """The name made safe. Where that changes the part that tells students apart, a digest of it does that job."""
    lms_id = _composed(person.lms_id)
    if _safe(lms_id) == lms_id:
        return _safe(person.student)
    return f"{_safe(person.student)}-{_digest(lms_id)}"


def _safe(text: str) -> str:
    """Fit for a folder's name, and for nbgrader, which puts ids into glob patterns and regular expressions."""
    kept = "".join(character if _is_safe(character) else "_" for character in text)
    return shortened(kept, LONGEST_ID).strip(SAFE_PUNCTUATION) or "student"


def _is_safe(character: str) -> bool:
    return unicodedata.category(character)[0] in SAFE_CATEGORIES or character in SAFE_PUNCTUATION


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]
