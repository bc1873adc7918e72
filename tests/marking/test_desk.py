"""What the page is told, and what its actions do to the gradebook, the feedback and the class report."""

import sqlite3
import tarfile
from contextlib import closing
from itertools import pairwise

import pytest
from marking.kit import (
    DOUBLE,
    FLAGGED_CODE,
    MODEL_ANSWER,
    NOTE,
    SKETCH,
    WHY,
    action,
    change,
    formgrader,
    give,
    item_ids,
    mark_in_formgrader,
    open_desk,
    scores_in_formgrader,
    submit,
    text_cell,
    write_source,
)
from ordinary import make_ordinary_course, ordinary_notebook
from readers import feedback_text
from support import REPO, grade, hand_in, lenses, new_cell

from autograder.lms.collecting.origin import Origin
from autograder.marking.anonymity import Redactor
from autograder.marking.ordering import similar_together
from autograder.marking.publishing import publish
from autograder.model.errors import LensesError
from autograder.model.marking import DecisionChange, Item, ItemChange, Marking
from autograder.model.result import ShownCell


def groups(desk, question=WHY):
    [found] = [one for one in desk.outline()["questions"] if one["key"] == question]
    return [{desk.roster.students[alias].id for alias in group["students"]} for group in found["groups"]]


def standing(desk, student, question=WHY):
    return desk.exchange([], "")["marks"][f"mark|{question}|{desk.roster.alias(student)}"]


def test_identical_answers_are_one_and_similar_ones_are_neighbours(desk):
    found = groups(desk)
    assert sorted(map(sorted, found)) == [["anna"], ["bert", "dana"], ["cleo"], ["emil"], ["fern"]]
    assert abs(found.index({"anna"}) - found.index({"cleo"})) == 1
    assert found[-1] == {"emil"}


@pytest.mark.parametrize(("size", "most_changes"), [(30, 2), (1200, 8)])
def test_each_kind_of_answer_stays_together(size, most_changes):
    kinds = ["the slow leg takes longer", "friction wastes fuel on hills", "use a harmonic mean instead"]
    texts = tuple(f"{kinds[number % 3]} {'very ' * (number % 4)} word{number}" for number in range(size))
    order = similar_together(texts)
    assert sorted(order) == list(range(size))
    assert sum(one % 3 != other % 3 for one, other in pairwise(order)) <= most_changes


def test_answers_without_a_word_are_put_in_order_too():
    assert sorted(similar_together(("", "?!"))) == [0, 1]


def test_an_answer_elsewhere_is_shown_when_the_stub_was_only_given_a_new_line(root):
    submit(root, "anna", "YOUR ANSWER HERE\n", extra=[text_cell("My answer went here by mistake.")])
    grade(root, "hw")
    with open_desk(root) as desk:
        assert "went here by mistake" in desk.answer(desk.work(desk.roster.alias("anna")), WHY)["html"]


def test_the_same_words_are_not_the_same_answer_beside_another_file_or_cell(root):
    (submit(root, "bert", "See my sketch.") / "sketch.pdf").write_bytes(b"%PDF one")
    (submit(root, "dana", "See my sketch.") / "sketch.pdf").write_bytes(b"%PDF another")
    submit(root, "anna", "", extra=[text_cell("My answer went here by mistake.")])
    submit(root, "cleo", "", extra=[text_cell("Mine too, and it differs.")])
    grade(root, "hw")
    with open_desk(root) as desk:
        assert all(len(group) == 1 for group in groups(desk))
        assert "went here by mistake" in desk.answer(desk.work(desk.roster.alias("anna")), WHY)["html"]
        assert 'download="document-1.pdf"' in desk.work(desk.roster.alias("bert")).notebook()[-1]["html"]


def test_a_task_shows_its_mark_scheme_and_all_of_the_students_work(tmp_path):
    root = make_ordinary_course(tmp_path)
    hand_in(root, "anna", ordinary_notebook(root_answer="root = 7  # by heart"), "basics.ipynb", "basics")
    grade(root, "basics")
    with open_desk(root, "basics") as desk:
        task = desk.outline()["questions"][-1]
        assert "Comment your code." in task["prompt"] and "per comment" not in task["prompt"]
        assert task["modelAnswer"].strip() == "<p>One point per comment.</p>"
        assert "by heart" in desk.answer(desk.work(desk.roster.alias("anna")), "basics/style")["html"]
        give(desk, "anna", base=1.5, question="basics/style", comment="Too few comments.")
        publish(desk)
    assert "style 1.5 / 2" in feedback_text(root, "anna", "basics")
    assert "Too few comments." in feedback_text(root, "anna", "basics")


