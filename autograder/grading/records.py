"""One assignment's records: what each student handed in, the result that is kept for it, and what is made from that."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from ..course.course import Course
from ..gradebook.graded_files import GradedFiles
from ..gradebook.saved import SavedResult
from ..gradebook.shown_cells import NotebookFiles
from ..gradebook.store import Gradebook, open_gradebook
from ..lms.collecting.origin import Origin, origins
from ..lms.collecting.reading import read_submission
from ..lms.exporting.matching import remember_times
from ..lms.exporting.sheet import Sheet
from ..lms.lateness import LatePolicy
from ..lms.roster import known_groups, remember_sheet, remembered_roster
from ..lms.timestamps import TIMESTAMP_FILE, read_timestamp
from ..model.digests import digest_of
from ..model.grade import Grade
from ..model.result import Note, Result
from ..model.submission import Submission
from ..reports.autograded import RECEIPTS, has_autograded, write_autograded
from ..reports.class_report import ClassFacts, write_class_report
from ..reports.feedback import FeedbackPage
from ..reports.tally import ScoreChange, Tally
from ..reports.terminal import say
from ..similarity.stored import current_similarity
from .setup import Setup

LONGEST_TIMESTAMP = 200  # bytes; a date is far shorter, and reading a huge file as one takes very long
UNFIT_NAME = 'The name of its folder holds <, >, " or an unreadable character. Rename it, and grade again.'
WHAT_WAS_HANDED_IN = {
    "blank": "are a blank handout",
    "foreign": "are for another assignment",
    "unreadable": "could not be graded",
}
NO_TIMESTAMP = Note(
    "timestamp.txt does not hold a date such as 2027-01-15 23:59 UTC, so it was not used.", attention=True
)
OUTDATED = Note("This result is from before the assignment or the grader last changed.", attention=True)
NOT_GRADED_YET = Note("This has not been graded since it arrived or the assignment changed.", attention=True)


@dataclass(frozen=True)
class Ticket:
    """What the coordinator remembers about a submission while it is being graded."""

    student: str
    fingerprint: str  # a digest of the setup and the student's files
    receipts: dict[str, bytes]  # the files that nbgrader's exchange puts beside a submission
    saved: SavedResult | None  # what the gradebook held when the files were read
    rejected: Result | None = None  # of those files, if they hold no work and the earlier ones are graded instead


class Records:
    """A submission is `read`. Then its `settled` grade is `publish`ed, or a new result is `save`d.

    Only the coordinator holds one, so workers write nothing.
    """

    def __init__(self, course: Course, setup: Setup, gradebook: Gradebook) -> None:
        self.course = course
        self.setup = setup
        self.gradebook = gradebook
        self.name = setup.assignment.name
        self.origins = origins(course, self.name)
        self.late_policy = LatePolicy(course, self.name, gradebook.due_dates())
        self.keep_remarks("Deadlines", self.late_policy.faults())
        self.tally = Tally()
        self._notebooks = NotebookFiles(course, self.name)
        self._graded_files = GradedFiles(course, self.name)
        self._notebook_digests: dict[str, str] = {}  # of those in the tally who have notebooks
        if course.report(self.name).exists() and not gradebook.has_results:
            say(
                f"{self.name} has been graded before, but the gradebook holds no result of it, and so no marks. "
                "If gradebook.db was lost or moved, put it back and grade again.",
                stderr=True,
            )

    def keep_remarks(self, topic: str, lines: Iterable[str]) -> None:
        """Store sentences about the whole batch, in place of this topic's earlier ones. No lines clear the topic.

        The terminal and the class report show them, the report under the topic as a heading. Students never do.
        """
        self.gradebook.keep_remarks(topic, list(lines))

    def learn_from(self, sheet: Sheet) -> list[str]:
        """Remember an LMS's sheet, and its times of submission. Returns a line for each time that changed."""
        changed_times = remember_times(self.course, self.name, sheet)
        remember_sheet(self.course, self.name, sheet)
        self.origins = origins(self.course, self.name)
        return changed_times

    def read(self, student: str) -> tuple[Ticket, Submission]:
        """A student's files in submitted/."""
        if _is_fit_for_formgrader(student):
            submission = read_submission(self.course.submitted(student, self.name), self.course.limits)
        else:
            submission = Submission({}, (UNFIT_NAME,))
        receipts = {name: submission.files.pop(name) for name in RECEIPTS if name in submission.files}
        fingerprint = digest_of(self.setup.digest, list(submission.files.items()), submission.refused, receipts)
        return Ticket(student, fingerprint, receipts, self.gradebook.saved(student)), submission

    def settled(self, ticket: Ticket) -> Grade | None:
        """The student's grade, if nothing has changed since it was saved, and nothing that was saved is lost."""
        saved = ticket.saved
        if saved is None or saved.fingerprint != ticket.fingerprint:
            return None
        if saved.notebooks:
            has_notebooks = self._notebooks.holds(ticket.student, saved.notebooks)
            if not has_notebooks or not has_autograded(self.course, self.setup.assignment, ticket.student):
                return None
        return self._grade_of(saved)

    def keep_files(self, ticket: Ticket, submission: Submission, result: Result) -> None:
        """Keep a copy of files that hold work, in case something that holds none takes their place."""
        if result.contents == "work":
            self._graded_files.keep(ticket.student, submission)

    def files_that_stand(self, ticket: Ticket, result: Result) -> Submission | None:
        """The earlier files, if they have to be graded in place of those that gave this result."""
        if ticket.rejected or not ticket.saved or not _must_stand(ticket.saved.result, result):
            return None
        return self._graded_files.restore(ticket.student) if self.gradebook.submission(ticket.student) else None

    def save(self, ticket: Ticket, result: Result) -> Grade:
        """Keep and publish a new result, unless it would take the place of real work without being any.

        The gradebook is written last, so a run that is killed before then does this student again.
        """
        student = ticket.student
        earlier = ticket.saved
        rejected = ticket.rejected or result
        if earlier and _must_stand(earlier.result, rejected) and (submission := self.gradebook.submission(student)):
            standing = earlier
            if result.contents == "work":  # the earlier files have been graded again
                standing = SavedResult(result, ticket.fingerprint, self.setup.digest, self._notebooks.keep(result))
            saved, timestamp = self._with_earlier_result(standing, ticket, rejected), submission.timestamp
        else:
            saved, timestamp = self._with_new_result(ticket, result)
        origin = self.origins.get(student)
        self.gradebook.save(saved, timestamp, (origin.name or student) if origin else "")
        if earlier and earlier.result.score != saved.result.score:
            self.tally.changes.append(ScoreChange(student, earlier.result.score, saved.result.score))
        # Read back, so that the feedback is made from exactly what a later run will find.
        stored = self.gradebook.saved(student)
        grade = self._grade_of(stored)
        assert grade
        return self.publish(replace(ticket, saved=stored), grade)

    def _with_new_result(self, ticket: Ticket, result: Result) -> tuple[SavedResult, datetime | None]:
        """Write a result's files. Returns what the gradebook is to hold, and the time of submission."""
        receipts = dict(ticket.receipts)
        stamp = receipts.get(TIMESTAMP_FILE, b"").strip()
        submitted = read_timestamp(stamp) if 0 < len(stamp) <= LONGEST_TIMESTAMP else None
        if stamp and not submitted:
            result = replace(result, notes=(*result.notes, NO_TIMESTAMP))
            del receipts[TIMESTAMP_FILE]
        saved = SavedResult(result, ticket.fingerprint, self.setup.digest)
        if result.graded:
            if (earlier := ticket.saved) and earlier.result.work != result.work:
                replaced = self._notebooks.restore(earlier.result, earlier.notebooks)
                self.gradebook.keep_earlier_answers(replaced, result)
            write_autograded(self.course, self.setup.assignment, result, receipts)
            saved = replace(saved, notebooks=self._notebooks.keep(result))
        return saved, submitted and submitted.replace(tzinfo=None)

    def _with_earlier_result(self, earlier: SavedResult, ticket: Ticket, rejected: Result) -> SavedResult:
        """What the gradebook is to hold when the earlier result stands."""
        whole = self._notebooks.restore(earlier.result, earlier.notebooks)
        if whole.notebooks:  # formgrader's copy has to keep up with the assignment's questions
            write_autograded(self.course, self.setup.assignment, whole, receipts=None)
        sentence = (
            f"The latest files {WHAT_WAS_HANDED_IN[rejected.contents]}, so the result of the earlier ones stands."
        )
        causes = [note.text for note in rejected.notes if note.attention]
        return replace(
            earlier,
            result=replace(earlier.result, retry=earlier.result.retry or rejected.retry),
            fingerprint=ticket.fingerprint,
            notebooks=earlier.notebooks if whole.notebooks else "",
            overwritten=" ".join([sentence, "About the latest:", *causes]) if causes else sentence,
        )

    def grade(self, student: str) -> Grade | None:
        """The stored result, with the marks, the notes and the deadlines as they are now."""
        return self._grade_of(self.gradebook.saved(student))

    def _grade_of(self, saved: SavedResult | None) -> Grade | None:
        grade = self.gradebook.grade(saved) if saved else None
        if saved is None or grade is None:
            return None
        origin = self.origins.get(saved.result.student, Origin())
        notes = self.gradebook.as_decided(saved, notes_on(saved, grade.result, origin, self.setup))
        result = replace(grade.result, notes=notes)
        return self.late_policy.apply(replace(grade, result=result, name=origin.name), origin)

    def publish(self, ticket: Ticket, grade: Grade) -> Grade:
        """Bring the student's feedback up to date, and count the grade for the class report."""
        saved = ticket.saved
        assert saved
        page = FeedbackPage(self.course, self.setup.assignment, grade, saved.fingerprint + saved.notebooks)
        if not page.is_current():
            page.write(self._notebooks.restore(grade.result, saved.notebooks))
        self._count(grade, saved)
        return grade

    def publish_everyone(self) -> None:
        """Bring all feedback in line with the marks, without reading the students' files again."""
        for student in self.course.students(self.name):
            saved = self.gradebook.saved(student)
            if saved and (grade := self._grade_of(saved)):
                self.publish(Ticket(student, saved.fingerprint, {}, saved), grade)

    def write_report(self) -> None:
        """Write the class report, of everyone who has a folder in submitted/. Every command ends with this."""
        assignment = self.setup.assignment
        students = {student: self.origins.get(student, Origin()) for student in self.course.students(self.name)}
        for student in students:
            if student not in self.tally:
                saved = self.gradebook.saved(student)
                nothing = Result(student, assignment.max_score, notes=(NOT_GRADED_YET,), contents="unreadable")
                self._count(self._grade_of(saved) or Grade(nothing, (), assignment.all_points), saved)
        self.tally.remarks = self.gradebook.remarks()
        if not self.gradebook.has_results:
            return
        roster = remembered_roster(self.course, self.name, students)
        groups = known_groups(students, roster)
        similarity = current_similarity(self.course, assignment, self._notebook_digests, groups, self._whole_results)
        facts = ClassFacts(self.tally, roster, self.gradebook.marker_progress(), self.gradebook.disputes(), similarity)
        write_class_report(self.course, assignment, facts)

    def _whole_results(self) -> Iterator[Result]:
        """Each result that has notebooks, with them. They are read one at a time, as they can be large."""
        for student in sorted(self._notebook_digests):
            saved = self.gradebook.saved(student)
            assert saved
            yield self._notebooks.restore(saved.result, saved.notebooks)

    def _count(self, grade: Grade, saved: SavedResult | None) -> None:
        if saved and saved.notebooks:
            self._notebook_digests[saved.result.student] = saved.notebooks
        self.gradebook.keep_penalty(grade)
        self.tally.add(grade)


