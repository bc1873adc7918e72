"""Blackboard: "Assignment File Download" and the Grade Centre's "Work Offline" sheet."""

import re
from datetime import datetime
from os.path import commonprefix

from .description import Cells, Column, Lms, Paths, Row, Table, Upload, rows_keyed_by

# <assignment>_<username>_attempt_<time>_<file>, or the same with ".txt" in place of the file for a receipt.
FILE = re.compile(r"(?P<stem>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
# A receipt begins "Name: <full name> (<username>)", with the first word in the user's language.
RECEIPT = re.compile(r"[^:\n]*:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
# <title> [Total Pts: <maximum> <how it is shown>] |<column id>
HEADING = re.compile(r"(?P<title>.*?) ?\[[^\[\]:]*: ?(?P<maximum>[\d.,]+) ?(?P<shown>[^\[\]]*)\] ?(\| ?\d+)?")
NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")
NAME_HEADINGS = ("first name", "last name")
LOGIN_HEADINGS = ("username", "student id")


def uploads(paths: Paths) -> dict[str, Upload]:
    """Both the assignment's title and a username may hold underscores. The receipts say where to cut a stem."""
    matches = {path: match for path in paths if (match := FILE.fullmatch(path))}
    receipts = {}  # by stem
    for path, match in matches.items():
        receipt = None if match["file"] else RECEIPT.match(paths[path]())
        if receipt and match["stem"].endswith(f"_{receipt['username']}"):
            receipts[match["stem"]] = receipt
    titles = [stem.removesuffix(receipt["username"]) for stem, receipt in receipts.items()]
    shared = commonprefix(titles or [match["stem"] for match in matches.values()])
    title = shared[: shared.rfind("_") + 1]
    return {path: _upload(match, receipts.get(match["stem"]), title) for path, match in matches.items()}


def _upload(match: re.Match[str], receipt: re.Match[str] | None, title: str) -> Upload:
    stem = match["stem"]
    username = receipt["username"] if receipt else stem.removeprefix(title)
    # With no receipt, the sheet has to settle it: any tail of the stem may be the username.
    tails = tuple(stem[underscore.end() :] for underscore in re.finditer("_", stem))
    return Upload(
        student=username,
        name=receipt["name"] if receipt else "",
        lms_id=username,
        file=match["file"] or "blackboard-receipt.txt",
        keys=() if receipt else tails,
        time=_time(match["time"]),
    )


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None


def is_header(header: Cells) -> bool:
    return "username" in header


def columns(table: Table) -> list[Column]:
    return [
        Column(index, match["title"], "" if match["shown"] in NOT_POINTS else match["maximum"])
        for index, heading in enumerate(table.header)
        if (match := HEADING.fullmatch(heading))
    ]


def rows(table: Table) -> list[Row]:
    return rows_keyed_by("username", table, NAME_HEADINGS, LOGIN_HEADINGS)


LMS = Lms(
    name="Blackboard",
    uploads=uploads,
    lasting_ids=True,
    is_header=is_header,
    columns=columns,
    rows=rows,
    maximum_from='the heading, as "[Total Pts: 10 Score]"',
    identity_headings=(*NAME_HEADINGS, *LOGIN_HEADINGS, "last access", "availability", "child course id"),
)
