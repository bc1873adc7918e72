"""Running Jupyter Book or JupyterLite in a process of its own."""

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


def run_tool(module: str, arguments: list[str], folder: str | None = None) -> subprocess.CompletedProcess[str]:
    """Call the `main` of a module as if from the command line, and keep what it prints."""
    command = [*PYTHON, "-c", START.format(module=module), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