@contextmanager
def records_of(course: Course, name: str) -> Iterator[Records]:
    """An assignment's records. Afterwards the class report and the gradebook's late penalties are up to date."""
    setup = Setup.of(course, name)
    with open_gradebook(course, setup.assignment) as gradebook:
        records = Records(course, setup, gradebook)
        try:
            yield records
        finally:
            records.write_report()


def update_class_report(course: Course, name: str) -> None:
    """Bring the class report in line with the gradebook. It waits for any other run that has the gradebook open."""
    with records_of(course, name):
        pass


def notes_on(saved: SavedResult, result: Result, origin: Origin, setup: Setup) -> list[Note]:
    """The notes of a result, with those about how it was collected and how current it is."""
    notes = [*origin.all_notes, *result.notes]
    if saved.overwritten:
        notes.append(Note(saved.overwritten, attention=True))
    if saved.setup != setup.digest:
        notes.append(OUTDATED)
    return notes


def _must_stand(earlier: Result, new: Result) -> bool:
    """Whether a new result holds no work, and taking it would lose an earlier one that did."""
    if earlier.contents != "work" or new.contents == "work":
        return False
    # Format 1 took a blank handout for work. The same answers show that it was this same handout.
    return not (new.graded and new.answers == earlier.answers)


def _is_fit_for_formgrader(student: str) -> bool:
    """Formgrader puts a student's id into its pages as it is, and the gradebook needs it as UTF-8."""
    return not any(character in '<>"' or "\ud800" <= character <= "\udfff" for character in student)
