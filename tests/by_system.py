"""A pytest plugin that leaves out the tests that make no sense on this system. On Linux it leaves out none."""

import sys


def pytest_ignore_collect(collection_path):
    """Windows cannot even import most test files, so it reads only those that use its marker."""
    if sys.platform == "win32" and collection_path.match("test_*.py"):
        return "mark.windows" not in collection_path.read_text("utf-8") or None
    return None


def pytest_collection_modifyitems(config, items):
    if sys.platform != "linux":
        config.hook.pytest_deselected(items=[item for item in items if not _runs_away_from_linux(item)])
        items[:] = filter(_runs_away_from_linux, items)


def _runs_away_from_linux(item):
    if item.get_closest_marker("linux"):
        return False
    return sys.platform != "win32" or bool(item.get_closest_marker("windows"))
