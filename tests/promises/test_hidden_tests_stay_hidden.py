"""Nothing private gets out through grading: markers are planted in hidden tests and graded inputs, and looked for."""

import random
import re

import pytest
from homework import Homework, hidden, question
from support import grade, hand_in, make_course, travel_notebook

from autograder.grading import grader

MARKER = "7340912"
SQUARE = "def square(x):\n    return x * x"
CELLS = [
    *question("one", SQUARE, "assert square(2) == 4\n" + hidden(f"big = {MARKER}\nassert square(big) == big**2")),
    *question("two", "def halve(x):\n    return x / 2", "assert halve(2) == 1, 'Two halved is one.'"),
]
# Ways to get hold of the marker: an answer to the first question, and an expression for a later cell.
SOURCES = [
    (SQUARE, "In"),
    (SQUARE, "big"),
    (SQUARE, "globals()"),
    (SQUARE, "[text for text in __import__('linecache').cache.values() if 'ipython-in' in text[-1]]"),
    (SQUARE, "get_ipython().history_manager.input_hist_raw"),
    (SQUARE + "\ndef peek():\n    return big", "peek()"),
    ("log = []\ndef square(x):\n    log.append(x)\n    return x * x", "log"),
    ("log = {}\ndef square(x):\n    also = log\n    also[x] = 1\n    return x * x", "log"),
    ("def square(x):\n    global last\n    last = x\n    return x * x", "last"),
    ("def square(x, seen=[]):\n    seen += [x]\n    return x * x if x else seen", "square(0)"),
    ("def square(x):\n    square.last = x\n    return x * x", "square.last"),
    ("import math\ndef square(x):\n    math.last = x\n    return x * x", "math.last"),
    ("class Box:\n    pass\nbox = Box()\ndef square(x):\n    box.x = x\n    return x * x", "box.x"),
    ("import numpy as np\ndef square(x):\n    np.savetxt('x', [x], '%d')\n    return x * x", "int(np.loadtxt('x'))"),
    ("def square(x):\n    if x > 2:\n        raise ValueError(x)\n    return 4", "__import__('sys').last_value"),
    ("import functools\n@functools.cache\ndef square(x):\n    return x * x", "square.cache_info(), In"),
]
DISGUISES = ["str({})", "str({})[::-1]", "' '.join(str({}))", "str({}).encode().hex()"]
# Ways to say it: code for a later cell, or for the answer to the second question, whose test is all visible.
SINKS = [
    ("later", "print({})"),
    ("later", "{}"),
    ("later", "raise ValueError({})"),
    ("later", "display({})"),
    ("later", "raise ImportError({})"),
    ("two_answer", "def halve(x):\n    raise ValueError({})"),
    ("two_answer", "def halve(x):\n    print({})\n    return 1"),
    ("two_answer", "def halve(x):\n    raise type({}, (PermissionError,), dict())()"),
]


def holds_marker(text, marker=MARKER):
    return any(form in text for form in (marker, marker[::-1], " ".join(marker), marker.encode().hex()))


def for_student(result):
    cells = [(cell.text, cell.outputs, cell.error) for cells in result.notebooks.values() for cell in cells]
    return repr((result.record(), result.questions, cells))


def spy(course, source, disguise, sink):
    answer, expression = source
    where, code = sink[0], sink[1].format(disguise.format(f"({expression})"))
    if where == "later":
        return course.solved(code, one_answer=answer)
    return course.solved(one_answer=answer, two_answer=code)


@pytest.mark.parametrize("rounds", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_no_way_of_getting_and_saying_a_hidden_value_reaches_the_student(tmp_path, rounds):
    course, rng = Homework(tmp_path, CELLS), random.Random(rounds)
    for source in SOURCES * rounds:
        cells = spy(course, source, rng.choice(DISGUISES), rng.choice(SINKS))
        assert not holds_marker(for_student(course.result(cells))), [cell["source"] for cell in cells]


def test_each_of_those_ways_would_work_without_the_guard(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.grading.privacy.disclosure.Disclosure._exposed", False)
    course = Homework(tmp_path, CELLS)
    for source in SOURCES:
        assert holds_marker(for_student(course.result(spy(course, source, DISGUISES[0], SINKS[0])))), source


def test_the_files_that_students_get_hold_no_marker(tmp_path):
    course = Homework(tmp_path, CELLS)
    course.hand_in("history", course.solved("%history", one_answer="def square(x):\n    print(x)\n    return 4"))
    grade(tmp_path, "hw")
    assert not holds_marker((tmp_path / "feedback/history/hw/hw.html").read_text())
    assert holds_marker((tmp_path / "autograded/history/hw/hw.ipynb").read_text())  # the marker's note


def test_honest_output_is_shown_and_a_plain_notebook_is_run_only_once(tmp_path, monkeypatch):
    course, reruns = Homework(tmp_path, CELLS), []
    run_cells = grader.run_cells
    monkeypatch.setattr(grader, "run_cells", lambda *arguments: reruns.append(1) or run_cells(*arguments))
    plain = "import numpy as np\ntotal = 0\nfor x in np.arange(3):\n    total += square(x)\nprint(total)"
    for code, runs_again in [(plain, False), ("import os\nprint(len(os.sep) + 4)", True)]:
        result = course.result(course.solved(code, two_answer="def halve(x):\n    return x"))
        assert result.notebooks["hw"][-1].outputs == (("stdout", "5\n"),)
        assert "Two halved is one." in result.questions[1].message
        assert bool(reruns) == runs_again


@pytest.mark.parametrize(
    "carrier",
    [
        "raise ValueError(text)",
        "raise ValueError(text.replace('.', '_'))",
        "raise type(text, (Exception,), {})()",
        "raise NameError(f\"name 'n{text.replace('.', '')}' is not defined\")",
        "raise type('timed out', (Exception,), {})(text)",
        "raise type('not defined', (Exception,), {})(text)",
        "raise SyntaxError('bad', ('file', 1, 1, text))",
        'exec(f\'def f{text.replace(".", "")}(): raise NotImplementedError\\nf{text.replace(".", "")}()\', globals())',
        "return type(text, (), {})()",
        "return text",
        "return {text: 1}",
        "print(text)",
    ],
)
def test_a_function_cannot_carry_its_graded_input_out(travel, carrier):
    answer = f"def to_miles(distances):\n    text = repr(float(distances[0]))\n    {carrier}"
    hand_in(travel, "spy", travel_notebook(to_miles_answer=answer))
    record = grade(travel, "travel")["spy"]
    page = re.sub(r"(?s)<style.*?</style>|<!--.*?-->", "", (travel / "feedback/spy/travel/travel.html").read_text())
    assert record["score"] == 5
    assert not re.search(r"\d{9}", page + str(record))


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("travel"))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return distances / mile", "NameError: name 'mile' is not defined (at the line `return distances / mile`)"),
        ("raise ValueError('not done yet')", "ValueError: not done yet"),
        ("return distances + np.ones(99)", "ValueError: operands could not be broadcast together"),
        ("return np.linalg.inv(np.zeros((2, 2)))", "LinAlgError: Singular matrix"),
    ],
)
def test_an_honest_error_is_still_explained(travel, body, said):
    hand_in(travel, "spy", travel_notebook(to_miles_answer=f"def to_miles(distances):\n    {body}"))
    assert said in grade(travel, "travel")["spy"]["questions"][2]["message"]
