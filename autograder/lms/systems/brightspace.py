"""Brightspace (D2L): an assignment's "Download" and the gradebook's CSV export."""

import re

from .description import Cells, Column, Lms, Paths, Row, Table, Upload
from .times import read_written_time

# <number>-<number> - <name> - <day> <clock> - <file>, or all before the file as a folder.
FILE = re.compile(
    r"(?P<id>\d+-\d+) ?- "
    r"(?P<name>[^/]+?) ?- "
    r"(?P<day>[^/-]*\d{4}),? (?P<hour>\d\d?)(?P<minute>\d\d)\s?(?P<am_pm>[AP]M|[ap]\.? ?m\.?)?"
    r"(?: - |/)(?P<file>.+)"
)
# <title> Points Grade <Numeric MaxPoints:10 Weight:5>
HEADING = re.compile(r"(?P<title>.*) points grade ?(<.*?maxpoints: ?(?P<maximum>[\d.,]+).*>|<.*>)?")
LOST_IN_FILE_NAMES = re.compile(r"""[.,'’"_\\/:*?<>|]""")
NAME_HEADINGS = ("first name", "last name")
LOGIN_HEADINGS = ("username", "orgdefinedid")
LAST_HEADING = "end-of-line indicator"


def uploads(paths: Paths) -> dict[str, Upload]:
    return {path: _upload(match) for path in paths if (match := FILE.fullmatch(path))}


def _upload(match: re.Match[str]) -> Upload:
    written = match.expand(r"\g<day> \g<hour>:\g<minute> \g<am_pm>").strip()
    time = read_written_time(written)
    return Upload(
        student=f"{match['name']}_{match['id']}".replace(" ", "_"),
        name=match["name"],
        lms_id=match["id"],
        file=match["file"],
        keys=(_name_key(match["name"]),),  # the numbers appear nowhere in the sheet
        time=time,
        unread_time="" if time else written,
    )


def _name_key(*parts: str) -> str:
    """A name without the punctuation that file names lose."""
    return LOST_IN_FILE_NAMES.sub("", " ".join(parts))


def is_header(header: Cells) -> bool:
    """Blackboard's has a Username too, so that heading alone is not enough."""
    has_own_headings = LAST_HEADING in header or any(map(HEADING.fullmatch, header))
    return "orgdefinedid" in header or ("username" in header and has_own_headings)


def columns(table: Table) -> list[Column]:
    matches = enumerate(map(HEADING.fullmatch, table.header))
    return [Column(index, match["title"], match["maximum"] or "") for index, match in matches if match]


def rows(table: Table) -> list[Row]:
    found = []
    for cells in table.body:
        names = table.get(cells, *NAME_HEADINGS)
        has_full_name = len(names) == len(NAME_HEADINGS)
        keys = (_name_key(*names), _name_key(*reversed(names))) if has_full_name else ()
        logins = tuple(login.removeprefix("#") for login in table.get(cells, *LOGIN_HEADINGS))
        if any(logins):
            found.append(Row(cells, " ".join(names or logins), keys, logins))
    return found


LMS = Lms(
    name="Brightspace",
    uploads=uploads,
    own_files=("index.html",),
    is_header=is_header,
    columns=columns,
    rows=rows,
    maximum_from='the heading, as "<Numeric MaxPoints:10>"',
    identity_headings=(*NAME_HEADINGS, *LOGIN_HEADINGS, "email", LAST_HEADING),
)
