"""With this folder on PYTHONPATH, Python gives our own code only what it would have on Windows.

Libraries keep the real system, as each has its own code for Windows that could not run here. The rules for files hold
for the whole process. What this cannot imitate is paths with drives and backslashes. On Windows it does nothing.
"""

import ast
import builtins
import errno
import os
import re
import sys
import types
import warnings
from functools import cache
from importlib.util import find_spec
from pathlib import Path

OURS = r"(autograder|kit)(\.|$)"
MISSING_MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "pyseccomp", "resource", "syslog", "termios", "tty"}
# The files of typeshed, which comes with mypy, that say which of a module's names each system has.
STUBS = {
    "os": "os/__init__.pyi",
    "select": "select.pyi",
    "signal": "signal.pyi",
    "socket": "socket.pyi",
    "time": "time.pyi",
}
UNFIT_NAME = re.compile(r'^(con|prn|aux|nul|com\d|lpt\d)(\..*)?$|[<>:"|?*\\\x00-\x1f]|[^.][. ]$', re.IGNORECASE)
real_import, real_rename = builtins.__import__, os.rename


def names_in(statements, platform):
    system = types.SimpleNamespace(platform=platform, version_info=sys.version_info)
    for node in statements:
        if isinstance(node, ast.If):
            holds = eval(ast.unparse(node.test), {"sys": system})
            yield from names_in(node.body if holds else node.orelse, platform)
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.AnnAssign):
            yield node.target.id
        elif isinstance(node, ast.Assign):
            yield node.targets[0].id
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name


@cache
def missing_from(module):
    stub = Path(find_spec("mypy").origin).parent / "typeshed" / "stdlib" / STUBS[module]
    statements = ast.parse(stub.read_bytes()).body
    return set(names_in(statements, sys.platform)) - set(names_in(statements, "win32"))


class OnWindows:
    """A module without the names that Windows lacks."""

    def __init__(self, module):
        vars(self)["module"] = module

    def __getattr__(self, name):
        module = self.module.__name__
        if (module, name) == ("sys", "platform"):
            return "win32"
        if (module, name) == ("os", "name"):
            return "nt"
        if module in STUBS and name in missing_from(module):
            raise AttributeError(f"Windows has no {module}.{name}")
        return getattr(self.module, name)

    def __setattr__(self, name, value):
        setattr(self.module, name, value)

    def __delattr__(self, name):
        delattr(self.module, name)


def import_as_on_windows(name, globals=None, locals=None, fromlist=(), level=0):
    importer = (globals or {}).get("__name__") or ""
    # C code imports on behalf of whoever called it, and passes a list where an import statement does not.
    is_ours = not level and not isinstance(fromlist, list) and re.match(OURS, importer)
    if is_ours and name in MISSING_MODULES:
        raise ModuleNotFoundError(f"Windows has no {name}")
    module = real_import(name, globals, locals, fromlist, level)
    return OnWindows(module) if is_ours and (name in STUBS or name == "sys") else module


def refuse_unfit(path):
    if isinstance(path, str | os.PathLike) and UNFIT_NAME.search(Path(path).name):
        raise OSError(errno.EINVAL, "Windows has no such name", str(path))


def refuse_if_open(path):
    import psutil

    for file in psutil.Process().open_files():
        if Path(file.path).is_relative_to(Path(os.fsdecode(path)).resolve()):
            raise PermissionError(errno.EACCES, "Windows cannot move or replace what is open", str(path))


def keep_the_rules_for_files(event, arguments):
    if event == "os.symlink":
        raise PermissionError(errno.EPERM, "Windows lets few users make links")
    if event == "os.rename":
        refuse_unfit(arguments[1])
        refuse_if_open(arguments[0])
        refuse_if_open(arguments[1])
    elif event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT):
        refuse_unfit(arguments[0])


def rename_onto_nothing(source, target, **options):
    if Path(target).exists():
        raise FileExistsError(errno.EEXIST, "Windows does not rename onto what exists", str(target))
    real_rename(source, target, **options)


if sys.platform != "win32":
    builtins.__import__ = import_as_on_windows
    os.rename = rename_onto_nothing
    sys.addaudithook(keep_the_rules_for_files)
    if "utf8" not in sys._xoptions:
        sys.stdout.reconfigure(encoding="ascii")  # a pipe has a code page there, and this is what all of them hold
# With PYTHONWARNDEFAULTENCODING set, Python warns wherever text would be in the system's code page.
warnings.filterwarnings("ignore", category=EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module=OURS)
