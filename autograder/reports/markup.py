"""Markdown, with its maths and pictures, as HTML that is safe whoever wrote it."""

import base64
import html
import posixpath
import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from ..model.attachments import PASTED_PICTURE
from ..model.limits import MB
from .effort import Allowance
from .maths import maths_plugin

MATHML_TAGS = """
    math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd
    mstyle mpadded mphantom menclose
"""
MATHML_ATTRIBUTES = """
    display displaystyle mathvariant stretchy fence form accent width lspace rspace linethickness columnalign
    scriptlevel minsize maxsize movablelimits notation alttext
"""
PICTURE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
PICTURE_SOURCE = re.compile(r'(?<= src=")[^":<>]{1,300}(?=")')
# These bound a page on which one picture, or one long link, is used thousands of times.
MOST_PICTURE_BYTES = 64 * MB
LONGEST_HTML = 2 * MB  # of one text, without its pictures


def _parser(**options: bool) -> MarkdownIt:
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).use(maths_plugin)


def _without_data_links(tag: str, attribute: str, value: str) -> str | None:
    """A data: address may be a picture, but not a page to open."""
    return None if attribute == "href" and "data:" in value.lower() else value


HANDOUT_PARSER = _parser()
STUDENT_PARSER = _parser(html=False)  # their HTML stays text, as it does for the marker
# A comment is typed into a plain box, where a new line is a new line and "<b>" is what it says.
COMMENT_PARSER = _parser(html=False, breaks=True)
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML_TAGS.split()),
    attributes=nh3.ALLOWED_ATTRIBUTES | {tag: set(MATHML_ATTRIBUTES.split()) for tag in MATHML_TAGS.split()},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=_without_data_links,
)


class PageMarkup:
    """Renders the Markdown of one page, within the work and the size that one page is allowed."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files  # those beside the notebook, which its text may show
        self._pasted: dict[str, str] = {}  # data: addresses, by the short name that stands in for each
        self._allowance = Allowance()
        self._picture_bytes = 0

    def cell(self, text: str, by_student: bool) -> Markup:
        """A text cell of the notebook."""
        if by_student and not self._allowance.covers(text):
            return _as_typed(PASTED_PICTURE.sub("a picture", text)) + self._pictures_in(text)
        parser = STUDENT_PARSER if by_student else HANDOUT_PARSER
        rendered = _rendered(parser, PASTED_PICTURE.sub(self._set_aside, text))
        return Markup(PICTURE_SOURCE.sub(self._embedded, rendered))

    def comment(self, text: str) -> Markup:
        """What a marker wrote."""
        return _rendered(COMMENT_PARSER, text)

    def _pictures_in(self, text: str) -> Markup:
        tags = (Markup('<img alt="Pasted picture" src="{}">').format(data) for data in PASTED_PICTURE.findall(text))
        return Markup().join(tags)

    def _set_aside(self, picture: re.Match[str]) -> str:
        name = f"pasted-picture-{len(self._pasted)}"
        self._pasted[name] = picture[0]
        return name

    def _embedded(self, source: re.Match[str]) -> str:
        """The picture itself in place of its name, while there is room."""
        if self._picture_bytes > MOST_PICTURE_BYTES:
            return source[0]
        address = self._pasted.get(source[0]) or self._address_of_file(source[0])
        self._picture_bytes += len(address)
        return address or source[0]

    def _address_of_file(self, source: str) -> str:
        name = posixpath.normpath(unquote(html.unescape(source)))
        kind = PICTURE_TYPES.get(posixpath.splitext(name)[1].lower())
        if not kind or name not in self._files:
            return ""
        return f"data:{kind};base64,{base64.b64encode(self._files[name]).decode()}"


@lru_cache(maxsize=256)  # most cells are the same for the whole class
def _rendered(parser: MarkdownIt, text: str) -> Markup:
    try:
        unsafe = parser.render(text).encode(errors="replace").decode()
    except Exception:  # a fault in the parser must cost no more than this text's formatting
        return _as_typed(text)
    return Markup(CLEANER.clean(unsafe)) if len(unsafe) <= LONGEST_HTML else _as_typed(text)


def _as_typed(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)
