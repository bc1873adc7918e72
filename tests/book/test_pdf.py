"""`lenses book --pdf` on the whole book."""

import re
import unicodedata

import pytest
from pypdf import PdfReader
from support import lenses

pytestmark = pytest.mark.slow


def squeezed(text):
    """Without white space, and with ligatures such as "ﬃ" spelt out."""
    return re.sub(r"\s+", "", unicodedata.normalize("NFKC", text))


def test_pdf_has_true_page_numbers_and_solutions_at_the_back(site, monkeypatch):
    monkeypatch.setattr("autograder.site.build.build", lambda root: site)  # Other tests are reading this build.
    lenses(site.parents[1], "book", "--pdf")
    pdf = PdfReader(site.with_name("book.pdf"))
    pages = [squeezed(page.extract_text()) for page in pdf.pages]
    starts = {mark.title: pdf.get_destination_page_number(mark) for mark in pdf.outline if not isinstance(mark, list)}
    chapters = list(site.glob("book/*.html"))
    assert len(starts) == len(chapters) + 2
    assert list(starts)[-2:] == ["Hints", "Solutions"]

    contents = "".join(pages[: min(starts.values())])
    for title, index in starts.items():
        assert f"{squeezed(title)}{index + 1}" in contents
        assert squeezed(title) in pages[index]
    assert [number for number, text in enumerate(pages[1:], start=2) if str(number) not in text] == []
    assert re.findall(r".{0,20}(?:\\frac|\\top|\\\(|p\.undefined|Showthecode).{0,20}", "".join(pages)) == []

    problems = sum(path.read_text("utf-8").count('id="problem-') for path in chapters)
    solutions = "".join(pages[starts["Solutions"] :])
    assert len(re.findall(r"Problem\d+\..*?\(p\.\d+\)", solutions)) == problems > 0
    assert len(re.findall(r"Solution\(p\.\d+\)", "".join(pages[: starts["Hints"]]))) == problems
