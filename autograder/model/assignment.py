"""An assignment as plain data, which is all that a worker needs to grade it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..checks.explaining.recognise import Likeness
from ..checks.findings import Mistake

Role = Literal[
    "given",  # supplied with the handout, and the student may change it
    "locked",
    "answer",  # the student's code, graded by other cells
    "written",  # the student's answer, marked by a person
    "task",  # instructions whose points a person gives
    "asserts",  # an ordinary nbgrader test cell
    "check",  # carries the points of a question that pytest checks grade
    "own",  # added by the student
]
# Runs beside the reference. A variant of a variable is a function that gives the value, and its parameters name the
# notebook's variables that it needs. It gets copies, so that it cannot spoil them.
AS_ANSWER = """
def _as_answer(variant, question):
    import copy, inspect
    if callable(globals().get(question, variant)):
        return variant
    needed = inspect.signature(variant).parameters
    return variant(**{name: copy.deepcopy(globals()[name]) for name in needed})
"""


@dataclass(frozen=True)
class Cell:
    """A cell of the handout or, with other `text`, of a student's notebook."""

    role: Role
    kind: str  # "code" or "markdown"
    text: str  # as it is run: hidden tests are in it, solutions are not
    id: str = ""  # nbgrader's grade_id
    uid: str = ""  # the notebook's own cell id
    handout: str = ""  # the text that students were given
    solution: str = ""  # the text in the source notebook
    points: float | None = None
    nbgrader: dict[str, Any] = field(default_factory=dict)  # its metadata
    skipped: bool = False  # it has the tag that asks for it not to be run

    @property
    def runs(self) -> bool:
        """Whether grading runs it. A check's cell only calls the self-check."""
        return self.kind == "code" and self.role != "check" and not self.skipped

    @property
    def editable(self) -> bool:
        """Whether it is graded with the student's text, and not the source's."""
        return self.role in ("given", "answer", "written", "own")

    @property
    def hides_code(self) -> bool:
        """Whether it is run with hidden lines that the handout lacks."""
        return self.runs and not self.editable and self.has_secrets and self.text == self.solution

    @property
    def public_text(self) -> str:
        """Its text without any hidden lines."""
        return self.handout if self.hides_code else self.text

    @property
    def by_student(self) -> bool:
        return self.public_text != self.handout

    @property
    def has_secrets(self) -> bool:
        """Whether the source has something here that the handout lacks: a solution, hidden tests or a rubric."""
        return self.solution.split() != self.handout.split()

    @property
    def marked_by_hand(self) -> bool:
        return self.role in ("written", "task")


@dataclass(frozen=True)
class Notebook:
    """One source notebook."""

    name: str
    cells: tuple[Cell, ...]
    kernelspec: dict[str, Any]
    skip_tag: str = "skip-execution"

    def with_role(self, *roles: Role) -> list[Cell]:
        return [cell for cell in self.cells if cell.role in roles]

    def solved(self) -> tuple[Cell, ...]:
        """The cells of the reference solution."""
        return tuple(replace(cell, text=cell.solution) for cell in self.cells)


@dataclass(frozen=True)
class Variant:
    """Another answer to a question than the reference: a function or a class of mistakes.py or right_answers.py."""

    question: str
    name: str
    docstring: str = ""
    # The options of @mistake, which docs/authoring.md explains.
    see: str = ""
    judged_on: tuple[str, ...] = ()
    likeness: Likeness = Likeness()

    @property
    def function(self) -> str:
        """Its name in a sandbox. The space keeps it apart from any name in a notebook."""
        return f"{self.question} {self.name}"

    def as_mistake(self) -> Mistake:
        """What a student is told whose function replies as this one does."""
        return Mistake(self.name, hint=self.docstring, see=self.see)


@dataclass(frozen=True)
class Variants:
    """All of mistakes.py, or all of right_answers.py."""

    code: str = ""  # the file, without its markers
    items: tuple[Variant, ...] = ()

    @property
    def cell(self) -> str:
        """Code that defines each variant under its `function` name, and leaves the notebook's own names alone."""
        lines = [f"_variants = dict(globals())\nexec({self.code!r}, _variants)", AS_ANSWER]
        for item in self.items:
            lines.append(f"globals()[{item.function!r}] = _as_answer(_variants[{item.name!r}], {item.question!r})")
        return "\n".join(lines)


@dataclass(frozen=True)
class Assignment:
    """One folder of the course's sources."""

    name: str
    notebooks: tuple[Notebook, ...]
    files: dict[str, bytes]  # the supporting files, by relative path
    editable_files: tuple[str, ...]  # those of them where the student's version counts
    checks: str  # the text of the pytest file, if there is one
    mistakes: Variants
    right_answers: Variants
    imports: tuple[str, ...]  # the modules that the handout imports
    digest: str  # changes when anything that can affect a result does
    linked_folders: dict[str, str] = field(default_factory=dict)  # where each link in the source folder leads
    private: dict[str, bytes] = field(default_factory=dict)  # the files that only checks read, by path in private/

    @property
    def max_score(self) -> float:
        """The automatic points."""
        return _sum_of_points(cell for cell in self.scored_cells.values() if not cell.marked_by_hand)

    @property
    def scored_cells(self) -> dict[str, Cell]:
        """The cells that carry points, in order, by "notebook/id"."""
        return {
            f"{notebook.name}/{cell.id}": cell
            for notebook in self.notebooks
            for cell in notebook.cells
            if cell.points is not None
        }

    @property
    def all_points(self) -> float:
        """The automatic points and those that a person gives."""
        return _sum_of_points(self.scored_cells.values())


def _sum_of_points(cells: Iterable[Cell]) -> float:
    return round(sum((cell.points or 0.0 for cell in cells), 0.0), 6)
