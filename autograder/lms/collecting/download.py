"""Collect a download: find whose each file is, check that it is this assignment's, and put it in submitted/."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ...course.course import Course
from ...model.errors import LensesError
from ...model.submission import Contents, Submission
from ..deadlines import Deadlines
from .archives import OUTSIDE
from .attempts import Attempt, attempts_in
from .intake import Collection, Intake
from .opening import archive_name, list_source
from .origin import Origin, origins
from .owners import OwnedFile, Owners, find_owners
from .student_ids import Uploader, student_ids

# A download is another assignment's if more than this share of its readable notebooks are, and at least so many.
FOREIGN_SHARE = 0.75
FEWEST_FOREIGN = 2
# It is taken for this assignment's, with the rest unread, once this assignment's notebooks lead by so many.
CONVINCING_LEAD = 2


def collect(course: Course, name: str, source: Path, contents_of: Callable[[Submission], Contents]) -> list[str]:
    """Returns a sentence for each file that belongs to nobody, and for each student whose files were not taken.

    `contents_of` says what a submission holds for this assignment. It is asked about the first few students,
    and after that only about those who have more than one attempt.
    """
    with ExitStack() as opened:
        listed = list_source(course, name, source, opened)
        lines = [f"{file.path} was left out: {OUTSIDE}." for file in listed if file.problem == OUTSIDE]
        files = [file for file in listed if file.problem != OUTSIDE]
        if not files:
            return lines
        owners = find_owners(files, name, course.assignments(), archive_name(source))
        lines += _about_unowned(owners, name)

        lms = owners.lms.name if owners.lms else ""
        # An LMS dates the files in its zip as it makes it. Unpacking them into a folder may date them anew.
        downloaded = max(file.modified for file in files) if lms and archive_name(source) else 0
        collection = Collection(course, name, lms, downloaded, _deadlines(course), contents_of)
        students = _attempts_by_student(collection, owners)
        if not owners.lms:
            _refuse_folders_of_sections(source, name, students)
        _refuse_another_assignment(collection, source, [attempts[-1] for attempts in students.values()])
        known = origins(course, name)
        for student, attempts in students.items():
            intake = Intake(collection, student, known.get(student, Origin()))
            try:
                outcomes = [intake.receive(attempt) for attempt in attempts]
            except OSError as error:
                raise LensesError(f"The submissions could not be stored: {error}") from error
            if outcomes[-1]:  # the last attempt supersedes the others
                lines.append(f"{student}: {outcomes[-1]}")
        return lines


def _about_unowned(owners: Owners, name: str) -> list[str]:
    lms = owners.lms
    why = f"it is not named as {lms.name} names files" if lms else f"it is no student's work for {name}"
    expected = lms.own_files if lms else ()
    return [
        f"{file.path} was not collected: {file.problem or why}."
        for file in owners.unowned
        if file.path.rpartition("/")[2] not in expected
    ]


def _deadlines(course: Course) -> Deadlines:
    """Only the time zone is wanted, and a wrong one does no harm: each time is also kept as the LMS wrote it."""
    try:
        return course.section(Deadlines)
    except LensesError:  # the late policy reports it
        return Deadlines()


def _attempts_by_student(collection: Collection, owners: Owners) -> dict[str, list[Attempt]]:
    files: dict[Uploader, list[OwnedFile]] = defaultdict(list)
    for owned in owners.owned:
        files[Uploader.of(owned.upload)].append(owned)
    ids = student_ids(collection.course, collection.name, owners.lms, set(files))
    return {ids[person]: attempts_in(files[person]) for person in sorted(files)}


def _refuse_folders_of_sections(source: Path, name: str, students: dict[str, list[Attempt]]) -> None:
    """Students' own folders repeat the handout's file name. Where none does, each notebook may be another person's."""
    folders = [
        [upload.file for upload, file in attempts[-1].files if file.is_notebook] for attempts in students.values()
    ]
    names = [file.casefold() for files in folders for file in files]
    all_differ = len(set(names)) == len(names) and not any(name.casefold() in file for file in names)
    if len(folders) > 1 and all_differ and all(len(files) > 1 for files in folders):
        raise LensesError(
            f"Each folder of {source} holds several notebooks under names of their own, so nothing was collected. "
            f"If a folder such as {next(iter(students))} is a section of the class, grade one folder at a time. "
            f"If it is one student's, put {name} into the name of their notebook."
        )


def _refuse_another_assignment(collection: Collection, source: Path, latest: list[Attempt]) -> None:
    """Stop if nearly all the students' latest notebooks are of some other assignment."""
    if len(latest) < FEWEST_FOREIGN:
        return
    own, foreign = [], []
    for attempt in latest:
        contents = collection.contents_of(attempt.read(collection.course.limits))
        if contents == "foreign":
            foreign.append(attempt)
        elif contents != "unreadable":
            own.append(attempt)
        if len(own) - len(foreign) >= CONVINCING_LEAD:
            return
    if len(foreign) >= FEWEST_FOREIGN and len(foreign) > FOREIGN_SHARE * (len(own) + len(foreign)):
        raise LensesError(
            f"{source} looks like another assignment's download, so nothing was collected. "
            f"{len(foreign)} of its {len(latest)} students handed in notebooks "
            f"that are not of {collection.name}, such as {foreign[0].main.file}."
        )
