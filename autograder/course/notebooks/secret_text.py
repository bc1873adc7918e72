"""What a source's cells keep from students, by which a copy of them can be known."""

import re

from nbformat import NotebookNode
from nbgrader import utils

MARKED_REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.DOTALL)
# A shorter line, such as "return result", turns up anywhere by chance.
SHORTEST_TELLING_LINE = 25


def secret_lines(cells: list[NotebookNode]) -> list[set[str]]:
    """For each cell that hides something from students, the telling lines of what it hides."""
    public = "\n".join(public_part(cell) for cell in cells)
    secrets = []
    for cell in cells:
        lines = {line.strip() for line in cell.source.splitlines()}
        secrets.append({line for line in lines if len(line) >= SHORTEST_TELLING_LINE and line not in public})
    return [lines for lines in secrets if lines]


def public_part(cell: NotebookNode) -> str:
    """An answer without markers is secret from its first line to its last."""
    text, regions = MARKED_REGION.subn("", cell.source)
    return "" if utils.is_solution(cell) and not regions else text
