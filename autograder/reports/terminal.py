"""The one way for text to reach the terminal. Names and messages come from students, and must not steer it."""

import sys
import unicodedata

# Control characters, halves of surrogate pairs (from file names that are not UTF-8), and line separators.
UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
# These make the rest of a line read in another direction, which can swap the numbers in it.
DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def say(text: str, stderr: bool = False) -> None:
    """Print some lines, with a space for each character that a terminal would obey instead of showing."""
    stream = sys.stderr if stderr else sys.stdout
    encoding = stream.encoding or "utf-8"  # on Windows, a pipe has a code page that lacks most scripts
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def printable(text: str) -> str:
    """The text that `say` would print, for what is drawn by a library, such as a table."""
    return "".join(" " if _is_unsafe(character) else character for character in text)


def _is_unsafe(character: str) -> bool:
    if character == "\n":
        return False
    return unicodedata.category(character) in UNSAFE_CATEGORIES or character in DIRECTION_CONTROLS
