"""`lenses book`: build the site with Jupyter Book, and put it in place only when it is whole."""

import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from ..course.writing import replacing_folder
from ..model.errors import LensesError
from .tools import run_tool

EXTENSION = "autograder.site.extension"
BOOK_MODULES = ["jupyter_book", "sphinx-mathjax-offline", "jupyterlite_core", "jupyterlite_pyodide_kernel"]
STRICTLY = ["--quiet", "--nitpick", "--warningiserror", "--keep-going"]
TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def build(root: Path) -> Path:
    """Build the site, with warnings as errors, and return its folder. A failed build leaves the last site as it was."""
    root = root.resolve()
    _require_book(root)
    site = root / "_build" / "html"
    staging = root / "_build" / "staging"
    staged = staging / "_build" / "html"
    with FileLock(root / "_build" / "lock"):
        if staged.exists():
            # The last build did not finish. Sphinx warns about a page only when it reads it,
            # so what it remembers of that build would let this one pass.
            shutil.rmtree(staging)
        staged.mkdir(parents=True)
        _run_jupyter_book(root, staging)
        with replacing_folder(site) as fresh:
            fresh.rmdir()
            staged.rename(fresh)
    return site


def build_pdf(site: Path) -> Path:
    """Print a built site, and return the file."""
    if not all(map(find_spec, ["playwright", "pypdf"])):
        raise LensesError("A PDF needs more packages. In a clone of Three Lenses: pip install '.[book,pdf]'")
    from .pdf import write_pdf

    target = site.with_name("book.pdf")
    write_pdf(site, target)
    return target


def _require_book(root: Path) -> None:
    if not all(map(find_spec, BOOK_MODULES)):
        raise LensesError("Building the book needs more packages. In a clone of Three Lenses: pip install '.[book]'")
    for name in ("_config.yml", "_toc.yml"):
        if not (root / name).is_file():
            raise LensesError(
                f"There is no {name} in {root}. Run this in a course folder, or make one with `lenses init DIR`."
            )


def _run_jupyter_book(root: Path, staging: Path) -> None:
    config = staging / "_config.yml"
    config.write_text(_with_installed_extension(root / "_config.yml"), "utf-8")
    arguments = ["build", str(root), "--config", str(config), "--path-output", str(staging), *STRICTLY]
    result = run_tool("jupyter_book.cli.main", arguments)
    if result.returncode:
        raise LensesError(f"The book did not build.\n\n{_cause(result.stderr)}")
    sys.stderr.write(result.stderr)  # Notes, such as which handouts were left out.


def _with_installed_extension(config: Path) -> str:
    """A course made by version 0.1.0 names its own copy of the extension, `bookbuild`. Ours takes its place."""
    import yaml  # It comes with Jupyter Book, which may not be installed.

    try:
        settings = yaml.safe_load(config.read_text("utf-8")) or {}
    except yaml.YAMLError as error:
        raise LensesError(f"{config} could not be read: {error}") from error
    sphinx = settings.get("sphinx", {})
    if sphinx.get("local_extensions", {}).pop("bookbuild", None):
        names = sphinx["config"]["extensions"]
        names[:] = [EXTENSION if name == "bookbuild" else name for name in names]
    return str(yaml.safe_dump(settings, sort_keys=False))


def _cause(log: str) -> str:
    """What Sphinx reported, without the traceback that Jupyter Book adds after it."""
    log = TERMINAL_COLOUR.sub("", log)
    return log.partition("Traceback (most recent call last):\n")[0].strip() or log.strip()
