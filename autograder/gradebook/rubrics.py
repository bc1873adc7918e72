"""The rubrics in force: the source's items, with what markers have added and changed since."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from itertools import product
from typing import Any

import msgspec
import sqlalchemy as sql

from ..model.digests import digest_of
from ..model.marking import Item, ItemChange
from .marking_tables import ITEMS

LEAST_LIKENESS = 0.5  # of two wordings of one item, as difflib measures it
FIRST_ADDED_POSITION = 1000  # items that markers add come after the source's

Rubrics = dict[str, dict[str, Item]]  # by question, then by id, in the order in which they are listed


@dataclass(frozen=True)
class StoredItem:
    """A row of the table of items."""

    question: str
    id: str
    position: int
    item: Item | None
    as_in_source: Item | None
    left_source: bool
    marker: str


def stored_items(db: sql.Connection, assignment: str) -> list[StoredItem]:
    """Every item that an assignment has had, in order."""
    query = ITEMS.select().filter_by(assignment=assignment).order_by(ITEMS.c.position)
    return [msgspec.convert(row, StoredItem, from_attributes=True) for row in db.execute(query)]


def read_rubrics(db: sql.Connection, assignment: str) -> Rubrics:
    """A question without items has an empty rubric."""
    rubrics: Rubrics = defaultdict(dict)
    for stored in stored_items(db, assignment):
        if stored.item:
            rubrics[stored.question][stored.id] = stored.item
    return rubrics


class RubricRows:
    """The items of one question, inside the caller's transaction."""

    def __init__(self, db: sql.Connection, assignment: str, question: str) -> None:
        self.db = db
        self.place = {"assignment": assignment, "question": question}
        self.stored = {row.id: row for row in stored_items(db, assignment) if row.question == question}

    def write(self, item_id: str, **values: Any) -> None:
        """Set these columns of an item's row, adding the row if it is new."""
        values = msgspec.to_builtins(values, builtin_types=[datetime])
        if item_id in self.stored:
            self.db.execute(ITEMS.update().filter_by(**self.place, id=item_id), values)
        else:
            position = FIRST_ADDED_POSITION + len(self.stored)
            self.db.execute(ITEMS.insert(), self.place | {"id": item_id, "position": position} | values)

    def follow_source(self, source: Sequence[Item], signed: dict[str, Any]) -> list[ItemChange]:
        """Take over what has changed in the source since it was last read. A marker's own edits otherwise stand."""
        known = _recognised(source, list(self.stored.values()))
        changes = []
        for position, written in enumerate(source):
            old = known.get(position)
            item_id = old.id if old else self._new_id(written, position)
            before = old.item if old else None
            after = _with_edits_of_source(old, written) if old else written
            if old is None or (old.position, old.as_in_source, old.left_source) != (position, written, False):
                self.write(item_id, position=position, item=after, as_in_source=written, left_source=False, **signed)
            changes.append(ItemChange(self.place["question"], item_id, before, after))
        kept = {old.id for old in known.values()}
        for old in self.stored.values():
            if old.as_in_source and not old.left_source and old.id not in kept:
                self.write(old.id, item=None, left_source=True, **signed)
                changes.append(ItemChange(self.place["question"], old.id, old.item, None))
        return [change for change in changes if change.before != change.after]

    def _new_id(self, item: Item, position: int) -> str:
        return digest_of(item.text, position, len(self.stored))[:12]


def _with_edits_of_source(old: StoredItem, written: Item) -> Item | None:
    """The item in force, with whichever of its wording and its points has been edited in the source."""
    if old.left_source:
        return written
    if written == old.as_in_source:
        return old.item
    if old.item is None or old.as_in_source is None:
        return written
    text = old.item.text if written.text == old.as_in_source.text else written.text
    points = old.item.points if written.points == old.as_in_source.points else written.points
    return Item(text, points)


def _recognised(source: Sequence[Item], stored: list[StoredItem]) -> dict[int, StoredItem]:
    """For each position in the source's list, the stored item that it is, even if it was moved or reworded."""
    found: dict[int, StoredItem] = {}

    def is_free(position: int, old: StoredItem) -> bool:
        return position not in found and old not in found.values()

    pairs = [(_likeness(item, old), position, old) for (position, item), old in product(enumerate(source), stored)]
    for likeness, position, old in sorted(pairs, key=lambda pair: (-pair[0], pair[2].left_source)):
        if likeness >= LEAST_LIKENESS and is_free(position, old):
            found[position] = old
    # An item that was rewritten from scratch is known only by its place.
    for old in stored:
        if old.as_in_source and not old.left_source and old.position < len(source) and is_free(old.position, old):
            found[old.position] = old
    return found


def _likeness(written: Item, old: StoredItem) -> float:
    """From 0 to 1. An item that a marker added, or that once left the source, has to come in the same words."""
    if any(version and version.text == written.text for version in (old.as_in_source, old.item)):
        return 1.0
    if old.as_in_source is None or old.left_source:
        return 0.0
    return _likeness_of_words(old.as_in_source, written)


def is_rewritten(change: ItemChange) -> bool:
    """Whether an item has so few of its words left that it may be another item, in the same place."""
    return bool(change.before and change.after and _likeness_of_words(change.before, change.after) < LEAST_LIKENESS)


def _likeness_of_words(one: Item, other: Item) -> float:
    return SequenceMatcher(None, one.text.split(), other.text.split()).ratio()
