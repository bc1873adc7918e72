"""The command line of the benchmarks."""

import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

import click
import psutil

from autograder.course.bundled import bundled_course
from autograder.course.course import Course

from . import course
from .compare import compare
from .marking import marking
from .measure import CORES
from .styles import STYLES

PARTS = ["compare", "course", "scale", "commands", "marking"]
SIZE = click.IntRange(1)
OTTER_ENV = Path(__file__).parents[1] / "_build" / "otter-env"


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", type=SIZE, default=100, help="Submissions in compare and course.")
@click.option("--slow-size", type=SIZE, default=20, help="Give nbgrader and otter only the first so many.")
@click.option("--style", "styles", multiple=True, type=click.Choice(list(STYLES)), help="Compare only on these.")
@click.option("--assignment", "names", multiple=True, help="Use only these of the course. Some parts take the first.")
@click.option("--scale-sizes", type=(SIZE, SIZE), default=(200, 2000), help="The two classes in scale.")
@click.option("--rerun-size", type=SIZE, default=300, help="The large class in commands.")
@click.option("--marking-size", type=click.IntRange(10), default=2000, help="The class in marking.")
@click.option("--otter-env", type=click.Path(path_type=Path), default=OTTER_ENV, help="Where otter is installed.")
def main(
    parts: tuple[str, ...],
    size: int,
    slow_size: int,
    styles: tuple[str, ...],
    names: tuple[str, ...],
    scale_sizes: tuple[int, int],
    rerun_size: int,
    marking_size: int,
    otter_env: Path,
) -> None:
    """Run the named parts, or all of them, and print Markdown tables. Use an idle Linux machine."""
    known = Course.open(bundled_course()).assignments()
    if unknown := set(names) - set(known):
        raise click.UsageError(f"The course has no {', '.join(sorted(unknown))}. It has: {', '.join(known)}.")
    assignments = list(names) or known
    print(
        f"{CORES} cores ({platform.machine()}), {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"Python {platform.python_version()}, nbgrader {version('nbgrader')}, "
        f"load {os.getloadavg()[0]:.1f} at the start. Times are wall times of whole commands, each run once."
    )
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
            match part:
                case "compare":
                    slow = min(slow_size, size)
                    compare(Path(folder), list(styles or STYLES), size, slow, otter_env.resolve())
                case "course":
                    course.each_assignment(Path(folder), assignments, size)
                case "scale":
                    course.scale(Path(folder), assignments[0], scale_sizes)
                case "commands":
                    course.commands(Path(folder), assignments, rerun_size)
                case "marking":
                    marking(Path(folder), assignments[0], marking_size)


if __name__ == "__main__":
    main()
