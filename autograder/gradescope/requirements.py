"""What pip installs in the container. It is worked out from what the package declares and the assignment imports."""

import re
from collections.abc import Iterable
from importlib import metadata

from ..model.assignment import Assignment
from ..model.code import imported_modules

PACKAGE = "three-lenses"
# The container never opens a course, and nbgrader would bring the whole of Jupyter.
NOT_NEEDED = {PACKAGE, "nbgrader"}
PACKAGE_NAME = re.compile(r"[\w.-]+")


def requirements(assignment: Assignment, libraries: Iterable[str], packages: Iterable[str]) -> list[str]:
    """Lines for requirements.txt. `libraries` are more modules to provide, and `packages` more lines for pip."""
    declared = [line for line in metadata.requires(PACKAGE) or [] if "extra ==" not in line]
    needed = [line for line in declared if _name(line) not in NOT_NEEDED]
    providers = metadata.packages_distributions()
    for module in {*_imported(assignment), *libraries} - {"autograder"}:
        needed += providers.get(module, [])
    return sorted({_pinned(line) for line in [*needed, *packages] if _name(line) != PACKAGE})


def _imported(assignment: Assignment) -> set[str]:
    cells = [cell.solution for notebook in assignment.notebooks for cell in notebook.cells if cell.kind == "code"]
    helpers = [data.decode(errors="replace") for name, data in assignment.files.items() if name.endswith(".py")]
    texts = [*cells, *helpers, assignment.checks, assignment.mistakes.code]
    return {module.partition(".")[0] for text in texts for module in imported_modules(text)}


def _pinned(requirement: str) -> str:
    """At the version that is installed here, if one is, so that both places give the same scores."""
    name = _name(requirement)
    try:
        version = metadata.version(name).partition("+")[0]  # no index has a local build's suffix
    except (metadata.PackageNotFoundError, ValueError):
        return requirement
    _, semicolon, condition = requirement.partition(";")
    return f"{name}=={version}{semicolon}{condition}"


def _name(requirement: str) -> str:
    found = PACKAGE_NAME.match(requirement)
    return found[0].lower() if found else ""
