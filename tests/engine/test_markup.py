"""Markdown, maths and code as the feedback shows them, and what they may cost."""

import html
import random
import re
import sys

import pytest

from autograder.reports import markup
from autograder.reports.effort import MOST_FOR_A_SUBMISSION, MOST_FOR_A_TEXT
from autograder.reports.highlighting import highlighted
from autograder.reports.markup import PageMarkup

PICTURE = "data:image/png;base64," + "A" * 100_000
# Repeated, each of these makes some Markdown or TeX parser slow, or its output huge.
AWKWARD = [
    *(
        "$$a\n\n",
        "$$a\n",
        "$1",
        "$a$",
        "\\$",
        "$",
        "[",
        "[a](",
        "![",
        "[a]: ",
        "[a]",
        "*a _b",
        "`",
        "``a`",
        "<a ",
        "<!--",
    ),
    *(
        "> ",
        "- ",
        "1. a\n",
        "|a",
        "|-",
        "\n",
        "a\n",
        " ",
        "<div>",
        "\\begin{a}",
        "\\begin{a}\n\n",
        "\\end{a}",
        "&#",
        "{",
    ),
]


def rendered(text, files=None):
    return str(PageMarkup(files or {}).cell(text, by_student=True))


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("between $1,737 and $26,035", 0),
        ("from $5 to $10, where $x$ is the price", 1),
        ("$5-$10 each", 0),
        ("$2x$ and $ y $ and $3$", 3),
        ("`$x$` and \\$y\\$", 0),
        ("so $$a = b$$ holds", 1),
        ("$$\na\n- b\n$$", 1),
        ("\\begin{equation}\na\n- b\n\\end{equation}", 1),
    ],
)
def test_maths_is_told_from_money_and_code(text, formulas):
    page = rendered(text)
    assert page.count("<math") == formulas
    assert "<li>" not in page


@pytest.mark.parametrize("around", ["{}", "$${}$$", "$$\n{}\n$$", "So we have\n{}\nas claimed.", "- a point\n\n  {}"])
def test_aligned_equations_keep_their_rows_and_their_box(around):
    page = rendered(around.format(r"\begin{aligned} a &= b \\ &= \boxed{c} \end{aligned}"))
    assert page.count("<mtr>") == 2
    assert '<menclose notation="box">' in page


def test_pictures_are_put_into_the_page_and_cost_nothing():
    page = rendered(f"**Two** ![a]({PICTURE}) ![b]({PICTURE}) ![c](./my%20plot.png)", {"my plot.png": b"abc"})
    assert page.count(f'src="{PICTURE}"') == 2
    assert 'src="data:image/png;base64,YWJj"' in page and "<strong>" in page


def test_text_past_the_allowance_is_shown_as_it_was_typed():
    page, text = PageMarkup({}), "**<b>** " * 1000
    cells = [page.cell(text, by_student=True) for _ in range(20)]
    assert sum("<strong>" in cell for cell in cells) == MOST_FOR_A_SUBMISSION // len(text)
    assert html.escape(text) in cells[-1]
    assert "<strong>" in page.cell(text, by_student=False)
    assert PICTURE in page.cell(f"{text} ![a]({PICTURE})", by_student=True)


@pytest.mark.parametrize(
    "text",
    [
        "|a" * 2000 + "\n" + "|-" * 2000 + "\n" + "a\n" * 5000,
        "[a]: http://" + "x" * 9000 + "\n\n" + "[a] " * 2500,
        r"$\def\a{\a\a}\a$",
        r"$\newcommand{\a}{\a\a}\a$",
        "$" + r"\sideset{_a}{^b}{" * 12 + "x" + "}" * 12 + "$",
    ],
    ids=["table", "link", "def", "newcommand", "sideset"],
)
def test_a_short_text_cannot_make_a_huge_page(text):
    assert len(rendered(text)) < 2 * len(text) + 100


def test_one_picture_used_very_often_is_bounded(monkeypatch):
    monkeypatch.setattr(markup, "MOST_PICTURE_BYTES", 100_000)
    assert len(rendered("![](a.png)" * 1000, {"a.png": bytes(10_000)})) < 200_000


def calls_to_render(text):
    """A measure of work that does not depend on the clock."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        rendered(text)
    finally:
        sys.setprofile(None)
    return calls


def test_no_text_costs_more_than_a_bounded_amount_of_work():
    rng = random.Random(0)
    mixtures = ["".join(rng.choices(AWKWARD, k=rng.randint(1, 3))) for _ in range(10)]
    for piece in ["$$a\n\n", "$$a\n- ", *mixtures]:
        assert calls_to_render(piece * MOST_FOR_A_TEXT * 2) < 1000, piece
        short, long = (calls_to_render(piece * (size // len(piece))) for size in (300, 1200))
        assert long < 8 * short, piece  # quadratic work would be 16 times as much


def test_colouring_changes_no_character_of_the_code():
    rng = random.Random(0)
    pieces = ["'", '"', '"""', "'''", "\\", "#", "\n", " if ", "1.5e3", "<b>", "&lt;", "x1"]
    for _ in range(300):
        code = "".join(rng.choices(pieces, k=12))
        bare = re.sub(r'<span class="\w+">|</span>', "", str(highlighted(code)))
        assert "<" not in bare and html.unescape(bare) == code
    kinds = re.findall(r'class="(\w+)"', highlighted('if x1 > 2: "a # b" # c\n"""d\ne"""'))
    assert kinds == ["keyword", "literal", "string", "comment", "string"]
