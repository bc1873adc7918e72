"""Writing a file so that a reader, or a run that is killed, never finds half of it."""

from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".partial")
    partial.write_bytes(content)
    partial.replace(path)
