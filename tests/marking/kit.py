"""A small course with written questions, and ways to mark it without a browser."""

import json
import multiprocessing
import os
import re
import secrets
import sys
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from nbgrader.api import Gradebook
from ordinary import assert_cell, cell, notebook_of
from support import new_cell

from autograder.cli.mark_command import run_marking
from autograder.course.course import Course
from autograder.marking.desk import Desk
from autograder.model.marking import Action, MarkChange, Marking

WHY, SKETCH, DOUBLE = "hw/why", "hw/sketch", "hw/double"
RUBRIC = """- (2) Says that more time is spent at $v_1$.
- (1) Gives a worked example.
- (-0.5) Confuses speed with time."""
MODEL_ANSWER = "The slow leg takes longer, so it weighs more."
NOTE = "Be kind about arithmetic."
RIGHT_CODE = "def double(x):\n    return 2 * x"
FLAGGED_CODE = "def double(x):\n    import helpers_left_at_home\n    return 2 * x"


def notebook(why, sketch="A straight line.", code=RIGHT_CODE, extra=(), test="assert double(2) == 4"):
    """2 automatic points, `why` with a rubric for 3, and `sketch` without one for 2."""
    return notebook_of(
        [
            cell("double_answer", code, solution=True),
            assert_cell("double", test, 2),
            *extra,
            cell("why_prompt", "### Written: average speed (3 points)\n\nWhy is it lower?", "markdown", locked=True),
            cell("why", why, "markdown", 3, grade=True, solution=True),
            cell("sketch_prompt", "Describe the graph.", "markdown", locked=True),
            cell("sketch", sketch, "markdown", 2, grade=True, solution=True),
        ]
    )


def write_source(root, rubric=RUBRIC, **changes):
    source = notebook(f"{MODEL_ANSWER}\n\n**Rubric.**\n\n{rubric}\n\n{NOTE}", **changes)
    (root / "source/hw").mkdir(parents=True, exist_ok=True)
    (root / "source/hw/hw.ipynb").write_text(json.dumps(source))
    return root


def submit(root, student, why, **others):
    folder = root / "submitted" / student / "hw"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hw.ipynb").write_text(json.dumps(notebook(why, **others)))
    return folder


def text_cell(text):
    return new_cell(text, "markdown")


def open_desk(root, name="hw"):
    desk = Desk(Course.open(root), name)
    desk.exchange([], "")
    return closing(desk)


def action(*changes, marker="Ada", undoes=""):
    return Action(secrets.token_hex(8), marker, datetime.now(UTC), changes, undoes)


def item_ids(desk, question=WHY):
    with desk.ledger() as ledger:
        return list(ledger.rubrics[question])


def change(desk, student, items=(), base=0.0, question=WHY, before=None, **others):
    """A change from the stored marking, as the page sends it. `items` are numbered from 1, as their keys are."""
    ids = item_ids(desk, question)
    after = Marking(base, tuple(sorted(ids[number - 1] for number in items)), **others)
    with desk.ledger() as ledger:
        stored = ledger.marks(question)[student].marking
    alias = desk.roster.alias(student)
    return MarkChange(question, alias, before or stored, after, desk.work(alias).result.answers[question])


def give(desk, student, *arguments, marker="Ada", **others):
    """Mark one answer, and return the reply."""
    return desk.exchange([action(change(desk, student, *arguments, **others), marker=marker)], "")


@contextmanager
def formgrader(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        yield gradebook
        gradebook.db.commit()


def scores_in_formgrader(root, question="why"):
    """The scores that people have given, by student, as nbgrader itself reads them."""
    with formgrader(root) as gradebook:
        grades = [grade for one in gradebook.notebook_submissions("hw", "hw") for grade in one.grades]
        given = [grade for grade in grades if grade.name == question and grade.manual_score is not None]
        return {grade.student.id: grade.manual_score for grade in given}


def mark_in_formgrader(root, student, score, question="why"):
    with formgrader(root) as gradebook:
        grade = gradebook.find_grade(question, "hw", "hw", student)
        grade.manual_score, grade.needs_manual_grade = score, False


class Served:
    """`lenses mark hw` in a process of its own. It is forked, which spares it the seconds of importing."""

    def __init__(self, root, port=0, browser=False):
        reading, writing = os.pipe()
        self.process = multiprocessing.get_context("fork").Process(target=_serve, args=(root, port, browser, writing))
        self.process.start()
        os.close(writing)
        self._output = os.fdopen(reading)
        found = next(filter(None, (re.search(r"(http://.*:(\d+))/\?token=(\S+)", line) for line in self._output)))
        self.address, self.origin, self.port, self.token = found[0], found[1], int(found[2]), found[3]

    def kill(self):
        self.process.kill()
        self.process.join()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.join()
        self._output.close()


def _serve(root, port, browser, output):
    sys.stdout = os.fdopen(output, "w")
    run_marking(root, "hw", "Ada", port, browser)
