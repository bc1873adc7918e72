"""The notebooks that open in the browser, in Chromium. Requests for Pyodide's host are answered from a folder."""

import re
import shutil
from contextlib import ExitStack

import nbformat
import pytest
import wasm
import yaml
from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_VERSION
from playwright.sync_api import expect
from sites import PATIENCE, PHONE
from support import RIGHT, grade, hand_in, lenses

from autograder.authoring.generated import as_answer
from autograder.course.course import Course
from autograder.model.code import asked_names
from autograder.model.errors import LensesError
from autograder.site.browser.notebooks import imported_by
from autograder.site.browser.runtime import copy_runtime
from autograder.site.build import build
from autograder.site.local_server import serving

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("book")]

SECONDS_TO_SAVE = 60  # Enough on a busy machine, and well short of Jupyter's own two minutes.
# One test cuts Pyodide's host off. Others end a kernel, and Jupyter then reports each request that was still waiting.
EXPECTED_ERRORS = (PYODIDE_CDN_URL, "Canceled future for")
NOTEBOOK = "jupyterapp.shell.currentWidget"
SOURCES = f"{NOTEBOOK}.model.toJSON().cells.map(cell => cell.source)"
STORED = f"jupyterapp.serviceManager.contents.get({NOTEBOOK}.context.path, {{content: true}})"
SLOW_SAVES_TOGETHER = """async () => {
    const { contents } = jupyterapp.serviceManager;
    const { context } = jupyterapp.shell.currentWidget;
    const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
    const store = contents.save.bind(contents);
    contents.save = (...what) => pause(1000).then(() => store(...what)).finally(() => pause(1000));
    const first = context.save();
    const second = pause(1500).then(() => context.save());
    // Cancelling the dialog about a changed file makes that save fail.
    const watch = setInterval(() => document.querySelector(".jp-Dialog .jp-mod-reject")?.click(), 100);
    await Promise.all([first, second]).finally(() => clearInterval(watch));
}"""


@pytest.fixture
def reader(browser):
    """Opens a site in a subfolder of a server, in a browser that has never been there.

    The test fails on a script error, or on a request to any host but the site and, if `with_cdn`, Pyodide's.
    """
    faults = []

    def from_folder(route):
        route.fulfill(path=wasm.distribution() / route.request.url.rpartition("/")[2])

    with ExitStack() as stack:

        def visit(site, with_cdn=True):
            server = stack.enter_context(serving(site.parent))
            allowed = (server, "blob:", f"{PYODIDE_CDN_URL}/") if with_cdn else (server, "blob:")

            def note_if_outside(request):
                if not request.url.startswith(allowed):
                    faults.append(request.url)

            def note_script_error(failure):
                if not any(expected in str(failure.error) for expected in EXPECTED_ERRORS):
                    faults.append(str(failure.error))

            context = browser.new_context(base_url=f"{server}{site.name}/", viewport={"width": 1280, "height": 900})
            stack.callback(context.close)
            context.set_default_timeout(PATIENCE)
            context.route(f"{PYODIDE_CDN_URL}/*", from_folder)
            context.on("request", note_if_outside)
            context.on("weberror", note_script_error)
            return context.new_page()

        yield visit
    assert faults == []


def press(page, name):
    page.locator("#bar").get_by_role("button", name=name).click()


def open_notebook(page):
    page.get_by_role("link", name="Open in your browser").click()
    page.locator("#bar").wait_for()


def place_of(page, text):
    """The position of the first cell that holds some text."""
    return next(place for place, source in enumerate(page.evaluate(SOURCES)) if text in source)


def cell_with(page, text):
    return page.locator(".jp-Notebook .jp-Cell").nth(place_of(page, text))


def write(page, instead_of, text):
    """Type over the first cell that holds some text."""
    cell = cell_with(page, instead_of)
    cell.scroll_into_view_if_needed()  # Jupyter gives a cell its editor only when it comes into view.
    cell.locator(".cm-content").click()
    expect(cell.locator(".cm-content")).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    page.wait_for_function(f"text => {SOURCES}.includes(text)", arg=text)


def add_cell(page, after, text):
    """Not by Jupyter's keys, which move the focus a moment after they are pressed, and so race with typing."""
    insert = f"([place, cell]) => void {NOTEBOOK}.model.sharedModel.insertCell(place, cell)"
    page.evaluate(insert, [place_of(page, after) + 1, {"cell_type": "code", "source": text}])


