"""`lenses mark --split`: one file for each marker, which holds the page and their share of the answers."""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from ..checks.comparing.mismatch import counted
from ..course.writing import write_atomically
from ..gradebook.progress import give_share, marker_progress
from ..model.errors import LensesError
from ..model.listing import listed
from .desk import Desk
from .document import marking_page
from .standing import Json

MOST_MARKERS = 200
FIT_NAME = re.compile(r"\w[\w .'-]{0,63}")


@dataclass(frozen=True)
class _Group:
    """Identical answers, which one marker marks at once."""

    question: str
    students: list[str]  # their aliases
    excerpt: str


@dataclass(frozen=True)
class _Rendered:
    """One student's work as HTML."""

    answers: dict[str, Json]  # by question
    notebook: list[dict[str, str]]


def marker_names(option: str) -> list[str]:
    """`--split` takes a number of markers, or their names with commas between."""
    if option.strip().isdecimal():
        wanted = min(int(option), MOST_MARKERS + 1)  # any more are refused just the same
        names = [f"marker-{number}" for number in range(1, wanted + 1)]
    else:
        names = [name.strip() for name in option.split(",") if name.strip()]
    if not 1 <= len(names) <= MOST_MARKERS:
        raise LensesError(f"--split takes a number of markers from 1 to {MOST_MARKERS}, or their names with commas.")
    for name in names:
        if not FIT_NAME.fullmatch(name):
            raise LensesError(f"{name!r} cannot be a marker's name. Use letters, digits, spaces and hyphens.")
    if len({name.casefold() for name in names}) < len(names):
        raise LensesError("Two markers have the same name, so their files would too.")
    return names


def split(desk: Desk, markers: Sequence[str]) -> Iterator[str]:
    """Share out the answers that wait for a mark, and say what was written.

    Each share is one stretch of the page's own order, so a marker has few questions, and similar answers to them.
    """
    standing = desk.exchange([], cursor="")
    waiting = list(_waiting(desk.outline(), standing["marks"]))
    if not waiting:
        raise LensesError(f"No written answer of {desk.name} is waiting for a mark, so there is nothing to share out.")
    if len(waiting) < len(markers):
        yield f"There are only {len(waiting)} different answers to mark, so not everyone gets a file."
        markers = markers[: len(waiting)]
    with desk.ledger(only_reads=True) as ledger:
        holders = [one.marker for one in marker_progress(ledger) if one.left]
    if holders:
        yield (
            f"Some of these answers were given to {listed(holders)} before, and their marks have not been merged. "
            "To have nothing marked twice, merge those first, and then split again."
        )
    work = _rendered_work(desk, waiting)
    folder = _new_folder(desk)
    for number, marker in enumerate(markers):
        groups = waiting[len(waiting) * number // len(markers) : len(waiting) * (number + 1) // len(markers)]
        path = folder / f"{desk.name}-{marker}.html"
        _write_share(desk, path, marker, groups, standing, work)
        answers = sum(len(group.students) for group in groups)
        identical = f" Identical ones come once, which leaves {len(groups)}." if len(groups) < answers else ""
        yield f"Wrote {path}, with {counted(answers, 'answer')}.{identical}"
    yield (
        "Send each marker their file. It holds the model answers, so keep it from students. "
        f"Put the files that they send back into a folder, and run `lenses mark {desk.name} --merge FOLDER`."
    )


def _waiting(outline: Json, marks: dict[str, Json]) -> Iterator[_Group]:
    def waits(question: str, student: str) -> bool:
        mark = marks.get(f"mark|{question}|{student}")
        return bool(mark and (mark["value"].stale or (mark["value"].base is None and mark["automatic"] is None)))

    for question in outline["questions"]:
        for group in question["groups"]:
            if students := [student for student in group["students"] if waits(question["key"], student)]:
                yield _Group(question["key"], students, group["excerpt"])


def _new_folder(desk: Desk) -> Path:
    """An earlier file is never replaced, since it may be the only way to marks that have not been sent back yet."""
    first = desk.course.report(desk.name).with_name(f"{desk.name}-marking")
    later = (first.with_name(f"{first.name}-{number}") for number in count(2))
    return next(folder for folder in chain([first], later) if not folder.exists())


def _write_share(
    desk: Desk, path: Path, marker: str, groups: list[_Group], standing: Json, work: dict[str, _Rendered]
) -> None:
    share = secrets.token_hex(8)
    answers = [(group.question, student) for group in groups for student in group.students]
    keys = [f"mark|{question}|{student}" for question, student in answers]
    items = {key: entry for key, entry in standing["shared"].items() if key.startswith("item|")}
    data = {
        "id": share,
        "outline": _outline_of(desk.outline(), groups),
        "standing": {"marks": {key: standing["marks"][key] for key in keys}, "shared": items},
        **_share_of(work, answers),
    }
    write_atomically(path, marking_page(desk, marker, data))
    students = desk.roster.students
    with desk.ledger() as ledger:
        give_share(ledger.db, desk.name, share, marker, [(question, students[one].id) for question, one in answers])


def _outline_of(outline: Json, groups: list[_Group]) -> Json:
    """Only these groups and their questions, and nobody's name."""
    by_question = defaultdict(list)
    for group in groups:
        by_question[group.question].append({"students": group.students, "excerpt": group.excerpt})
    questions = [one | {"groups": by_question[one["key"]]} for one in outline["questions"] if one["key"] in by_question]
    return {"questions": questions, "students": {}}


def _rendered_work(desk: Desk, groups: list[_Group]) -> dict[str, _Rendered]:
    """By alias. Rendering takes most of a split's time, so it is done once for a student who is in several shares."""
    questions_of = defaultdict(list)
    for group in groups:
        for student in group.students:
            questions_of[student].append(group.question)
    rendered = {}
    for student, questions in questions_of.items():
        work = desk.work(student)
        if not work.result.notebooks:
            raise LensesError(f"Some notebooks have to be graded again. Run `lenses grade {desk.name}` first.")
        answers = {question: desk.answer(work, question) for question in questions}
        rendered[student] = _Rendered(answers, work.notebook())
    return rendered


def _share_of(work: dict[str, _Rendered], answers: list[tuple[str, str]]) -> Json:
    """These answers and their whole notebooks. Most cells are the same for everyone, so each is stored once."""
    number_of: dict[tuple[str, str], int] = defaultdict(count().__next__)
    notebooks = {
        student: [number_of[cell["key"], cell["html"]] for cell in work[student].notebook] for _, student in answers
    }
    return {
        "answers": {f"{question}|{student}": work[student].answers[question] for question, student in answers},
        "notebooks": notebooks,
        "cells": [{"key": key, "html": html} for key, html in number_of],
    }
