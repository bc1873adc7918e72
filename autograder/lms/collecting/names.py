"""The ways in which a text may name a student."""

import re

from ..systems import canvas
from .origin import Origin

WORD = re.compile(r"[^\W_]+")
SHORTEST_ID = 5  # a shorter one is too likely to be a word or a number that means something else
NUMBERED_GROUP = re.compile(r"\w+ (?:\d+|[A-Z])")  # "Group A" says nothing about anyone, and answers use it too


def spellings_of(student: str, origin: Origin) -> list[str]:
    """Their id and their full name, each in lower case and with only its letters and digits. The longest is first."""
    words = [] if NUMBERED_GROUP.fullmatch(origin.name) else WORD.findall(origin.name)
    single_words = [letters_and_digits(student)]
    spellings = set()
    if len(words) > 1:
        spellings |= {"".join(order) for order in _orders(words)}
    else:
        single_words += words
    if origin.lms == canvas.LMS.name:  # its id starts with the last name and the first, run together
        letters = letters_and_digits(student.rpartition("_")[0])
        single_words += [letters[cut:] + letters[:cut] for cut in range(len(letters))]
    spellings |= {word for word in single_words if len(word) >= SHORTEST_ID}
    return sorted({spelling.lower() for spelling in spellings}, key=lambda spelling: (-len(spelling), spelling))


def letters_and_digits(text: str) -> str:
    return "".join(WORD.findall(text))


def _orders(words: list[str]) -> list[list[str]]:
    """Lists write "Last, First" as well as "First Last", and people leave out their middle names."""
    first, second, last = words[0], words[1], words[-1]
    return [words, [*words[1:], first], [last, *words[:-1]], [first, last], [second, first]]
