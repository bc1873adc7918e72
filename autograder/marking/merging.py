"""`lenses mark --merge`: taking in the files that markers send back.

A file lists everything that its marker has done. Actions that were taken in before are passed over, so a file can come
any number of times, and an older one after a newer.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..checks.comparing.mismatch import counted
from ..gradebook.conflicts import unsettled
from ..gradebook.ledger import Ledger
from ..gradebook.progress import marker_progress, rename_holder
from ..model.errors import LensesError
from ..model.limits import MB
from ..model.marking import Action, Change, ItemChange, MarkChange, Name, Refusal, place_of
from ..reports.pages import points
from .desk import Desk
from .document import course_mark

FILE_FORMAT = 1  # page/share.js writes it
LARGEST_FILE = 64 * MB
MOST_LISTED = 20
WHY_REFUSED = {
    "conflict": "conflicts with what someone else gave first",
    "changed": "is for an answer that has changed since",
    "gone": "is for an answer that is no longer in the gradebook",
    "unfit": "is outside the question's points",
}


class _Envelope(msgspec.Struct):
    format: int
    assignment: str
    course: str


class MarksFile(_Envelope):
    """What a marker sends back."""

    share: str
    marker: Name
    actions: list[Action]


def read_marks_file(desk: Desk, path: Path) -> MarksFile:
    """The file, if it is whole and is for this assignment of this course."""
    if path.stat().st_size > LARGEST_FILE:
        raise LensesError(f"{path} is over {LARGEST_FILE // MB} MB, so it is not a file of marks.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if text.lstrip().startswith("<"):
        raise LensesError(f'{path} is a page, and holds no marks. Its marker has to press "Send back" in it.')
    try:
        envelope = msgspec.json.decode(text, type=_Envelope)
        if envelope.format > FILE_FORMAT:
            raise LensesError(f"{path} was made by a later version of lenses. Upgrade the package three-lenses.")
        if envelope.assignment != desk.name:
            raise LensesError(f"{path} holds marks for {envelope.assignment}, not for {desk.name}.")
        if envelope.course != course_mark(desk):
            raise LensesError(f"{path} comes from another course, or from before .lenses/seed was replaced.")
        return msgspec.json.decode(text, type=MarksFile)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LensesError(f"{path} is damaged, or is not a file of marks ({error}). Ask for it again.") from error


def merge(desk: Desk, path: Path) -> list[str]:
    """Take in one file, whole or not at all, and say what came of it."""
    file = read_marks_file(desk, path)
    with desk.ledger() as ledger:
        new = [desk.with_student_ids(action) for action in file.actions if not ledger.has_seen(action)]
        if not new:
            return [f"{path}: nothing new from {file.marker}."]
        rename_holder(ledger.db, desk.name, file.share, file.marker)
        made: list[Change] = []
        for action in _without_second_thoughts(new):
            refused = {refusal.change for refusal in ledger.carry_out(replace(action, marker=file.marker))}
            made += [change for change in action.changes if change not in refused]
        marks = [change for change in made if isinstance(change, MarkChange)]
        lines = [f"{path}: took in {counted(len(marks), 'mark')} from {file.marker}."]
        lines += [f"  {file.marker} {_edit(change)}" for change in made if isinstance(change, ItemChange)]
        if orphaned := sum(1 for mark in marks if set(mark.after.items) - ledger.rubrics[mark.question].keys()):
            lines.append(f"  {orphaned} of them use an item that has since been removed, and now counts for nothing.")
        return lines


def what_is_left(desk: Desk) -> Iterator[str]:
    """The marks that were not taken in and still need a decision, and the shares that are not finished."""
    with desk.ledger() as ledger:
        waiting = [
            f"  {action.marker}'s {_what(ledger, refusal)} {WHY_REFUSED[refusal.cause]}."
            for action, refusal in unsettled(ledger)
        ]
        progress = marker_progress(ledger)
    if waiting:
        yield f"Not taken in: {len(waiting)}. Decide on them under Attention in `lenses mark {desk.name}`."
        yield from waiting[:MOST_LISTED]
    for marker in progress:
        if marker.left:
            yield f"Still to mark in {marker.marker}'s share: {marker.left} of {marker.share}."


def _without_second_thoughts(actions: list[Action]) -> list[Action]:
    """The same actions, with only the last change to each thing, and that starting from where the first did.

    Replayed one by one, a later step could happen to start from someone else's mark, and overwrite it unnoticed.
    """
    first: dict[object, Change] = {}
    last: dict[object, tuple[str, Change]] = {}
    for action in actions:
        for change in action.changes:
            first.setdefault(place_of(change), change)
            last[place_of(change)] = action.id, change
    kept = defaultdict(list)
    for place, (action_id, change) in last.items():
        if first[place].before != change.after:
            kept[action_id].append(replace(change, before=first[place].before))
    return [replace(action, changes=tuple(kept[action.id]), undoes="") for action in actions]


def _edit(change: ItemChange) -> str:
    before, after, question = change.before, change.after, _short(change.question)
    if before and after:
        return (
            f'changed "{before.text}" ({points(before.points)}) of {question} to "{after.text}" '
            f"({points(after.points)}), for everyone who has it."
        )
    if before:
        return f'removed "{before.text}" ({points(before.points)}) from {question}, for everyone who had it.'
    assert after
    return f'added "{after.text}" ({points(after.points)}) to {question}.'


def _what(ledger: Ledger, refusal: Refusal) -> str:
    change = refusal.change
    if not isinstance(change, MarkChange):
        return f"change to the rubric of {_short(change.question)}"
    cell = ledger.cells.get(change.question)
    score = change.after.score(ledger.rubrics[change.question], cell.points or 0.0) if cell else None
    return f"mark of {points(score)} for {change.target} on {_short(change.question)}"


def _short(question: str) -> str:
    return question.partition("/")[2]
