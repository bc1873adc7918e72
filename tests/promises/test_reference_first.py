"""The reference goes first: a question that the model answer fails has no score for anyone."""

import random

import pytest
from homework import Homework, hidden, question
from ordinary import cell
from support import grade, lenses

STUBS = [
    "### BEGIN SOLUTION\n# for the class\n### END SOLUTION",
    "# YOUR CODE HERE\nraise NotImplementedError()",
    "{name} = None",
    "### BEGIN SOLUTION\n{name} = ...\n### END SOLUTION",
    "{name} = 0  # TODO",
    "import math\nrows = [1, 2]\n{name} = ...",
    "rows = [1, 2]\ndef helper(x):\n    y = x + 1\n    raise NotImplementedError\n{name} = helper(rows[0])",
]
# A model answer and a test that it fails. A student can pass the first two.
BROKEN = [
    ("{name} = 6", "assert {name} == 7"),
    ("{name} = 7 / 0", "assert {name} == 7"),
    ("{name} = 7", "import a_library_that_is_not_installed"),
    ("{name} = 7", "assert {name} == 7\n" + hidden("open('/a/file/on/my/laptop')")),
    ("{name} = 7", "0.5"),
]


@pytest.mark.parametrize("seed", range(4))
def test_each_question_is_judged_by_what_the_source_holds_for_it(tmp_path, seed):
    rng = random.Random(seed)
    kinds = {f"q{n}": kind for n, kind in enumerate(rng.sample(["sound", "stub", "broken"] * 3, 9))}
    cells = []
    for name, kind in kinds.items():
        pairs = {"sound": ("{name} = 7", "assert {name} == 7"), "broken": rng.choice(BROKEN)}
        answer, test = pairs.get(kind, (rng.choice(STUBS), "assert {name} == 7"))
        cells += question(name, answer.format(name=name), test.format(name=name))
    course = Homework(tmp_path, cells)
    answers = {student: {name: rng.choice([7, 8]) for name in kinds} for student in "abc"}
    for student, given in answers.items():
        course.hand_in(student, course.solved(**{f"{name}_answer": f"{name} = {given[name]}" for name in kinds}))
    for student, record in grade(tmp_path, "hw").items():
        assert record["status"] == "needs_attention"
        for one in record["questions"]:
            if kinds[one["id"]] == "broken":
                assert (one["score"], one["outcome"]) == (None, "grader_error")
            else:
                assert one["score"] == (answers[student][one["id"]] == 7), one


def test_the_instructor_is_told_why_and_a_mended_machine_needs_no_force(tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    test = f"assert n == int(open({str(shared / 'n.txt')!r}).read())"
    course = Homework(tmp_path / "course", question("q", "n = 7", test), f"c.Lenses.readable = [{str(shared)!r}]")
    course.hand_in("a", course.solved())
    assert "the reference fails it: A test failed with FileNotFoundError" in lenses(course.root, "grade", "hw").stdout
    (shared / "n.txt").write_text("7")
    said = lenses(course.root, "grade", "hw").stdout
    assert "to 1" in said
    assert "reference" not in said


def test_a_solved_question_that_builds_on_a_stub_is_not_blamed(tmp_path):
    cells = question("first", STUBS[0], "assert base == 2") + question("next", "top = base + 1", "assert top == 3")
    course = Homework(tmp_path, cells)
    course.hand_in("a", course.solved(first_answer="base = 2"))
    assert "holds no solution for these tests" in lenses(tmp_path, "grade", "hw").stdout
    assert grade(tmp_path, "hw")["a"]["score"] == 2


def test_hidden_lines_of_a_locked_cell_are_run(tmp_path):
    setup = cell("setup", "import math\n" + hidden("secret = 16"), locked=True)
    cells = [setup, *question("q", "root = math.sqrt", "assert root(4) == 2\n" + hidden("assert root(secret) == 4"))]
    course = Homework(tmp_path, cells, "c.ClearHiddenTests.enforce_metadata = False")
    course.hand_in("a", course.solved())
    assert grade(tmp_path, "hw")["a"]["score"] == 1
    assert "secret" not in (tmp_path / "feedback/a/hw/hw.html").read_text()


def test_a_source_from_an_older_nbgrader_is_refused_with_the_cure(tmp_path):
    cells = question("q", "n = 7", "assert n == 7")
    cells[1]["metadata"]["nbgrader"]["schema_version"] = 1
    Homework(tmp_path, cells)
    assert "nbgrader update" in lenses(tmp_path, "grade", "hw", ok=False).stderr
