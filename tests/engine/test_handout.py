"""Nothing private gets into a handout, and nobody's work is lost when one is replaced."""

import io
import json
import random
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from folded import carried
from ordinary import make_ordinary_course, ordinary_notebook
from support import grade, hand_in, lenses, make_course, run, travel_notebook

from autograder.authoring import handout
from autograder.course.course import Course
from autograder.model.errors import LensesError
from autograder.site.publishable import check_handouts

MARKER = "PLANTED"
# In each private part of the example: some text, and the same with a marker planted in it.
PLANTINGS = [
    ("travel.ipynb", "/ 1.609344", f"/ 1.609344  # {MARKER} in a solution"),
    ("travel.ipynb", "Rubric", f"Rubric {MARKER}"),
    ("test_travel.py", "legs = journey(rng, 1)", f"legs = journey(rng, 1)  # {MARKER} in a hidden check"),
    ("mistakes.py", "np.mean(speeds)", f"np.mean(speeds) or '{MARKER}'"),
    ("right_answers.py", "weights=distances / speeds)", f"weights=distances / speeds) or '{MARKER}'"),
]
SPARE_NAMES = [
    *["{name}~", "{name}.bak", "{name}.orig", ".{name}.swp", "#{name}#", "Copy of {name}", "{stem}-Copy1{suffix}"],
    *["{stem} copy{suffix}", "{stem} - Copy (2){suffix}", ".ipynb_checkpoints/{stem}-checkpoint{suffix}"],
    *[".history/{stem}_20270101{suffix}", "old/{name}.txt", "last year {stem}{suffix}", "data/{stem}.dat"],
]


