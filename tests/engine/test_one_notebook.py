"""A handout is one notebook: what a release puts into it, what a student meets in a kernel, and how it is graded."""

import copy
import json
import re
import shutil
import zlib
from dataclasses import replace
from unittest import mock

import nbformat
import pytest
from folded import after_folded_cell, carried, folded_cell, with_model_answers
from jupyter_client.manager import start_new_kernel
from nbgrader.validator import Validator
from ordinary import assert_cell, cell, make_ordinary_course, notebook_of
from support import RIGHT, grade, hand_in, lenses, make_course, new_cell

from autograder.authoring.bench import Bench
from autograder.authoring.handout import is_up_to_date, make_handout, write_handout
from autograder.authoring.one_notebook import CELL_ID, MOST_CARRIED_BYTES
from autograder.checks import startup
from autograder.course.course import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for
from autograder.model.folded_cell import FoldedCell
from autograder.model.submission import Submission
from autograder.site import handouts

pytestmark = pytest.mark.xdist_group("one notebook")

HANDOUT = "exercises/travel/travel.ipynb"
BOOK = "https://example.org/book/"
TOWNS = "Leeds,York"
READ_TOWNS = "towns = open('towns.csv').read().split(',')"
MORE_CELLS = [
    cell("towns", READ_TOWNS, locked=True),
    cell("reading", "Read [the book](../../_build/html/a.html).", "markdown", locked=True),
    cell("count_answer", "count = len(towns)", solution=True),
    assert_cell("count", "assert count == 2", 1),
    assert_cell("count_again", "### BEGIN HIDDEN TESTS\nassert count < 3\n### END HIDDEN TESTS", 1),
]
PATIENCE = 120  # seconds


def travel_with_data(root, settings="", cells=(), files=None):
    """The authoring guide's assignment, with a data file and two assert cells before its summary."""
    source = make_course(root, settings) / "solutions/travel"
    notebook = json.loads((source / "travel.ipynb").read_text())
    notebook["cells"][-1:-1] = [*MORE_CELLS, *cells]
    for name, text in {"travel.ipynb": json.dumps(notebook), "towns.csv": TOWNS, **(files or {})}.items():
        (source / name).write_text(text)
    return root


def release(root, name="travel"):
    """Returns what the author is told."""
    course = Course.open(root)
    return " ".join(write_handout(course, grader_for(Setup.of(course, name))))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = travel_with_data(tmp_path_factory.mktemp("course"), f"c.Lenses.book_url = {BOOK!r}")
    assert release(root) == ""
    return root


@pytest.fixture(scope="module")
def grader(root):
    return grader_for(Setup.of(Course.open(root), "travel"))


@pytest.fixture
def solved(root, grader):
    return with_model_answers(root / HANDOUT, grader.assignment.notebooks[0])


# What a release writes


def test_the_handout_is_one_valid_notebook_whose_first_code_is_folded(root):
    assert [path.name for path in (root / HANDOUT).parent.iterdir()] == ["travel.ipynb"]
    notebook = nbformat.read(root / HANDOUT, as_version=4)
    nbformat.validate(notebook)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    assert first.source.startswith("# @title Run this cell first")
    assert first.metadata.jupyter.source_hidden and first.metadata.cellView == "form"


def test_a_handout_made_on_another_machine_is_up_to_date(root, grader):
    course = Course.open(root)
    assert make_handout(course, Bench(grader)) == {"travel.ipynb": (root / HANDOUT).read_bytes()}

    def handout_with(name, content):
        notebook = nbformat.read(root / HANDOUT, as_version=4)
        [folded] = [cell for cell in notebook.cells if cell.id == CELL_ID]
        inside = FoldedCell.read(folded.source)
        with mock.patch.object(zlib, "Z_BEST_COMPRESSION", zlib.Z_BEST_SPEED):
            folded.source = replace(inside, files=inside.files | {name: content}).text
        return {"travel.ipynb": nbformat.writes(notebook).encode()}

    assert is_up_to_date(course, "travel", handout_with("selfcheck/recorded.json", b"other last digits"))
    assert not is_up_to_date(course, "travel", handout_with("data/towns.csv", b"Hull"))
    assert not is_up_to_date(course, "travel", handout_with("selfcheck/checks/panel.py", b""))