def wait_for_output(page, text):
    page.locator(".jp-OutputArea-output", has_text=text).first.wait_for(state="attached")


def wait_until_saved(page, text):
    """Nothing here asks for a save. The page has to do it unasked."""
    for _ in range(SECONDS_TO_SAVE):
        if any(text in "".join(cell["source"]) for cell in page.evaluate(STORED)["content"]["cells"]):
            return
        page.wait_for_timeout(1000)
    pytest.fail("The work was not saved.")


def reload(page):
    page.reload()
    page.locator("#bar").wait_for()


def test_from_a_chapter_to_a_named_mistake_and_full_marks(reader, site, tmp_path):
    root = site.parents[1]
    price = Course.open(root).assignment("price")
    cells = price.notebooks[0].with_role("answer")
    mistake = price.mistakes.items[0]
    [first] = [cell for cell in cells if mistake.question in asked_names(cell.handout)]
    wrong = as_answer(price.mistakes, mistake.name, mistake.question, first.handout)
    chapter = next(path for path in root.glob("book/*.md") if "{assignment} price" in path.read_text("utf-8"))
    page = reader(site)
    page.goto(f"book/{chapter.stem}.html")
    page.locator(".assignment a[href$='price.html']").click()
    open_notebook(page)
    expect(page.locator("#bar")).to_contain_text(re.compile("this browser only.*hand in.*never ends", re.DOTALL))

    write(page, first.handout, wrong)
    press(page, "Run all")
    wait_for_output(page, "questions pass")
    verdict = cell_with(page, f'check("{mistake.question}")')
    verdict.scroll_into_view_if_needed()
    expect(verdict).to_contain_text(f"Likely mistake: {mistake.docstring.replace('`', '')}")
    with page.expect_popup() as opened:
        verdict.get_by_role("link").click()
    opened.value.wait_for_url(mistake.see)
    opened.value.close()

    for cell in cells:
        write(page, wrong if cell is first else cell.handout, cell.solution)
    answers = [cell.solution for cell in cells]
    press(page, "Run all")
    wait_for_output(page, re.compile(r"(\d+) of \1 questions pass"))

    wait_until_saved(page, answers[-1])
    reload(page)
    assert set(answers) <= set(page.evaluate(SOURCES))
    with page.expect_download() as download:
        press(page, "Download price.ipynb")
    assert download.value.suggested_filename == "price.ipynb"

    course = shutil.copytree(root, tmp_path / "course", ignore=shutil.ignore_patterns("_build", "book"))
    hand_in(course, "ada", download.value.path().read_bytes(), "price.ipynb", "price")
    record = grade(course, "price")["ada"]
    assert record["score"] == record["max_score"] > 0
    assert record["notes"] == []


def test_chapter_runs_on_the_sites_own_python_and_escapes_an_endless_loop(reader, course):
    settings = yaml.safe_load((course / "_config.yml").read_text())
    settings["sphinx"]["config"]["lenses_pyodide"] = str(wasm.distribution())
    (course / "_config.yml").write_text(yaml.safe_dump(settings))
    (course / "book/short.md").write_text(
        "---\nfile_format: mystnb\nkernelspec: {name: python3, display_name: Python 3}\n---\n"
        "(moving-parts)=\n# Short\n\nSee [the top](#moving-parts).\n\n"
        "```{code-cell} ipython3\nfrom kit import load\n\nprint(len(load('engel')['income']), 'households')\n```\n"
    )
    page = reader(build(course), with_cdn=False)
    page.goto("book/short.html")
    open_notebook(page)
    expect(page.get_by_text("the one to hand in")).to_be_hidden()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="the top").click()
    opened.value.wait_for_url("book/short.html#moving-parts")
    opened.value.close()

    add_cell(page, "households", "print('looping', flush=True)\nwhile True: pass")
    press(page, "Run all")
    wait_for_output(page, "235 households")
    wait_for_output(page, "looping")
    press(page, "Restart Python")
    write(page, "while True", "print('free', 'again')")
    press(page, "Run all")
    wait_for_output(page, "free again")
    expect(page.locator("#bar").get_by_role("status")).to_have_text("Python is ready.")


