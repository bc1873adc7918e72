"""Reading an assignment's source folder, through the same nbgrader steps that make its handout."""

import ast
import contextlib
import copy
import hashlib
import re
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors as steps
from nbgrader import utils
from traitlets.config import Config

from ..model.assignment import Assignment, Cell, Notebook, Role, Variants
from ..model.attachments import inline_attachments
from ..model.code import statements
from ..model.errors import LensesError
from .source import MISTAKES, RIGHT_ANSWERS, sort_source
from .variants import read_variants

CHECK_CALL = re.compile(r"""check\(["'](\w+)["']\)""")


def load_assignment(folder: Path, name: str, config: Config, directory: Any) -> Assignment:
    source = sort_source(folder, directory.ignore)
    checks = source.checks.read_text(encoding="utf-8") if source.checks else ""
    notebooks = tuple(_load_notebook(config, directory.root, path, bool(checks)) for path in source.notebooks)
    files = {name: (folder / name).read_bytes() for name in source.supporting}
    editable = tuple(config.Autograde.get("exclude_overwriting", {}).get(name, ()))
    mistakes = read_variants(folder / MISTAKES, "mistake") if checks else Variants()
    right_answers = read_variants(folder / RIGHT_ANSWERS, "right_answer") if checks else Variants()
    digest = hashlib.sha256(repr((name, notebooks, editable, checks, mistakes, list(files))).encode())
    for content in files.values():
        digest.update(content)
    imports = _imports(notebooks)
    return Assignment(name, notebooks, files, editable, checks, mistakes, right_answers, imports, digest.hexdigest())


def _load_notebook(config: Config, root: str, path: Path, has_checks: bool) -> Notebook:
    def after(notebook: Any, *kinds: Any) -> Any:
        notebook = copy.deepcopy(notebook)
        for kind in kinds:
            notebook, _ = kind(config=config).preprocess(notebook, {"metadata": {"path": str(path.parent)}})
        return notebook

    try:
        with contextlib.chdir(root):  # headers and footers are named from there
            source = after(
                nbformat.read(path, as_version=4), steps.IncludeHeaderFooter, steps.InstantiateTests, steps.LockCells
            )
        kernelspec = dict(source.metadata.get("kernelspec", {}))
        language = kernelspec.get("language") or source.metadata.get("language_info", {}).get("name", "python")
        if language.lower() != "python":
            raise LensesError(
                f"{path} is in {language}. Only Python notebooks can be graded; use `nbgrader autograde`."
            )
        graded = after(source, steps.ClearSolutions, steps.ClearOutput, steps.CheckCellMetadata, steps.ComputeChecksums)
        handout = after(graded, steps.ClearHiddenTests, steps.ClearMarkScheme)
    except LensesError:
        raise
    except Exception as error:  # nbformat and nbgrader raise many kinds
        raise LensesError(f"{path} is not a valid source notebook: {error}") from error
    cells = zip(source.cells, graded.cells, handout.cells, strict=True)
    return Notebook(path.stem, tuple(_cell(*versions, has_checks) for versions in cells), kernelspec)


def _cell(source: Any, graded: Any, handout: Any, has_checks: bool) -> Cell:
    metadata = dict(graded.metadata.get("nbgrader", {}))
    role = _role(graded, has_checks)
    return Cell(
        role=role,
        kind="code" if graded.cell_type == "code" else "markdown",
        text=inline_attachments((graded if role == "asserts" else handout).source, graded.get("attachments")),
        id=metadata.get("grade_id", "") if role != "given" else "",
        uid=graded.get("id", ""),
        handout=inline_attachments(handout.source, graded.get("attachments")),
        solution=source.source,
        points=float(metadata["points"]) if role in ("written", "task", "asserts", "check") else None,
        nbgrader=metadata if role != "given" else {},
        skipped=role in ("given", "locked") and "skip-execution" in source.metadata.get("tags", []),
    )


def _role(cell: Any, has_checks: bool) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "written" if utils.is_grade(cell) else "answer"
    if utils.is_grade(cell):
        call = CHECK_CALL.search(cell.source)
        return "check" if has_checks and call and call[1] == cell.metadata.nbgrader.grade_id else "asserts"
    return "locked" if utils.is_locked(cell) else "given"


def _imports(notebooks: tuple[Notebook, ...]) -> tuple[str, ...]:
    modules = set()
    for cell in (cell for notebook in notebooks for cell in notebook.cells if cell.kind == "code"):
        for node in statements(cell.handout) or []:
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules |= {f"{node.module}.{alias.name}" for alias in node.names}
    return tuple(sorted(modules))
