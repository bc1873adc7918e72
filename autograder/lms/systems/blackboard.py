"""Blackboard: "Assignment File Download" and the Grade Centre's "Work Offline" sheet."""

import re
from itertools import takewhile

from .base import Cells, Column, Lms, Paths, Row, Table, Upload, read_time

FILE = re.compile(r"(?P<stem>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
RECEIPT = re.compile(r"[^:\n]*:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
HEADING = re.compile(r"(?P<title>.*?) ?\[[^\[\]:]*: ?(?P<maximum>[\d.,]+) ?(?P<shown>[^\[\]]*)\] ?(\| ?\d+)?")
NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


def uploads(paths: Paths) -> dict[str, Upload]:
    matches = {path: match for path in paths if (match := FILE.fullmatch(path))}
    # A stem is "<assignment>_<username>", and either may hold underscores. The receipt says where to cut it.
    receipts = {}
    for path, match in matches.items():
        receipt = None if match["file"] else RECEIPT.match(paths[path]())
        if receipt and match["stem"].endswith(f"_{receipt['username']}"):
            receipts[match["stem"]] = receipt
    titles = [stem.removesuffix(receipt["username"]) for stem, receipt in receipts.items()]
    letters = zip(*titles or [match["stem"] for match in matches.values()], strict=False)
    shared = "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, letters))
    title = shared[: shared.rfind("_") + 1]

    def upload(match: re.Match[str]) -> Upload:
        stem, receipt = match["stem"], receipts.get(match["stem"])
        username = receipt["username"] if receipt else stem.removeprefix(title)
        return Upload(
            student=username,
            name=receipt["name"] if receipt else "",
            lms_id=username,
            file=match["file"] or "blackboard-receipt.txt",
            # With no receipt, the sheet has to settle it: any tail of the stem may be the username.
            keys=() if receipt else tuple(stem[cut.end() :] for cut in re.finditer("_", stem)),
            time=read_time(match["time"], "%Y-%m-%d-%H-%M-%S"),
        )

    return {path: upload(match) for path, match in matches.items()}


def is_header(header: Cells) -> bool:
    return "username" in header


def columns(table: Table) -> list[Column]:
    return [
        Column(index, match["title"], "" if match["shown"] in NOT_POINTS else match["maximum"])
        for index, heading in enumerate(table.header)
        if (match := HEADING.fullmatch(heading))
    ]


def rows(table: Table) -> list[Row]:
    return [
        Row(cells, table.text(cells, "first name", "last name"), (key,), table.get(cells, "username", "student id"))
        for cells in table.body
        if (key := table.text(cells, "username"))
    ]


LMS = Lms("Blackboard", uploads, is_header, columns, rows, 'the heading, as "[Total Pts: 10 Score]"', lasting_ids=True)
