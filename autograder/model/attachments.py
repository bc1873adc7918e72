"""Pictures that were pasted into a text cell."""

import re
from urllib.parse import unquote

PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PASTED_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
# Either <img src="attachment:NAME"> or ![words](attachment:NAME "title").
ATTACHMENT = re.compile(
    r"""<img[^<>]{1,200}?attachment:(?P<tag>[^"'<>]{1,300})[^<>]{0,200}>
    | !\[[^]]{0,300}]\(<?attachment:(?P<link>[^"\n]{1,300}?\.\w+|[^"\n)]{1,300}?)>?(?:\ "[^"]{0,300}")?\)""",
    re.VERBOSE,
)
# Each use is another copy of the picture, so without a bound a small file could grow into a vast text.
MOST_USES = 4


def joined_text(value: object) -> str:
    """A notebook keeps a text as one string or as a list of lines. Anything else counts as no text."""
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode(errors="replace").decode()  # half of a surrogate pair could not be saved later


def inline_attachments(text: str, attachments: object) -> str:
    """Put pasted pictures, such as a photograph of a proof, into the text that shows them."""
    if not isinstance(attachments, dict):
        return text
    uses = dict.fromkeys(attachments, 0)

    def inline(found: re.Match[str]) -> str:
        name = found["tag"] or found["link"]
        if name not in attachments:
            name = unquote(name)
        formats = attachments.get(name)
        if not isinstance(formats, dict) or uses[name] == MOST_USES:
            return found[0]
        uses[name] += 1
        for kind in PICTURE_TYPES:
            if kind in formats:
                data = "".join(joined_text(formats[kind]).split())
                return f"![Pasted picture](data:{kind};base64,{data})"
        return found[0]

    return ATTACHMENT.sub(inline, text)
