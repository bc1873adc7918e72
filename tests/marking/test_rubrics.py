"""Rubrics as authors write them, and what a change to one does to the marks."""

import pytest
from marking.kit import RUBRIC, WHY, action, give, item_ids, open_desk, scores_in_formgrader, write_source
from readers import csv_rows
from support import lenses

from autograder.model.assignment import Cell
from autograder.model.marking import Item, ItemChange
from autograder.model.rubric import read_rubric


def rubric_of(solution, role="written", kind="markdown", handout="YOUR ANSWER HERE"):
    return read_rubric(Cell(role, kind, handout, handout=handout, solution=solution, points=2))


@pytest.mark.parametrize(
    "heading", ["Rubric", "**Rubric.**", "**RUBRIC**:", "### Rubric", "__rubric:__", "## **Rubric**"]
)
def test_the_heading_may_be_spelt_in_many_ways(heading):
    rubric = rubric_of(f"The answer.\n\n{heading}\n\n- (1) Good.")
    assert (rubric.model_answer, rubric.items) == ("The answer.", (Item("Good.", 1),))


@pytest.mark.parametrize(
    ("line", "points"),
    [
        ("- (0.5) Good.", 0.5),
        ("* (-1) Good.", -1),
        ("- (−1 point) Good.", -1),
        ("1. (2 points) Good.", 2),
        ("+ [2] Good.", 2),
        ("- (+1 mark): Good.", 1),
        ("- **(1/2)** Good.", 0.5),
        ("- (½ pt) Good.", 0.5),
        ("- (1,5) Good.", 1.5),
        ("- (.25) Good.", 0.25),
    ],
)
def test_points_may_be_spelt_in_many_ways(line, points):
    assert rubric_of(f"Rubric\n{line}").items == (Item("Good.", points),)


def test_what_is_not_an_item_is_a_note_and_never_part_of_one():
    rubric = rubric_of(
        "The rubric is below.\nRubric\nFirst read it all.\n- (1) A long\n  item.\nAccept 42.\n- No points."
    )
    assert rubric.model_answer == "The rubric is below."
    assert rubric.items == (Item("A long item.", 1),)
    assert rubric.note == "First read it all.\nAccept 42.\n- No points."


def test_a_mark_scheme_and_a_code_cell_can_hold_a_rubric():
    scheme = "Draw it.\n=== BEGIN MARK SCHEME ===\nA line.\nRubric:\n- (2) Neat.\n=== END MARK SCHEME ==="
    task = rubric_of(scheme, role="task", handout="Draw it.")
    assert (task.model_answer, task.items, task.note) == ("A line.", (Item("Neat.", 2),), "")
    code = rubric_of("### BEGIN SOLUTION\n# Rubric\n# - (2) Neat.\nplot(x)\n### END SOLUTION", kind="code")
    assert (code.model_answer, code.items) == ("plot(x)", (Item("Neat.", 2),))


def test_changing_an_item_rescores_all_who_have_it_and_can_be_undone(root, desk):
    give(desk, "anna", [1, 2])
    give(desk, "bert", [2, 3])
    give(desk, "cleo", [1], adjustment=0.25)
    give(desk, "fern", [3])
    before = {"anna": 3, "bert": 0.5, "cleo": 2.25, "fern": 0}
    assert scores_in_formgrader(root) == before
    first, old = item_ids(desk)[0], Item("Says that more time is spent at $v_1$.", 2)
    for new, expected in [(Item(old.text, 1), {"anna": 2, "cleo": 1.25}), (None, {"anna": 1, "cleo": 0.25})]:
        desk.exchange([action(ItemChange(WHY, first, old, new))], "")
        assert scores_in_formgrader(root) == before | expected
        desk.exchange([action(ItemChange(WHY, first, new, old))], "")
        assert scores_in_formgrader(root) == before


FIRST, SECOND, THIRD = RUBRIC.splitlines()


@pytest.mark.parametrize(
    ("lines", "anna", "bert"),
    [
        ([THIRD, SECOND, FIRST], 2, 1),
        (["- (0.5) Is polite.", FIRST.replace("(2) Says", "(1.5) Explains"), SECOND, THIRD], 1.5, 1),
        ([FIRST, "- (0.75) Tries it with numbers.", THIRD], 2, 0.75),
        ([SECOND, THIRD], 0, 1),
    ],
    ids=["reordered", "inserted and reworded", "rewritten in place", "deleted"],
)
def test_ticks_follow_their_items_through_an_edit_of_the_source(root, desk, lines, anna, bert):
    give(desk, "anna", [1])
    give(desk, "bert", [2])
    write_source(root, "\n".join(lines))
    desk.exchange([], "")
    assert scores_in_formgrader(root) == {"anna": anna, "bert": bert}
    with desk.ledger() as ledger:
        to_confirm = [student for student, mark in ledger.marks(WHY).items() if mark.marking.stale]
    assert to_confirm == (["bert"] if "Tries it" in lines[1] else [])
    write_source(root, RUBRIC + " ")
    desk.exchange([], "")
    assert scores_in_formgrader(root) == {"anna": 2, "bert": 1}


def test_a_regrade_takes_over_the_source_and_keeps_what_a_marker_edited(root):
    with open_desk(root) as desk:
        give(desk, "anna", [1, 2])
        edit = ItemChange(WHY, item_ids(desk)[1], Item("Gives a worked example.", 1), Item("Gives an example.", 0.5))
        desk.exchange([action(edit)], "")
    write_source(root, RUBRIC.replace("(2)", "(1)"))
    assert "Marks that got another score: 1" in lenses(root, "grade", "hw").stdout
    lenses(root, "export", "hw", "--allow-unmarked")
    assert float(csv_rows(root / "reports/hw.csv")["anna"]["why"]) == 1.5
