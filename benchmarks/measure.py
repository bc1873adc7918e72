"""Running a command, measuring it, and printing the figures."""

import contextlib
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

BIN = Path(sys.executable).parent
CORES = len(os.sched_getaffinity(0))


@dataclass
class Run:
    seconds: float = 0
    output: str = ""
    own_peak: int = 0  # bytes resident in the command's first process
    tree_peak: int = 0  # bytes of PSS in all its processes, which counts a shared page once


def run(folder: Path, *command: object, programs: Path = BIN, watch_memory: bool = False) -> Run:
    """Time a command from start to exit. Every tool gets one BLAS thread, and leaves its litter beside `folder`."""
    environment = os.environ | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "OPENBLAS_NUM_THREADS": "1",
        "TMPDIR": tempfile.mkdtemp(dir=folder.parent),
    }
    words, result = [str(word) for word in command], Run()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, cwd=folder, env=environment, stdout=out, stderr=errors) as process:
            if watch_memory:
                _watch(process, result)
            process.wait()
        result.seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            raise click.ClickException(f"`{' '.join(words)}` failed:\n{errors.read()[-3000:]}")
        result.output = out.read()
    return result


def _watch(process: subprocess.Popen[bytes], result: Run) -> None:
    """The kernel keeps the first process's peak. PSS is dear to read, so it is sampled five times a second."""
    top = psutil.Process(process.pid)
    for tick in itertools.count():
        if process.poll() is not None:
            return
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            result.own_peak = int(peak[1]) * 1024
        if tick % 10 == 0:
            total = 0
            for member in [top, *top.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    total += member.memory_full_info().pss
            result.tree_peak = max(result.tree_peak, total)
        time.sleep(0.02)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Row by row, so that a failure late in a long run loses nothing."""
    print(f"\n### {title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def seconds(value: float) -> str:
    return f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f} s"


def megabytes(value: float) -> str:
    return f"{value / 2**20:.{2 if value < 2**20 * 10 else 0}f} MB"
