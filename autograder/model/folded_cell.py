"""The folded cell in which a handout carries its self-check and its small data.

Releasing writes it, the site looks inside it, and grading takes it out again.
"""

import base64
import io
import json
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Files = dict[str, bytes]  # by relative path

# The first key folds a cell in Jupyter, and the second in Colab, which shows its `@title` line instead.
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}
# Inside the archive: the package that the notebook imports, and the files that are put beside the notebook.
PACKAGE = "selfcheck/"
DATA = "data/"

LABEL = "@title Run this cell first."
UNPACKER = "_unpack_handout"
# The archive stays on one line, so that the cell is short in an editor that does not fold it.
TEMPLATE = f'''\
# {LABEL} It unpacks the self-check and any data.
def {UNPACKER}(book, archive):
    """There is no need to read or change this cell. Grading leaves it out."""
    import base64
    import io
    import sys
    import tempfile
    import zipfile
    import zlib

    if False:  # In a browser, Python fetches the libraries that a cell names in an import.
        import {{libraries}}  # noqa: E401, F401, I001
    folder = tempfile.mkdtemp(prefix="selfcheck-")
    zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.b64decode(archive)))).extractall(folder)
    for loaded in [name for name in sys.modules if name.partition(".")[0] == "selfcheck"]:
        del sys.modules[loaded]  # It may be another assignment's.
    sys.path.insert(0, folder)
    import selfcheck

    selfcheck.begin(globals(), book, selfcheck.put_data_in_place())
    return selfcheck


selfcheck = {UNPACKER}(
    book="{{book}}",
    archive="{{archive}}",
)'''
FIELDS = re.compile(
    r'^ {8}import (?P<libraries>[\w, ]+)  #.*?^ {4}book="(?P<book>[^"]*)",\n {4}archive="(?P<archive>[^"]*)"',
    re.MULTILINE | re.DOTALL,
)
# The cell's parts, each of which may be found alone in a cell that was split, merged or reformatted.
ARCHIVE_LINE = r"""[ \#]* (archive=")? ([A-Za-z0-9+/]{200}.* | [A-Za-z0-9+/=]*",)"""
OWN_LINES = re.compile(
    rf"""
    ^\#\ ?{re.escape(LABEL)}.*
    | ^(def\ |selfcheck\ =\ ){UNPACKER}\(.*          # a statement of ours,
      (\n([ \t].* | {ARCHIVE_LINE} | \)[ \t]*)?$)*   # with its indented lines and its closing bracket
    | ^{ARCHIVE_LINE}$
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class FoldedCell:
    """What such a cell holds."""

    files: Files
    book: str  # the book's address, which stays in plain text so that the site can put its own in
    libraries: Sequence[str]  # the modules that the notebook needs

    @property
    def text(self) -> str:
        return TEMPLATE.format(libraries=", ".join(self.libraries), book=self.book, archive=pack_files(self.files))

    @property
    def data(self) -> Files:
        """The files that running the cell puts beside the notebook."""
        return {name.removeprefix(DATA): content for name, content in self.files.items() if name.startswith(DATA)}

    @classmethod
    def read(cls, text: str) -> "FoldedCell | None":
        """None for any other cell, and for a folded cell that is not exactly as a release writes it."""
        fields = FIELDS.search(text) if is_folded_cell(text) else None
        if not fields or TEMPLATE.format(**fields.groupdict()) != text:
            return None
        try:
            return cls(_unpack_files(fields["archive"]), fields["book"], fields["libraries"].split(", "))
        except (ValueError, zlib.error, zipfile.BadZipFile):
            return None


def is_folded_cell(text: str) -> bool:
    """Whether a text holds the folded cell, or a part of it, in any state."""
    return LABEL in text or UNPACKER in text


def without_folded_cell(text: str) -> str:
    """What is left of a cell without our lines: nothing, unless a student typed there or merged a cell into it."""
    return OWN_LINES.sub("", text).strip("\n") if is_folded_cell(text) else text


def folded_cells_in(notebook: bytes) -> list[FoldedCell]:
    """Those of a notebook's file. A file that is not a notebook has none."""
    try:
        texts = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
    except (ValueError, TypeError, KeyError):
        return []
    return [cell for cell in map(FoldedCell.read, texts) if cell]


def without_unpacked_data(handout: Files) -> Files:
    """A handout's files, less those that are there only because someone has run its folded cell."""
    cells = [cell for name in handout if name.endswith(".ipynb") for cell in folded_cells_in(handout[name])]
    unpacked = {name: content for cell in cells for name, content in cell.data.items()}
    return {name: content for name, content in handout.items() if unpacked.get(name) != content}


def pack_files(files: Mapping[str, bytes]) -> str:
    """A zip, compressed as a whole, which makes it smaller, and written as text. It holds no date of today."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)
            member.create_system = 0  # which would otherwise differ between Windows and the rest
            archive.writestr(member, files[name])
    return base64.b64encode(zlib.compress(packed.getvalue(), zlib.Z_BEST_COMPRESSION)).decode()


def _unpack_files(text: str) -> Files:
    with zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.b64decode(text, validate=True)))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
