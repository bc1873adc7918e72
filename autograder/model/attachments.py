"""Pictures that were pasted into a text cell."""

import re
from urllib.parse import unquote

PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
ATTACHMENT = re.compile(
    r"""<img[^<>]{1,200}?attachment:(?P<tag>[^"'<>]{1,300})[^<>]{0,200}>
    | !\[[^]]{0,300}]\(<?attachment:(?P<link>[^"\n]{1,300}?\.\w+|[^"\n)]{1,300}?)>?(?:\ "[^"]{0,300}")?\)""",
    re.VERBOSE,
)


def joined_text(value: object) -> str:
    pieces = value if isinstance(value, list) else [value]
    return "".join(piece for piece in pieces if isinstance(piece, str)).encode(errors="replace").decode()


def inline_attachments(text: str, attachments: object) -> str:
    """Put pasted pictures, such as a photograph of a proof, into the text that shows them."""
    if not isinstance(attachments, dict):
        return text
    unused = dict(attachments)

    def inline(found: re.Match[str]) -> str:
        name = found["tag"] or found["link"]
        formats = unused.pop(name, None) or unused.pop(unquote(name), None)
        for kind in PICTURE_TYPES:
            if isinstance(formats, dict) and kind in formats:
                return f"![Pasted picture](data:{kind};base64,{''.join(joined_text(formats[kind]).split())})"
        return found[0]

    return ATTACHMENT.sub(inline, text)
