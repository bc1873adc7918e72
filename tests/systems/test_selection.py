"""Each system runs the tests that make sense on it, and Linux runs them all."""

import sys

import pytest
from support import REPO, run

MARKED = """
import pytest
def test_plain(): pass
@pytest.mark.linux
def test_linux(): pass
@pytest.mark.{portable}
def test_portable(): pass
"""
AS_IF_ON = """
import sys, types, pytest, by_system
by_system.sys = types.SimpleNamespace(platform=sys.argv[1])
pytest.main(["-p", "by_system", "-p", "no:cacheprovider", "--collect-only", "-q"])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("linux", {"plain", "linux", "portable", "posix"}),
        ("darwin", {"plain", "portable", "posix"}),
        ("win32", {"portable"}),
    ],
)
def test_what_each_system_selects(tmp_path, system, expected):
    (tmp_path / "test_marked.py").write_text(MARKED.format(portable="windows"))
    (tmp_path / "test_posix.py").write_text(f"assert {system != 'win32'}\ndef test_posix(): pass")
    environment = {"PYTHONPATH": str(REPO / "tests"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    listed = run(tmp_path, sys.executable, "-c", AS_IF_ON, system, env=environment).stdout
    assert "ERROR" not in listed
    assert {line.partition("::test_")[2] for line in listed.splitlines() if ".py::test_" in line} == expected
