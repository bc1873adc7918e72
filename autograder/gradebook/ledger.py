"""Carrying out markers' actions, and the record of them all."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from ..model.assignment import Assignment
from ..model.marking import Action, Change, DecisionChange, ItemChange, MarkChange, Refusal, place_of
from ..model.rubric import read_rubric
from .hand_marks import HandMark, HandMarks
from .marking_tables import ACTIONS, DECISIONS, MARKINGS, replace_row, signature
from .rubrics import RubricRows, is_rewritten, read_rubrics
from .saved import decode
from .tables import RESULTS

SOURCE = "the source notebook"  # stands for the marker of a change to a rubric that was made there


class Ledger:
    """One assignment's marking, inside the caller's transaction."""

    def __init__(self, db: sql.Connection, assignment: Assignment) -> None:
        self.db = db
        self.name = assignment.name
        self.cells = assignment.scored_cells
        self.rubrics = read_rubrics(db, self.name)

    def marks(self, question: str, students: Sequence[str] | None = None) -> dict[str, HandMark]:
        """How one question stands, by student."""
        return HandMarks(self.db, self.name, question).read(self.rubrics[question], students)

    def decisions(self) -> dict[str, Any]:
        """The rows of the flags and conflicts that people have settled, by id."""
        return {row.id: row for row in self.db.execute(DECISIONS.select().filter_by(assignment=self.name))}

    def has_seen(self, action: Action) -> bool:
        """Whether this action has been carried out, or refused, before."""
        return self.db.scalar(sql.select(ACTIONS.c.number).filter_by(assignment=self.name, id=action.id)) is not None

    def carry_out(self, action: Action) -> list[Refusal]:
        """Make each change that starts from what is stored now, and keep the others for a person to decide."""
        if self.has_seen(action):
            refusals = self.db.scalar(sql.select(ACTIONS.c.refusals).filter_by(assignment=self.name, id=action.id))
            return msgspec.convert(refusals or [], list[Refusal])
        signed = signature(action.marker, action.time)
        marks_by_question = defaultdict(list)
        refusals = []
        for change in action.changes:
            if isinstance(change, MarkChange):
                marks_by_question[change.question].append(change)
            elif isinstance(change, ItemChange):
                refusals += self._change_item(change, signed)
            else:
                self._decide(change, signed)
        for question, changes in marks_by_question.items():
            refusals += self._change_marks(question, changes, signed, bool(action.undoes))
        refused = {refusal.change for refusal in refusals}
        self._record(replace(action, changes=tuple(one for one in action.changes if one not in refused)), refusals)
        return refusals

    def follow_source(self) -> list[str]:
        """Bring the rubrics in line with the source's. Returns a sentence for each marked question that changed."""
        now = datetime.now(UTC)
        sentences = []
        for question, cell in self.cells.items():
            if not cell.marked_by_hand:
                continue
            rows = RubricRows(self.db, self.name, question)
            changes = rows.follow_source(read_rubric(cell).items, signature(SOURCE, now))
            if not self.db.scalar(sql.select(MARKINGS.c.student).filter_by(assignment=self.name, question=question)):
                continue
            if changes:
                self._record(Action(secrets.token_hex(8), SOURCE, now, tuple(changes)), [])
            count = self._rescore(question)
            self._reopen_holders(question, {change.target for change in changes if is_rewritten(change)})
            if count or changes:
                sentences.append(
                    f"The rubric of {cell.id} was changed in the source after marking began. "
                    f"Reworded items keep their ticks. Marks that got another score: {count}."
                )
        self.rubrics = read_rubrics(self.db, self.name)
        return sentences

    def follow_points(self, before: Mapping[str, float]) -> None:
        """Where a question is now worth other points, only a person can say what a typed score was meant to be."""
        for question, cell in self.cells.items():
            if before.get(question, cell.points) != cell.points:
                typed = {student: mark for student, mark in self.marks(question).items() if mark.marking.base}
                HandMarks(self.db, self.name, question).reopen(typed)

    def history(self, most: int) -> list[Action]:
        """The latest actions that changed something, from the oldest."""
        query = sql.select(ACTIONS.c.action).filter_by(assignment=self.name).order_by(ACTIONS.c.number.desc())
        actions = msgspec.convert(self.db.scalars(query.limit(most)).all(), list[Action])
        return [action for action in reversed(actions) if action.changes]

    def conflicts(self) -> list[tuple[Action, list[Refusal]]]:
        """The actions of which something was refused. Of one marker's attempts at the same thing, the last counts."""
        query = ACTIONS.select().filter_by(assignment=self.name).where(ACTIONS.c.refusals.is_not(None))
        attempted = set()
        conflicts = []
        for row in self.db.execute(query.order_by(ACTIONS.c.number.desc())):
            action = msgspec.convert(row.action, Action)
            refusals = msgspec.convert(row.refusals, list[Refusal])
            latest = [one for one in refusals if (action.marker, place_of(one.change)) not in attempted]
            attempted |= {(action.marker, place_of(one.change)) for one in refusals}
            if latest:
                conflicts.append((action, latest))
        return conflicts[::-1]

    def _change_marks(
        self, question: str, changes: list[MarkChange], signed: dict[str, Any], is_undo: bool
    ) -> list[Refusal]:
        if question not in self.cells:
            return [Refusal(change, "gone") for change in changes]
        max_score = self.cells[question].points or 0.0
        students = [change.target for change in changes]
        marks = self.marks(question, students)
        answers = self._answer_digests(question, students)
        refusals = []
        for change in changes:
            old = marks.get(change.target)
            if old is None or change.target not in answers:
                refusals.append(Refusal(change, "gone"))
            elif change.answer != answers[change.target]:
                refusals.append(Refusal(change, "changed"))
            elif _is_overtaken(change, old.marking):
                refusals.append(Refusal(change, "conflict"))
            elif not is_undo and _is_out_of_range(change, max_score):  # an undo may bring back formgrader's score
                refusals.append(Refusal(change, "unfit"))
            elif change.after != old.marking:
                score = change.after.score(self.rubrics[question], max_score)
                HandMarks(self.db, self.name, question).write(change.target, old, change.after, score, signed)
        return refusals

    def _answer_digests(self, question: str, students: list[str]) -> dict[str, str]:
        query = RESULTS.select().filter_by(assignment=self.name).where(RESULTS.c.student.in_(students))
        results = [decode(row).result for row in self.db.execute(query).mappings()]
        return {result.student: result.answers[question] for result in results if question in result.answers}

    def _change_item(self, change: ItemChange, signed: dict[str, Any]) -> list[Refusal]:
        if change.question not in self.cells:
            return [Refusal(change, "gone")]
        if _is_overtaken(change, self.rubrics[change.question].get(change.target)):
            return [Refusal(change, "conflict")]
        RubricRows(self.db, self.name, change.question).write(change.target, item=change.after, **signed)
        self._rescore(change.question)
        return []

    def _rescore(self, question: str) -> int:
        self.rubrics = read_rubrics(self.db, self.name)
        max_score = self.cells[question].points or 0.0
        return HandMarks(self.db, self.name, question).rescore(self.rubrics[question], max_score)

    def _reopen_holders(self, question: str, items: set[str]) -> None:
        if items:
            marks = self.marks(question).items()
            holders = {student: mark for student, mark in marks if items.intersection(mark.marking.items)}
            HandMarks(self.db, self.name, question).reopen(holders)

    def _decide(self, change: DecisionChange, signed: dict[str, Any]) -> None:
        """Two people's decisions cannot clash, since a decision by itself changes no score."""
        place = {"assignment": self.name, "id": change.target}
        if change.after:
            replace_row(self.db, DECISIONS, place | {"verdict": change.after} | signed)
        else:
            self.db.execute(DECISIONS.delete().filter_by(**place))

    def _record(self, action: Action, refusals: list[Refusal]) -> None:
        values = {"action": msgspec.to_builtins(action), "refusals": msgspec.to_builtins(refusals) or None}
        self.db.execute(ACTIONS.insert(), {"assignment": self.name, "id": action.id} | values)


def _is_out_of_range(change: MarkChange, max_score: float) -> bool:
    base = change.after.base
    return base is not None and base != change.before.base and not 0 <= base <= max_score


def _is_overtaken(change: Change, stored: object) -> bool:
    """Whether someone else has made another change first. Making the very same change is no conflict."""
    return stored not in (change.before, change.after)
