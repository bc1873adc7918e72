"""Read a time as an LMS writes it for people: with the month in words, in the language of whoever downloaded it."""

import re
from datetime import datetime
from functools import cache
from typing import NamedTuple

from babel import Locale

from .description import fold

LANGUAGES = (
    *("en", "ar", "bg", "ca", "cs", "cy", "da", "de", "el", "es", "et", "eu", "fi", "fr", "gl", "he", "hr", "hu"),
    *("id", "it", "lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sr_Latn", "sv", "tr", "uk"),
)
CLOCK = re.compile(r"(?<![\d.:])(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::\d\d)?(?![\d.:])")
WORD = re.compile(r"[^\W\d_]+")
# The languages that are missing here count the hours to 24.
MORNING = re.compile(r"(?<![^\W\d])(a\.? ?m|π\.?μ|ص)\b|오전|上午|午前")
AFTERNOON = re.compile(r"(?<![^\W\d])(p\.? ?m|μ\.?μ|م)\b|오후|下午|午後")
# Chinese, Japanese and Korean give the month as a number, each part with a sign that says what it is.
DATE_IN_NUMBERS = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)")


class _Vocabulary(NamedTuple):
    months: dict[str, int]
    weekdays: set[str]


def read_written_time(text: str) -> datetime | None:
    """A time such as "Freitag, 15. Januar 2027, 10:37". None unless it can be read in exactly one way."""
    text = fold(text)
    clock = CLOCK.search(text)
    if not clock:
        return None
    hour = int(clock["hour"])
    if AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif MORNING.search(text):
        hour = hour % 12
    try:
        year, month, day = _date_in(CLOCK.sub(" ", text, count=1))
        return datetime(year, month, day, hour, int(clock["minute"]))
    except ValueError:
        return None


def _date_in(text: str) -> tuple[int, int, int]:
    """The year, the month and the day. Raises ValueError unless the text has exactly one of each."""
    if in_numbers := DATE_IN_NUMBERS.search(text):
        year, month, day = map(int, in_numbers.groups())
    else:
        [year] = map(int, re.findall(r"\b\d{4}\b", text))
        [day] = map(int, re.findall(r"\b\d\d?\b", text))
        [month] = _months_meant(set(WORD.findall(text)))
    return year, month, day


def _months_meant(words: set[str]) -> set[int]:
    """A word can be another month in another language, as "listopad" is. The name of the weekday then decides."""
    months: set[int] = set()
    for language in LANGUAGES:
        vocabulary = _vocabulary(language)
        named = {vocabulary.months[word] for word in words & vocabulary.months.keys()}
        if named and words & vocabulary.weekdays:
            return named
        months |= named
    return months


@cache
def _vocabulary(language: str) -> _Vocabulary:
    locale = Locale.parse(language)
    months = {
        _last_word(name): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in locale.months[context][width].items()
    }
    return _Vocabulary(months, {_last_word(name) for name in locale.days["format"]["wide"].values()})


def _last_word(name: str) -> str:
    """Some names come with a preposition, as "de gener" does, and some abbreviations are only a number."""
    words = WORD.findall(fold(name))
    return words[-1] if words else ""
