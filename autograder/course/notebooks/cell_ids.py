"""The ids of the cells that an author has not named.

A handout that is out stays in use while its source is edited, and its cells are matched by these ids. So none is
counted from the top of the notebook, where a new question would move them all.
"""

import re
from collections import Counter

from ...model.code import names_bound_in
from ...model.digests import digest_of
from .pieces import Piece

WORDS_IN_AN_ID = 5
LONGEST_STEM = 50  # Jupyter allows 64 characters in a cell's id
DIGITS_OF_DIGEST = 6


def grade_ids(pieces: list[Piece], taken: set[str]) -> list[str]:
    """A question has its name, an answer that of its question, and a locked cell its first words. Others have none."""
    ids = [piece.label.name if piece.label else "" for piece in pieces]
    taken = taken | set(ids)
    for position, question in _questions_of_answers(pieces).items():
        ids[position] = _unused(f"{question}_answer", taken)
    locked = {position: _first_words(piece) for position, piece in enumerate(pieces) if piece.role == "locked"}
    uses = Counter(locked.values())
    for position, words in locked.items():
        digest = digest_of(pieces[position].text.split())[:DIGITS_OF_DIGEST]
        ids[position] = _unused(words if uses[words] == 1 else f"{words}-{digest}", taken)
    return ids


def notebook_ids(pieces: list[Piece], ids: list[str]) -> list[str]:
    """Jupyter's own ids. Where the source has none, a cell is counted back from the next question.

    That still finds a prompt whose first words have changed, and with them its grade_id.
    """
    found, taken = [""] * len(pieces), set[str]()
    question = "end"
    for position, piece in reversed(list(enumerate(pieces))):
        if piece.label:
            question = piece.label.name
        is_question = piece.role in ("answer", "written", "asserts", "check")
        made_up = ids[position] if is_question else f"{question}-{piece.role or 'given'}-{piece.cell.cell_type}"
        starts_its_cell = position == 0 or pieces[position - 1].cell is not piece.cell
        own = piece.cell.get("id") if starts_its_cell else None
        found[position] = _unused(own or made_up[:LONGEST_STEM], taken)
    return found


def _questions_of_answers(pieces: list[Piece]) -> dict[int, str]:
    """By position: first the answers that define what a check asks for, then the rest, with the next question."""
    defining: dict[int, str] = {}
    following: dict[int, str] = {}
    answers = [position for position, piece in enumerate(pieces) if piece.role == "answer"]
    for position, piece in enumerate(pieces):
        if not piece.label:
            continue
        above = [at for at in answers if at < position]
        following = dict.fromkeys(above, piece.label.name) | following
        binding = [at for at in above if piece.label.name in names_bound_in(pieces[at].text)]
        if piece.role == "check" and binding:
            defining.setdefault(binding[-1], piece.label.name)
    return defining | {at: following.get(at, "last") for at in reversed(answers) if at not in defining}


def _first_words(piece: Piece) -> str:
    words = re.findall(r"[a-z0-9]+", piece.text.lower())[:WORDS_IN_AN_ID]
    return "-".join(["code" if piece.is_code else "text", *words])[:LONGEST_STEM]


def _unused(stem: str, taken: set[str]) -> str:
    """This id or, if it is taken, one with a number after it. It is then taken too."""
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name)
    return name
