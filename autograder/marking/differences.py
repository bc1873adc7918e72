"""What changed between two versions of an answer."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup

WORD_WITH_ITS_SPACE = re.compile(r"\S+\s*|\s+")
MOST_WORDS = 2000  # comparing takes quadratic time, so longer texts are compared line by line, or not at all


def differences(earlier: str, later: str) -> Markup:
    """The later text, with what was taken out struck through and what was put in underlined."""
    old, new = _pieces(earlier, later)
    html = []
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if change == "equal":
            html.append(added)
            continue
        if removed:
            html.append(Markup("<del>{}</del>").format(removed))
        if added:
            html.append(Markup("<ins>{}</ins>").format(added))
    return Markup().join(html)


def _pieces(earlier: str, later: str) -> tuple[list[str], list[str]]:
    """The smallest pieces of which there are not too many."""
    for split in (WORD_WITH_ITS_SPACE.findall, lambda text: text.splitlines(keepends=True)):
        old, new = split(earlier), split(later)
        if max(len(old), len(new)) <= MOST_WORDS:
            return old, new
    return [earlier], [later]
