"""An answer as a set of short phrases, which survive some rewording and any renaming of variables."""

import builtins
import keyword
import re
from collections.abc import Iterator, Set
from itertools import groupby, pairwise
from typing import NamedTuple

Phrase = tuple[str, ...]

# How many tokens make a phrase, by the kind of cell. Code has few different tokens, so it needs more of them.
PHRASE_LENGTH = {"markdown": 2, "code": 6}

# A formula can be written in few ways, so TeX's commands and single letters are not words.
WORD = re.compile(
    r"""\\[A-Za-z]+
    | (?P<word> [\u3040-\u9fff]  # Chinese and Japanese have no spaces
              | \d+(?:[.,]\d+)+ | \d\d+
              | [^\W\d_\u3040-\u9fff]{2,} )""",
    re.VERBOSE,
)
# Python's own tokenizer is several times slower, and stops at a syntax error.
CODE_TOKEN = re.compile(
    r"""(?P<ignored> \#.* | "{3}[\s\S]*?(?:"{3}|\Z) | '{3}[\s\S]*?(?:'{3}|\Z) )
    | (?P<string> "[^"\n]*"? | '[^'\n]*'? )
    | (?P<name> [^\W\d]\w* )
    | \.?\w+ | \S""",
    re.VERBOSE,
)
PYTHONS_OWN_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])
LONGEST_GAP = 3  # characters

Span = tuple[int, int]
Token = tuple[str, Span]  # the form in which it is compared, and where it is in the text


class Piece(NamedTuple):
    """A stretch of an answer, and whether another answer has it too."""

    text: str
    is_shared: bool


def phrases_in(text: str, kind: str) -> list[Phrase]:
    """Each run of neighbouring tokens, in order. `kind` is "code" or "markdown"."""
    forms = [form for form, _ in _tokens(text, kind)]
    return list(zip(*(forms[start:] for start in range(PHRASE_LENGTH[kind])), strict=False))


def in_pieces(text: str, kind: str, shared: Set[Phrase]) -> tuple[Piece, ...]:
    """The whole text, cut where these phrases begin and end."""
    spans = [span for _, span in _tokens(text, kind)]
    is_shared = [False] * len(text)
    for first, phrase in enumerate(phrases_in(text, kind)):
        if phrase in shared:
            for start, end in _with_small_gaps(text, spans[first : first + len(phrase)]):
                is_shared[start:end] = [True] * (end - start)
    stretches = groupby(zip(text, is_shared, strict=True), key=lambda pair: pair[1])
    return tuple(Piece("".join(character for character, _ in pairs), flag) for flag, pairs in stretches)


def _with_small_gaps(text: str, spans: list[Span]) -> Iterator[Span]:
    """The tokens, and the spaces and punctuation between them. A comment or a formula there was not compared."""
    yield from spans
    for (_, start), (end, _) in pairwise(spans):
        if end - start <= LONGEST_GAP and "\n" not in text[start:end]:
            yield start, end


def _tokens(text: str, kind: str) -> Iterator[Token]:
    return _code_tokens(text) if kind == "code" else _words(text)


def _words(text: str) -> Iterator[Token]:
    for found in WORD.finditer(text):
        if found.lastgroup:
            yield found[0].casefold().replace(",", ""), found.span()


def _code_tokens(text: str) -> Iterator[Token]:
    """Without comments and docstrings, and with one token for all strings and one for all names that were chosen."""
    for found in CODE_TOKEN.finditer(text):
        if found.lastgroup is None or found[0] in PYTHONS_OWN_NAMES:
            yield found[0], found.span()
        elif found.lastgroup != "ignored":
            yield found.lastgroup, found.span()
