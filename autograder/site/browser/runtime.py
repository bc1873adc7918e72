"""Where the browser gets Python from: Pyodide's own distribution, or a copy of it in the site."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import (
    PYODIDE_CDN_URL,
    PYODIDE_LOCK,
    PYODIDE_MJS,
    PYODIDE_VERSION,
)

from ...checks.libraries import ALWAYS_INSTALLED
from ...model.errors import LensesError

OFFICIAL = f"{PYODIDE_CDN_URL}/{PYODIDE_MJS}"
KERNEL_PACKAGES = ("micropip", "ipython", "jedi")
CORE_FILES = (PYODIDE_MJS, "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
WAY_OUT = f"Unpack pyodide-{PYODIDE_VERSION}.tar.bz2 from Pyodide's releases, and name the folder that it makes."

Packages = dict[str, dict[str, Any]]


def copy_runtime(distribution: Path, target: Path, modules: Collection[str]) -> None:
    """Copy Pyodide with the packages that give these modules or that grading has. The rest is hundreds of megabytes."""
    _require(distribution, [*CORE_FILES, PYODIDE_LOCK])
    if f'"{PYODIDE_VERSION}"' not in (distribution / PYODIDE_MJS).read_text("utf-8"):
        raise LensesError(f"_config.yml: lenses_pyodide is {distribution}, which is another version. {WAY_OUT}")
    lock = json.loads((distribution / PYODIDE_LOCK).read_bytes())
    wanted = {*modules, *ALWAYS_INSTALLED}
    giving = [name for name, package in lock["packages"].items() if wanted.intersection(package["imports"])]
    lock["packages"] = with_dependencies([*KERNEL_PACKAGES, *giving], lock["packages"])

    files = [*CORE_FILES, *(package["file_name"] for package in lock["packages"].values())]
    _require(distribution, files)
    target.mkdir()
    for name in files:
        shutil.copyfile(distribution / name, target / name)
    (target / PYODIDE_LOCK).write_text(json.dumps(lock), "utf-8")


def with_dependencies(names: Collection[str], packages: Packages) -> Packages:
    """The entries of Pyodide's lock file for these packages, and for all that they need."""
    found: Packages = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        if name not in found:
            found[name] = packages[name]
            waiting += packages[name]["depends"]
    return found


def _require(distribution: Path, names: list[str]) -> None:
    for name in names:
        if not (distribution / name).is_file():
            raise LensesError(f"_config.yml: lenses_pyodide is {distribution}, which has no {name}. {WAY_OUT}")
