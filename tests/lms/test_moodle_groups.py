"""A Moodle folder's number is a participant's or a group's, and only the worksheet can say which."""

import csv
import io
import random
from dataclasses import replace

import pytest
from lms.kit import FIT, collect, graded, into
from lms.samples import write

from autograder.model.errors import LensesError

ENGLISH = "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
GERMAN = "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
# As the worksheet and the download spell them. A member's name may share words with them.
GROUPS = {"Team Red": "Team Red", "team_blue": "team blue", "R&D: 1/2": "Ramp;D 12", "Ünë": "Ünë", "Red": "Red"}


def grades_in(filled, place=4):
    return [row[place] for row in csv.reader(io.StringIO(filled.decode()))][1:]


def hand_in(course, folder, *names):
    collect(course, "price", write(folder / "in.zip", {f"{name}_assignsubmission_file/p.ipynb": "" for name in names}))


@pytest.mark.parametrize("seed", range(20))
def test_every_member_gets_the_groups_grade_and_nobody_else_does(course, tmp_path, seed):
    chance = random.Random(seed)
    # The groups' numbers are among the participants', on purpose.
    numbers = dict(zip(GROUPS, chance.sample(range(1, 13), len(GROUPS)), strict=True))
    folders = {group: f"{GROUPS[group]}_{number}" for group, number in numbers.items()}
    folders["Default group"] = "Default group"
    membership = [*folders, *chance.choices(list(folders), k=6)]
    chance.shuffle(membership)
    scores = {group: score for score, group in enumerate(chance.sample(list(folders), 4), 1)}
    hand_in(course, tmp_path, *(folders[group] for group in scores))

    by_folder = sorted((folders[group].replace(" ", "_"), score) for group, score in scores.items())
    students = zip(course.students("price"), by_folder, strict=True)
    grades = [graded(student, (replace(FIT, score=score),)) for student, (_, score) in students]
    rows = [f"Participant {n},Jo Red {n},Submitted,{group},,10\n" for n, group in enumerate(membership, 1)]
    filled, _ = into(course, chance.choice([ENGLISH, GERMAN]) + "".join(rows), grades)
    assert grades_in(filled) == [str(scores.get(group, "")) for group in membership]


def test_without_its_group_column_a_worksheet_is_refused(course, tmp_path):
    hand_in(course, tmp_path, "Team Red_7")
    with pytest.raises(LensesError, match="No student matches.*'Team Red 7'.*'Ann Lee 7'"):
        into(course, "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Ann Lee,,10\n")


def test_two_groups_that_give_one_file_name_are_not_guessed_between(course, tmp_path):
    hand_in(course, tmp_path, "A B_7")
    filled, said = into(course, ENGLISH + "Participant 1,X,,A B,,10\nParticipant 2,Y,,A_B,,10\n")
    assert grades_in(filled) == ["", ""] and "cannot tell them" in said


def test_a_group_may_have_the_name_and_number_of_its_member(course, tmp_path):
    hand_in(course, tmp_path, "Ann Lee_7", "Red_8")
    rows = "Participant 7,Ann Lee,,Ann Lee,,10\nParticipant 8,Bo,,Blue,,10\nParticipant 9,Cy,,Red,,10\n"
    assert grades_in(into(course, ENGLISH + rows)[0]) == ["7", "", "7"]


def test_older_versions_name_each_members_folder(course, tmp_path):
    hand_in(course, tmp_path, "Team Red-Ann Lee_7", "Team Red-Bo Li_8")
    rows = "Participant 7,Ann Lee,,Team Red,,10\nParticipant 8,Bo Li,,Team Red,,10\nParticipant 9,Cy,,Team Blue,,10\n"
    assert grades_in(into(course, ENGLISH + rows)[0]) == ["7", "7", ""]


@pytest.mark.parametrize(
    ("in_download", "in_sheet"),
    [
        ("Ann Lee", "Ann Park"),
        ("Ann Lee", '"Lee, Ann"'),
        ("Participant", "Hidden"),
        ("李 明", "明 李"),
        ("alee Ann", "Ann"),
    ],
)
def test_a_participants_name_may_differ_between_the_download_and_the_worksheet(course, tmp_path, in_download, in_sheet):
    hand_in(course, tmp_path, f"{in_download}_7")
    filled, _ = into(course, f"Identifier,Full name,Grade,Maximum Grade\nParticipant 7,{in_sheet},,10\n")
    assert grades_in(filled, 2) == ["7"]


def test_among_participants_the_number_counts_whatever_the_name(course, tmp_path):
    hand_in(course, tmp_path, "Ann Lee_7", "Bo Li_8")
    sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Ann Lee,,10\nParticipant 8,李波,,10\n"
    assert grades_in(into(course, sheet)[0], 2) == ["7", "7"]
