"""`lenses book` as an instructor meets it, on a course with one short chapter."""

import base64
import os
import re
import shutil
import signal
import subprocess
import sys
import urllib.request
import zipfile

import nbformat
import psutil
import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sites import ADDRESS, SMALL
from support import BIN, lenses, run

from autograder.model.errors import LensesError
from autograder.site import execution
from autograder.site.build import build, build_pdf

pytestmark = pytest.mark.xdist_group("book")

CHAPTER = """\
---
file_format: mystnb
kernelspec: {{name: python3, display_name: Python 3}}
---
# Short

```{{code-cell}} ipython3
{code}
```
"""


def only_pages(course, index):
    """Cut the book down to a front page, so that it builds quickly."""
    (course / "book/short.md").write_text("# Short\n")
    (course / "book/index.md").write_text(index)
    shutil.rmtree(course / "exercises")


def test_numbers_and_tables_are_computed(small_site):
    chapter = (small_site / "book/short.html").read_text("utf-8")
    assert "The slope is −0.5, which rounds to 0." in chapter
    assert "<th>foodexp</th>" in chapter


def test_menu_gives_an_assignments_name_with_its_title(small_site):
    front = BeautifulSoup((small_site / "book/index.html").read_text("utf-8"), "html.parser")
    assert re.fullmatch(r".+ \(travel\)", front.select_one(".bd-docs-nav a[href$='travel.html']").text)


def test_false_claim_stops_the_build_and_leaves_the_last_site(course):
    last = course / "_build/html/index.html"
    last.parent.mkdir(parents=True)
    last.write_text("The last site")
    (course / "book/short.md").write_text(CHAPTER.format(code="assert 1 > 2"))
    with pytest.raises(LensesError, match=r"(?s)short\.md.*assert 1 > 2"):
        build(course)
    assert list(last.parent.iterdir()) == [last]
    assert last.read_text() == "The last site"


def test_warning_in_a_chapter_is_an_error(course):
    chapter = course / "book/short.md"
    chapter.write_text(CHAPTER.format(code="import warnings; warnings.warn('Take care')"))
    with pytest.raises(LensesError, match=r"(?s)short\.md.*Take care"):
        execution.run_all([chapter], course)


def test_faults_in_a_page_fail_every_build_and_not_only_the_first(course):
    only_pages(course, "# Welcome\n\n[Gone](#nowhere)\n\n:::{answer} seven\n:::\n")
    for _ in range(2):
        with pytest.raises(LensesError, match=r"(?s)index.md:\d.*'seven' is not a number.*index.md.*nowhere"):
            build(course)


def test_page_cannot_link_to_a_solution(course):
    only_pages(course, "# Welcome\n\n[Answers](../solutions/travel/right_answers.py)\n")
    with pytest.raises(LensesError, match=r"book/index uses .*right_answers\.py\. Remove that link"):
        build(course)
    assert not (course / "_build/html").exists()


def test_solved_handout_stops_the_build(course):
    shutil.copy(course / "solutions/travel/travel.ipynb", course / "exercises/travel")
    assert "`lenses release travel`" in lenses(course, "book", ok=False).stderr
    assert not (course / "_build/html").exists()


def test_handouts_come_and_go_in_a_course_made_by_version_0_1_0(small_site, course, capsys):
    shutil.copy(SMALL / "_config-0.1.0.yml", course / "_config.yml")
    (course / "book/bookbuild").mkdir()
    (course / "book/bookbuild/__init__.py").write_text("raise SystemExit('The copy in the course was run.')")
    shutil.copytree(small_site, course / "_build/html")
    assert (small_site / "book/assignments/travel.zip").is_file()
    shutil.rmtree(course / "solutions/travel")

    handout = course / "exercises" / "week 9"
    handout.mkdir()
    picture = (course / "book/_static/lenses.svg").read_bytes()
    (handout / "saved.svg").write_bytes(picture)
    text = "### No title\n[Read](../../_build/html/book/short.html) ![a](saved.svg) ![b](attachment:pasted.svg)"
    pasted = {"pasted.svg": {"image/svg+xml": base64.b64encode(picture).decode()}}
    cells = [new_markdown_cell(text, attachments=pasted), new_code_cell("raise NotImplementedError()")]
    nbformat.write(new_notebook(cells=cells), handout / "problems.ipynb")

    site = build(course)
    assert "travel is left out of the site" in capsys.readouterr().err
    assert sorted(path.name for path in site.glob("book/assignments/*")) == ["week 9.html", "week 9.zip"]
    assert "travel" not in (site / "_static/sections.js").read_text("utf-8")
    chapter = (site / "book/short.html").read_text("utf-8")
    assert "assignments/week%209.html" in chapter and "assignments/travel" not in chapter
    assert 'id="problem-2"' in chapter
    page = (site / "book/assignments/week 9.html").read_text("utf-8")
    assert 'href="../../book/short.html"' in page
    assert page.count(f'src="data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"') == 2
    with zipfile.ZipFile(site / "book/assignments/week 9.zip") as archive:
        assert archive.namelist() == ["problems.ipynb", "saved.svg"]
        assert f"{ADDRESS}book/short.html" in archive.read("problems.ipynb").decode()


@pytest.mark.slow
def test_serve_builds_and_listens_on_this_machine_alone(course):
    only_pages(course, "# Welcome\n")
    with subprocess.Popen(
        [BIN / "lenses", "book", "--serve"],
        cwd=course,
        stdout=subprocess.PIPE,
        text=True,
        # A test run in the background inherits a deaf ear for Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<h1>Welcome" in direct.open(address + "book/index.html").read()
            assert {socket.laddr.ip for socket in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def test_pages_workflow_installs_in_a_new_course(tmp_path):
    course, target = tmp_path / "course", tmp_path / "installed"
    lenses(tmp_path, "init", course)
    workflow = yaml.safe_load((course / ".github/workflows/pages.yml").read_text())
    (step,) = [step["run"] for step in workflow["jobs"]["build"]["steps"] if "pip install" in step.get("run", "")]
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_COMPILE": "0", "PIP_TARGET": str(target)}
    run(course, "bash", "-ec", step, env=offline)

    assert "Provides-Extra: book" in next(target.glob("*.dist-info/METADATA")).read_text("utf-8")
    assert os.access(target / "bin/lenses", os.X_OK)
    assert (target / "autograder/site/static/search.js").is_file()
    assert not list(target.rglob("*.ipynb"))

    (wheel,) = course.glob(".github/lenses/*.whl")
    content = wheel.read_bytes()
    wheel.rename(wheel.with_name("three_lenses-0.0.1-py3-none-any.whl"))
    lenses(course, "book", "--workflow")
    assert [path.read_bytes() for path in course.glob(".github/lenses/*.whl")] == [content]


def test_folder_without_a_book_is_explained(tmp_path):
    with pytest.raises(LensesError, match="no _config.yml.*lenses init"):
        build(tmp_path)


@pytest.mark.parametrize(("module", "command", "extra"), [("jupyter_book", build, "book"), ("pypdf", build_pdf, "pdf")])
def test_missing_extra_is_explained(tmp_path, monkeypatch, module, command, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(LensesError, match=rf"pip install .*{extra}\]"):
        command(tmp_path)
