"""The floor: the same cells under IPython, in a fork per submission, with no isolation, records or feedback.

Run as `python floor.py SOURCE.ipynb SUBMISSION.ipynb...`. It prints a JSON line for each submission.
"""

import gc
import io
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class Shell(InteractiveShell):
    """Formats no tracebacks, which are slow and which no score needs."""

    figures = 0

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def count_figure(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        self.figures += "image/png" in data


def code_cells(path: str) -> list[tuple[str, dict[str, Any]]]:
    cells = [cell for cell in json.loads(Path(path).read_bytes())["cells"] if cell["cell_type"] == "code"]
    return [("".join(cell["source"]), cell["metadata"].get("nbgrader", {})) for cell in cells]


def warm_shell(setup: str) -> Any:
    """Warmed by the grader's own recipe, but only for the libraries that the notebook's first cell imports."""
    shell: Any = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.display_formatter.active_types = ["text/plain", "image/png"]
    shell.display_pub.publish = shell.count_figure
    first_uses = "import numpy.linalg, numpy.random" if "numpy" in setup else "pass"
    if "matplotlib" in setup:
        from autograder.sandbox.preloading import LEVELS

        shell.enable_matplotlib("inline")
        first_uses = LEVELS[0].first_uses + LEVELS[1].first_uses
    shell.run_cell(first_uses, store_history=True).raise_error()
    shell.figures = 0
    gc.freeze()
    return shell


def run_submission(shell: Any, tests: dict[str, str], path: str) -> dict[str, object]:
    scores = {}
    for source, nbgrader in code_cells(path):
        ran = shell.run_cell(tests.get(nbgrader.get("grade_id", ""), source), store_history=True)
        if nbgrader.get("grade"):
            earned = nbgrader["points"] if ran.result is None else ran.result
            scores[nbgrader["grade_id"]] = earned if ran.success else 0
    return {"path": path, "scores": scores, "figures": shell.figures, "cpu": time.process_time()}


def main(source: str, *submissions: str) -> None:
    cells = code_cells(source)
    tests = {nbgrader["grade_id"]: text for text, nbgrader in cells if nbgrader.get("grade")}
    sys.stdout = io.StringIO()
    shell, cores = warm_shell(cells[0][0]), len(os.sched_getaffinity(0))
    for number, path in enumerate(submissions):
        if number >= cores:
            os.wait()
        if os.fork() == 0:
            os.write(1, json.dumps(run_submission(shell, tests, path)).encode() + b"\n")
            os._exit(0)
    for _ in submissions[:cores]:
        os.wait()
    os._exit(0)  # the grader's template does not wait for its libraries to unload either


if __name__ == "__main__":
    main(*sys.argv[1:])
