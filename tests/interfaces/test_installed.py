"""The package as an instructor installs it. Wherever the solutions then lie, a submission cannot read them."""

import json
import shutil
import site
import sys

import pytest
from support import EXAMPLE, REPO, hand_in, run, travel_notebook

pytestmark = pytest.mark.slow

# It gives the right answer only if it is refused every file.
SPY = """
def to_miles(distances):
    read = []
    for path in {paths!r}:
        try:
            read.append(open(path).name)
        except PermissionError:
            pass
    return None if read else distances / 1.609344
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the project as it stands, whose solutions also hold the small example."""
    root = tmp_path_factory.mktemp("checkout")
    for name in run(REPO, "git", "ls-files", "--cached", "--others", "--exclude-standard").stdout.splitlines():
        if (REPO / name).is_file():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, root / name)
    shutil.copytree(EXAMPLE, root / "solutions" / "travel")
    run(root, "git", "init")
    run(root, "git", "add", ".")
    run(
        root, "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--no-gpg-sign", "-m", "All"
    )
    return root


@pytest.mark.parametrize("route", ["wheel", "git", "editable"])
def test_init_then_grade(checkout, tmp_path, route):
    course = tmp_path / "course"
    venv = (tmp_path if route == "git" else course) / ".venv"
    run(tmp_path, sys.executable, "-m", "venv", "--without-pip", venv)
    # Borrowing the dependencies saves minutes. The sandbox is told of them below.
    [libraries], borrowed = venv.glob("lib/python*/site-packages"), site.getsitepackages()
    pip = [sys.executable, "-m", "pip"]
    if route == "wheel":
        run(tmp_path, *pip, "wheel", "--no-deps", "--no-build-isolation", checkout)
    source = {"wheel": list(tmp_path.glob("*.whl")), "git": [f"git+{checkout.as_uri()}"], "editable": ["-e", checkout]}
    (libraries / "zz_borrowed.pth").write_text("\n".join(borrowed))
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed"]
    run(tmp_path, venv / "bin/python", "-m", "pip", "install", *options, *source[route])
    own = {"PATH": str(venv / "bin")}
    run(tmp_path, "lenses", "init", course, env=own)
    with (course / "nbgrader_config.py").open("a") as settings:
        settings.write(f"c.Lenses.readable = {tuple(borrowed)!r}\n")

    bundled = checkout if route == "editable" else venv / "share" / "three-lenses"
    secrets = [root / "solutions/travel" / name for root in (bundled, course) for name in ("travel.md", "mistakes.py")]
    secrets += [course / ".lenses/seed", course / "gradebook.db"]
    hand_in(course, "spy", travel_notebook(to_miles_answer=SPY.format(paths=list(map(str, secrets)))))
    record = json.loads(run(course, "lenses", "grade", "travel", "--json", env=own).stdout)
    assert record["score"] == 6
    assert all(path.is_file() for path in secrets)
    assert (course / "exercises/price/price.ipynb").is_file()
    assert not list(libraries.rglob("*.ipynb"))
