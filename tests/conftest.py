import os

import pytest
from playwright.sync_api import sync_playwright
from support import BIN

from autograder.site.tools import find_chromium

QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
# Whatever a page asks for, nothing leaves this machine.
OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]

# The tests run installed commands, and nbgrader itself runs `alembic`, whether or not the environment is activated.
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="module")
def browser():
    found = find_chromium()
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=[*QUIET.split(), *OFFLINE, "--disable-gpu"])
