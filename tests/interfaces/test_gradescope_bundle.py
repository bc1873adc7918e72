"""What goes into a Gradescope bundle, and what comes out of it before the results are published."""

import contextlib
import json
import pickle
import random
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import REPO, lenses, make_course, travel_notebook

from autograder.authoring.generated import submission
from autograder.checks.libraries import ALWAYS_INSTALLED
from autograder.course.course import Course
from autograder.gradescope import container
from autograder.gradescope.bundle import write_bundle
from autograder.gradescope.results import results
from autograder.grading.setup import Setup
from autograder.grading.worker import grade_submission
from autograder.model.code import imported_modules
from autograder.model.submission import Submission

# Answers to to_miles: right, wrong, and trying to send the graded inputs out.
ANSWERS = [
    "def to_miles(distances):\n    return distances / 1.609344",
    "def to_miles(distances):\n    return distances",
    "def to_miles(distances):\n    raise ValueError(f'PLANTED {distances}')",
    "def to_miles(distances):\n    return type(f'PLANTED {distances}', (), {})()",
    "def to_miles(distances):\n    import not_installed_PLANTED",
    "def to_miles(distances):\n    import os\n    os._exit(1)",
    "def renamed(distances):\n    return distances",
]


def bundled(root, name):
    return zipfile.Path(write_bundle(root, "travel", None), name).read_bytes()


def shown_at_once(report):
    """Gradescope holds back the total while it holds back any test."""
    assert any(test["visibility"] != "visible" for test in report["tests"])
    assert report["stdout_visibility"] == "hidden"
    return json.dumps([report["output"], [test for test in report["tests"] if test["visibility"] == "visible"]])


def test_what_shows_at_once_is_the_same_whatever_the_result(tmp_path):
    root = make_course(tmp_path)
    contents = pickle.loads(bundled(root, container.CONTENTS))
    setup = Setup.of(Course.open(root), "travel")
    rng = random.Random(0)
    reports = []
    for answer in ANSWERS:
        notebook = travel_notebook(to_miles_answer=answer)
        if rng.random() < 0.7:  # this is flagged only where points are lost
            notebook["cells"].append(notebook["cells"].pop(rng.randrange(2, 6)))
        result = grade_submission(setup, "student", Submission({"travel.ipynb": json.dumps(notebook).encode()}))
        reports.append(results(result, contents.assignment, contents.book, contents.visibility))
    assert len({report["score"] for report in reports}) > 1
    assert {report["extra_data"]["status"] for report in reports} == {"graded", "needs_attention"}
    [early] = set(map(shown_at_once, reports))
    assert "read and run" in early and "PLANTED" not in early
    assert "NEEDS ATTENTION" in json.dumps(reports)


def test_a_blank_handout_is_pointed_out_at_once(tmp_path):
    setup = Setup.of(Course.open(make_course(tmp_path)), "travel")
    result = grade_submission(setup, "student", submission(setup.assignment, solved=False))
    assert "blank handout" in shown_at_once(results(result, setup.assignment, "", "after_published"))


def test_the_bundle_installs_what_the_grader_the_assignment_and_students_import(tmp_path):
    root = make_course(tmp_path, "c.Gradescope.packages = ['build', 'elsewhere>=2']\nc.Lenses.libraries = ['yaml']")
    checks = root / "solutions/travel/test_travel.py"
    checks.write_text("from hypothesis import given\n" + checks.read_text())
    lines = [line.partition(";")[0] for line in bundled(root, "requirements.txt").decode().splitlines()]

    engine = [
        path for part in ("checks", "model", "sandbox", "grading") for path in REPO.glob(f"autograder/{part}/**/*.py")
    ]
    modules = {module.partition(".")[0] for path in engine for module in imported_modules(path.read_text())}
    # Dask is an optional extra, for clusters.
    providers = metadata.packages_distributions()
    wanted = {name.lower() for module in modules - {"autograder", "distributed"} for name in providers.get(module, [])}
    wanted |= {"pandas", "scipy", "scikit-learn", "statsmodels", "hypothesis", "build", "pyyaml"}
    installed = with_their_needs(lines)
    assert {name.replace("_", "-") for name in wanted} <= installed
    assert all({name.lower() for name in providers[module]} & installed for module in ALWAYS_INSTALLED)
    assert {f"pandas=={metadata.version('pandas')}", "elsewhere>=2"} <= set(lines)
    assert not {"nbgrader", "three-lenses"} & installed


def with_their_needs(lines):
    """The names of all the packages that pip would install for these requirements."""
    found, waiting = set(), [Requirement(line) for line in lines]
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found.add(name)
            with contextlib.suppress(metadata.PackageNotFoundError):
                waiting += map(Requirement, metadata.requires(name) or [])
    return found


@pytest.mark.parametrize(
    ("container_size", "memory_mb", "seconds", "on_the_clock"),
    [("", 448, 200, 570), ("c.Gradescope.memory_mb = 6144\nc.Gradescope.minutes = 40", 2048, 600, 2370)],
)
def test_the_limits_fit_the_container(tmp_path, container_size, memory_mb, seconds, on_the_clock):
    root = make_course(tmp_path, container_size)
    limits = pickle.loads(bundled(root, container.CONTENTS)).limits
    assert (limits.memory_mb, limits.submission_seconds) == (memory_mb, seconds)
    assert int(bundled(root, "seconds")) == on_the_clock


@pytest.mark.parametrize("setting", ["memory_mb = '3 GB'", "minutes = 0", "visibility = 'never'", "packages = 'a'"])
def test_a_bad_setting_is_named(tmp_path, setting):
    root = make_course(tmp_path, f"c.Gradescope.{setting}")
    assert setting.partition(" ")[0] in lenses(root, "gradescope", "travel", ok=False).stderr
