import pytest

from autograder.course.course import Course


@pytest.fixture
def configure(tmp_path):
    """Opens a course, with the given Deadlines settings, whose assignments are names and nothing more."""

    def configure(folder="course", **deadlines):
        root = tmp_path / folder
        for name in ("price", "bases"):
            (root / "source" / name).mkdir(parents=True, exist_ok=True)
            (root / "source" / name / f"{name}.ipynb").touch()
        lines = [f"c.Deadlines.{name} = {value!r}\n" for name, value in deadlines.items()]
        (root / "nbgrader_config.py").write_text("".join(lines))
        return Course.open(root)

    return configure


@pytest.fixture
def course(configure):
    return configure(timezone="Europe/Berlin")