def test_a_student_reads_their_own_items_and_comments_and_nothing_else(root, desk):
    desk.exchange([action(ItemChange(WHY, "kept", None, Item("See *chapter 2*.")))], "")
    desk.exchange([action(ItemChange(WHY, "unused", None, Item("Meant for someone else.")))], "")
    give(desk, "anna", [1, 3, 4], adjustment=0.25, comment="Nice $x^2$.")
    publish(desk)
    text = feedback_text(root, "anna", "hw")
    for shown in ("why 1.75 / 3", "+2 Says that more time", "−0.5 Confuses", "See chapter 2.", "+0.25 Your", "Nice"):
        assert shown in text
    page = (root / "feedback/anna/hw/hw.html").read_text()
    assert "<em>chapter 2</em>" in page and "<msup>" in page
    for secret in (MODEL_ANSWER, NOTE, "worked example", "someone else"):
        assert secret not in page
    assert "Ada" in (root / "reports/hw.html").read_text()


def test_formgrader_and_the_page_agree_whichever_was_used_last(root, desk):
    give(desk, "anna", [1], comment="From the page.")
    with formgrader(root) as gradebook:
        given = gradebook.find_grade("why", "hw", "hw", "anna")
        assert (given.score, given.needs_manual_grade) == (2, False)
        comment = gradebook.find_comment("why", "hw", "hw", "anna")
        assert comment.manual_comment == "From the page."
        comment.manual_comment = "From formgrader."
    mark_in_formgrader(root, "anna", 0.5)
    mark = standing(desk, "anna")
    assert (mark["value"], mark["by"]) == (Marking(0.5, comment="From formgrader."), "formgrader")

    # The item no longer explains the score, so it neither rescores nor reaches the student.
    old = Item("Says that more time is spent at $v_1$.", 2)
    desk.exchange([action(ItemChange(WHY, item_ids(desk)[0], old, Item(old.text, 1)))], "")
    publish(desk)
    assert scores_in_formgrader(root) == {"anna": 0.5}
    assert "Says that" not in feedback_text(root, "anna", "hw")

    give(desk, "anna", base=None)
    with formgrader(root) as gradebook:
        assert gradebook.find_grade("why", "hw", "hw", "anna").needs_manual_grade


def test_the_second_of_two_markers_is_told_and_nothing_is_overwritten(root, desk):
    late = action(change(desk, "anna", [2]), marker="Ben")
    give(desk, "anna", [1])
    for _ in range(2):  # as when the first reply is lost
        reply = desk.exchange([late], "")
        [conflict] = reply["conflicts"]
        assert (conflict["by"], conflict["cause"]) == ("Ben", "conflict")
    assert scores_in_formgrader(root) == {"anna": 2}


def test_an_action_that_is_sent_twice_counts_once(root, desk):
    first = action(change(desk, "anna", [1]))
    desk.exchange([first], "")
    give(desk, "anna", base=None)
    assert desk.exchange([first], "")["conflicts"] == []
    assert scores_in_formgrader(root) == {}


def test_a_score_beyond_the_question_is_refused(root, desk):
    assert give(desk, "anna", base=30)["conflicts"][0]["cause"] == "unfit"
    assert scores_in_formgrader(root) == {}


def test_a_changed_answer_shows_what_changed_and_holds_up_the_export(root, desk):
    mark_in_formgrader(root, "bert", 1)
    for_the_old_answer = action(change(desk, "dana", [2]))
    for ending in ("paws.", "noses."):
        for student in ("bert", "dana"):
            submit(root, student, f"Cats always land on their {ending}")
        grade(root, "hw")
    assert desk.exchange([for_the_old_answer], "")["conflicts"][0]["cause"] == "changed"
    assert standing(desk, "bert")["value"] == Marking(1, stale=True)
    changes = desk.answer(desk.work(desk.roster.alias("bert")), WHY)["changes"]
    assert changes == "Cats always land on their <del>feet.</del><ins>noses.</ins>"
    assert "bert: why (changed since marking)" in lenses(root, "export", "hw", ok=False).stderr

    give(desk, "bert", base=1)
    assert "changed since marking" not in lenses(root, "export", "hw", ok=False).stderr
    grade(root, "hw", "--force")
    give(desk, "bert", base=1, stale=True)  # as an undo does
    assert "changed since marking" in lenses(root, "export", "hw", ok=False).stderr


def test_an_overruled_score_has_to_be_confirmed_when_a_mended_check_gives_another(root, desk):
    write_source(root, test="assert double(2) == 4\nassert double.__doc__ is None")
    for student in ("anna", "bert"):
        submit(root, student, "", code='def double(x):\n    "Twice x."\n    return 2 * x')
    grade(root, "hw")
    desk.exchange([], "")
    for student, points in (("anna", 1), ("bert", 2), ("cleo", 0)):
        give(desk, student, base=points, question=DOUBLE)
    write_source(root)
    grade(root, "hw")
    refusal = lenses(root, "export", "hw", ok=False).stderr
    assert refusal.count("double (changed since marking)") == 1
    assert standing(desk, "anna", DOUBLE)["value"] == Marking(1, stale=True)
    give(desk, "anna", base=None, question=DOUBLE)
    assert "changed since marking" not in lenses(root, "export", "hw", ok=False).stderr
    assert "double 2 / 2" in feedback_text(root, "anna", "hw")


