"""Give a course the GitHub Pages workflow, with a copy of this package for the workflow to install.

Three Lenses is in no package index, and a course made by `lenses init` does not hold its source.
"""

from pathlib import Path

from ..course.bundled import bundled_course
from ..course.writing import write_atomically
from ..model.errors import LensesError
from .wheels import repacked

PACKAGE = Path(__file__).parents[1]
WORKFLOW = Path(".github/workflows/pages.yml")
INSTALL_FROM = Path(".github/lenses")


def write_workflow(root: Path) -> None:
    """Write the workflow, this version's wheel and its pinned dependencies, in place of any that are there."""
    if not (root / "_config.yml").is_file():
        raise LensesError(f"There is no _config.yml in {root}. Run this in a course folder.")
    name, content = repacked("three-lenses", PACKAGE)  # The bundled course stays out, since it holds solutions.
    wheel = root / INSTALL_FROM / name
    write_atomically(wheel, content)
    for other in set(wheel.parent.glob("*.whl")) - {wheel}:
        other.unlink()
    write_atomically(wheel.with_name("requirements.txt"), (bundled_course() / "requirements.txt").read_bytes())
    write_atomically(root / WORKFLOW, (bundled_course() / WORKFLOW).read_bytes())
