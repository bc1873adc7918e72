"""Run solved handouts, then try other answers in them. Reads plans.json, and writes shown.json."""

import contextlib
import io
import json
import sys
from pathlib import Path

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


def shown_by(shell, code):
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        result = shell.run_cell(code)
    return {"text": shown.getvalue(), "ran": result.success}


def shown_with_answer(shell, trial):
    solved = dict(shell.user_ns)
    shown_by(shell, trial["answer"])
    shown = shown_by(shell, f"check({trial['question']!r})")
    shell.user_ns.clear()
    shell.user_ns.update(solved)
    return shown


def shown_by_handout(shell, folder, plan):
    shell.reset()
    with contextlib.chdir(folder):
        return {
            "cells": [shown_by(shell, code) for code in plan["cells"]],
            "trials": {name: shown_with_answer(shell, trial) for name, trial in plan["trials"].items()},
            "integer_bits": np.array([1]).itemsize * 8,
        }


if __name__ == "__main__":
    plans = json.loads(Path("plans.json").read_bytes())
    sys.path.insert(0, "")  # as in a notebook
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}), colors="nocolor")
    shown = {name: shown_by_handout(shell, Path("exercises", name), plan) for name, plan in plans.items()}
    Path("shown.json").write_text(json.dumps(shown))
