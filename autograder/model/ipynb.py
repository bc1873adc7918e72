"""Building a notebook file, as the JSON data that Jupyter saves."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .assignment import Cell, Notebook

Json = dict[str, Any]
FIRST_MINOR_WITH_IDS = 5  # cells have ids from nbformat 4.5 on


def cell_json(
    kind: str,
    text: str,
    metadata: Json | None = None,
    *,
    uid: str = "",
    outputs: Iterable[Json] = (),
    execution_count: int | None = None,
) -> Json:
    """A "code" or "markdown" cell. Only a code cell keeps `outputs` and `execution_count`."""
    cell: Json = {"cell_type": kind, "id": uid, "metadata": metadata or {}, "source": text}
    if kind == "code":
        cell |= {"outputs": list(outputs), "execution_count": execution_count}
    return cell


def notebook_json(cells: Sequence[Json], metadata: Json) -> Json:
    """A notebook of these cells. One that has no id gets it from its position."""
    named = [cell | {"id": cell.get("id") or f"cell-{number}"} for number, cell in enumerate(cells)]
    return {"cells": named, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def filled_in(notebooks: Iterable[Notebook], text_of: Callable[[Cell], str]) -> dict[str, bytes]:
    """The files of these notebooks, with other text in their cells."""
    files = {}
    for notebook in notebooks:
        cells = [
            cell_json(cell.kind, text_of(cell), {"nbgrader": cell.nbgrader} if cell.nbgrader else {}, uid=cell.uid)
            for cell in notebook.cells
        ]
        content = notebook_json(cells, {"kernelspec": notebook.kernelspec})
        files[f"{notebook.name}.ipynb"] = json.dumps(content, indent=1).encode()
    return files
