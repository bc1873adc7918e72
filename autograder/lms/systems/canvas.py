"""Canvas: "Download Submissions" and the gradebook's CSV export."""

import re

from .description import Cells, Column, Lms, Paths, Row, Table, Upload, fold, rows_keyed_by

# <name>_[LATE_]<user id>_<attachment id>_<file>
NAMED_FILE = re.compile(
    r"""(?P<prefix>
        (?P<name>[^/ ]*?
            # A short number belongs to the name if two longer ones follow, as in "user_2_1001_5001_price.ipynb".
            (?:_\d\d?(?=_\d{3,}_\d{3,}_))?
        )
        _(?P<late>LATE_|late_)?(?P<id>\d+)_(?P<attachment_id>\d+)_
    )(?P<file>.+)""",
    re.VERBOSE,
)
# [LATE_]anon_<anonymous id>_<attachment id>_<file>
ANONYMOUS_FILE = re.compile(
    r"(?P<prefix>(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_(?P<attachment_id>\d+)_)(?P<file>.+)"
)
ASSIGNMENT_ID = re.compile(r" ?\(\d+\)$")  # ends the heading of an assignment's column
NAME_HEADINGS = ("student", "firstname", "lastname")
LOGIN_HEADINGS = ("id", "sis user id", "sis login id", "integration id")


def uploads(paths: Paths) -> dict[str, Upload]:
    matches = {path: ANONYMOUS_FILE.fullmatch(path) or NAMED_FILE.fullmatch(path) for path in paths}
    found = {path: _upload(match) for path, match in matches.items() if match}
    # Each attachment has a prefix of its own, so names such as "hw_1_2_a" and "hw_1_2_b" only resemble Canvas's.
    prefixes = {upload.prefix for upload in found.values()}
    attachments = {path.partition("/")[0] for path in found}
    return found if len(prefixes) > len(attachments) / 2 else {}


def _upload(match: re.Match[str]) -> Upload:
    return Upload(
        student=f"{match['name']}_{match['id']}",
        name="",  # the download has only the squeezed form that is in the id
        lms_id=match["id"],
        file=match["file"],
        prefix=match["prefix"],
        serial=int(match["attachment_id"]),
        late=bool(match["late"]),
    )


def is_header(header: Cells) -> bool:
    return "id" in header and ("student" in header or "section" in header)


def columns(table: Table) -> list[Column]:
    """Those with an assignment's id in their heading, or with a number in the Points Possible row."""
    above_students = (cells for cells in table.body if not table.text(cells, "id"))
    maxima = next((cells for cells in above_students if "points possible" in map(fold, cells)), None)
    found = []
    for index, heading in enumerate(table.header):
        maximum = maxima[index] if maxima else ""
        if ASSIGNMENT_ID.search(heading) or re.search(r"\d", maximum):
            found.append(Column(index, ASSIGNMENT_ID.sub("", heading), maximum))
    return found


def rows(table: Table) -> list[Row]:
    return rows_keyed_by("id", table, NAME_HEADINGS, LOGIN_HEADINGS)


LMS = Lms(
    name="Canvas",
    uploads=uploads,
    lasting_ids=True,
    is_header=is_header,
    columns=columns,
    rows=rows,
    maximum_from="the Points Possible row",
    identity_headings=(*NAME_HEADINGS, *LOGIN_HEADINGS, "root account", "section"),
    renames_feedback=True,
)
