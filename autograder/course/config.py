"""Reading nbgrader_config.py, and checking the settings in it."""

import contextlib
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin
from unittest import mock

import msgspec
from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from ..model.errors import LensesError
from ..model.limits import Limits

CONFIG_FILE = "nbgrader_config.py"
LOADERS = {CONFIG_FILE: PyFileConfigLoader, "nbgrader_config.json": JSONFileConfigLoader}
TYPES_IN_WORDS = {str: "text in quotes", int: "a whole number", float: "a number", tuple: 'a list such as ["a", "b"]'}
LARGEST_LIMIT = 1e9
# With nbgrader's time-out raised, a whole notebook gets time for at least this many slow cells.
SLOW_CELLS = 3
Section = TypeVar("Section")


def read_config(root: Path) -> Config:
    """From the same files as nbgrader, the course's own last."""
    config = Config({"CourseDirectory": {"root": str(root)}})
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        config.merge(read_config_in(Path(folder), root))
    return config


def read_config_in(folder: Path, root: Path) -> Config:
    """The settings of the files in one folder, for the course at `root`."""
    config = Config()
    for name, loader in LOADERS.items():
        if (path := folder / name).is_file():
            config.merge(_load(loader, path, root))
    return config


def _load(loader: Any, path: Path, root: Path) -> Config:
    """As under nbgrader, the file may use the course's files and modules. What it prints stays out of `--json`."""
    try:
        with (
            contextlib.chdir(root),
            mock.patch.object(sys, "path", [*sys.path, str(root)]),
            contextlib.redirect_stdout(sys.stderr),
        ):
            loaded: Config = loader(str(path)).load_config()
    except Exception as error:
        raise LensesError(f"{path} could not be read: {type(error).__name__}: {error}") from error
    return loaded


def read_section(config: Config, kind: type[Section]) -> Section:
    """The settings under `c.<name of the dataclass>`. A misspelt one is an error, as it could change grades."""
    types = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    values = {}
    for name, value in config[kind.__name__].items():
        setting = f"{CONFIG_FILE}: c.{kind.__name__}.{name}"
        if name not in types:
            raise LensesError(f"{setting} is not a setting. Known: {', '.join(types)}.")
        try:  # paths, dates and numeric ids become text first
            values[name] = msgspec.convert(
                msgspec.to_builtins(value, str_keys=True, enc_hook=str), types[name], strict=False
            )
        except msgspec.ValidationError as error:
            raise LensesError(f"{setting} must be {_in_words(types[name])}, not {value!r}.") from error
    return kind(**values)


def _in_words(kind: Any) -> str:
    if get_origin(kind) is dict:
        return f"a dictionary that gives each name {_in_words(get_args(kind)[1])}"
    return TYPES_IN_WORDS.get(get_origin(kind) or kind, "something else")


def read_limits(config: Config) -> Limits:
    """`c.Limits`, where the time for a cell follows nbgrader's own time-out unless it is set."""
    limits = read_section(config, Limits)
    for name, value in vars(limits).items():
        if not 0 < value < LARGEST_LIMIT:
            raise LensesError(f"{CONFIG_FILE}: c.Limits.{name} must be a positive number, not {value!r}.")
    # From the most particular place in which nbgrader looks to the most general.
    sections = [config.Autograde.Execute, config.Execute, config.ExecutePreprocessor, config.NotebookClient]
    timeouts = [section["timeout"] for section in sections if "timeout" in section]
    if not timeouts or "cell_seconds" in config.Limits:
        return limits
    is_turned_off = timeouts[0] is None or timeouts[0] <= 0
    if is_turned_off:
        return replace(limits, cell_seconds=limits.submission_seconds)
    whole_notebook = max(limits.submission_seconds, SLOW_CELLS * timeouts[0])
    return replace(limits, cell_seconds=timeouts[0], submission_seconds=whole_notebook)
