"""A chapter as a notebook, and the mistakes that an author can make in writing a question."""

import sys

import nbformat
import pytest
from markdown_it import MarkdownIt
from sites import ADDRESS
from support import run

from autograder.model.folded_cell import folded_cells_in
from autograder.site import execution
from autograder.site.questions import QuestionError, read_answer, read_choices

pytestmark = pytest.mark.xdist_group("book")


@pytest.fixture
def cells(small_site):
    return nbformat.read(small_site / "book/short.ipynb", as_version=4).cells


def test_the_first_cell_of_a_chapter_unpacks_the_kit(cells, tmp_path):
    script = tmp_path / "chapter.py"
    script.write_text(f"{cells[1].source}\nfrom importlib.util import find_spec\nprint(find_spec('kit').origin)")
    assert run(tmp_path, sys.executable, script).stdout.strip().endswith("__init__.py")


def test_a_handouts_page_offers_the_notebook_and_leaves_out_its_folded_cell(small_site):
    page = (small_site / "book/assignments/travel.html").read_text("utf-8")
    assert 'href="travel.ipynb"' in page and "selfcheck" in page
    assert "_unpack_handout" not in page and "globals" not in page
    [cell] = folded_cells_in((small_site / "book/assignments/travel.ipynb").read_bytes())
    assert cell.book == ADDRESS


def test_problems_become_plain_markdown(cells):
    prose = cells[-1].source
    assert ":::" not in prose and ":tolerance:" not in prose and "||" not in prose
    for expected in [
        "### Problem 1. The slope $w_1$ (by hand)",
        "The answer: −0.5000",
        "- If you got −2.0000: You divided the run by the rise.",
        f"See [the figures]({ADDRESS}book/short.html#moving-parts)",
        "<details><summary>Solution</summary>\n\nA giraffe would say −0.5.\n\n```python",
        "### Problem 2. Shifting (proof)",
        "- (a) It doubles.\n- (b) It stays.",
        "- (b) **Right.** Both points move.",
    ]:
        assert expected in prose


def test_hidden_claim_explains_itself_when_the_reader_changes_a_number(cells, capsys):
    (claim,) = [cell.source for cell in cells if "slope < 0" in cell.source]
    exec(claim, {"slope": -1})
    assert capsys.readouterr().out == ""
    exec(claim, {"slope": 1})
    assert "written for other numbers" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("written", "value", "tolerance"),
    [("−1,250", -1250, 0), ("0.25", 0.25, 0.005), ("1/4", 0.25, 0), ("2e-3", 0.002, 0)],
)
def test_answer_without_a_tolerance_needs_every_decimal(written, value, tolerance):
    answer = read_answer(written, None, "")
    assert (answer.value, answer.tolerance) == pytest.approx((value, tolerance))


@pytest.mark.parametrize(
    ("written", "body", "cause"),
    [
        ("nan", "", "not a number"),
        ("1", "- 1.05: Too near.", "within the tolerance"),
        ("1", "- 2", "NUMBER: reply"),
        ("1", "Some prose.", "Expected a list"),
    ],
)
def test_badly_written_answer_is_explained(written, body, cause):
    with pytest.raises(QuestionError, match=cause):
        read_answer(written, "0.1", body)


@pytest.mark.parametrize(
    ("body", "cause"),
    [("- [ ] a || b", "exactly one"), ("- [x] a || b\n- [x] c || d", "exactly one"), ("- [x] a", "Write a choice")],
)
def test_badly_written_choices_are_explained(body, cause):
    with pytest.raises(QuestionError, match=cause):
        read_choices(body)


def test_a_computed_number_that_starts_a_line_does_not_start_a_list():
    filled = execution._fill("The rank is\n{{ rank }}. So it is singular.", ["1"])
    assert MarkdownIt().render(filled) == "<p>The rank is\n1. So it is singular.</p>\n"