def test_data_that_was_unpacked_in_the_course_changes_nothing(root, grader, tmp_path):
    course = Course.open(shutil.copytree(root, tmp_path / "course"))
    (course.release("travel") / "towns.csv").write_text(TOWNS)
    assert is_up_to_date(course, "travel", {"travel.ipynb": (root / HANDOUT).read_bytes()})
    assert handouts.download_name(course.release("travel")) == "travel.ipynb"


SECOND_NOTEBOOK = notebook_of([cell("b_answer", "b = 1", solution=True), assert_cell("b", "assert b == 1", 1)])
NEED_A_FOLDER = {
    "more than 1 MB": {"files": {"large.csv": "1" * MOST_CARRIED_BYTES}},
    "students edit towns.csv": {"settings": "c.Autograde.exclude_overwriting = {'travel': ['towns.csv']}"},
    "links to towns.csv": {"cells": [cell("see", "See [the towns](./towns.csv).", "markdown", locked=True)]},
    "several notebooks": {"files": {"more.ipynb": json.dumps(SECOND_NOTEBOOK)}},
}


@pytest.mark.slow
@pytest.mark.parametrize("reason", NEED_A_FOLDER)
def test_files_that_cannot_travel_in_the_cell_go_in_a_zip(tmp_path, reason):
    assert reason in release(travel_with_data(tmp_path, **NEED_A_FOLDER[reason]))
    folder = (tmp_path / HANDOUT).parent
    assert (folder / "towns.csv").read_text() == TOWNS
    assert all(name.startswith("selfcheck/") for name in carried(tmp_path / HANDOUT))
    assert handouts.download_name(folder) == "travel.zip"
    if reason == "several notebooks":
        said = after_folded_cell(tmp_path / HANDOUT, "to_miles = len\nselfcheck.summary()", tmp_path)
        assert "0 of 4 questions" in said and "Not counted here: `more.ipynb`" in said


def test_an_ordinary_nbgrader_assignment_gets_no_folded_cell(tmp_path):
    release(make_ordinary_course(tmp_path), "basics")
    assert sorted(path.name for path in tmp_path.glob("release/basics/*")) == ["basics.ipynb", "factor.txt"]
    assert "Run this cell first" not in (tmp_path / "release/basics/basics.ipynb").read_text()


@pytest.mark.slow
def test_nbgrader_validates_a_solved_handout(solved, tmp_path):
    nbformat.write(solved, tmp_path / "travel.ipynb")
    assert Validator().validate(str(tmp_path / "travel.ipynb")) == {}


def test_without_the_books_address_the_author_is_told_and_no_hint_has_a_dead_link(tmp_path):
    mistakes = travel_with_data(tmp_path) / "solutions/travel/mistakes.py"
    see = '"average_speed", see="book/speed.html#harmonic-mean"'
    mistakes.write_text(mistakes.read_text().replace('"average_speed"', see))
    assert "Set c.Lenses.book_url" in release(tmp_path)
    mistaken = "def average_speed(d, s): return s.mean()\nselfcheck.check('average_speed')"
    folder = (tmp_path / HANDOUT).parent
    assert "Read in the book: harmonic mean" in after_folded_cell(tmp_path / HANDOUT, mistaken, folder)
    (tmp_path / "_build/html").mkdir(parents=True)
    assert "Read: ../../_build/html/book/speed.html#" in after_folded_cell(tmp_path / HANDOUT, mistaken, folder)


# What a student meets


class Desk:
    """A real kernel, and the cells of the handout."""

    def __init__(self, handout):
        self.manager, self.client = start_new_kernel(startup_timeout=PATIENCE)
        self.cells = {cell.id: cell.source for cell in nbformat.read(handout, as_version=4).cells}

    def run(self, *cells, on_print=lambda: None):
        """The text that the last of these cells shows. Each is the id of one of the handout's, or code."""

        def keep(message):
            content = message["content"]
            shown.extend([content.get("text", ""), content.get("data", {}).get("text/plain", "")])
            shown.append("\n".join(content.get("traceback", [])))
            if "text" in content:
                on_print()

        for code in cells:
            shown = []
            code = self.cells.get(code, code)
            reply = self.client.execute_interactive(code, output_hook=keep, timeout=PATIENCE, stop_on_error=False)
            self.status = reply["content"]["status"]
        return "".join(shown).strip()


