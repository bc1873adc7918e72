"""The settings under `c.Gradescope`, and the limits that follow from the container's size."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ..course.config import CONFIG_FILE
from ..model.errors import LensesError
from ..model.limits import Limits

VISIBILITIES = ("after_published", "after_due_date", "visible", "hidden")
DEFAULT_MEMORY_MB = 768
DEFAULT_MINUTES = 10
# What the grader, the warm template and the reference hold, beside the student's notebook.
GRADERS_MEMORY_MB = 320
# The grader holds copies of these. The sizes fit the default container, and grow with a larger one.
SIZES_MB = {"reply_mb": 8, "notebook_mb": 32, "submission_mb": 64}
# The smallest container has half a processor, and the grader and the reference need some of that.
NOTEBOOK_SECONDS_PER_MINUTE = 20
# The grader stops this long before Gradescope would, which would record a plain zero.
SPARE_SECONDS = 30


@dataclass(frozen=True)
class Gradescope:
    """The settings under `c.Gradescope`. Making one checks their values; `Course.section` checks their types."""

    # Results that show at once let a student try one submission after another against the hidden checks.
    visibility: str = "after_published"
    packages: tuple[str, ...] = ()  # more for pip to install
    # The container, as it is set on the assignment's page in Gradescope.
    memory_mb: float = DEFAULT_MEMORY_MB
    minutes: float = DEFAULT_MINUTES

    def __post_init__(self) -> None:
        if self.visibility not in VISIBILITIES:
            raise LensesError(f"{CONFIG_FILE}: c.Gradescope.visibility must be one of {', '.join(VISIBILITIES)}.")
        for name, least in [("memory_mb", DEFAULT_MEMORY_MB), ("minutes", DEFAULT_MINUTES)]:
            if not least <= getattr(self, name) < math.inf:
                raise LensesError(f"{CONFIG_FILE}: c.Gradescope.{name} must be a number, and at least {least}.")

    @property
    def seconds_on_the_clock(self) -> int:
        return int(self.minutes * 60 - SPARE_SECONDS)

    def fit(self, limits: Limits) -> Limits:
        """The course's limits, lowered where they would not fit the container."""
        seconds = self.minutes * NOTEBOOK_SECONDS_PER_MINUTE
        ceilings = {name: size * self.memory_mb / DEFAULT_MEMORY_MB for name, size in SIZES_MB.items()}
        ceilings["memory_mb"] = self.memory_mb - GRADERS_MEMORY_MB
        ceilings["cell_seconds"] = ceilings["submission_seconds"] = seconds
        lowered: dict[str, Any] = {name: min(getattr(limits, name), most) for name, most in ceilings.items()}
        return replace(limits, **lowered)
