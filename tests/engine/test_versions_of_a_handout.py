"""A notebook that was handed out before the source changed."""

import json

import pytest
from homework import Homework, question
from support import lenses, new_cell

STUB = "def ratio({}):\n    ### BEGIN SOLUTION\n    return top / bottom\n    ### END SOLUTION"


def released(root, parameters, test):
    course = Homework(root, question("q", STUB.format(parameters), test))
    lenses(root, "release", "hw")
    return course, json.loads((root / "release/hw/hw.ipynb").read_text())["cells"]


def answered(cells, body, keep_metadata=True):
    signature = "".join(cells[1]["source"]).partition("\n")[0]
    cells = [cells[0], cells[1] | {"source": f"{signature}\n    {body}"}, cells[2]]
    return cells if keep_metadata else [cell | {"metadata": {}} for cell in cells]


@pytest.mark.parametrize("keep_metadata", [True, False])
def test_points_lost_to_a_changed_stub_are_flagged(tmp_path, keep_metadata):
    _, old = released(tmp_path / "old", "top, bottom", "assert ratio(6, 3) == 2")
    course, new = released(tmp_path / "new", "bottom, top", "assert ratio(3, 6) == 2")
    result = course.result(answered(old, "return top / bottom", keep_metadata))
    assert result.score == 0
    assert any(note.attention and "older handout" in note.text for note in result.notes)
    assert not course.result(answered(new, "return 0", keep_metadata)).needs_attention


def test_the_right_name_and_ids_are_enough_when_the_tests_were_rewritten(tmp_path):
    old = Homework(tmp_path / "old", question("q", "amps = 0.3", "assert amps == 0.3\nassert type(amps) is float"))
    new = Homework(tmp_path / "new", question("q", "amps = 0.3", "import math\nassert math.isclose(amps, 0.3)"))
    assert new.result(old.solved()).score == 1


def test_another_assignment_with_the_same_name_ids_and_header_is_foreign(tmp_path):
    header = [
        new_cell(f"House rule number {number} applies.", "markdown") | {"id": f"h{number}"} for number in range(4)
    ]
    ours = Homework(tmp_path / "ours", header + question("q", "amps = 0.3", "assert amps == 0.3"))
    other = Homework(tmp_path / "other", header + question("q", "volts = 12", "assert volts == 12"))
    assert ours.result(other.solved()).contents == "foreign"
    renamed = ours.result(other.solved(q_answer="amps = 12"))
    assert (renamed.score, renamed.needs_attention) == (0, True)
