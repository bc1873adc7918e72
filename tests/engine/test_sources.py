"""Reading sources that have no nbgrader metadata, as text or as .ipynb. Nothing here runs a notebook."""

import shutil

import jupytext
import nbformat
import pytest
from support import EXAMPLE, REPO, TRAVEL_NOTEBOOK, make_course

from autograder.course.course import Course
from autograder.course.source import sort_source
from autograder.model.errors import LensesError
from autograder.model.ipynb import filled_in

TRAVEL = (EXAMPLE / "travel.md").read_text()
QUESTIONS = [("travel_time", 2), ("average_speed", 3), ("to_miles", 1), ("why", 2)]


@pytest.fixture
def folder(tmp_path):
    """The example's folder, with its checks and no notebook."""
    source = make_course(tmp_path) / "solutions" / "travel"
    (source / "travel.ipynb").unlink()
    return source


def load(folder, text=None):
    if text is not None:
        (folder / "travel.md").write_text(text, encoding="utf-8")
    return Course.open(folder.parents[1]).assignment("travel")


def cells(folder, text=None):
    return load(folder, text).notebooks[0].cells


def questions(folder, text=None):
    return [(cell.id, cell.points) for cell in cells(folder, text) if cell.points is not None]


def handout(folder, text=None):
    return "\n".join(cell.handout for cell in cells(folder, text))


def changed(old, new, text=TRAVEL):
    assert old in text
    return text.replace(old, new, 1)


def code(text):
    return f"\n```python\n{text}\n```\n"


def save_as(folder, name, text=TRAVEL, **options):
    notebook = jupytext.reads(text, "md")
    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    jupytext.write(notebook, folder / name, **options)


def test_roles_and_points_follow_from_the_text(folder):
    assert len(TRAVEL.splitlines()) < 80
    found = cells(folder, TRAVEL)
    function = ["locked", "answer", "check"]
    assert [cell.role for cell in found] == [*["locked"] * 2, *function * 3, *["locked"] * 3, "written", "locked"]
    assert questions(folder) == QUESTIONS
    assert [cell.handout for cell in found if cell.role == "check"][0] == 'check("travel_time")'
    text = handout(folder)
    assert "## Miles (1 point)" in text and "## There and back (2 points)" in text and "# Travel\n" in text
    assert not any(secret in text for secret in ("SOLUTION", "distances / speeds", "Rubric", "40 km/h"))


@pytest.mark.parametrize(
    ("name", "form"), [("travel.md", "md:myst"), ("travel.py", "py:percent"), ("travel.ipynb", "ipynb")]
)
def test_every_format_gives_the_same_assignment(folder, name, form):
    expected = load(folder, TRAVEL)
    (folder / "travel.md").unlink()
    save_as(folder, name, fmt=form)
    assert load(folder).digest == expected.digest
    assert not load(folder).files


@pytest.mark.parametrize(
    "saved", [TRAVEL.encode("utf-8-sig"), TRAVEL.replace("\n", "\r\n").encode(), TRAVEL.rstrip().encode()]
)
def test_how_an_editor_saves_the_file_makes_no_difference(folder, saved):
    expected = load(folder, TRAVEL)
    (folder / "travel.md").write_bytes(saved)
    assert load(folder) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_in_another_encoding_is_named_and_not_passed_over(folder, encoding):
    save_as(folder, "scratch.ipynb", code("1 + 1"))
    (folder / "travel.md").write_bytes(changed("Travel", "Größe").encode(encoding))
    with pytest.raises(LensesError, match="travel.md is not UTF-8"):
        load(folder)


def test_a_readme_and_modules_are_supporting_files(folder):
    (folder / "README.md").write_text("# Read me\n" + code("print(1)"))
    (folder / "helpers.py").write_text("# %%\ndef helper(): ...\n")
    (folder / "travel.py").write_text("MILE = 1.6\n")
    (folder / "notes.md").write_text(TRAVEL)
    assert set(load(folder, TRAVEL).files) == {"README.md", "helpers.py", "travel.py"}
    for not_a_source in ("", "# Notes for myself\n"):
        with pytest.raises(LensesError, match="holds no source. It needs travel.md"):
            load(folder, not_a_source)


def test_instructions_named_after_an_ipynb_source_are_handed_out(folder):
    shutil.copy(TRAVEL_NOTEBOOK, folder)
    assert set(load(folder, "# How to hand in\n").files) == {"travel.md"}


def test_paired_files_must_agree(folder):
    save_as(folder, "travel.ipynb")
    assert not load(folder, TRAVEL).files
    with pytest.raises(LensesError, match="travel.ipynb and travel.md differ"):
        load(folder, changed("points=3", "points=4"))


