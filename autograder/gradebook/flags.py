"""How a decision on a flag is tied to what was flagged."""

from ..model.digests import digest_of
from ..model.result import Note
from .saved import SavedResult


def flag_id(saved: SavedResult, note: Note) -> str:
    """It outlasts a regrade that changes nothing. New work or another score gives another id, and so a new look."""
    result = saved.result
    # Files that could not be graded leave `work` as it was, so only the fingerprint tells them apart.
    files = saved.fingerprint if saved.overwritten or not result.graded else result.work
    return digest_of(result.student, files, result.score, note.text)[:20]
