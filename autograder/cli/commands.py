"""The `lenses` command. Each command imports what it needs, so that `--help` answers at once."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

import click

from ..model.errors import LensesError
from ..reports.terminal import say

PATH = click.Path(path_type=Path)
trust_option = click.option(
    "--trust-submissions", "trust", is_flag=True, help="Go on without isolation where the system offers none."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="three-lenses")
def lenses() -> None:
    """Release, grade and export notebook assignments. Run these in a course folder."""


@lenses.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--from", "old", metavar="OLD", type=PATH, help="Start from this course, less its students' data.")
def init(folder: Path, old: Path | None) -> None:
    """Copy the whole course into a new folder, or start next year's from an earlier one."""
    if old:
        from ..next_year.start import start_from

        say("\n".join(start_from(old, folder)))
        return
    from ..course.bundled import copy_course
    from ..site.workflow import write_workflow

    copy_course(folder)
    write_workflow(folder)
    say(
        f"The course is in {folder}. Run the other commands from there. Next:\n"
        "  1. In nbgrader_config.py, set the book's address and your deadlines.\n"
        "  2. Run `lenses release` to write the handouts, and `lenses book` to build the site.\n"
        "  3. When work has been handed in, run `lenses grade NAME DOWNLOAD.zip`."
    )


@lenses.command()
@click.argument("name", required=False)
def demo(name: str | None) -> None:
    """Grade a generated class in a scratch folder, even where there is no isolation, and then mark it."""
    from ..grading.pool import local_pool

    with local_pool(None) as pool:
        from .demo_command import lead_to_marking, run_demo

        root, name = run_demo(name, pool)
    lead_to_marking(root, name)


@lenses.command()
@click.option("--serve", is_flag=True, help="Then serve it to this machine alone, until Ctrl+C.")
@click.option("--pdf", is_flag=True, help="Also print the whole book to _build/book.pdf.")
@click.option("--workflow", is_flag=True, help="Build nothing, but make GitHub Pages use this version of lenses.")
def book(serve: bool, pdf: bool, workflow: bool) -> None:
    """Build the book into _build/html."""
    from ..site.build import build, build_pdf
    from ..site.local_server import serve_until_interrupted
    from ..site.workflow import write_workflow

    if workflow:
        write_workflow(Path.cwd())
        say("The workflow and the package that it installs are in .github. Commit that folder.")
        return
    site = build(Path.cwd())
    say(f"The site is in {site}")
    if pdf:
        say(f"The PDF is {build_pdf(site)}")
    if serve:
        serve_until_interrupted(site)


@lenses.command()
@click.argument("name")
def new(name: str) -> None:
    """Start an assignment from a small one that works."""
    from ..authoring.new import write_new_assignment

    say(write_new_assignment(Path.cwd(), name))


@lenses.command()
@click.argument("name", required=False)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Try the checks under this many.")
@click.option("--check", "check_only", is_flag=True, help="Write nothing, and fail if a handout is out of date.")
@trust_option
def release(name: str | None, seeds: int, check_only: bool, trust: bool) -> None:
    """Test an assignment's checks and regenerate its handout."""
    from ..authoring.release import release
    from ..course.course import Course
    from ..grading.setup import Setup
    from ..sandbox.host.nursery import require_system_that_runs_code

    require_system_that_runs_code()
    course = Course.open(Path.cwd())
    refusals = []
    for each in [name] if name else course.assignments() or [""]:
        try:
            say(release(course, Setup.of(course, each, trust), seeds, check_only))
        except LensesError as error:  # one unsound assignment must not hold up the others
            refusals.append(str(error))
    if refusals:
        raise LensesError("\n".join(refusals))


@lenses.command()
@click.argument("name")
@click.argument("source", metavar="[ZIP_OR_FOLDER]", type=PATH, required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line per student, and nothing else, on stdout.")
@click.option("--force", is_flag=True, help="Also grade submissions for which nothing has changed.")
@click.option("--workers", type=click.IntRange(1), help="How many to grade at once.  [default: one per core]")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@trust_option
def grade(
    name: str, source: Path | None, as_json: bool, force: bool, workers: int | None, scheduler: str | None, trust: bool
) -> None:
    """Grade an LMS download, or what is in submitted/."""
    from ..grading.pool import dask_pool, local_pool

    with dask_pool(scheduler) if scheduler else local_pool(workers) as pool:
        from .grade_command import run_grade

        run_grade(Path.cwd(), name, source, pool, as_json, force, trust)


@lenses.command()
@click.argument("name")
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@click.option("--split", "markers", metavar="N", help="Write a file for each of N markers, or for names with commas.")
@click.option("--merge", is_flag=True, help="Take in the FILEs that the markers sent back, or a folder of them.")
@click.option("--as", "marker", metavar="YOUR_NAME", help="Who is marking.  [default: your login name]")
@click.option("--port", type=click.IntRange(0, 65535), help="Where to listen.  [default: 8642, or any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def mark(
    name: str,
    files: tuple[Path, ...],
    markers: str | None,
    merge: bool,
    marker: str | None,
    port: int | None,
    no_browser: bool,
) -> None:
    """Mark the written answers in a browser, alone or with a team."""
    if merge and markers is not None:
        raise click.UsageError("Give either --split or --merge.")
    if files and not merge:
        raise click.UsageError("To take in files of marks, add --merge.")
    from .mark_command import run_marking, run_merge, run_split

    if merge:
        run_merge(Path.cwd(), name, files)
    elif markers is not None:
        run_split(Path.cwd(), name, markers)
    else:
        run_marking(Path.cwd(), name, marker, port, browser=not no_browser)


@lenses.command()
@click.argument("name", required=False)
@click.option("--into", metavar="LMS.csv", type=PATH, help="Fill in a copy of this sheet from the LMS.")
@click.option("--out", metavar="FILE", type=PATH, help="Where to write.  [default: under reports/]")
@click.option("--column", metavar="TITLE", help="The sheet's column, if its title is not the assignment's name.")
@click.option("--allow-unmarked", is_flag=True, help="Count written answers that nobody has marked as 0.")
def export(name: str | None, into: Path | None, out: Path | None, column: str | None, allow_unmarked: bool) -> None:
    """Write the grades as CSV, or into the LMS's own sheet. Without NAME, write one table for the term."""
    from .export_command import run_export

    say("\n".join(run_export(Path.cwd(), name, into, out, column, allow_unmarked)))


@lenses.command()
@click.argument("name")
@click.option("--out", metavar="FILE", type=PATH, help="Where to write.  [default: under reports/]")
def gradescope(name: str, out: Path | None) -> None:
    """Write a Gradescope autograder zip."""
    from ..gradescope.bundle import write_bundle

    say(f"Upload {write_bundle(Path.cwd(), name, out)} to Gradescope. It holds the solutions: keep it private.")


def main() -> None:
    # jsonschema treats this as optional, and would spend a second building a grammar that notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores go to whole submissions
    # Importing nbgrader makes many objects and no garbage. Looking for some, then and at exit, takes half a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        lenses(standalone_mode=False)  # so that click's own messages also go through `say`
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        _stop(usage.getvalue().rstrip(), error.exit_code)
    except click.Abort:
        _stop("Aborted.")
    except (LensesError, OSError) as error:
        _stop(f"Error: {error}")


def _stop(message: str, status: int = 1) -> None:
    say(message, stderr=True)
    sys.exit(status)
