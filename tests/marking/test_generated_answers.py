"""The written answers that the demo gives a newcomer to mark."""

import json
from collections import Counter

from support import REPO

from autograder.authoring.classroom import write_class
from autograder.cli.demo_command import CLASS_SIZE
from autograder.course.course import Course
from autograder.model.rubric import read_rubric


def test_the_demo_has_varied_identical_and_blank_answers_and_none_holds_the_rubric(tmp_path):
    assignment = Course.open(REPO).assignment("price")
    write_class(assignment, tmp_path / "class", CLASS_SIZE, accidents=False)
    cells = [cell for path in tmp_path.rglob("*.ipynb") for cell in json.loads(path.read_text())["cells"]]
    question = assignment.notebooks[0].with_role("written")[0]
    answers = Counter(cell["source"] for cell in cells if cell["id"] == question.uid)
    assert answers.pop(question.handout) > 0
    assert len(answers) > CLASS_SIZE / 2
    assert max(answers.values()) > 1
    assert not any(item.text in answer for item in read_rubric(question).items for answer in answers)