def test_a_handout_beside_a_text_source_is_not_taken_for_the_source(folder):
    notebook = load(folder, TRAVEL).notebooks[0]
    (folder / "travel.ipynb").write_bytes(filled_in([notebook], lambda cell: cell.handout)["travel.ipynb"])
    with pytest.raises(LensesError, match="travel.ipynb and travel.md differ"):
        load(folder)


def test_the_source_in_the_guide_is_sound(folder):
    guide = (REPO / "docs" / "authoring.md").read_text()
    assert questions(folder, guide.split("````markdown")[1].split("````")[0]) == [("travel_time", 2), ("why", 2)]


def test_an_old_export_of_an_nbgrader_notebook_is_left_out(folder):
    shutil.copy(TRAVEL_NOTEBOOK, folder)
    alone = load(folder)
    assert load(folder, changed("points=3", "points=4")) == alone
    assert list(sort_source(folder, []).withheld) == ["travel.md"]


def test_a_notebook_beside_a_text_source_is_a_further_part_unless_it_is_a_copy(folder):
    save_as(folder, "trying.ipynb", TRAVEL.replace("points=", "points=1").replace("SOLUTION why", "SOLUTION how"))
    save_as(folder, "extra.ipynb", "Why?\n\n### BEGIN SOLUTION extra, points=1\nBecause.\n### END SOLUTION\n")
    assert [notebook.name for notebook in load(folder, TRAVEL).notebooks] == ["extra", "travel"]
    (folder / "travel.md").unlink()
    (folder / "trying.ipynb").unlink()
    shutil.copy(TRAVEL_NOTEBOOK, folder)
    assert [notebook.name for notebook in load(folder).notebooks] == ["extra", "travel"]


def test_a_question_can_be_added_without_the_panel_to_a_notebook_made_with_it(folder):
    notebook = nbformat.read(TRAVEL_NOTEBOOK, 4)
    added = ["# Your own notes", '### BEGIN SOLUTION\nlegs = 2\n### END SOLUTION\ncheck("legs", points=0.5)']
    notebook.cells += [nbformat.v4.new_code_cell(text) for text in added]
    nbformat.write(notebook, folder / "travel.ipynb")
    assert [cell.role for cell in cells(folder)[-3:]] == ["given", "answer", "check"]
    assert questions(folder) == [*QUESTIONS, ("legs", 0.5)]

    notebook.cells[3].source = 'check("travel_time", points=5)'
    nbformat.write(notebook, folder / "travel.ipynb")
    with pytest.raises(LensesError, match="cell 4, line 1: Points are given twice"):
        load(folder)


def test_ids_outlast_rewording_and_new_questions(folder):
    before = {cell.solution: cell.id for cell in cells(folder, TRAVEL)}
    new = "## First\n\nWhy?\n\n### BEGIN SOLUTION first, points=1\nSo.\n### END SOLUTION\n"
    new += code('### BEGIN SOLUTION\nlegs = 2\n### END SOLUTION\ncheck("legs", points=1)')
    edited = changed("You drive somewhere", "Suppose that we go", changed("## Time", f"{new}\n## Time"))
    after = {cell.solution: cell.id for cell in cells(folder, edited)}
    assert len(before.keys() - after.keys()) == 1
    assert all(after[text] == before[text] for text in before.keys() & after.keys())


def test_other_kinds_of_cell(folder):
    text = TRAVEL + code("assert to_miles(0) == 0\n### BEGIN HIDDEN TESTS far, points=2\nSECRET\n### END HIDDEN TESTS")
    text += code("### TESTS near, points=0.5\nassert to_miles(1) < 1")
    text += code("### BEGIN SOLUTION picture\nSECRET\n# **Rubric**\n# - (3) Has axes.\n### END SOLUTION")
    text += '\n```python tags=["editable"]\nname = ""\n```\n' + code("")
    added = cells(folder, text)[-5:]
    assert [(cell.role, cell.points) for cell in added] == [
        *[("asserts", 2), ("asserts", 0.5), ("written", 3), ("given", None), ("given", None)]
    ]
    assert [cell.handout for cell in added[:3]] == [
        *["assert to_miles(0) == 0", "assert to_miles(1) < 1", "# YOUR CODE HERE"]
    ]


def test_a_model_answer_may_hold_code_headings_and_gaps(folder):
    text = changed("**Rubric**", "\n\n## SECRET\n" + code("SECRET = 1") + "\n**Rubric**")
    text = changed("### BEGIN SOLUTION why", "<!-- BEGIN SOLUTION why -->", text)
    assert "SECRET" not in handout(folder, text)
    assert questions(folder) == QUESTIONS


