"""Packing installed code into a wheel again, so that nothing has to be fetched."""

import base64
import hashlib
import io
import zipfile
from importlib import metadata
from pathlib import Path

INFO_FILES = ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")


def repacked(distribution: str, package: Path) -> tuple[str, bytes]:
    """The name and content of a wheel that holds one folder of pure Python, with its distribution's metadata."""
    installed = metadata.distribution(distribution)
    stem = f"{distribution.replace('-', '_')}-{installed.version}"
    info_folder = f"{stem}.dist-info"
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in INFO_FILES:
        files[f"{info_folder}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_hash(content)},{len(content)}" for name, content in files.items()]
    files[f"{info_folder}/RECORD"] = "\n".join([*record, f"{info_folder}/RECORD,,"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # A bare ZipInfo has a fixed date, so the same code gives the same file and git sees no change.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


def _hash(content: bytes) -> str:
    """A digest as the wheel format writes it."""
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
