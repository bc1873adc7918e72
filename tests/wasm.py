"""A small distribution of Pyodide for the tests: its makers' npm package, and wheels that pip fetches.

Of the compiled packages, only numpy can be had that way. matplotlib is a stand-in that draws nothing, and scipy,
pandas, scikit-learn and statsmodels are missing.
"""

import hashlib
import json
import shutil
import sys
import tarfile
import zipfile

from filelock import FileLock
from jupyterlite_pyodide_kernel.constants import PYODIDE_LOCK, PYODIDE_PYTHON_VERSION, PYODIDE_VERSION
from support import REPO, run

from autograder.site.browser.runtime import KERNEL_PACKAGES, with_dependencies

CACHE = REPO / ".pyodide_cache"
CORE = CACHE / f"pyodide-{PYODIDE_VERSION}.tgz"
LIBRARIES = {"numpy", "pytest", "matplotlib"}
STAND_IN = REPO / "tests" / "book" / "pyodide" / "matplotlib.py"
STAND_IN_WHEEL = "matplotlib-0-py3-none-any.whl"
# Pyodide has an older one, of which pip can find no WebAssembly wheel.
NUMPY = "2.6.0"


def distribution():
    """The folder, which is fetched on first use."""
    recipe = hashlib.sha256(STAND_IN.read_bytes() + NUMPY.encode()).hexdigest()[:8]
    folder = CACHE / f"{PYODIDE_VERSION}-{recipe}"
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / "lock"):
        if not folder.is_dir():
            partial = CACHE / "package"  # npm's name for it
            shutil.rmtree(partial, ignore_errors=True)
            _fetch_core()
            _fetch_packages(partial)
            partial.rename(folder)
    return folder


def official_packages():
    """What the lock file of the whole distribution lists."""
    distribution()
    with tarfile.open(CORE) as archive:
        return json.load(archive.extractfile(f"package/{PYODIDE_LOCK}"))["packages"]


def _fetch_core():
    run(CACHE, shutil.which("npm") or "npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}")
    with tarfile.open(CORE) as archive:
        archive.extractall(CACHE, filter="data")


def _fetch_packages(folder):
    """Fetch the wheels, and make the lock file list those alone."""
    lock = json.loads((folder / PYODIDE_LOCK).read_bytes())
    known = lock["packages"]
    known["pytest"]["depends"].remove("atomicwrites")  # It has no wheel, and pytest no longer uses it.
    known["numpy"]["version"] = NUMPY
    packages = with_dependencies([*KERNEL_PACKAGES, "numpy", "pytest"], known)

    platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    options = ["--no-deps", "--only-binary=:all:", "--python-version", PYODIDE_PYTHON_VERSION, "--platform", platform]
    pins = [f"{name}=={package['version']}" for name, package in packages.items()]
    run(folder, sys.executable, "-m", "pip", "download", *options, *pins)

    with zipfile.ZipFile(folder / STAND_IN_WHEEL, "w") as wheel:
        wheel.write(STAND_IN, "matplotlib/__init__.py")
        wheel.writestr("matplotlib-0.dist-info/METADATA", "Metadata-Version: 2.1\nName: matplotlib\nVersion: 0\n")
    packages["matplotlib"] = known["matplotlib"] | {"version": "0", "depends": ["numpy"]}

    wheels = {path.name.partition("-")[0].lower().replace("_", "-"): path for path in folder.glob("*.whl")}
    for name, package in packages.items():
        package["file_name"] = wheels[name].name
        package["sha256"] = hashlib.sha256(wheels[name].read_bytes()).hexdigest()
    (folder / PYODIDE_LOCK).write_text(json.dumps(lock | {"packages": packages}))