STUBS = {
    "variable": ("<<\nstep = 1\nx = step\n>>", "x = ...  # YOUR CODE HERE"),
    "two regions": ("<<\ny = 1\n>>\n<<\nx = y\n>>", "# YOUR CODE HERE\nx = ...  # YOUR CODE HERE"),
    "already set": ("x = 0\n<<\nx = 1\n>>", "x = 0\n# YOUR CODE HERE"),
    "whole class": ("<<\nclass x:\n    a = 1\n>>", "x = ...  # YOUR CODE HERE, in place of this line"),
    "in a loop": ("for x in [1]:\n    <<\n    y = x\n    >>", "for x in [1]:\n    ...  # YOUR CODE HERE"),
    "in brackets": ("x = (\n    <<\n    1\n    >>\n)", "x = (\n    ...  # YOUR CODE HERE\n)"),
    "markers at the margin": (
        "def x():\n<<\n\treturn 1\n>>",
        "def x():\n\t# YOUR CODE HERE\n\traise NotImplementedError()",
    ),
    "method": (
        "class x:\n  def fit(self):\n    <<\n    return 1\n    >>",
        "class x:\n  def fit(self):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
    ),
}


@pytest.mark.parametrize(("answer", "stub"), STUBS.values(), ids=STUBS)
def test_a_stub_runs(folder, answer, stub):
    answer = answer.replace("<<", "### BEGIN SOLUTION").replace(">>", "### END SOLUTION")
    cell = cells(folder, code(answer) + code('check("x", points=1)'))[0]
    assert (cell.role, cell.id, cell.handout) == ("answer", "x_answer", stub)
    exec(cell.handout, {})


END = "    ### END SOLUTION\n"
SLIPS = {
    "unclosed": (END, "", 15, "has no `### END SOLUTION`"),
    "unclosed in text": ("\n### END SOLUTION\n", "\n", 58, "has no `### END SOLUTION`"),
    "unopened": ("    ### BEGIN SOLUTION\n", "", 16, "has no `### BEGIN SOLUTION`"),
    "one misspelt": ("BEGIN SOLUTION\n", "BEGIN SOLUTON\n", 15, "looks like a marker"),
    "small letters": ("BEGIN SOLUTION why", "Begin solution why", 58, "looks like a marker"),
    "after code": ("speeds)\n    ### END", "speeds)  ### END", 16, "a line of its own"),
    "no answer": ('check("to_miles"', 'check("to_mile"', 46, "No answer above this check defines to_mile"),
    "no points": (", points=3", "", 33, "average_speed has no points"),
    "no rubric": ("**Rubric**", "", 58, "why has no points"),
    "points twice": ("SOLUTION why", "SOLUTION why, points=3", 58, "Points are given twice"),
    "not a number": ("points=3", "points=-3", 33, "a plain number"),
    "bare number": ("points=3", "3", 33, "Write a check as"),
    "no name": ("SOLUTION why", "SOLUTION", 58, "needs a name"),
    "same name": ("SOLUTION why", "SOLUTION to_miles", 58, "used twice: here and at line 46"),
    "rubric outside": ("summary()\n```", "summary()\n```\n\n**Rubric**", 73, "Students would read this"),
    "not a code cell": ("```python\ndef to_miles", "```\ndef to_miles", 41, "open its cell with ```python"),
    "not Python": ("def to_miles(distances):", "def to_miles(distances)", 41, "not valid Python"),
}


@pytest.mark.parametrize(("old", "new", "line", "message"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_named_with_its_line(folder, old, new, line, message):
    with pytest.raises(LensesError, match=f"travel.md, line {line}: .*{message}"):
        load(folder, changed(old, new))


def test_a_check_needs_a_file_of_checks(folder):
    (folder / "test_travel.py").unlink()
    with pytest.raises(LensesError, match=r"line 20: This needs a file test_\*.py"):
        load(folder, TRAVEL)


@pytest.mark.parametrize(
    ("first", "before_why", "expected"),
    [
        ("## Code (9 points)", "## Why (1 mark)", ["## Code (6 points)", "## Why (2 marks)"]),
        ("## All (8 points)", "### Why (2 points)", ["## All (8 points)", "### Why (2 points)"]),
        ("## Code (6 points)", "### Why (2 points)", ["## Code (6 points)", "### Why (2 points)"]),
        ("# Travel (5 points)", "## Why", ["# Travel (8 points)", "## Why"]),
        ("## Part a (6 points)", "**Part b** (2 points)", ["## Part a (6 points)", "**Part b** (2 points)"]),
        ("```\n# Code (9 points)\n```", "## Why", ["```\n# Code (9 points)\n```", "## Why"]),
    ],
)
def test_headings_follow_the_points_in_the_metadata(folder, first, before_why, expected):
    notebook = nbformat.read(TRAVEL_NOTEBOOK, 4)
    notebook.cells[0].source, notebook.cells[9].source = first, before_why
    nbformat.write(notebook, folder / "travel.ipynb")
    found = cells(folder)
    assert [found[0].handout, found[9].handout] == expected
