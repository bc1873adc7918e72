"""IPython as a notebook's kernel would run it, without the kernel."""

import builtins
import getpass
import numbers
import os
import pdb
import subprocess
import sys
import unittest
from typing import Any

import numpy as np
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ...checks.calls import Error
from .outputs import LastValue, Outputs, Publisher, Stream

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


def _nothing_typed(*args: object, **kwargs: object) -> str:
    return ""


class Shell(InteractiveShell):
    outputs = Outputs()
    display_formatter: Any
    source = ""
    trail = -1  # a file to which each statement adds a mark, which outlives a crash

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, displayhook_class=LastValue, display_pub_class=Publisher)
        shell.prepare()
        return shell

    def prepare(self) -> None:
        sys.stdout, sys.stderr = Stream("stdout", self.outputs), Stream("stderr", self.outputs)
        builtins.input = getpass.getpass = _nothing_typed
        vars(pdb)["set_trace"] = _nothing_typed
        for name in ("exit", "quit"):
            self.user_ns[name] = sys.exit
        for name in INSTALLERS:
            self.register_magic_function(lambda line: print("Nothing is installed while grading."), "line", name)
        self.enable_matplotlib()
        self.display_formatter.format = self._format

    def _format(self, value: object, *args: Any, **kwargs: Any) -> Any:
        """Drawing a figure is slow, so it is done only for those that will be kept."""
        wanted = ["text/plain", "image/png"] if self.outputs.wants_figures else ["text/plain"]
        return DisplayFormatter.format(self.display_formatter, value, include=wanted)

    def run(self, source: str, keep_output: bool, keep_going: bool, statements: int | None) -> tuple[Any, ...]:
        """Run a cell, or only its first few statements. Returns its outputs, first error and numerical last value."""
        self.source, self.keep_going, self.statements_left = source, keep_going, statements
        self.error: Error | None = None
        self.outputs.start(keep_output)
        result = self.run_cell(source, store_history=True)
        if self.error is None and (missed := result.error_before_exec or result.error_in_exec):
            self.error = Error.of(missed, self.user_ns)
        value = result.result.result if isinstance(result.result, unittest.TestProgram) else result.result
        value = value.wasSuccessful() if isinstance(value, unittest.TestResult) else value
        return self.outputs.items, self.error, value if isinstance(value, numbers.Real | np.bool_) else None

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one top-level statement, and say whether to stop."""
        if result is None:  # a magic is running code of its own
            return bool(await super().run_code(code_obj, result, async_=async_))
        if self.statements_left is not None:
            self.statements_left -= 1
            if self.statements_left < 0:
                return True
        os.write(self.trail, b"\0")
        failed = await super().run_code(code_obj, result, async_=async_)
        # A failed `import google.colab` should not cost the function that is defined below it.
        return failed and (not self.keep_going or isinstance(result.error_in_exec, NotImplementedError))

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        if error and self.error is None:
            self.error = Error.of(error, self.user_ns)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}  # IPython would spend longer colouring a traceback for its history than most notebooks take

    def system(self, cmd: str) -> None:
        """`!command`. IPython's own version needs a terminal."""
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            while process.stdout and (chunk := process.stdout.read(2**16)):
                self.outputs.add_text("stdout", chunk.decode(errors="replace"))
        self.user_ns["_exit_code"] = process.returncode

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Whichever backend a notebook asks for, its figures go into the feedback."""
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit
