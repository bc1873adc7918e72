import shutil

import pytest
from marking.kit import FLAGGED_CODE, open_desk, submit, write_source
from support import grade


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    root = write_source(tmp_path_factory.mktemp("marking") / "course")
    submit(root, "anna", "More time is spent at the lower speed, so $v_1$ counts for more.")
    submit(root, "bert", "Cats always land on their feet.")
    submit(root, "cleo", "More time is spent at the lower speed, so that speed counts for more.")
    submit(root, "dana", "Cats  always land on\ntheir feet.")
    submit(root, "emil", "")
    submit(root, "fern", "Because of friction in the road.", code=FLAGGED_CODE)
    (submit(root, "gina", "") / "hw.ipynb").write_text("{")
    grade(root, "hw")
    return root


@pytest.fixture
def root(graded_once, tmp_path):
    """A graded class: bert and dana say the same, emil nothing, fern is flagged, and gina's file is unreadable."""
    return shutil.copytree(graded_once, tmp_path / "course")


@pytest.fixture
def desk(root):
    with open_desk(root) as opened:
        yield opened
