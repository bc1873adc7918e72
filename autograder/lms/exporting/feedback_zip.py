"""The zip of feedback that an LMS takes as one upload, with each file named so that it reaches its student."""

import io
import json
import re
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup

from ...course.course import Course
from ...model.ipynb import cell_json, notebook_json
from ..collecting.listing import TAR_ENDING, list_folder, oldest_first
from ..collecting.origin import Origin
from ..systems.known import SYSTEMS

RENAMING_SYSTEMS = [lms.name for lms in SYSTEMS if lms.renames_feedback]
TEXT_ENDINGS = (".txt", ".py", ".md", ".json")
PAGE_IN_AN_ARCHIVE = "feedback.html"
# Classes for MathJax 2 and 3, which would otherwise set whatever stands between two dollar signs as maths.
NOT_FOR_MATHJAX = "tex2jax_ignore mathjax_ignore"
FOR_MATHJAX = "tex2jax_process mathjax_process"


class FeedbackZip(NamedTuple):
    content: bytes
    included: list[str]  # students
    left_out: list[str]  # a sentence for each student whose feedback cannot go back this way


def feedback_zip(course: Course, name: str, students: dict[str, Origin], page_of: Callable[[str], Path]) -> FeedbackZip:
    """For the students whose LMS takes feedback back. `page_of` says where a student's feedback page is."""
    buffer = io.BytesIO()
    included, left_out = [], []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, origin in students.items():
            page = page_of(student)
            if not origin.prefix or not page.is_file():
                continue
            file = f"{name}-feedback.html"
            if origin.lms in RENAMING_SYSTEMS:
                file = origin.attachment or _newest_upload(course.submitted(student, name))
            content = feedback_as(file, page.read_bytes())
            if content is None:
                left_out.append(
                    f"{student}: {origin.lms} would call their feedback {file}, and it would not open. "
                    f"Attach {page} to a comment instead."
                )
            else:
                archive.writestr(origin.prefix + file, content)
                included.append(student)
    return FeedbackZip(buffer.getvalue(), included, left_out)


def feedback_as(file: str, page: bytes) -> bytes | None:
    """A feedback page in the format that a file's name promises, or None if that format cannot be written."""
    name = file.lower()
    if name.endswith((".html", ".htm")):
        return page
    if name.endswith(".ipynb"):
        return _as_notebook(page)
    if name.endswith(".zip"):
        return _as_zip(page)
    if ending := TAR_ENDING.search(name):
        return _as_tar(page, ending[0])
    if name.endswith(TEXT_ENDINGS):
        return _text_of(_with_maths_as_tex(page)).encode()
    return None


def _newest_upload(folder: Path) -> str:
    """For an origin that does not name the attachment, as those of version 0.1.0 do not."""
    files = sorted(list_folder(folder), key=lambda file: (file.may_hold_work, oldest_first(file)))
    return files[-1].path if files else ""


def _as_notebook(page: bytes) -> bytes:
    """The page is a cell's output, which shows as soon as the notebook is opened. It has no code to run."""
    soup = _with_maths_as_tex(page)
    # The page's style sheet is left behind, since it would restyle Jupyter itself.
    body = (soup.body or soup).decode_contents()
    shown = {"text/html": f'<div class="{NOT_FOR_MATHJAX}">{body}</div>', "text/plain": _text_of(soup)}
    output = {"output_type": "display_data", "data": shown, "metadata": {}}
    comment = "# Your feedback is below. Do not run this cell, as that would clear it."
    cell = cell_json("code", comment, {"editable": False}, uid="feedback", outputs=[output])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(notebook_json([cell], {"kernelspec": kernel}), indent=1).encode()


def _as_zip(page: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(PAGE_IN_AN_ARCHIVE, page)
    return buffer.getvalue()


def _as_tar(page: bytes, ending: str) -> bytes:
    compressions = {"gz": "gz", "bz": "bz2", "xz": "xz"}
    compression = next((method for letters, method in compressions.items() if letters in ending), "")
    member = tarfile.TarInfo(PAGE_IN_AN_ARCHIVE)
    member.size = len(page)
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:  # type: ignore[call-overload]
        archive.addfile(member, io.BytesIO(page))
    return buffer.getvalue()


def _with_maths_as_tex(page: bytes) -> BeautifulSoup:
    """Jupyter strips MathML of its tags, as plain text does, and x squared would then read "x2"."""
    soup = BeautifulSoup(page, "html.parser", from_encoding="utf-8")
    for formula in soup.select("math[alttext]"):
        dollars = "$$" if formula.get("display") == "block" else "$"
        tex = soup.new_tag("span", attrs={"class": FOR_MATHJAX})
        tex.string = f"{dollars}{formula['alttext']}{dollars}"
        formula.replace_with(tex)
    return soup


def _text_of(soup: BeautifulSoup) -> str:
    """What the page says, with no more than one empty line in a row."""
    text = (soup.body or soup).get_text()
    return re.sub(r"\n\s*\n", "\n\n", text).strip() + "\n"
