"""Pictures and documents in a source folder. Nothing in a scan says that it shows the solutions, so its use decides."""

import re
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from .notebooks.secret_text import public_part

DOCUMENT_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".heic", ".tif", ".tiff"),
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp"),
)
LIST_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".yml", ".yaml")  # these may label a set of pictures


class Mentions:
    """What an assignment says about the files beside it. `used` are those that it names or imports."""

    def __init__(self, folder: Path, cells: list[NotebookNode], used: set[Path]) -> None:
        modules = [path for path in used if path.suffix == ".py"]
        self.lists = [path for path in used if path.suffix.lower() in LIST_SUFFIXES]
        self.folder = folder
        self.cells = cells
        code_cells = [cell.source for cell in cells if cell.cell_type == "code"]
        self.code = "\n".join([*code_cells, *map(_text_of, modules)])
        # nbgrader's headers and footers are kept beside the assignments' folders, and may show a logo.
        self.headers = "\n".join(_text_of(path) for path in folder.parent.glob("*.ipynb") if path.is_file())

    def is_only_in_an_answer(self, path: Path) -> bool:
        """Whether a model answer or a rubric shows the file, and nothing else does."""
        naming = [cell for cell in self.cells if _is_named_in(cell.source, path)]
        is_public = any(cell.cell_type != "markdown" or _is_named_in(public_part(cell), path) for cell in naming)
        return bool(naming) and not is_public

    def may_be_opened(self, path: Path) -> bool:
        """Whether a file that no cell names can still be reached: by a header, a list, its folder or a pattern."""
        if path.name in self._names_in_lists:
            return True
        # As in "*.png", f"{number}.png" or "%d.png", where "plot.png" names just one file.
        by_pattern = rf"((?<![\w-])|%\w+){re.escape(path.suffix)}\b"
        # As in "faces", "data/faces/" or "faces/*", where "faces/list.csv" names just one file.
        folders = map(re.escape, path.relative_to(self.folder).parts[:-1])
        by_folder = [rf"""["'/]{name}(/?["']|/[^"'\s]*[*{{%])""" for name in folders]
        return _is_named_in(self.headers, path) or any(re.search(way, self.code) for way in [by_pattern, *by_folder])

    @cached_property
    def _names_in_lists(self) -> set[str]:
        return {word for path in self.lists for word in re.findall(r"[\w.-]+", _text_of(path))}


def is_document(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENT_SUFFIXES


def used_files(paths: list[Path], text: str) -> set[Path]:
    """The files that the notebooks' text names or imports, and those that such modules use in turn."""
    used = {path for path in paths if _is_named_in(text, path)}
    for module in [path for path in used if path.suffix == ".py"]:
        rest = [path for path in paths if path not in used]
        used |= used_files(rest, _text_of(module))
    return used


def _is_named_in(text: str, path: Path) -> bool:
    """Whether a text names a file, or imports it."""
    if " " in path.name and quote(path.name) in text:  # as a link in Markdown has to spell it
        return True
    if path.name not in text and path.suffix != ".py":  # the quick answer, for a folder of many data files
        return False
    if re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w~-]|\.\w)", text):
        return True
    statement = rf"^\s*(from|import)\b.*\b{re.escape(path.stem)}\b"
    return path.suffix == ".py" and re.search(statement, text, re.MULTILINE) is not None


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