def zipped(name, content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def litter(source, rng):
    """Leave spare copies of the private files about, as editors and people do."""
    originals = {name: (source / name).read_bytes() for name, _, _ in PLANTINGS}
    for name, content in originals.items():
        for pattern in rng.sample(SPARE_NAMES, 9):
            put(source / pattern.format(name=name, stem=Path(name).stem, suffix=Path(name).suffix), content)
        put(source / f"{rng.randrange(10**6)}.zip", zipped(name, content))
    with tarfile.open(source / "2026.tar.gz", "w:gz") as archive:
        archive.add(source / "test_travel.py", "a")

    notebook = json.loads(originals["travel.ipynb"])
    texts = ["".join(cell["source"]) for cell in notebook["cells"]]
    put(source / "exported.py", "\n".join(line for text in texts for line in text.split("\n") if "###" not in line))
    put(source / "for markers.md", next(text for text in texts if "Rubric" in text))
    notebook["cells"] = [cell | {"metadata": {}} for cell in notebook["cells"]]
    put(source / "from colab.ipynb", json.dumps(notebook))
    (source / ".#travel.ipynb").symlink_to("someone@somewhere.123")


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def planted_course(root, seed):
    source = make_course(root) / "solutions/travel"
    for name, old, new in PLANTINGS:
        text = (source / name).read_text()
        assert old in text
        (source / name).write_text(text.replace(old, new))
    litter(source, random.Random(seed))
    put(source / "data/towns.csv", "Leeds,York")
    return root


def assert_nothing_private(folder):
    files = contents(folder)
    assert set(files) == {"travel.ipynb"}
    files |= carried(folder / "travel.ipynb")
    assert {name for name in files if not name.startswith("selfcheck/")} == {"travel.ipynb", "data/data/towns.csv"}
    assert [name for name, content in files.items() if MARKER.encode() in content] == []
    return files


@pytest.mark.parametrize("seed", range(5))
def test_no_spare_copy_is_part_of_an_assignment(tmp_path, seed):
    assignment = Course.open(planted_course(tmp_path, seed)).assignment("travel")
    assert [notebook.name for notebook in assignment.notebooks] == ["travel"]
    assert list(assignment.files) == ["data/towns.csv"]


def test_nothing_private_reaches_the_handout_the_sandbox_or_autograded(tmp_path):
    root = planted_course(tmp_path, seed=5)
    assert "Not handed out: exported.py" in lenses(root, "release", "travel", "--seeds", "1").stdout
    released = assert_nothing_private(root / "exercises/travel")
    assert (root / ".lenses/seed").read_bytes() not in b"".join(released.values())
    check_handouts(Course.open(root), ["travel"])

    looking = "import os\ndef to_miles(d): return d / 1.609344\nfound = [n for n in os.listdir() if n != '__pycache__']"
    looking += "\nif any(b'PLAN' + b'TED' in open(n, 'rb').read() for n in found if os.path.isfile(n)): del to_miles"
    hand_in(root, "a", travel_notebook(to_miles_answer=looking))
    assert grade(root, "travel")["a"]["score"] == 6
    assert set(contents(root / "autograded/a/travel")) - {"timestamp.txt"} == {"data/towns.csv", "travel.ipynb"}

    shutil.copy(root / "solutions/travel/exported.py", root / "exercises/travel")
    with pytest.raises(LensesError, match="exported.py holds a solution"):
        check_handouts(Course.open(root), ["travel"])


@pytest.mark.slow
def test_nothing_private_reaches_nbgraders_own_handout(tmp_path):
    run(planted_course(tmp_path, seed=6), "nbgrader", "generate_assignment", "travel")
    assert_nothing_private(tmp_path / "exercises/travel")


def test_a_file_that_the_notebook_uses_stays_whatever_its_name(tmp_path):
    notebook = ordinary_notebook(source=True)
    notebook["cells"][0]["source"] += "\nimport helper\nweights = Path('model.save').read_text()"
    source = make_ordinary_course(tmp_path, notebook) / "source/basics"
    put(source / "helper.py", "table = open('untitled.csv').read()")
    for name in ("model.save", "untitled.csv", "model.save~", "unused.save"):
        put(source / name, "1")
    course = Course.open(tmp_path)
    assert set(course.assignment("basics").files) == {"factor.txt", "helper.py", "model.save", "untitled.csv"}

    put(source / "helper.py", "### BEGIN SOLUTION\nanswer = 1\n### END SOLUTION")
    assert "helper.py" in course.assignment("basics").files
    assert "uses helper.py, which holds a solution" in lenses(tmp_path, "release", "basics", ok=False).stderr


def test_a_second_notebook_with_the_same_ids_stays(tmp_path):
    source = make_ordinary_course(tmp_path) / "source/basics"
    put(source / "more.ipynb", json.dumps(ordinary_notebook(source=True, root_answer="root = 49 ** 0.5")))
    assert [notebook.name for notebook in Course.open(tmp_path).assignment("basics").notebooks] == ["basics", "more"]


@pytest.mark.parametrize("seed", range(20))
def test_replacing_a_handout_loses_no_work(tmp_path, seed):
    rng, course = random.Random(seed), Course.open(tmp_path)
    folder, work = course.release("a"), set()
    for version in range(4):
        names = ["a.ipynb", *rng.sample(["data.csv", "more/data.csv", "selfcheck/recorded.json"], 2)]
        files = {name: f"release {version} of {name}".encode() for name in names}
        typed = {
            name: f"work {rng.random()}".encode()
            for name in rng.sample(
                ["a.ipynb", "notes.md", ".hidden", ".ipynb_checkpoints/a-checkpoint.ipynb", "selfcheck/recorded.json"],
                rng.choice([0, 0, 1, 2]),
            )
        }
        for name, content in typed.items():
            put(folder / name, content)
        work |= set(typed.values())
        notes = handout.replace_handout(course, "a", files)
        assert contents(folder) == files
        assert len(notes) == bool(typed)
        for note in notes:
            kept = Path(note.partition("kept in ")[2].rstrip("."))
            assert typed.items() <= contents(kept).items()
    assert work <= set(contents(tmp_path).values())


def test_a_handout_that_cannot_be_written_leaves_the_last_one(tmp_path):
    course = Course.open(tmp_path)
    handout.replace_handout(course, "a", {"a.ipynb": b"old", "data.csv": b"old"})
    with pytest.raises(OSError):
        handout.replace_handout(course, "a", {"a.ipynb": b"new", "too long" * 100: b"new"})
    assert contents(course.release(".")) == {"a/a.ipynb": b"old", "a/data.csv": b"old"}
