"""The ways in which something private gets into a handout. Each stops the build, and honest handouts pass."""

import re
import shutil
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from support import REPO, RIGHT, run

from autograder.authoring.one_notebook import CELL_ID
from autograder.course.course import Course
from autograder.model.errors import LensesError
from autograder.model.folded_cell import FoldedCell, is_folded_cell
from autograder.site import handouts, publishable

pytestmark = pytest.mark.xdist_group("book")

ANSWER = RIGHT["to_miles_answer"]


def check(root):
    course = Course.open(root)
    published, _ = handouts.published_and_withdrawn(course)
    publishable.check_handouts(course, published)
    publishable.check_book(course, {})
    return published


def edit_handout(root, change):
    path = root / "exercises/travel/travel.ipynb"
    notebook = nbformat.read(path, as_version=4)
    change(notebook.cells, {cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


def first(cells, kind):
    return next(cell for cell in cells if cell.cell_type == kind and not is_folded_cell(cell.source))


def type_into_folded_cell(cells, by_id):
    cell = by_id[CELL_ID]
    cell.source = cell.source.replace("    import selfcheck", "    mile = 1.609344\n    import selfcheck")


SEEN_WITHOUT_SOURCES = {
    "code answer": lambda cells, by_id: by_id["to_miles_answer"].update(source=ANSWER),
    "written answer": lambda cells, by_id: by_id["why"].update(source=RIGHT["why"]),
    "output": lambda cells, by_id: first(cells, "code").outputs.append(new_output("stream", text="1.609344")),
    "answer in the folded cell": type_into_folded_cell,
    "answer in a locked cell": lambda cells, by_id: first(cells, "code").update(source=ANSWER),
}
SEEN_WITH_SOURCES = {
    "added code": lambda cells, by_id: cells.append(new_code_cell(ANSWER)),
    "added prose": lambda cells, by_id: cells.append(new_markdown_cell(RIGHT["why"])),
    "answer under a question": lambda cells, by_id: first(cells, "markdown").update(source=RIGHT["why"]),
    "metadata stripped": lambda cells, by_id: [cell.metadata.clear() for cell in cells],
}


@pytest.mark.parametrize("work", SEEN_WITHOUT_SOURCES | SEEN_WITH_SOURCES)
def test_work_in_a_handout_is_refused(course, work):
    edit_handout(course, (SEEN_WITHOUT_SOURCES | SEEN_WITH_SOURCES)[work])
    with pytest.raises(LensesError, match=r"travel\.ipynb .*`lenses release travel`"):
        check(course)


@pytest.mark.parametrize("work", SEEN_WITHOUT_SOURCES)
def test_work_is_refused_in_a_copy_without_solutions(course, work):
    shutil.rmtree(course / "solutions")
    assert check(course) == ["travel"]
    edit_handout(course, SEEN_WITHOUT_SOURCES[work])
    with pytest.raises(LensesError, match=r"travel\.ipynb .*as it was released"):
        check(course)


@pytest.mark.parametrize(
    "name",
    [
        *["travel.ipynb~", "#travel.ipynb#", "travel.ipynb.bak", "travel.ipynb.ORIG", "travel-Copy1.ipynb"],
        *["travel copy.ipynb", "Untitled.ipynb", "data.old/rows.csv"],
        *["test_travel.py", "mistakes.py", "selfcheck/right_answers.py", "gradebook.db"],
    ],
)
def test_backup_or_private_file_is_known_by_its_name(course, name):
    shutil.rmtree(course / "solutions")
    path = course / "exercises/travel" / name
    path.parent.mkdir(exist_ok=True)
    shutil.copy(course / "exercises/travel/travel.ipynb", path)
    with pytest.raises(LensesError, match=rf"{re.escape(name)} .*Move it"):
        check(course)


@pytest.mark.parametrize("name", ["grades.csv", "travel.html", "notes/answers.txt", "selfcheck/answers.txt"])
def test_file_that_was_not_released_is_refused(course, name):
    path = course / "exercises/travel" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(ANSWER)
    with pytest.raises(LensesError, match=rf"{name} was not released"):
        check(course)


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("data/grades.csv", "s01,7", "was not released"),
        ("data/mistakes.py", "", "has the name of a private file"),
        ("selfcheck/more.py", "### BEGIN SOLUTION", "holds a solution"),
        ("data/../notes.txt", "", "lies outside"),
    ],
)
def test_private_file_in_the_folded_cell_is_refused(course, name, content, fault):
    def add_file(cells, by_id):
        cell = FoldedCell.read(by_id[CELL_ID].source)
        by_id[CELL_ID].source = replace(cell, files=cell.files | {name: content.encode()}).text

    edit_handout(course, add_file)
    with pytest.raises(LensesError, match=rf"travel\.ipynb carries .*, which {fault}"):
        check(course)


def test_helper_file_with_a_solution_is_refused(course):
    for folder in ("solutions", "exercises"):
        (course / folder / "travel/helper.py").write_text("### BEGIN SOLUTION\nMILE = 1.609344\n### END SOLUTION\n")
    with pytest.raises(LensesError, match="helper.py holds a solution"):
        check(course)


@pytest.mark.parametrize("link", ["exercises/travel/more.py", "book/_static/more.py"])
def test_link_to_a_private_file_is_refused(course, link):
    (course / link).symlink_to(course / "solutions/travel/right_answers.py")
    with pytest.raises(LensesError, match="more.py is a link"):
        check(course)


def test_backup_of_a_style_sheet_is_refused(course):
    (course / "book/_static/book.css~").touch()
    with pytest.raises(LensesError, match="book.css~ looks like a backup"):
        check(course)


def test_damaged_handout_is_named(course):
    (course / "exercises/travel/travel.ipynb").write_text("<<<<<<< HEAD")
    with pytest.raises(LensesError, match="travel.ipynb is not a notebook"):
        check(course)


def test_hidden_files_stay_out_of_the_zip(course):
    handout = course / "exercises/travel"
    before = handouts.visible_files(handout)
    shutil.copytree(course / "solutions/travel", handout / ".ipynb_checkpoints")
    (handout / ".travel.ipynb.swp").write_text(ANSWER)
    assert check(course) == ["travel"]
    assert handouts.visible_files(handout) == before


def test_source_that_is_ahead_of_its_handout_does_no_harm(course):
    source = course / "solutions/travel/travel.ipynb"
    notebook = nbformat.read(source, as_version=4)
    notebook.cells.append(new_markdown_cell("A question in draft."))
    nbformat.write(notebook, source)
    assert check(course) == ["travel"]


@pytest.mark.slow
def test_handout_from_plain_nbgrader_passes(course):
    nbformat.write(nbformat.v4.new_notebook(cells=[new_markdown_cell("Your name:")]), course / "header.ipynb")
    (course / "nbgrader_config.py").write_text(
        "c.CourseDirectory.source_directory = 'solutions'\n"
        "c.CourseDirectory.release_directory = 'exercises'\n"
        "c.IncludeHeaderFooter.header = 'header.ipynb'\n"
    )
    for path in course.glob("solutions/travel/*.py"):
        path.unlink()
    run(course, "nbgrader", "generate_assignment", "travel", "--force", "--no-db")
    assert "Your name:" in (course / "exercises/travel/travel.ipynb").read_text()
    assert check(course) == ["travel"]


def test_every_handout_of_this_course_passes():
    assert check(REPO) == Course.open(REPO).assignments()