@pytest.fixture(scope="module")
def kernel(root):
    desk = Desk(root / HANDOUT)
    yield desk
    desk.client.stop_channels()
    desk.manager.shutdown_kernel()


@pytest.fixture
def desk(kernel, tmp_path):
    """With no variables, and in an empty folder."""
    kernel.run("%reset -f", f"__import__('os').chdir({str(tmp_path)!r})")
    return kernel


def test_after_a_restart_each_cell_says_what_to_run(desk):
    assert "passes" in desk.run(CELL_ID, "setup", RIGHT["to_miles_answer"], "to_miles")
    desk.manager.restart_kernel()
    desk.client.wait_for_ready(PATIENCE)
    assert desk.run("to_miles") == desk.run("summary") == "Run all the cells above first."
    assert desk.run("setup") == "Run the folded cell above first, then this one again."


def test_a_cell_that_was_not_run_is_told_from_a_question_that_was_not_answered(desk):
    said = desk.run(CELL_ID, "setup", "to_miles")
    assert "`to_miles` was not found" in said and "a restart forgets" in said
    assert "a restart forgets" in desk.run("round_trip")
    said = desk.run("to_miles_answer", "to_miles")
    assert "`to_miles` is not answered yet" in said and "restart" not in said
    assert "comes from a cell above, run that cell" in desk.run("def to_miles(d): return d / MILE", "to_miles")


def test_the_folded_cell_defines_nothing_that_grading_would_lack(desk):
    assert desk.run(CELL_ID, "%who_ls") == "['selfcheck']"


def test_running_the_folded_cell_again_does_no_harm(desk, tmp_path):
    assert "passes" in desk.run(CELL_ID, "setup", RIGHT["to_miles_answer"], CELL_ID, "to_miles")
    assert "`count` passed" in desk.run("count = 2", "count", "summary")
    assert [path.name for path in tmp_path.iterdir()] == ["towns.csv"]


def test_another_file_of_the_same_name_is_left_alone(desk, tmp_path):
    (tmp_path / "towns.csv").write_text("My own")
    (tmp_path / "travel-files-1/towns.csv").mkdir(parents=True)
    (tmp_path / "my_helper.py").write_text("mile = 1.6")
    assert "now works in the folder `travel-files-2`" in desk.run(CELL_ID)
    assert desk.run(CELL_ID, "towns", "import my_helper\ntowns, my_helper.mile") == "(['Leeds', 'York'], 1.6)"
    assert (tmp_path / "towns.csv").read_text() == "My own"
    assert not (tmp_path / "travel-files-2/travel-files-1").exists()


def test_a_folder_that_cannot_be_written_to_will_do(desk, tmp_path):
    # Real permissions would not hold a superuser back.
    desk.run("from unittest import mock\nmock.patch('pathlib.Path.mkdir', side_effect=PermissionError).start()")
    said = desk.run(CELL_ID)
    assert desk.run("mock.patch.stopall()", "towns", "len(towns)") == "2"
    assert "cannot be written to" in said and not any(tmp_path.iterdir())


def test_the_selfcheck_folder_of_an_older_handout_does_not_win(desk, tmp_path):
    (tmp_path / "selfcheck").mkdir()
    (tmp_path / "selfcheck/__init__.py").write_text("answered = check = summary = lambda *names: print('Stale')")
    forget = "import sys\ndel sys.modules['selfcheck']\nsys.path.insert(0, '.')"
    assert desk.run(CELL_ID, forget, "from selfcheck import *", "summary") == "Stale"
    assert "0 of 4 questions" in desk.run(CELL_ID, "setup", "summary")


@pytest.mark.parametrize(
    ("trouble", "sentence"),
    [
        (".dict(sys.modules, pytest=None)", "run `%pip install pytest` in a new cell"),
        (".dict(sys.modules, pytest=None, numpy=None)", "run `%pip install numpy pytest` in a new cell"),
        ("('numpy.__version__', '1.26.4')", "run `%pip install --upgrade numpy`"),
    ],
)
def test_what_is_missing_gets_one_sentence_and_ends_run_all(desk, trouble, sentence):
    desk.run(f"import sys\nfrom unittest import mock\nmock.patch{trouble}.start()")
    said, status = desk.run(CELL_ID), desk.status
    desk.run("mock.patch.stopall()")
    assert sentence in said and "\n" not in said and status == "error"
    assert "ready" in desk.run(CELL_ID)


