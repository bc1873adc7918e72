"""What one submission may use. Each can be changed as `c.Limits.<name>` in nbgrader_config.py."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 30  # one cell, or one call from a check
    submission_seconds: float = 600  # all of one notebook's cells and calls
    memory_mb: float = 2048
    disk_mb: float = 512
    processes: int = 32
    output_chars: int = 20_000  # text kept from one cell
    figures: int = 60  # pictures kept from one notebook
    reply_mb: float = 32  # one returned value, or one cell's pictures
    notebook_mb: float = 128
    submission_mb: float = 256  # all of one student's files, unpacked
    submission_files: int = 2000
    download_mb: float = 16_384  # a whole LMS download, unpacked
    download_files: int = 200_000
    zip_nesting: int = 3
