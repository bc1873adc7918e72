"""What all the submissions of one batch are graded against."""

import secrets
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.assignment import Assignment
from ..model.digests import digest_of
from ..sandbox.host.template import Conditions
from ..sandbox.policy import Policy

if TYPE_CHECKING:  # workers import this module, and must not pay for importing nbgrader
    from ..course.course import Course

# Raise this whenever a change to the grader can change a score or a flag. The next `lenses grade` then regrades.
GRADER_VERSION = 4


@dataclass(frozen=True)
class Setup:
    """Everything but the student's files on which a result depends."""

    assignment: Assignment
    seed: str
    conditions: Conditions
    # Tells one batch from the next for a worker that outlives them, as Dask's do. No result depends on it.
    batch: str = field(default_factory=secrets.token_hex, compare=False)

    @classmethod
    def of(cls, course: "Course", name: str, trust: bool = False, download: Path | None = None) -> "Setup":
        """The setup for one of a course's assignments. Student code is kept out of the course and the download."""
        assignment = course.assignment(name)
        private = course.private_paths() + ([download] if download else [])
        policy = Policy(
            "trusted" if trust else "required",
            secret=tuple(str(path.resolve()) for path in private),
            readable=tuple(
                str(course.root / path) for path in [*course.settings.readable, *assignment.linked_folders.values()]
            ),
        )
        return cls(
            assignment,
            course.seed(),
            Conditions(policy, course.limits, assignment.imports, tuple(assignment.linked_folders.items())),
        )

    @cached_property
    def digest(self) -> str:
        """Changes whenever the same files could get another result."""
        limits = asdict(self.conditions.limits)
        return digest_of(GRADER_VERSION, self.assignment.digest, self.seed, limits, self.conditions.policy.readable)
