"""Reading a course's outputs as their readers do."""

import csv
import html
import re

from nbgrader.api import Gradebook


def text_of(page):
    """What a browser shows of an HTML file, on one line."""
    body = re.sub(r"(?s)<style.*?</style>", "", page.read_text())
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def feedback_text(root, student, name="travel"):
    return text_of(root / "feedback" / student / name / f"{name}.html")


def report_rows(root, name="travel"):
    """The class report's table of everyone: by student, the text under each column's title."""
    table = (root / "reports" / f"{name}.html").read_text().partition("<h2>Everyone")[2]
    titles = re.findall(r'<th class="number">(.*?)<', table)
    rows = {}
    for row in table.split("<tbody>")[1:]:
        student = re.search(r'href="../feedback/(.*?)/', row)[1]
        rows[student] = dict(zip(titles, re.findall(r'<td class="number">(.*?)<', row), strict=True))
    return rows


def csv_rows(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def formgraders_gradebook(root):
    return Gradebook(f"sqlite:///{root}/gradebook.db", "three-lenses")
