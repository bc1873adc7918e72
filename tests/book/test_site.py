"""What the built site holds, what it must not hold, and where its links lead."""

import ast
import functools
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from sites import ADDRESS

from autograder.course.course import Course
from autograder.model.folded_cell import folded_cells_in
from autograder.site.problems import KINDS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("book files")]

ROOT = Path(__file__).parents[2]


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@functools.cache
def ids_in(path):
    return {tag["id"] for tag in parsed(path).find_all(id=True)}


def resolves(page, link):
    parts = urlsplit(link)
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    return target.is_file() and (not parts.fragment or parts.fragment in ids_in(target))


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def squeezed(text):
    """Without white space, and as bytes, which are much quicker to search than text with mathematical signs in it."""
    return "".join(text.split()).encode()


def test_links_within_the_site_resolve(site, url):
    links = {tag["href"] for tag in parsed(site / url).select("a[href]") if not urlsplit(tag["href"]).scheme}
    assert links
    assert [link for link in links if not resolves(site / url, link)] == []


def test_hints_and_handouts_link_to_sections_that_exist(site, assignment):
    files = [*ROOT.glob(f"solutions/{assignment}/*.py"), *ROOT.glob(f"exercises/{assignment}/**/*.[ij][ps][yo]n*")]
    links = {link for path in files for link in re.findall(r"book/[\w/-]+\.html(?:#[\w-]+)?", path.read_text("utf-8"))}
    assert links
    assert [link for link in links if not resolves(site / "index.html", link)] == []


def test_chapter_has_a_figure_that_moves_and_worked_problems(site, chapter):
    article = parsed(site / "book" / f"{chapter}.html").article
    assert article.select_one(f'a[download][href="{chapter}.ipynb"]')
    assert all(len(picture["aria-label"]) > 30 for picture in article.select(".lens-figure .panels"))
    if article.select_one("h1 .section-number"):  # A page of the reference part may have code too.
        assert article.select_one(".lens-figure .readout")
        problems = article.select(".problem:has(.problem-hint):has(.problem-solution)")
        assert len(problems) == len(article.select(".problem")) >= 6
        assert {kind.text for kind in article.select(".problem-kind")} == set(KINDS.values())


def test_chapter_download_is_plain_markdown_and_runs_alone(site, run_download, chapter):
    notebook, _ = run_download(chapter)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.findall(r"(?m):::.*|^:\w+:.*|^\(\S+\)=|\{\{ .*|\{\w+\}`.*|```\{.*|\]\((?!http).*", prose) == []
    links = re.findall(rf"\]\({re.escape(ADDRESS)}(.*?)\)", prose)
    assert [link for link in links if not resolves(site / "index.html", link)] == []
    shown = "".join(
        out.get("data", {}).get("text/html", "") for cell in notebook.cells for out in cell.get("outputs", [])
    )
    assert shown.count("<figure") == len(parsed(site / "book" / f"{chapter}.html").select(".lens-figure"))


@pytest.fixture(scope="module")
def assignment_links(site):
    return {link["href"] for page in site.glob("book/*.html") for link in parsed(page).select(".assignment a")}


def test_assignment_is_linked_from_a_chapter_and_downloads_whole(site, assignment_links, assignment):
    assert f"assignments/{assignment}.html" in assignment_links
    page = site / "book" / "assignments" / f"{assignment}.html"
    (offer,) = parsed(page).select("a[download]")
    assert offer["href"] == f"{assignment}.ipynb"
    download = (page.parent / offer["href"]).read_bytes()
    [cell] = folded_cells_in(download)
    assert cell.book == ADDRESS
    assert b"_build/html" not in download
    assert unzipped(page.with_suffix(".zip")).keys() == {f"{assignment}.ipynb"}
    assert not re.search("_unpack_handout|in globals", parsed(page).get_text())


def is_program(path):
    """Whether a file of the site is a script or a style of the theme or of JupyterLite, rather than the course's."""
    return "_static" in path.parts or (path.parts[0] == "lite" and path.parts[1] != "files")


@pytest.fixture(scope="module")
def published(site):
    """All the text that a visitor can get at, without its white space. A text that is there twice is here once."""
    texts = set()
    for path in site.rglob("*.*"):
        if path.suffix == ".html":
            texts.add(parsed(path).get_text())
        elif path.suffix == ".zip":
            texts.update(unzipped(path).values())
        elif path.is_file() and not is_program(path.relative_to(site)):
            texts.add(path.read_text("utf-8", errors="replace"))
    for notebook in [text for text in texts if '"nbformat":' in text]:
        texts.add("".join(cell.source for cell in nbformat.reads(notebook, as_version=4).cells))
        for cell in folded_cells_in(notebook.encode()):
            texts.update(content.decode(errors="replace") for content in cell.files.values())
    return squeezed("".join(sorted(texts)))


def test_site_holds_no_solution_and_no_hidden_check(published, assignment):
    folder = ROOT / "solutions" / assignment
    secrets = []
    [source] = Course.open(ROOT).assignment(assignment).notebooks
    for cell in source.with_role("answer", "written"):
        if cell.kind == "markdown":
            secrets.append(max(cell.solution.splitlines(), key=len))
        else:
            # With the end of its docstring, since a one-line answer may well be a line that a chapter teaches.
            for lead, body in re.findall(r"(?s)(.{0,30})### BEGIN SOLUTION(.*?)### END SOLUTION", cell.solution):
                secrets.append(lead + body)
                assert squeezed(lead) in published, "the stub is published, so this search can find things"
    for path in folder.glob("*.py"):
        source = path.read_text("utf-8")
        lines = source.split("\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and is_hidden(node):
                secrets.append("".join(lines[node.lineno - 1 : node.end_lineno]))
    assert len(secrets) > 10
    assert [secret for secret in [*secrets, "BEGIN SOLUTION", "HIDDEN TESTS"] if squeezed(secret) in published] == []


def is_hidden(function):
    """Whether it is a known mistake, another right answer or a graded check, rather than a shared helper."""
    marks = " ".join(map(ast.unparse, function.decorator_list))
    return bool(marks) and "visible" not in marks and "fixture" not in marks