def test_an_older_python_gets_one_sentence():
    with mock.patch("sys.version_info", (3, 10)), pytest.raises(ImportError, match="needs Python 3.11 or later"):
        startup._require_python()


def test_a_package_that_an_answer_lacks_is_named_as_pip_knows_it(desk):
    lacking = "def to_miles(d): raise ModuleNotFoundError(\"No module named '{}'\")"
    assert "`%pip install scikit-learn`" in desk.run(CELL_ID, "setup", lacking.format("sklearn"), "to_miles")
    assert "pip" not in desk.run(lacking.format("nunpy"), "to_miles")


LOOPS = {
    "plain": "while True: pass",
    "that catches errors": "while True:\n        try: sum(range(999))\n        except Exception: pass",
    "in a helper": "spin()\ndef spin():\n    while True: np.ones(3)",
}


@pytest.mark.parametrize("has_alarms", [True, False])  # Windows and browsers have none.
@pytest.mark.parametrize("loop", LOOPS)
def test_an_endless_loop_is_stopped(desk, loop, has_alarms):
    impatient = "from selfcheck.checks import selfcheck as inside, time_limit\ninside._facts()['seconds'] = 0.1"
    desk.run(CELL_ID, "setup", f"{impatient}\ntime_limit.HAS_ALARMS = {has_alarms}")
    said = desk.run(f"def to_miles(d):\n    {LOOPS[loop]}", "to_miles")
    assert said.count("stopped after 0.1 seconds") == 1 and desk.status == "ok"
    assert "passes" in desk.run("inside._facts()['seconds'] = 60", RIGHT["to_miles_answer"], "to_miles")


def test_a_call_that_only_explains_a_failure_gets_little_time(desk):
    spy = "from selfcheck.checks import selfcheck as inside\nwaits, real = set(), inside.call_within\n"
    spy += "inside.call_within = lambda seconds, *rest: waits.add(seconds) or real(seconds, *rest)"
    desk.run(CELL_ID, "setup", spy, "def travel_time(distances, speeds): return distances @ speeds**2", "travel_time")
    assert desk.run("waits == {1, 10}") == "True"


def test_the_self_check_waits_as_long_as_grading(root):
    facts = json.loads(carried(root / HANDOUT)["selfcheck/handout.json"])
    assert facts["seconds"] == Course.open(root).limits.cell_seconds


@pytest.mark.parametrize("call", ["lstsq(X, d)", "pinv(X)", "svd(X)"])
def test_infinity_does_not_hang_numpy(desk, call):
    answer = f"from numpy.linalg import *\ndef to_miles(d):\n    X = np.c_[d / 0, d, d**2]\n    return {call}"
    assert "look for a division by zero" in desk.run(CELL_ID, "setup", answer, "to_miles")


def test_an_interrupt_gets_one_sentence_and_ends_run_all(desk):
    desk.run(CELL_ID, "setup", "def to_miles(d):\n    print(end='.', flush=True)\n    while True: pass")
    said = desk.run("to_miles", on_print=desk.manager.interrupt_kernel)
    assert said.startswith(".You interrupted the self-check") and "\n" not in said and desk.status == "error"
    assert "passes" in desk.run(RIGHT["to_miles_answer"], "to_miles")


def test_the_summary_counts_assert_cells(desk):
    desk.run(CELL_ID, "setup", *(RIGHT[f"{name}_answer"] for name in ("travel_time", "average_speed", "to_miles")))
    said = desk.run("summary")
    assert "3 of 4 questions" in said and "`count` has a test cell that you have not run" in said
    assert "Tested only in grading: `count_again`" in said
    said = desk.run("count = 3", "count", "summary")
    assert "3 of 4 questions" in said and "✗ `count` failed" in said
    assert "4 of 4 questions" in desk.run("count = 2", "count", "summary")


def test_a_reason_of_several_lines_is_shown_as_lines(desk):
    said = desk.run(CELL_ID, "setup", "def to_miles(d): raise ValueError('one' + chr(10) + 'two')", "to_miles")
    assert re.search("→ Your code raised ValueError: one\n\N{EM SPACE}+two", said)


