"""The last findings, kept under .lenses/similarity/, so that a class is compared only when its work has changed."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from ..course.course import Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment
from ..model.digests import digest_of
from ..model.result import Result
from .matches import Similarity, find_matches

# Raise this when a change to this package can change what is found. Classes are then compared again.
SIMILARITY_VERSION = 1


@dataclass(frozen=True)
class _Stored:
    made_from: str  # a digest
    similarity: Similarity


def current_similarity(
    course: Course,
    assignment: Assignment,
    digests: Mapping[str, str],
    groups: Mapping[str, str],
    read_results: Callable[[], Iterable[Result]],
) -> Similarity:
    """`digests` has one for each student's notebooks. `read_results` is called only if something has changed."""
    path = course.state / "similarity" / f"{assignment.name}.json"
    made_from = digest_of(SIMILARITY_VERSION, assignment.digest, assignment.right_answers.code, digests, groups)
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):  # it can always be made again
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
        # Fewer were compared if some notebooks were lost, and a later run may have brought those back.
        if stored.made_from == made_from and stored.similarity.compared == len(digests):
            return stored.similarity
    similarity = find_matches(assignment, read_results(), groups)
    write_atomically(path, msgspec.json.encode(_Stored(made_from, similarity)), durable=False)
    return similarity
