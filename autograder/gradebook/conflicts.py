"""Markers' changes that were not made, and wait for a person to decide."""

from collections import defaultdict
from collections.abc import Iterator

from ..model.digests import digest_of
from ..model.marking import Action, Refusal
from .ledger import Ledger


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
