"""A generated class: right answers, known mistakes, blanks, and a few of the accidents that real classes have."""

import json
import random
from pathlib import Path

from ..model.assignment import Assignment, Cell
from ..model.code import asked_names
from ..model.ipynb import Json, cell_json
from .generated import as_answer, submission
from .written_answers import written_answer

# A student's skill is their chance of a right answer. It can pass 1, so that some get everything right.
SKILLS = (0.35, 1.1)
EXTRA_CHANCE_OF_WRITING = 0.2
CHANCE_OF_GIVING_UP = 0.15
# Which student in each thirty has which accident.
ACCIDENTS_REPEAT_AFTER = 30
ACCIDENTS = {
    4: "renamed",
    9: "doubled cell",
    13: "lost metadata",
    17: "from Colab",
    21: "crash",
    24: "module left at home",
    26: "cut short",
}


def write_class(assignment: Assignment, folder: Path, size: int, accidents: bool = True) -> None:
    """Write a folder for each student. The same arguments always give the same class."""
    rng = random.Random(0)
    folder.mkdir(parents=True)
    for number in range(1, size + 1):
        student = folder / f"generated-{number:0{len(str(size))}}"
        student.mkdir()
        accident = ACCIDENTS.get(number % ACCIDENTS_REPEAT_AFTER) if accidents else None
        for name, content in submission(assignment, instead=_answers(assignment, rng)).files.items():
            notebook = json.loads(content)
            # No two files are the same. At the end, this cell would be read as part of a written answer there.
            notebook["cells"].insert(0, _added_cell(f"attempt = {number}"))
            saved_as, text = _saved(name, notebook, accident)
            (student / saved_as).write_text(text, encoding="utf-8")


def _answers(assignment: Assignment, rng: random.Random) -> dict[str, str]:
    """One student's answers, where they are not the reference's."""
    skill = rng.uniform(*SKILLS)
    answers = {}
    for notebook in assignment.notebooks:
        for cell in notebook.with_role("answer", "written"):
            if cell.role == "written":
                writes = rng.random() < skill + EXTRA_CHANCE_OF_WRITING
                wording = random.Random(f"{skill} {cell.id}")  # its own, so that the prose does not alter the code
                answers[cell.id] = written_answer(cell, skill, wording) if writes else cell.handout
            for question in sorted(asked_names(cell.handout)):
                if code := _code(assignment, cell, question, skill, rng):
                    answers[question] = code
    return answers


def _code(assignment: Assignment, cell: Cell, question: str, skill: float, rng: random.Random) -> str | None:
    """A right answer, a known mistake or the stub. None where the assignment lists no variant to choose from."""
    is_right = rng.random() < skill
    if not is_right and rng.random() < CHANCE_OF_GIVING_UP:
        return cell.handout
    file = assignment.right_answers if is_right else assignment.mistakes
    names = [variant.name for variant in file.items if variant.question == question]
    if not names:
        return None
    # Squaring favours the first that are listed, which are the common ones.
    return as_answer(file, names[int(len(names) * rng.random() ** 2)], question, cell.handout)


def _saved(name: str, notebook: Json, accident: str | None) -> tuple[str, str]:
    """The name and the text of the file that is handed in."""
    cells = notebook["cells"]
    middle = len(cells) // 2
    match accident:
        case "renamed":
            name = f"Copy of {name}"
        case "doubled cell":
            cells.insert(middle, cells[middle])
        case "lost metadata":
            notebook["cells"] = [cell | {"metadata": {}} for cell in cells]
        case "from Colab":
            cells.insert(1, _added_cell("%pip install seaborn\nfrom google.colab import drive"))
        case "module left at home":
            answers = [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]
            for cell in [cell for cell in answers if "\n    return " in cell["source"]][-1:]:
                cell["source"] = cell["source"].replace("\n    return ", "\n    import my_helpers\n    return ")
        case "crash":
            cells.append(_added_cell("import os\nos._exit(1)"))
    text = json.dumps(notebook, indent=1)
    if accident == "cut short":
        text = text[: len(text) // 2]
    return name, text


def _added_cell(source: str) -> Json:
    return cell_json("code", source, uid="added")
