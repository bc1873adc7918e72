"""IPython as a notebook's kernel would run it, without the kernel."""

import builtins
import getpass
import os
import pdb
import re
import shutil
import subprocess
import sys
from typing import Any

from IPython.core.error import StdinNotImplementedError
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ...checks.calls import Error
from ...model.result import PICTURES
from ..messages import STATEMENT_MARK, CellRequest, CellRun
from .figures import as_png, is_figure
from .outputs import STANDARD_OUTPUT, TEXTS, LastValue, Outputs, Publisher, Stream
from .tampering import TamperWatch
from .testvalue import LastValueReader

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
# These magics only measure the cell below them, but run it as one statement.
MEASURING_MAGIC = re.compile(r"^%%(time|prun)\b.*$", re.MULTILINE)
# A loop that asks until it likes the reply has to end.
EMPTY_REPLIES = 20
PIPE_BYTES = 2**16


class Shell(InteractiveShell):
    """One is made in the template, and each fork inherits it. A fresh sandbox makes its own."""

    outputs = Outputs()
    display_formatter: Any
    request = CellRequest("")
    trail = STANDARD_OUTPUT  # in a sandbox, a file that outlives a crash, to which each statement adds a mark
    may_fork = True  # a sandbox that started fresh did so because a fork is unsafe on its system

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, displayhook_class=LastValue, display_pub_class=Publisher)
        shell._prepare()
        return shell

    def _prepare(self) -> None:
        sys.stdout, sys.stderr = Stream("stdout", self.outputs), Stream("stderr", self.outputs)
        builtins.input = getpass.getpass = self._input
        vars(pdb)["set_trace"] = lambda *args, **kwargs: None
        for name in ("exit", "quit"):
            self.user_ns[name] = sys.exit
        for name in INSTALLERS:
            self.register_magic_function(lambda line: print("Nothing is installed while grading."), "line", name)
        self.display_formatter.format = self._format
        self.tampering = TamperWatch(self.user_ns)
        self.last_value = LastValueReader()

    def run(self, request: CellRequest) -> CellRun:
        self.request = request
        self.error: Error | None = None
        self.forgiven = False
        self.running_pid = os.getpid()
        self.statements_run = self.empty_replies = 0
        self.outputs.start(request.keep_output)
        source = MEASURING_MAGIC.sub("", request.source) if request.forgiving else request.source
        if request.is_test:
            self.ast_transformers.append(self.tampering)
        result = self.run_cell(source, store_history=True)
        if request.is_test:
            self.ast_transformers.remove(self.tampering)
        if self.error is None and (missed := result.error_before_exec or result.error_in_exec):
            self.error = Error.of(missed, self.user_ns)
        value = self.last_value.read(result.result)
        run = CellRun(tuple(self.outputs.items), self.error, value, self.forgiven, lost_output=self.outputs.lost)
        if not request.is_test:
            return run
        replaced = self.tampering.replaced(request.trusted_names)
        return run._replace(replaced=replaced, agreeable=self.tampering.met_agreeable_value())

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one top-level statement, and say whether to stop."""
        if result is None:  # a magic is running code of its own
            return bool(await super().run_code(code_obj, result, async_=async_))
        if self.statements_run == self.request.statements:
            return True
        self.statements_run += 1
        self.forgiven |= self.error is not None
        if os.getpid() == self.running_pid:  # and not a copy that the cell has forked
            os.write(self.trail, STATEMENT_MARK)
        if not self.request.by_student:
            self.tampering.instructors_cells.add(code_obj.co_filename)
        failed = await super().run_code(code_obj, result, async_=async_)
        # A failed `import google.colab` should not cost the function that is defined below it.
        return failed and (not self.request.forgiving or isinstance(result.error_in_exec, NotImplementedError))

    def _input(self, *args: object, **kwargs: object) -> str:
        if not self.request.forgiving or self.empty_replies == EMPTY_REPLIES:
            raise StdinNotImplementedError("nobody can type a reply while a notebook is being graded")
        self.empty_replies += 1
        self.forgiven = True
        return ""

    def _format(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Drawing is slow, so only the forms that will be kept are made, unless the notebook is capturing them."""
        if not isinstance(self.display_pub, Publisher):
            return DisplayFormatter.format(self.display_formatter, value, *args, **kwargs)
        if not self.outputs.keep:
            return {}, {}
        if self.outputs.wants_figures and is_figure(value) and (picture := as_png(value)):
            return {"image/png": picture}, {}
        wanted = [*TEXTS, *PICTURES] if self.outputs.wants_figures else TEXTS
        return DisplayFormatter.format(self.display_formatter, value, include=wanted)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        kind, error, traceback = exc_tuple or sys.exc_info()
        if error is None:
            return
        vars(sys).update(last_type=kind, last_value=error, last_exc=error, last_traceback=traceback)
        if self.error is None:
            self.error = Error.of(error, self.user_ns)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """IPython would spend longer colouring a traceback for its history than most notebooks take."""
        return {}

    def system(self, cmd: str) -> None:
        """`!command`. IPython's own version needs a terminal."""
        command = [shutil.which("bash") or "sh", "-c", self.var_expand(cmd, depth=1)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            while process.stdout and (chunk := process.stdout.read(PIPE_BYTES)):
                sys.stdout.write(chunk.decode(errors="replace"))
        self.user_ns["_exit_code"] = process.returncode

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Whichever backend a notebook asks for, its figures go into the feedback."""
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        raise SystemExit
