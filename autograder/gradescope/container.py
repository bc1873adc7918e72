"""What the two scripts run, in the folder that holds source/, submission/ and results/."""

import json
import os
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path

from ..grading.setup import Setup
from ..grading.worker import grade_submission, grader_for
from ..lms.collecting.reading import read_submission
from ..model.assignment import Assignment
from ..model.errors import LensesError
from ..model.limits import Limits
from ..model.submission import Submission
from ..sandbox.host.template import Conditions
from ..sandbox.policy import Policy
from .results import not_graded, results

CONTENTS = "contents.pickle"
PRIVATE = ("source", "submission", "results")
OPEN_LIBRARIES = "import os, numpy\nopen(os.__file__).close()\nopen(numpy.__file__).close()"


@dataclass(frozen=True)
class Bundle:
    """All that the container knows of the course."""

    assignment: Assignment
    seed: str
    limits: Limits
    solution: Submission
    book: str  # empty where the book is not published
    visibility: str


def close_off(contents: Bundle) -> Setup:
    """Shut other users out of the private folders, and return a setup that runs notebooks as such users."""
    private = [Path(name).resolve() for name in PRIVATE if Path(name).exists()]
    for folder in private:
        folder.chmod(0o700)
    # Only root can become another user. Anyone else needs the whole sandbox.
    policy = Policy("other user" if os.geteuid() == 0 else "required", secret=tuple(map(str, private)))
    return Setup(contents.assignment, contents.seed, Conditions(policy, contents.limits, contents.assignment.imports))


def try_solution(contents: Bundle) -> None:
    """Fail the build, which the instructor sees, if right answers would lose points here."""
    setup = close_off(contents)
    with grader_for(setup).session() as session:
        if error := session.run_cell(OPEN_LIBRARIES).error:
            raise LensesError(f"Student code cannot read Python's own files: {error}")
    result = grade_submission(setup, "solution", contents.solution)
    if result.score != result.max_score:
        reasons = [f"{item.id}: {item.message}" for item in result.questions if item.outcome != "passed"]
        lines = ["The solution does not get full marks here.", *(note.text for note in result.notes), *reasons]
        lines.append("If it needs more memory or time, raise c.Gradescope.memory_mb or c.Gradescope.minutes.")
        raise LensesError("\n  ".join(lines))
    print(f"The solution gets all {result.max_score:g} automatic points.")


def grade(contents: Bundle) -> None:
    """Grade submission/, and write results/results.json whole or not at all."""
    try:
        setup = close_off(contents)
        result = grade_submission(setup, "student", read_submission(Path("submission"), contents.limits))
        report = results(result, contents.assignment, contents.book, contents.visibility)
    except (LensesError, OSError) as error:
        print(error, file=sys.stderr)  # only staff see this
        report = not_graded("The grader could not run.")
    partial = Path("results/partial.json")
    partial.write_text(json.dumps(report, indent=1))
    partial.replace("results/results.json")


def main(step: str) -> None:
    """`step` is "try" when the image is built, and "grade" for each submission."""
    contents = pickle.loads(Path("source", CONTENTS).read_bytes())  # the instructor's own file
    try:
        {"try": try_solution, "grade": grade}[step](contents)
    except LensesError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(sys.argv[1])
