"""How the marking stands, as the page is told it. Students appear under their aliases."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from ..gradebook.hand_marks import HandMark
from ..gradebook.ledger import Ledger
from ..gradebook.rubrics import stored_items
from ..model.digests import digest_of
from ..model.marking import Action, Change, MarkChange, Refusal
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


def conflicts(ledger: Ledger) -> Iterator[tuple[str, Action, list[Refusal]]]:
    """Each conflict's id, with the action and the refusals that one decision settles."""
    for action, refusals in ledger.conflicts():
        together = defaultdict(list)
        for refusal in refusals:
            # Answers that were identical need not be so any more, once they have changed.
            apart = refusal.change.target if refusal.cause == "changed" else ""
            together[digest_of(action.id, refusal.cause, refusal.change.question, apart)[:20]].append(refusal)
        yield from ((conflict, action, alike) for conflict, alike in together.items())


def unsettled(ledger: Ledger) -> list[tuple[Action, Refusal]]:
    """The changes that were not made, and on which nobody has decided."""
    settled = ledger.decisions()
    return [
        (action, one) for conflict, action, refusals in conflicts(ledger) if conflict not in settled for one in refusals
    ]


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
