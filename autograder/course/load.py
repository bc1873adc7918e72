"""Reading an assignment's source folder, through the same nbgrader steps that make its handout."""

import contextlib
import copy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader import preprocessors as steps
from nbgrader import utils
from traitlets.config import Config

from ..model.assignment import Assignment, Cell, Notebook, Role, Variants
from ..model.attachments import inline_attachments
from ..model.code import imported_modules
from ..model.digests import digest_of
from ..model.errors import LensesError
from .notebooks.completion import METADATA_VERSION
from .notebooks.stubs import put_in_own_stubs
from .notebooks.text_format import read_utf8
from .source import MISTAKES, RIGHT_ANSWERS, is_private_data, sort_source
from .variants import read_variants

CHECK_CALL = re.compile(r"""check\(["'](\w+)["']\)""")


def load_assignment(folder: Path, name: str, config: Config, directory: Any) -> Assignment:
    """`directory` is nbgrader's CourseDirectory."""
    source = sort_source(folder, directory.ignore)
    checks = read_utf8(source.checks) if source.checks else ""
    with contextlib.chdir(directory.root):  # headers and footers are named from there
        notebooks = tuple(
            _load_notebook(config, source.paths[file], written, bool(checks))
            for file, written in source.notebooks.items()
        )
    files = {name: (folder / name).read_bytes() for name in source.supporting}
    editable = tuple(config.Autograde.get("exclude_overwriting", {}).get(name, ()))
    mistakes = read_variants(folder / MISTAKES, "mistake") if checks else Variants()
    right_answers = read_variants(folder / RIGHT_ANSWERS, "right_answer") if checks else Variants()
    code = [cell.handout for notebook in notebooks for cell in notebook.cells if cell.kind == "code"]
    imports = tuple(sorted({module for text in code for module in imported_modules(text)}))
    links = [path for path in sorted(folder.iterdir()) if path.is_symlink() and path.is_dir()]
    linked = {path.name: str(path.resolve()) for path in links if not is_private_data(path)}
    private = source.private_data
    digest = digest_of(name, list(_cell_facts(notebooks)), files, editable, checks, _mistake_facts(mistakes))
    if private:
        digest = digest_of(digest, private)
    return Assignment(
        name, notebooks, files, editable, checks, mistakes, right_answers, imports, digest, linked, private
    )


def _cell_facts(notebooks: tuple[Notebook, ...]) -> Iterator[object]:
    """What a result depends on. A cell's uid is left out, as nbformat may have invented it."""
    for notebook in notebooks:
        for cell in notebook.cells:
            yield notebook.name, cell.role, cell.kind, cell.id, cell.points, cell.skipped, cell.handout, cell.solution


def _mistake_facts(mistakes: Variants) -> object:
    return mistakes.code, [(one.question, one.name, one.see, one.judged_on, *one.likeness) for one in mistakes.items]


def _load_notebook(config: Config, path: Path, written: Any, has_checks: bool) -> Notebook:
    def after(notebook: Any, *kinds: Any) -> Any:
        notebook = copy.deepcopy(notebook)
        for kind in kinds:
            notebook, _ = kind(config=config).preprocess(notebook, {"metadata": {"path": str(path.parent)}})
        return notebook

    try:
        _require_readable(path, written)
        source = after(written, steps.IncludeHeaderFooter, steps.InstantiateTests, steps.LockCells)
        stubs = after(source, steps.ClearSolutions, steps.ClearOutput, steps.CheckCellMetadata, steps.ComputeChecksums)
        put_in_own_stubs(stubs)
        handout = after(stubs, steps.ClearHiddenTests, steps.ClearMarkScheme)
    except LensesError:
        raise
    except Exception as error:  # nbformat and nbgrader raise many kinds
        raise LensesError(f"{path} is not a valid source notebook: {error}") from error
    skip_tag = steps.Execute(config=config).skip_cells_with_tag
    versions = zip(source.cells, stubs.cells, handout.cells, strict=True)
    cells = tuple(_cell(*three, has_checks=has_checks, skip_tag=skip_tag) for three in versions)
    return Notebook(path.stem, cells, dict(source.metadata.get("kernelspec", {})), skip_tag)


def _require_readable(path: Path, notebook: Any) -> None:
    language = notebook.metadata.get("language_info", {}).get("name", "python")
    language = notebook.metadata.get("kernelspec", {}).get("language") or language
    if language.lower() != "python":
        raise LensesError(f"{path} is in {language}. Only Python notebooks can be graded; use `nbgrader autograde`.")
    versions = [
        cell.metadata.nbgrader.get("schema_version", 0) for cell in notebook.cells if "nbgrader" in cell.metadata
    ]
    if min(versions, default=METADATA_VERSION) < METADATA_VERSION:
        raise LensesError(f"{path} was made with an older nbgrader. Run `nbgrader update {path.parent}` first.")


def _cell(source: Any, stub: Any, handout: Any, has_checks: bool, skip_tag: str) -> Cell:
    """From one cell as the source has it, without its solution, and without its hidden tests too."""
    role = _role(stub, has_checks)
    metadata = {} if role == "given" else dict(stub.metadata.nbgrader)
    handed_out = inline_attachments(handout.source, source.get("attachments"))
    # nbgrader puts hidden lines back into locked cells only.
    gets_hidden_lines = role in ("locked", "asserts") and source.cell_type == "code"
    text = stub.source if gets_hidden_lines else handed_out
    with_solution = inline_attachments(source.source, source.get("attachments"))
    has_solution = stub.source != source.source
    return Cell(
        role=role,
        kind="code" if source.cell_type == "code" else "markdown",
        text=text,
        id=metadata.get("grade_id", ""),
        uid=source.get("id", ""),
        handout=handed_out,
        solution=text if gets_hidden_lines or (role == "given" and not has_solution) else with_solution,
        points=float(metadata["points"]) if role in ("written", "task", "asserts", "check") else None,
        nbgrader=metadata,
        # A test that was not run would have to be passed for nothing, so tests always run.
        skipped=role != "asserts" and skip_tag in source.metadata.get("tags", []),
    )


def _role(cell: Any, has_checks: bool) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "written" if utils.is_grade(cell) else "answer"
    if utils.is_grade(cell):
        call = CHECK_CALL.search(cell.source)
        calls_its_check = call is not None and call[1] == cell.metadata.nbgrader.grade_id
        return "check" if has_checks and calls_its_check else "asserts"
    return "locked" if utils.is_locked(cell) else "given"
