"""Give a course the GitHub Pages workflow, with a copy of this package for the workflow to install.

Three Lenses is in no package index, and a course made by `lenses init` does not hold its source.
"""

import base64
import hashlib
import io
import zipfile
from importlib import metadata
from pathlib import Path

from ..course.bundled import bundled_course
from ..course.writing import write_atomically
from ..model.errors import LensesError

PACKAGE = Path(__file__).parents[1]
WORKFLOW = Path(".github/workflows/pages.yml")
INSTALL_FROM = Path(".github/lenses")


def write_workflow(root: Path) -> None:
    """Write the workflow, this version's wheel and its pinned dependencies, in place of any that are there."""
    if not (root / "_config.yml").is_file():
        raise LensesError(f"There is no _config.yml in {root}. Run this in a course folder.")
    installed = metadata.distribution("three-lenses")
    stem = f"three_lenses-{installed.version}"
    wheel = root / INSTALL_FROM / f"{stem}-py3-none-any.whl"
    write_atomically(wheel, _wheel(installed, f"{stem}.dist-info"))
    for other in set(wheel.parent.glob("*.whl")) - {wheel}:
        other.unlink()
    write_atomically(wheel.with_name("requirements.txt"), (bundled_course() / "requirements.txt").read_bytes())
    write_atomically(root / WORKFLOW, (bundled_course() / WORKFLOW).read_bytes())


def _wheel(installed: metadata.Distribution, info_folder: str) -> bytes:
    """The installed code, packed again. The bundled course stays out, since it holds solutions."""
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info_folder}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_hash(content)},{len(content)}" for name, content in files.items()]
    files[f"{info_folder}/RECORD"] = "\n".join([*record, f"{info_folder}/RECORD,,"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # A bare ZipInfo has a fixed date, so the same code gives the same file and git sees no change.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _hash(content: bytes) -> str:
    """A digest as the wheel format writes it."""
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