# How it is graded


def reworded(change):
    def damage(cells, at):
        cells[at].source = change(cells[at].source)

    return damage


def split(cells, at):
    top, _, bottom = cells[at].source.partition("\nselfcheck =")
    cells[at : at + 1] = [new_cell(top), new_cell(f"selfcheck ={bottom}")]


def merge_with_next(cells, at):
    cells[at + 1].source = f"{cells[at].source}\n\n{cells[at + 1].source}"
    del cells[at]


def from_older_release(text):
    return FoldedCell({"data/towns.csv": b"Hull" * 99}, "", ["numpy"]).text.replace("import selfcheck", "raise Older")


DAMAGE = {
    "left alone": lambda cells, at: None,
    "duplicated": lambda cells, at: cells.append(copy.deepcopy(cells[at])),
    "moved to the end": lambda cells, at: cells.append(cells.pop(at)),
    "without its metadata": lambda cells, at: cells[at].update(id="other", metadata={}),
    "turned into text": lambda cells, at: cells[at].update(cell_type="markdown"),
    "run": lambda cells, at: cells[at].update(outputs=[{"output_type": "stream", "name": "stdout", "text": "ready"}]),
    "without its label": reworded(lambda text: text.partition("\n")[2]),
    "cut short": reworded(lambda text: text[: len(text) // 2]),
    "with a broken line": reworded(lambda text: f"{text[:-5000]}\n{text[-5000:]}"),
    "with a loop typed in": reworded(lambda text: text.replace("import selfcheck", "while True: pass")),
    "saved on Windows": reworded(lambda text: text.replace("\n", "\r\n")),
    "from an older release": reworded(from_older_release),
    "split": split,
    "merged": merge_with_next,
}


def result_of(grader, notebook):
    return grader.grade("student", Submission({"travel.ipynb": json.dumps(notebook).encode()}))


@pytest.fixture(scope="module")
def as_in_version_0_1_0(root, grader):
    """The result of a handout from before there were folded cells or reminders."""
    notebook = with_model_answers(root / HANDOUT, grader.assignment.notebooks[0])
    del notebook.cells[[cell.id for cell in notebook.cells].index(CELL_ID)]
    for ours, theirs in zip(grader.assignment.notebooks[0].cells, notebook.cells, strict=True):
        theirs.source = ours.handout if "globals()" in theirs.source else theirs.source
    result = result_of(grader, notebook)
    assert (result.score, result.notes) == (8, ())
    return result


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_folded_cell_leaves_no_trace_in_a_result(grader, solved, as_in_version_0_1_0, damage):
    DAMAGE[damage](solved.cells, [cell.id for cell in solved.cells].index(CELL_ID))
    assert result_of(grader, solved) == as_in_version_0_1_0


def test_what_a_student_types_beside_our_lines_still_counts(grader, solved):
    cells = {cell.id: cell for cell in solved.cells}
    cells[CELL_ID].source = f"import math\n{cells[CELL_ID].source}\nMILE = math.sqrt(1.609344**2)"
    cells["to_miles_answer"].source = "def to_miles(d): return d / MILE"
    assert result_of(grader, solved).score == 8


def test_code_that_reads_the_notebooks_own_file_does_not_meet_the_cell(grader, solved):
    [answer] = [cell for cell in solved.cells if cell.id == "count_answer"]
    answer.source = "count = 2 + open('travel.ipynb').read().count('archive' + '=')"
    assert result_of(grader, solved).score == 8


def test_a_blank_handout_is_blank_and_no_output_holds_the_cell(root, solved, tmp_path):
    root = shutil.copytree(root, tmp_path / "course")
    hand_in(root, "blank", (root / HANDOUT).read_bytes())
    hand_in(root, "solved", solved)
    assert "is the blank handout" in grade(root, "travel")["blank"]["notes"][0]
    lenses(root, "export", "travel", "--allow-unmarked")
    outputs = [path for folder in ("feedback", "autograded", "reports") for path in (root / folder).rglob("*.*")]
    assert {path.suffix for path in outputs} >= {".html", ".ipynb"}
    archive = folded_cell(root / HANDOUT).source[-100:-50].encode()
    assert [path for path in outputs if any(text in path.read_bytes() for text in (archive, b"_unpack_"))] == []
