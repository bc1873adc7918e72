"""Canvas shows a returned file under the name of the attachment whose id it carries, so it must open under that."""

import io
import json
import tarfile
import zipfile

import nbformat
import pytest
from lms.kit import collect, exported
from lms.samples import write

from autograder.lms.exporting.feedback_zip import feedback_as
from autograder.reports.markup import PageMarkup

PAGE = "<!DOCTYPE html><html><head><style>body { color: red }</style></head><body><p>Zoë: 7 of 10</p></body></html>"


def from_notebook(content):
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    shown = notebook.cells[0].outputs[0].data
    assert "color: red" not in shown["text/html"] and shown["text/plain"] == "Zoë: 7 of 10\n"
    return shown["text/html"]


def from_zip(content):
    return zipfile.ZipFile(io.BytesIO(content)).read("feedback.html").decode()


def from_tar(mode):
    def read(content):
        with tarfile.open(fileobj=io.BytesIO(content), mode=mode) as archive:
            return archive.extractfile("feedback.html").read().decode()

    return read


def hand_in(course, source, uploads):
    collect(course, "price", write(source, uploads))
    for student in course.students("price"):
        write(course.feedback(student, "price"), {"price.html": PAGE})


def returned(course):
    with zipfile.ZipFile(course.root / "reports" / "price-feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("attachment", "read"),
    [
        ("Price-1.IPYNB", from_notebook),
        ("price.ipynb.zip", from_zip),
        ("work.tar", from_tar("r:")),
        ("work.tar-1.gz", from_tar("r:gz")),
        ("work.tbz", from_tar("r:bz2")),
        ("price.ipynb.txt", bytes.decode),
        ("price.html", bytes.decode),
    ],
)
def test_feedback_opens_under_the_name_that_canvas_gives_it(course, tmp_path, attachment, read):
    hand_in(course, tmp_path / "in.zip", {"a_1_2_notes.pdf": "", f"a_1_3_{attachment}": ""})
    exported(course)
    ((name, content),) = returned(course).items()
    assert name == f"a_1_3_{attachment}" and "Zoë: 7 of 10" in read(content)


def test_feedback_that_would_not_open_is_left_out_and_listed(course, tmp_path):
    hand_in(course, tmp_path / "in.zip", {"a_1_2_price.ipynb": "", "b_3_4_price.pdf": ""})
    assert "b_3: Canvas would call their feedback price.pdf" in exported(course)
    assert list(returned(course)) == ["a_1_2_price.ipynb"]


def test_an_origin_from_the_first_release_has_no_attachment_and_needs_none(course, tmp_path):
    hand_in(course, tmp_path / "in.zip", {"a_1_2_price.ipynb": "", "a_1_3_notes.pdf": ""})
    path = course.state / "origins" / "price" / "a_1.json"
    origin = json.loads(path.read_text())
    del origin["attachment"]
    path.write_text(json.dumps(origin))
    exported(course)
    assert "7 of 10" in from_notebook(returned(course)["a_1_2_price.ipynb"])


def test_maths_goes_back_to_tex_where_mathml_would_be_flattened():
    page = PageMarkup({}).cell('Since $x^2 < "y"$, it costs $1 or $2.', by_student=True).encode()
    assert feedback_as("a.txt", page) == b'Since $x^2 < "y"$, it costs $1 or $2.\n'
    shown = json.loads(feedback_as("a.ipynb", page))["cells"][0]["outputs"][0]["data"]["text/html"]
    assert 'mathjax_process">$x^2 &lt; "y"$</span>' in shown and "<math" not in shown


def test_links_that_students_cannot_follow_are_pointed_out(course, tmp_path):
    hand_in(course, tmp_path / "in.zip", {"a_1_3_price.ipynb": ""})
    assert "book_url" not in exported(course)
    page = course.feedback(course.students("price")[0], "price") / "price.html"
    page.write_text(f'<a href="{course.book_link("book/model.html", page)}">Read</a>')
    assert "Set c.Lenses.book_url" in exported(course)
