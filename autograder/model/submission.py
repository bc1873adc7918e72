"""What one student handed in."""

from dataclasses import dataclass
from typing import Literal

# What a submission holds for an assignment: the student's work, an untouched handout, notebooks of some other
# assignment, or nothing that can be read as a notebook.
Contents = Literal["work", "blank", "foreign", "unreadable"]


@dataclass(frozen=True)
class Submission:
    """One student's files, in memory."""

    files: dict[str, bytes]  # by relative path, from oldest to newest; a zip's entries are "work.zip/price.ipynb"
    refused: tuple[str, ...] = ()  # a sentence for each entry that was left out
