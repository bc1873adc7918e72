"""What markers do, as plain data.

Everything that a marker does is an `Action`: some changes, each from the value that the marker saw to a new one. A
change whose starting value is out of date is a conflict, and undoing a change is the same change turned round. These
types are stored in the gradebook and in the files that markers send back, so their fields are a stored format.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from .result import SCORE_DECIMALS

LONGEST_NAME = 64

Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Verdict = Literal["accepted", "overruled"]


class Item(Struct, frozen=True):
    """A line of a rubric or, without points, a reusable comment."""

    text: str
    points: float | None = None


class Marking(Struct, frozen=True):
    """What a person has given one answer."""

    base: float | None = None  # the points before any item; None while the answer has no score from a person
    items: tuple[Name, ...] = ()  # the ids of the items and reusable comments that apply, sorted
    adjustment: float = 0.0
    comment: str = ""
    stale: bool = False  # the answer, its automatic score, the points or one of its items has changed since

    def score(self, rubric: Mapping[str, Item], max_score: float) -> float | None:
        """The points that it comes to. An item that has left the rubric counts for nothing."""
        if self.base is None:
            return None
        item_points = [rubric[item].points for item in self.items if item in rubric]
        counted = [points for points in item_points if points is not None]
        if not counted and not self.adjustment:
            return self.base  # a plain score, which formgrader lets be any number
        subtotal = _within(self.base + sum(counted), max_score)
        return round(_within(subtotal + self.adjustment, max_score), SCORE_DECIMALS)


def _within(points: float, max_score: float) -> float:
    return max(0.0, min(points, max_score))


class MarkChange(Struct, frozen=True, tag_field="kind", tag="mark"):
    """A new marking of the answer of the student `target`."""

    question: str  # "notebook/id"
    target: str
    before: Marking
    after: Marking
    answer: str  # the digest of the answer that the marker read


class ItemChange(Struct, frozen=True, tag_field="kind", tag="item"):
    """Adding, editing or removing the item whose id is `target`."""

    question: str
    target: Name
    before: Item | None
    after: Item | None


class DecisionChange(Struct, frozen=True, tag_field="kind", tag="decision"):
    """Settling, or opening again, the flag or the conflict whose id is `target`."""

    target: Name
    before: Verdict | None
    after: Verdict | None
    question: str = ""  # always empty, so that every change has the same fields


Change = MarkChange | ItemChange | DecisionChange


def place_of(change: Change) -> tuple[type, str, str]:
    """What a change is about. Two changes with the same place compete."""
    return type(change), change.question, change.target


class Action(Struct, frozen=True):
    """What one key press or one form did. Its id is random, so that it counts once however often it is sent."""

    id: Name
    marker: Name
    time: Annotated[datetime, Meta(tz=True)]
    changes: tuple[Change, ...]
    undoes: str = ""  # the id of another action


class Refusal(Struct, frozen=True):
    """A change that was not made. It is kept until a person decides on it."""

    change: Change
    cause: Literal[
        "conflict",  # someone else's change came first
        "changed",  # the answer is no longer the one that the marker read
        "gone",  # the student or the question has left the gradebook
        "unfit",  # the score is outside the question's points
    ]
