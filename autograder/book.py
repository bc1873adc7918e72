"""Build the course's website with Jupyter Book."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from .course.settings import Course
from .errors import LensesError

TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def build(root: Path) -> Path:
    """Build the site in `root`/_build/html, with warnings as errors, and return its front page."""
    root = root.resolve()
    if not all(map(find_spec, ["jupyter_book", "sphinx-mathjax-offline"])):
        raise LensesError("Building the book needs more packages. Install them with: pip install 'three-lenses[book]'")
    for name in ("_config.yml", "_toc.yml"):
        if not (root / name).is_file():
            raise LensesError(
                f"There is no {name} in {root}. Run this in a course folder, or make one with `lenses init DIR`."
            )

    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", str(root)]
    result = subprocess.run(
        [*command, "--quiet", "--nitpick", "--warningiserror", "--keep-going"],
        env={"LENSES_BOOK_URL": Course.open(root).settings.book_url, **os.environ},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        # Sphinx warns about a page only when it reads it, so its memory would let the next build pass.
        shutil.rmtree(root / "_build" / ".doctrees", ignore_errors=True)
        raise LensesError(f"The book did not build.\n\n{_cause(result.stderr)}")
    return root / "_build" / "html" / "index.html"


def _cause(log: str) -> str:
    """What Sphinx reported, without the traceback that Jupyter Book adds after it."""
    log = TERMINAL_COLOUR.sub("", log)
    return log.partition("Traceback (most recent call last):\n")[0].strip() or log.strip()
