"""How the marking stands, as the page is told it. Students appear under their aliases."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from ..gradebook.conflicts import conflicts
from ..gradebook.hand_marks import HandMark
from ..gradebook.ledger import Ledger
from ..gradebook.rubrics import stored_items
from ..model.marking import Action, Change, MarkChange
from ..reports.markup import PageMarkup

Json = dict[str, Any]
Rename = Callable[[str], str]


def renamed(change: Change, rename: Rename) -> Change:
    """The change, with its student's id turned into an alias or back."""
    return replace(change, target=rename(change.target)) if isinstance(change, MarkChange) else change


def with_students_renamed(action: Action, rename: Rename) -> Action:
    return replace(action, changes=tuple(renamed(change, rename) for change in action.changes))


def mark_entries(question: str, marks: Mapping[str, HandMark], alias: Rename) -> dict[str, Json]:
    """One question's marks, under the keys that the page's store.js uses."""
    return {
        f"mark|{question}|{alias(student)}": {
            "value": mark.marking,
            "by": mark.marker,
            "at": mark.time,
            "automatic": mark.automatic,
            "extraCredit": mark.extra_credit,
        }
        for student, mark in marks.items()
    }


def shared_entries(ledger: Ledger) -> dict[str, Json]:
    """The rubrics' items, in order, and the decisions. There are few of them, so they are always sent whole."""
    markup = PageMarkup({})
    entries: dict[str, Json] = {}
    for row in stored_items(ledger.db, ledger.name):
        html = markup.comment(row.item.text) if row.item else ""
        entries[f"item|{row.question}|{row.id}"] = {"value": row.item, "html": html}
    for decision in ledger.decisions().values():
        entries[f"decision||{decision.id}"] = {"value": decision.verdict, "by": decision.marker}
    return entries


def conflict_entries(ledger: Ledger, alias: Rename) -> list[Json]:
    return [
        {
            "id": conflict,
            "action": action.id,
            "by": action.marker,
            "at": action.time,
            "cause": refusals[0].cause,
            "changes": [renamed(refusal.change, alias) for refusal in refusals],
        }
        for conflict, action, refusals in conflicts(ledger)
    ]
