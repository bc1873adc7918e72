"""Brightspace (D2L): an assignment's "Download" and the gradebook's CSV export."""

import re

from .base import Cells, Column, Lms, Paths, Row, Table, Upload, read_time

FILE = re.compile(
    r"(?P<id>\d+-\d+) ?- (?P<name>[^/]+?) ?- (?P<day>[^/-]*\d{4}),? (?P<clock>\d{3,4})(?P<half>\s?[AP]M)?"
    r"(?: - |/)(?P<file>.+)"
)
DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")
HEADING = re.compile(r"(?P<title>.*) points grade ?(<.*?maxpoints: ?(?P<maximum>[\d.,]+).*>|<.*>)?")


def uploads(paths: Paths) -> dict[str, Upload]:
    return {path: _upload(match) for path in paths if (match := FILE.fullmatch(path))}


def _upload(match: re.Match[str]) -> Upload:
    half = (match["half"] or "").strip()
    time = f"{match['day'].replace(',', '')} {match['clock'].zfill(4)}{half}"
    return Upload(
        student=f"{match['name']}_{match['id']}".replace(" ", "_"),
        name=match["name"],
        lms_id=match["id"],
        file=match["file"],
        keys=(_letters(match["name"]),),  # the numbers appear nowhere in the sheet
        time=read_time(time, *(f"{day} {'%I%M%p' if half else '%H%M'}" for day in DAYS)),
    )


def _letters(name: str) -> str:
    """A name without the punctuation that file names lose."""
    return re.sub(r"""[.,'’"_\\/:*?<>|]""", "", name)


def is_header(header: Cells) -> bool:
    ours = "end-of-line indicator" in header or any(map(HEADING.fullmatch, header))
    return "orgdefinedid" in header or ("username" in header and ours)


def columns(table: Table) -> list[Column]:
    matches = enumerate(map(HEADING.fullmatch, table.header))
    return [Column(index, match["title"], match["maximum"] or "") for index, match in matches if match]


def rows(table: Table) -> list[Row]:
    found = []
    for cells in table.body:
        names = table.get(cells, "first name", "last name")
        keys = (_letters(" ".join(names)), _letters(" ".join(reversed(names)))) if len(names) == 2 else ()
        logins = tuple(login.removeprefix("#") for login in table.get(cells, "username", "orgdefinedid"))
        if any(logins):
            found.append(Row(cells, " ".join(names or logins), keys, logins))
    return found


LMS = Lms("Brightspace", uploads, is_header, columns, rows, 'the heading, as "<Numeric MaxPoints:10>"', ("index.html",))