def test_a_typed_score_has_to_be_confirmed_when_its_question_is_worth_other_points(root, desk):
    give(desk, "anna", base=3)
    give(desk, "cleo", [1, 2])
    give(desk, "fern", base=0)
    source = root / "source/hw/hw.ipynb"
    source.write_text(source.read_text().replace('"points": 3', '"points": 2'))
    records = grade(root, "hw")
    assert [student for student in records if "changed since" in str(records[student]["notes"])] == ["anna"]
    assert "anna: why (changed since marking)" in lenses(root, "export", "hw", ok=False).stderr
    assert scores_in_formgrader(root) == {"anna": 3, "cleo": 2, "fern": 0}


def test_a_decision_on_a_flag_lasts_until_the_work_changes(root, desk):
    flagged = {desk.roster.students[one["student"]].id: one for one in desk.outline()["flagged"]}
    assert list(flagged) == ["gina", "fern"]
    [cause] = flagged["fern"]["causes"]
    assert "helpers_left_at_home" in cause["html"]
    overrule = change(desk, "fern", base=1.5, question=DOUBLE, comment="Only the import was wrong.")
    desk.exchange([action(overrule, DecisionChange(cause["id"], None, "overruled"))], "")
    assert grade(root, "hw", "--force")["fern"]["status"] == "graded"
    assert "double 1.5 / 2" in feedback_text(root, "fern", "hw")
    assert "Only the import was wrong." in feedback_text(root, "fern", "hw")
    submit(root, "fern", "Another try.", code=FLAGGED_CODE)
    assert grade(root, "hw")["fern"]["status"] == "needs_attention"


def test_a_fault_of_the_whole_batch_is_in_the_attention_queue(root, desk):
    write_source(root, test="assert False")
    grade(root, "hw")
    desk.exchange([], "")
    assert "The reference solution" in [remark["title"] for remark in desk.outline()["remarks"]]


def test_a_question_that_is_cut_from_the_source_for_a_moment_loses_no_marks(root, desk):
    give(desk, "anna", base=1, question=SKETCH)
    source = root / "source/hw/hw.ipynb"
    source.write_text(source.read_text().replace('"sketch"', '"renamed"'))
    desk.exchange([], "")
    with pytest.raises(LensesError, match="has left the source"):
        publish(desk)
    source.write_text("{")
    assert "The source cannot be read" in desk.exchange([], "")["notices"][0]
    write_source(root)
    assert standing(desk, "anna", SKETCH)["value"] == Marking(1)


def test_names_are_taken_out_of_the_work_unless_they_are_asked_for(root):
    submit(
        root, "s1234567", "I am s1234567.", extra=[new_cell('NAME = "A Nickname"\nname = "kept"\nprint("s1234567")')]
    )
    grade(root, "hw")
    with open_desk(root) as desk:
        alias = desk.roster.alias("s1234567")
        hidden, shown = (str(desk.work(alias, with_names).notebook()) for with_names in (False, True))
    assert "s1234567" not in hidden and "Nickname" not in hidden and "kept" in hidden
    assert "s1234567" in shown and "Nickname" in shown


@pytest.mark.parametrize("name", ["Student Mean", "Mean, Student", "Student Middle Mean", "Mean, Student Middle"])
def test_a_full_name_is_hidden_but_not_the_words_in_it(name):
    text = "By student mean: the mean of a student, in Student_Mean.ipynb, is 12."
    assert Redactor("12", Origin(name)).text(text) == "By [name]: the mean of a student, in [name].ipynb, is 12."


def test_a_name_is_known_from_a_canvas_id_alone():
    redactor = Redactor("omeanstudentmiddle_101", Origin(lms="Canvas"))
    assert redactor.text("Student Middle O'Mean, or O’Mean, Student Middle: mean 101") == "[name], or [name]: mean 101"


def test_no_part_of_an_answer_is_hidden_for_looking_like_a_name():
    answer = ShownCell("written", "markdown", "Name: ridge regression. Group A has the higher mean.", by_student=True)
    assert Redactor("Group_A_7", Origin("Group A")).cell(answer) == answer


def test_marks_of_the_first_release_open_whole(tmp_path):
    with tarfile.open(REPO / "tests/engine/format_1/course.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "course"
    expected = {
        "marked": Marking(2, comment="Well put."),
        "stale": Marking(1.5, (), 0, "About the first answer.", True),
    }
    with open_desk(root, "travel") as desk:
        assert "lenses grade travel" in desk.exchange([], "")["notices"][0]
        grade(root, "travel")
        assert {student: standing(desk, student, "travel/why")["value"] for student in expected} == expected
        assert standing(desk, "marked", "travel/why")["extraCredit"] == 0.5
        assert desk.answer(desk.work(desk.roster.alias("marked")), "travel/why")["html"]


def test_marks_in_a_later_format_are_refused(root):
    with closing(sqlite3.connect(root / "gradebook.db")) as db, db:
        db.execute("update lenses_format set format = 99")
    assert "Upgrade the package" in lenses(root, "mark", "hw", "--split", 2, ok=False).stderr


def test_an_assignment_that_was_never_graded_says_so(tmp_path):
    assert "Run `lenses grade hw" in lenses(write_source(tmp_path), "mark", "hw", ok=False).stderr
