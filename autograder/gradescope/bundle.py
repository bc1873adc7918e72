"""`lenses gradescope`: one assignment, this package and two scripts, as a zip."""

import io
import json
import pickle
import sys
import zipfile
from pathlib import Path

from ..authoring.generated import submission
from ..course.course import Course
from ..course.writing import write_atomically
from ..model.errors import LensesError
from .container import CONTENTS, Bundle
from .options import Gradescope
from .requirements import requirements
from .results import not_graded

HERE = Path(__file__).parent
PACKAGE = HERE.parent
SCRIPTS = ("setup.sh", "run_autograder")
# A zip keeps a Unix file's mode in the upper half of each entry's attributes.
SCRIPT_MODE = 0o100755 << 16
FILE_MODE = 0o100644 << 16


def write_bundle(root: Path, name: str, out: Path | None) -> Path:
    """Write the zip, and return where it is."""
    course = Course.open(root)
    assignment, settings = course.assignment(name), course.section(Gradescope)
    out = out or course.report(name).with_name(f"{name}-gradescope.zip")
    if out.is_dir() or out.suffix.lower() != ".zip":
        raise LensesError(f"--out must name a .zip file, not {out}.")
    contents = Bundle(
        assignment=assignment,
        seed=course.seed(),
        limits=settings.fit(course.limits),
        solution=submission(assignment),
        book=course.book_address if course.settings.book_url else "",
        visibility=settings.visibility,
    )
    needs = requirements(assignment, course.settings.libraries, settings.packages)
    files = {
        CONTENTS: pickle.dumps(contents),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in needs).encode(),
        "seconds": str(settings.seconds_on_the_clock).encode(),
        "unfinished.json": json.dumps(not_graded("The grader was stopped before it finished.")).encode(),
    }
    files |= {script: (HERE / script).read_bytes() for script in SCRIPTS}
    # Every module goes in, so that none can be missing. They are small, and hold nothing of any course.
    files |= {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))}
    write_atomically(out, _zipped(files))
    return out


def _zipped(files: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = SCRIPT_MODE if name in SCRIPTS else FILE_MODE
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