def test_student_is_told_of_a_new_edition_and_keeps_their_work(reader, small_site, course):
    site = shutil.copytree(small_site, course / "_build/html")
    page = reader(site)
    # Python plays no part in this, and the page should say that it is missing.
    page.context.route(f"{PYODIDE_CDN_URL}/*", lambda route: route.abort())
    page.goto("book/assignments/travel.html")
    open_notebook(page)
    page.get_by_text("Python could not be fetched").wait_for()
    expect(page.locator("#bar").get_by_role("status")).to_contain_text("Python is starting")
    write(page, "def travel_time", RIGHT["travel_time_answer"])
    add_cell(page, "def travel_time", "helper = 'mine'")
    wait_until_saved(page, "helper")
    before = page.evaluate(SOURCES)
    # Saves that are asked for together, on a machine where each is slow, must not be taken for someone else's.
    page.evaluate(SLOW_SAVES_TOGETHER)

    source = course / "solutions/travel/travel.ipynb"
    text = source.read_text().replace("The hours that", "The time that").replace("A mile is", "One mile is")
    source.write_text(text)
    lenses(course, "release", "--seeds", "1")
    build(course)
    # The chapter was built again too, but is the same, so its readers are told nothing.
    first, second = (nbformat.read(each / "lite/files/book/short.ipynb", 4) for each in (small_site, site))
    assert first == second

    reload(page)
    page.get_by_text("has been published again").wait_for()
    assert page.evaluate(SOURCES) == before
    press(page, "Move my work")
    page.get_by_text("The starting text of travel_time_answer has changed").wait_for()
    earlier = page.get_by_role("link", name="Your earlier copy").evaluate("link => link.href")

    with page.expect_response("**/files/**/travel.ipynb"):
        reload(page)
    after = page.evaluate(SOURCES)
    assert len(after) == len(before)
    assert after[after.index(RIGHT["travel_time_answer"]) + 1] == "helper = 'mine'"
    assert "One mile is" in "".join(after)
    page.get_by_role("menuitem", name="File").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Download", exact=True).click()
    assert download.value.suggested_filename == "travel.ipynb"
    expect(page.get_by_text("has been published again")).to_be_hidden()
    hand_in(course, "ada", download.value.path().read_bytes())
    assert grade(course, "travel")["ada"]["score"] == 2

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.goto(earlier)
    page.locator("#bar").wait_for()
    assert page.evaluate(SOURCES) == before
    assert page.evaluate("bar.scrollWidth <= innerWidth")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")


def test_notebook_opened_from_disk_says_what_to_do(browser, small_site):
    with browser.new_page() as page:
        page.goto((small_site / "book/assignments/travel.html").as_uri())
        page.get_by_role("link", name="Open in your browser").click()
        expect(page.get_by_text("lenses book --serve")).to_be_visible()


def test_every_chapter_has_its_notebook(site, chapter):
    assert f"lite/notebooks/index.html?path=book/{chapter}.ipynb" in (site / f"book/{chapter}.html").read_text("utf-8")
    assert (site / f"lite/files/book/{chapter}.ipynb").is_file()


def test_every_assignment_has_its_notebook(site, assignment):
    path = f"book/assignments/{assignment}/{assignment}.ipynb"
    assert f"lite/notebooks/index.html?path={path}" in (site / f"book/assignments/{assignment}.html").read_text("utf-8")
    assert (site / "lite/files" / path).is_file()


def test_official_pyodide_has_all_that_the_notebooks_import(site):
    offered = {module for package in wasm.official_packages().values() for module in package["imports"]}
    notebooks = [nbformat.read(path, as_version=4) for path in site.glob("lite/files/**/*.ipynb")]
    code = [cell.source for notebook in notebooks for cell in notebook.cells if cell.cell_type == "code"]
    imported = imported_by(code)
    assert {"pandas", "pytest", "sklearn", "statsmodels"} <= imported
    assert imported - offered == {"kit", "selfcheck"}  # which the notebooks carry


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("pyodide.asm.wasm", None, "has no pyodide.asm.wasm"),
        (wasm.STAND_IN_WHEEL, None, "has no matplotlib"),
        ("pyodide.mjs", 'version="0.27.7"', "is another version"),
    ],
)
def test_wrong_copy_of_pyodide_is_explained(tmp_path, name, text, says):
    folder = shutil.copytree(wasm.distribution(), tmp_path / "pyodide")
    (folder / name).unlink()
    if text:
        (folder / name).write_text(text)
    with pytest.raises(LensesError, match=f"{says}.*Unpack pyodide-{PYODIDE_VERSION}"):
        copy_runtime(folder, tmp_path / "site", [])
