"""`lenses book` as an instructor meets it, on a course with one short chapter."""

import base64
import shutil
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.model.errors import LensesError
from autograder.site.build import build

pytestmark = pytest.mark.xdist_group("book")

ROOT = Path(__file__).parents[2]
CHAPTER = """\
---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---
# Short

```{code-cell} ipython3
value = -1234.5
CLAIM
```

The value is {{ value:,.1f }}. LINK
"""


@pytest.fixture
def course(tmp_path):
    root = tmp_path / "Course Ä"
    shutil.copytree(ROOT / "book", root / "book", ignore=shutil.ignore_patterns("assignments"))
    for page in root.glob("book/*.md"):
        page.unlink()
    shutil.copy(ROOT / "_config.yml", root)
    (root / "_toc.yml").write_text("format: jb-book\nroot: book/index\nchapters:\n- file: book/short\n")
    (root / "book/index.md").write_text("# Welcome\n")
    write_chapter(root)
    return root


def write_chapter(root, claim="", link=""):
    (root / "book/short.md").write_text(CHAPTER.replace("CLAIM", claim).replace("LINK", link))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [("assert value > 0", "assert value > 0"), ("import numpy; numpy.log(value)", "invalid value encountered")],
)
def test_false_claim_or_warning_stops_the_build_and_is_named(course, claim, cause):
    write_chapter(course, claim=claim)
    with pytest.raises(LensesError, match=rf"(?s)short\.md.*{cause}"):
        build(course)


def test_broken_link_fails_every_build_and_not_only_the_first(course):
    write_chapter(course, link="[Gone](#nowhere)")
    for _ in range(2):
        with pytest.raises(LensesError, match="short.md.*nowhere"):
            build(course)


def test_new_handout_is_published_and_a_withdrawn_one_is_not(course):
    handout = course / "exercises" / "week 9"
    handout.mkdir(parents=True)
    picture = (course / "book/_static/lenses.svg").read_bytes()
    (handout / "saved.svg").write_bytes(picture)
    text = "### No title\n[Read](../../_build/html/book/short.html) ![a](saved.svg) ![b](attachment:pasted.svg)"
    pasted = {"pasted.svg": {"image/svg+xml": base64.b64encode(picture).decode()}}
    cells = [new_markdown_cell(text, attachments=pasted), new_code_cell("raise NotImplementedError()")]
    nbformat.write(new_notebook(cells=cells), handout / "problems.ipynb")
    (course / "nbgrader_config.py").write_text("c.Lenses.book_url = 'https://example.org/mine'\n")

    site = build(course)
    chapter = (site / "book/short.html").read_text("utf-8")
    assert "The value is −1,234.5." in chapter
    assert "assignments/week%209.html" in chapter
    page = (site / "book/assignments/week 9.html").read_text("utf-8")
    assert 'href="../../book/short.html"' in page
    assert page.count(f'src="data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"') == 2
    with zipfile.ZipFile(site / "book/assignments/week 9.zip") as archive:
        assert archive.namelist() == ["problems.ipynb", "saved.svg"]
        assert b"https://example.org/mine/book/short.html" in archive.read("problems.ipynb")

    shutil.rmtree(handout)
    build(course)
    assert list(site.glob("book/assignments/*")) == []
    assert "week%209" not in (site / "book/short.html").read_text("utf-8")


def test_folder_without_a_book_is_explained(tmp_path):
    with pytest.raises(LensesError, match="no _config.yml.*lenses init"):
        build(tmp_path)


def test_missing_extra_is_explained(course, monkeypatch):
    monkeypatch.setitem(sys.modules, "jupyter_book", None)
    with pytest.raises(LensesError, match=r"\[book\]"):
        build(course)
