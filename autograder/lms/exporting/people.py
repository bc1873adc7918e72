"""Recognise one person in several assignments. Moodle and Brightspace give them a new id in each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...model.grade import Grade
from ..collecting.origin import Origin
from ..roster import Roster
from ..systems.description import Row, fold
from ..systems.known import SYSTEMS

# A kind and a text. The kinds, from the surest: an LMS's name for its own id, "login" for a row's first one,
# "folder" for an id in submitted/, "student" for that or any login in any letter case, and "name".
Identifier = tuple[str, str]
HAS_LASTING_IDS = {lms.name: lms.lasting_ids for lms in SYSTEMS}


@dataclass(frozen=True)
class GradedAssignment:
    """One assignment's part of the term."""

    name: str
    grades: list[Grade]
    origins: dict[str, Origin]  # one for each grade, by student
    roster: Roster | None


@dataclass(frozen=True)
class Entry:
    """What one assignment knows about one person: their grade, their row in its sheet, or both."""

    assignment: str
    student: str  # their id in submitted/ or, where that is not theirs alone, their login
    name: str
    lms_id: str  # empty unless it lasts for the whole course
    identifiers: tuple[Identifier, ...]  # those that last, from the surest
    needs_name: bool  # nothing else may tie it to the other assignments
    grade: Grade | None
    sheet_says: str = ""


@dataclass
class Person:
    """One row of the term's table."""

    entries: dict[str, Entry] = field(default_factory=dict)  # by assignment
    has_namesake: bool = False  # so some of their work may be in another row
    is_joined_by_name: bool = False

    def could_have(self, entry: Entry) -> bool:
        """Not if it is a second one for an assignment, or if the LMS has another id for it."""
        if entry.assignment in self.entries:
            return False
        id_by_lms = {kind: text for kind, text in entry.identifiers if kind in HAS_LASTING_IDS}
        theirs = (identifier for other in self.entries.values() for identifier in other.identifiers)
        return all(id_by_lms[kind] == text for kind, text in theirs if kind in id_by_lms)


def people_in(assignments: list[GradedAssignment]) -> list[Person]:
    """Everyone who handed anything in or is on a sheet. A name that two are known to share joins nothing."""
    entries = [entry for assignment in assignments for entry in _entries(assignment)]
    shared_names = _shared_names(entries)
    people: list[Person] = []
    known: dict[Identifier, Person] = {}
    # Those with several identifiers go first, since they tie together those that have only one of them.
    for entry in sorted(entries, key=lambda entry: -len(entry.identifiers)):
        name = ("name", fold(entry.name))
        by_name = [name] if entry.needs_name and fold(entry.name) not in shared_names else []
        identifiers = [*entry.identifiers, *by_name]
        found = next((each for each in identifiers if each in known), None)
        person = known[found] if found else None
        if person is None or not person.could_have(entry):
            person, found = Person(), None
            people.append(person)
        person.entries[entry.assignment] = entry
        person.is_joined_by_name |= found == name
        for identifier in identifiers:
            known.setdefault(identifier, person)
    names_adrift = {fold(entry.name) for entry in entries if not entry.identifiers} & shared_names
    for person in people:
        person.has_namesake = any(fold(entry.name) in names_adrift for entry in person.entries.values())
    return people


def _shared_names(entries: list[Entry]) -> set[str]:
    """The names that more than one person has: twice in one assignment, or beside two different logins."""
    uses = Counter((fold(entry.name), entry.assignment) for entry in entries)
    logins = {(fold(entry.name), text) for entry in entries for kind, text in entry.identifiers if kind == "login"}
    holders = Counter(name for name, _ in logins)
    twice = {name for (name, _), count in uses.items() if count > 1}
    return twice | {name for name, count in holders.items() if count > 1} | {""}


def _entries(assignment: GradedAssignment) -> Iterator[Entry]:
    roster = assignment.roster
    seen: set[Row] = set()
    for grade in assignment.grades:
        student = grade.result.student
        rows = roster.matching.rows_of(student) if roster else []
        seen.update(rows)
        if roster and rows:  # there is one for each member of a group
            yield from (_from_row(assignment, roster, row, grade) for row in rows)
        else:
            yield _from_submission(assignment, grade)
    if roster:
        yield from (_from_row(assignment, roster, row, None) for row in roster.matching.rows if row not in seen)


def _from_submission(assignment: GradedAssignment, grade: Grade) -> Entry:
    student = grade.result.student
    origin = assignment.origins[student]
    if not HAS_LASTING_IDS.get(origin.lms, True):
        return Entry(assignment.name, student, origin.name, "", (), needs_name=True, grade=grade)
    in_lms = [(origin.lms, fold(origin.lms_id))] if origin.lms else []
    identifiers = (*in_lms, ("folder", student), ("student", fold(student)))
    return Entry(assignment.name, student, origin.name, origin.lms_id, identifiers, needs_name=False, grade=grade)


def _from_row(assignment: GradedAssignment, roster: Roster, row: Row, grade: Grade | None) -> Entry:
    lasting = roster.lms.lasting_ids
    logins = [login for login in row.logins if login]
    identifiers = [(roster.lms.name, fold(row.keys[0]))] if lasting else []
    if logins:
        # Work from a plain folder is named after a login, and no sheet may have been seen for that assignment.
        identifiers += [("login", fold(logins[0])), *(("student", fold(login)) for login in logins)]
    lms_id = logins[0] if logins else ""
    student = grade.result.student if grade and lasting else lms_id
    return Entry(
        assignment.name, student, row.name, lms_id, tuple(identifiers), not lasting, grade, roster.words_in(row)
    )
