"""Build JupyterLite into the site, with our bar above each notebook."""

import json
import shutil
import tempfile
from importlib import resources
from pathlib import Path

from jupyter_core.paths import jupyter_path
from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_NPM_NAME, PYODIDE_KERNEL_PLUGIN_ID, PYODIDE_MJS

from ...model.errors import LensesError
from ..tools import run_tool
from ..wheels import repacked
from . import runtime
from .notebooks import APP_FOLDER, Contents

HERE = Path(__file__).parent
OWN_RUNTIME = "pyodide"
UNWANTED_PLUGINS = [
    "@jupyter-notebook/notebook-extension:checkpoints",  # Its "Last Checkpoint" reads as the time of the last save.
    "@jupyter-notebook/notebook-extension:tab-icon",  # It asks for pictures that JupyterLite lacks.
]


def write_app(site: Path, contents: Contents, distribution: Path | None) -> None:
    """With a `distribution` of Pyodide, the site serves Python itself."""
    app = site / APP_FOLDER
    address = f"./{OWN_RUNTIME}/{PYODIDE_MJS}" if distribution else runtime.OFFICIAL
    with tempfile.TemporaryDirectory() as scratch:
        _write_inputs(Path(scratch), app, contents.folder, address)
        result = run_tool("jupyterlite_core.app", ["build"], folder=scratch)
    if result.returncode:
        raise LensesError(f"JupyterLite did not build.\n{result.stderr}")
    _add_bar(app)
    if distribution:
        runtime.copy_runtime(distribution, app / OWN_RUNTIME, contents.modules)


def _write_inputs(folder: Path, app: Path, contents: Path, pyodide_address: str) -> None:
    """The files that `jupyter lite build` looks for in its working folder."""
    build = {
        "output_dir": str(app),
        "contents": [str(contents)],
        "ignore_contents": [],  # By default it would leave out a handout's folder called lib or build.
        "apps": ["notebooks", "tree", "edit"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "ignore_sys_prefix": True,  # Other installed extensions, such as nbgrader's, need a server.
        "federated_extensions": [str(_kernel_extension())],
    }
    page = {
        "appUrl": "./tree",
        "exposeAppInBrowser": True,  # for the bar
        # By default these share a database with the reader's files, and setting them up there can fail a save.
        "settingsStorageName": "Three Lenses settings",
        "workspacesStorageName": "Three Lenses workspaces",
        # Light or dark as the reader's system is, like the book.
        "settingsOverrides": {"@jupyterlab/apputils-extension:themes": {"adaptive-theme": True}},
        "disabledExtensions": UNWANTED_PLUGINS,
        "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: {"pyodideUrl": pyodide_address}},
    }
    files = {
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page},
    }
    for name, settings in files.items():
        (folder / name).write_text(json.dumps(settings), "utf-8")

    # The kernel needs comm, which Pyodide lacks. Without this copy, each visit would ask a package index for it.
    name, wheel = repacked("comm", Path(str(resources.files("comm"))))
    (folder / "pypi").mkdir()
    (folder / "pypi" / name).write_bytes(wheel)


def _kernel_extension() -> Path:
    for folder in map(Path, jupyter_path("labextensions", PYODIDE_KERNEL_NPM_NAME)):
        if folder.is_dir():
            return folder
    raise LensesError("The files of jupyterlite-pyodide-kernel are missing. Install that package again.")


def _add_bar(app: Path) -> None:
    shutil.copytree(HERE / "static", app / "bar")
    page = app / "notebooks" / "index.html"
    bar = (HERE / "bar.html").read_text("utf-8")
    page.write_text(page.read_text("utf-8").replace("</body>", f"{bar}</body>"), "utf-8")
