"""What is compared: each question's answers, without the text that the class was given."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ..model.assignment import Assignment, Cell, Notebook, Role
from ..model.result import Result, ShownCell
from .phrases import Phrase, phrases_in

ANSWER_ROLES: tuple[Role, ...] = ("answer", "written")
LONGEST_ANSWER = 20_000  # characters; the rest of a longer one is not compared
# Where a notebook has no answer cell of some kind, the cells of that kind that a student added count as one answer.
ADDED = {"code": "added code", "markdown": "added text"}
PICTURE_OR_ADDRESS = re.compile(r"\b(?:data:image/|https?://)[^\s)\"']*")


@dataclass(frozen=True)
class Question:
    """A place in a notebook where students write."""

    notebook: str
    id: str
    kind: str  # "code" or "markdown"


class Given:
    """The phrases that say nothing about who wrote an answer."""

    def __init__(self, assignment: Assignment) -> None:
        cells = [cell for notebook in assignment.notebooks for cell in notebook.cells]
        # A prompt can show code, and a docstring can hold prose, so every cell is read in both ways.
        self._phrases = {
            kind: {phrase for cell in cells for phrase in phrases_in(cell.handout, kind)} for kind in ADDED
        }
        # The author expects students to write the listed variants. What those share with the reference still counts.
        variants = phrases_in(f"{assignment.mistakes.code}\n{assignment.right_answers.code}", "code")
        reference = phrases_in("\n".join(cell.solution for cell in cells if cell.kind == "code"), "code")
        self._phrases["code"] |= set(variants) - set(reference)

    def own_phrases(self, text: str, kind: str) -> list[Phrase]:
        """The other phrases of a text, each once."""
        given = self._phrases[kind]
        return [phrase for phrase in dict.fromkeys(phrases_in(text, kind)) if phrase not in given]


def reference_answers(notebook: Notebook) -> dict[Question, str]:
    """The model answers."""
    return {_question(notebook.name, cell): _comparable(cell.solution) for cell in notebook.with_role(*ANSWER_ROLES)}


def answers_in(result: Result) -> dict[Question, str]:
    """What one student wrote. A cell that they added belongs to the nearest answer of its kind."""
    texts = defaultdict(list)
    for notebook, cells in result.notebooks.items():
        answers = {place: cell for place, cell in enumerate(cells) if cell.role in ANSWER_ROLES}
        for place, cell in enumerate(cells):
            if cell.by_student and cell.role in (*ANSWER_ROLES, "own"):
                texts[_nearest_question(notebook, answers, place, cell.kind)].append(cell.text)
    return {question: _comparable("\n\n".join(parts)) for question, parts in texts.items()}


def _nearest_question(notebook: str, answers: dict[int, ShownCell], place: int, kind: str) -> Question:
    places = [other for other, cell in answers.items() if cell.kind == kind]
    if not places:
        return Question(notebook, ADDED[kind], kind)
    return _question(notebook, answers[min(places, key=lambda other: abs(other - place))])


def _question(notebook: str, cell: Cell | ShownCell) -> Question:
    return Question(notebook, cell.id, cell.kind)


def _comparable(text: str) -> str:
    readable = text.encode(errors="replace").decode()  # half of a surrogate pair could not be stored
    return PICTURE_OR_ADDRESS.sub("…", readable)[:LONGEST_ANSWER]
