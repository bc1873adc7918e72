"""Telling this assignment's work from older, blank and foreign notebooks, and what a handout holds."""

import codecs
import json

import pytest
from homework import Homework, question
from lms.samples import write
from ordinary import cell, notebook_of
from support import grade, lenses, make_course, new_cell

from autograder.authoring.mutants import read_labels
from autograder.course.course import Course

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


@pytest.mark.parametrize(
    ("added", "kind", "contents"),
    [
        ("NAME = 'generated-01'", "code", "blank"),
        ("from google.colab import drive\ndrive.mount('/content/drive')", "code", "blank"),
        ("Student number 0001, group B", "markdown", "blank"),
        ("amps = 0.3", "code", "work"),
        ("The current is the voltage divided by the resistance, " * 2, "markdown", "work"),
    ],
)
@pytest.mark.parametrize("keep_metadata", [True, False])
def test_a_handout_is_blank_until_it_holds_an_answer(tmp_path, added, kind, contents, keep_metadata):
    course = Homework(tmp_path, question("q", "amps = 0.3", "assert amps == 0.3"))
    cells = [*course.solved(q_answer="# YOUR CODE HERE\nraise NotImplementedError()"), new_cell(added, kind)]
    assert course.result(cells if keep_metadata else [item | {"metadata": {}} for item in cells]).contents == contents


def test_the_pictures_of_a_model_answer_are_not_handed_out(tmp_path):
    pasted = {name: {"image/png": data} for name, data in [("ask.png", "QUFB"), ("proof.png", "U0VDUkVU")]}
    text = "![](attachment:ask.png)\n### BEGIN SOLUTION\n![](attachment:proof.png) ![](sketch.png)\n### END SOLUTION"
    why = cell("why", text, "markdown", 1, grade=True, solution=True) | {"attachments": pasted}
    prompt = new_cell("Explain ![](circuit.png).", "markdown") | {"id": "prompt"}
    Homework(tmp_path, [prompt, why], files={"sketch.png": "", "circuit.png": ""})
    lenses(tmp_path, "release", "hw")
    assert sorted(path.name for path in (tmp_path / "release/hw").iterdir()) == ["circuit.png", "hw.ipynb"]
    assert list(json.loads((tmp_path / "release/hw/hw.ipynb").read_text())["cells"][1]["attachments"]) == ["ask.png"]


@pytest.mark.parametrize(
    ("text", "handed_out"),
    [
        ("plt.savefig('mine.pdf'); open('faces/list.csv')", []),
        ("# Read week%201.pdf first.", ["week 1.pdf"]),
        ("glob('*.pdf')", ["week 1.pdf"]),
        ("os.listdir('faces')", ["faces/1.jpg"]),
        ("imread(f'faces/{name}')", ["faces/1.jpg"]),
        ("imread('%s/%d.jpg' % place)", ["faces/1.jpg"]),
    ],
)
def test_a_scan_that_the_notebook_has_no_use_for_is_not_handed_out(tmp_path, text, handed_out):
    Homework(tmp_path, question("q", text, "assert True"))
    header = {"header.ipynb": '{"source": "![](logo.png)"}'}
    write(tmp_path / "source", header | {f"hw/{name}": "" for name in ("week 1.pdf", "faces/1.jpg", "logo.png")})
    assert set(Course.open(tmp_path).assignment("hw").files) == {"logo.png", *handed_out}


def test_pictures_that_a_data_file_lists_are_handed_out_and_a_refusal_names_the_others(tmp_path):
    answer = "names = open('labels.csv').read().split() + ['dog.' + 'png']\nfound = [open(name) for name in names]"
    files = {"labels.csv": "set/cat.png", "dog.png": ""}
    Homework(tmp_path, question("q", answer, "assert found"), files=files)
    write(tmp_path / "source/hw", {"set/cat.png": ""})
    assert set(Course.open(tmp_path).assignment("hw").files) == {"labels.csv", "set/cat.png"}
    assert "Not handed out: dog.png" in lenses(tmp_path, "release", "hw", ok=False).stderr


@pytest.mark.parametrize("archive", ["all.zip", "all.tar.gz"])
def test_a_source_at_the_end_of_a_long_archive_is_not_handed_out(tmp_path, archive):
    Homework(tmp_path, question("q", "x = 1", "assert x"))
    write(tmp_path / "source/hw" / archive, {f"{n}.csv": "" for n in range(300)} | {"hw.md": "### BEGIN SOLUTION"})
    assert not Course.open(tmp_path).assignment("hw").files


def test_an_authors_files_may_start_with_a_byte_order_mark(tmp_path):
    course = Course.open(make_course(tmp_path))
    digest = course.assignment("travel").digest
    labels = course.source("travel") / "equivalent_mutants.txt"
    labels.write_text("f: 1 -> 2  # the same")
    for path in course.source("travel").glob("*.*"):
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())
    assert course.assignment("travel").digest == digest
    assert read_labels(labels) == {"f: 1 -> 2"}


def test_folders_of_sections_are_not_taken_for_students(tmp_path):
    course = Homework(tmp_path / "course", question("q", "n = 7", "assert n == 7"))
    for path in ("monday/s1", "monday/s2", "friday/s3", "friday/s4"):
        (tmp_path / "download" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "download" / f"{path}.ipynb").write_text(json.dumps(notebook_of(course.solved())))
    assert "one folder at a time" in lenses(course.root, "grade", "hw", tmp_path / "download", ok=False).stderr
    assert list(grade(course.root, "hw", tmp_path / "download" / "monday")) == ["s1", "s2"]


def test_one_unsound_assignment_does_not_hold_up_the_release_of_another(tmp_path):
    Homework(tmp_path, question("q", "n = 7", "assert n == 7"))
    (tmp_path / "source" / "a").mkdir()
    (tmp_path / "source/a/a.ipynb").write_text(json.dumps(notebook_of(question("q", "n = 6", "assert n == 7"))))
    assert "a was not released" in lenses(tmp_path, "release", ok=False).stderr
    assert [path.name for path in (tmp_path / "release").iterdir()] == ["hw"]
