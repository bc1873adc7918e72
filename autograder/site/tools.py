"""The other programs that make the site: Jupyter Book and JupyterLite, and Chromium for the PDF."""

import shutil
import subprocess
import sys

START = """
import sys
sys.modules["rfc3987_syntax"] = None  # It is optional, and takes jsonschema a second or two to import.
from {module} import main
main()
"""
# With -P, a file in the course folder cannot stand in for an installed module. Windows needs to be told of UTF-8.
PYTHON = [sys.executable, "-P", "-X", "utf8"]
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


def run_tool(module: str, arguments: list[str], folder: str | None = None) -> subprocess.CompletedProcess[str]:
    """Call the `main` of a module as if from the command line, and keep what it prints."""
    command = [*PYTHON, "-c", START.format(module=module), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")


def find_chromium() -> str | None:
    """The path of Chromium or Google Chrome, if either is on the PATH."""
    return next(filter(None, map(shutil.which, BROWSERS)), None)
