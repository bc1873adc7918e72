"""Canvas: "Download Submissions" and the gradebook's CSV export."""

import re

from .base import Cells, Column, Lms, Paths, Row, Table, Upload, fold

# A short number belongs to the name when two longer numbers follow it, as in "user_2_1001_5001_price.ipynb".
NAMED = r"(?P<name>[^/ ]*?(?:_\d\d?(?=_\d{3,}_\d{3,}_))?)_(?P<late>LATE_|late_)?(?P<id>\d+)"
ANONYMOUS = r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)"
FILES = [re.compile(rf"(?P<prefix>{who}_(?P<serial>\d+)_)(?P<file>.+)") for who in (ANONYMOUS, NAMED)]


def uploads(paths: Paths) -> dict[str, Upload]:
    found = {
        path: Upload(
            student=f"{match['name']}_{match['id']}",
            name="",  # the download has only the squeezed form that is in the id
            lms_id=match["id"],
            file=match["file"],
            prefix=match["prefix"],
            serial=int(match["serial"]),
            late=bool(match["late"]),
        )
        for path in paths
        if (match := FILES[0].fullmatch(path) or FILES[1].fullmatch(path))
    }
    # Each attachment has a number of its own, which "hw_1_2_a.ipynb" and "hw_1_2_b.ipynb" do not.
    attachments = {path.partition("/")[0] for path in found}
    return found if 2 * len({upload.prefix for upload in found.values()}) > len(attachments) else {}


def is_header(header: Cells) -> bool:
    return "id" in header and ("student" in header or "section" in header)


def columns(table: Table) -> list[Column]:
    above_students = (cells for cells in table.body if not table.text(cells, "id"))
    possible = next((cells for cells in above_students if "points possible" in map(fold, cells)), None)
    found = []
    for index, heading in enumerate(table.header):
        title, maximum = re.sub(r" ?\(\d+\)$", "", heading), possible[index] if possible else ""
        if title != heading or re.search(r"\d", maximum):
            found.append(Column(index, title, maximum))
    return found


def rows(table: Table) -> list[Row]:
    logins = ("id", "sis user id", "sis login id", "integration id")
    return [
        Row(cells, table.text(cells, "student", "firstname", "lastname"), (key,), table.get(cells, *logins))
        for cells in table.body
        if (key := table.text(cells, "id"))
    ]


LMS = Lms("Canvas", uploads, is_header, columns, rows, "the Points Possible row", lasting_ids=True)
