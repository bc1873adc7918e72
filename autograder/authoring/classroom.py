"""A generated class: right answers, known mistakes, blanks, and a few of the accidents that real classes have."""

import json
import random
from pathlib import Path
from typing import Any

from ..model.assignment import Assignment
from ..model.code import defined_names
from .generated import as_answer, submission

WRITTEN_ANSWER = "This is a generated answer, with a formula to show how maths comes out: $a^2 + b^2 = c^2$."


def write_class(assignment: Assignment, folder: Path, size: int, accidents: bool = True) -> None:
    rng = random.Random(0)
    folder.mkdir(parents=True)
    for number in range(1, size + 1):
        student = folder / f"generated-{number:0{len(str(size))}}"
        student.mkdir()
        for name, content in submission(assignment, instead=_answers(assignment, rng)).files.items():
            notebook = json.loads(content)
            notebook["cells"].append(_code_cell(f"attempt = {number}"))  # no two files are the same
            path, text = _accident(number % 30 * accidents, name, notebook)
            (student / path).write_text(text, encoding="utf-8")


def _answers(assignment: Assignment, rng: random.Random) -> dict[str, str]:
    skill, answers = rng.uniform(0.35, 1.1), {}
    for cell in (cell for notebook in assignment.notebooks for cell in notebook.with_role("answer", "written")):
        if cell.role == "written":
            answers[cell.id] = WRITTEN_ANSWER if rng.random() < skill + 0.2 else cell.handout
        for question in defined_names(cell.handout):
            right = rng.random() < skill
            file = assignment.right_answers if right else assignment.mistakes
            names = [variant.name for variant in file.items if variant.question == question]
            if not right and rng.random() < 0.15:
                answers[question] = cell.handout
            elif names:  # the first mistakes listed are the common ones
                answers[question] = as_answer(file, names[int(len(names) * rng.random() ** 2)], question)
    return answers


def _accident(kind: int, name: str, notebook: dict[str, Any]) -> tuple[str, str]:
    cells = notebook["cells"]
    if kind == 4:
        name = f"Copy of {name}"
    elif kind == 9:
        cells.insert(len(cells) // 2, cells[len(cells) // 2])
    elif kind == 13:
        notebook["cells"] = [cell | {"metadata": {}} for cell in cells]
    elif kind == 17:
        cells.insert(1, _code_cell("%pip install seaborn\nfrom google.colab import drive"))
    elif kind == 21:
        cells.append(_code_cell("import os\nos._exit(1)"))
    text = json.dumps(notebook, indent=1)
    return name, text[: len(text) // 2] if kind == 26 else text


def _code_cell(source: str) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "id": "added",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }
