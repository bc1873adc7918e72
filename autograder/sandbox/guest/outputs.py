"""A cell's output, capped as it arrives."""

import base64
import io
import re
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from ...model.limits import Limits
from ...model.result import PICTURES, Output

# HTML, SVG and scripts are not kept, as they would run in the marker's browser. The first of these that exists is.
TEXTS = ("text/markdown", "text/latex", "text/plain")
# The plain text of an object whose real form is one of those, or a figure beyond the limit.
NAMES_A_RICH_OBJECT = re.compile(r"<(IPython\.|Figure size|graphviz\.|folium\.)|alt\.\w*Chart\(|Figure\(\{")
STANDARD_OUTPUT = 1


class Outputs:
    """What the running cell has shown."""

    def __init__(self) -> None:
        self.limits = Limits()
        self.figures = 0  # in the whole notebook
        self.start(keep=False)

    def start(self, keep: bool) -> None:
        """Begin a new cell."""
        self.items: list[Output] = []
        self.keep = keep
        self.lost = False  # something was shown that has no form that is kept
        self.chars_left = int(self.limits.output_chars)

    @property
    def wants_figures(self) -> bool:
        return self.keep and self.figures < self.limits.figures

    def add_text(self, kind: str, text: str) -> None:
        if not self.keep or self.chars_left < 0:
            return
        kept = text[: self.chars_left]
        if kind != "value" and self.items and self.items[-1].kind == kind:  # more of the same stream
            kept = self.items.pop().text + kept
        self.items.append(Output(kind, kept))
        self.chars_left -= len(text)
        if self.chars_left < 0:
            self.items.append(Output("cut", ""))

    def add_display(self, forms: dict[str, Any]) -> None:
        """`forms` holds one object in each of the types that it has."""
        picture = next((kind for kind in PICTURES if forms.get(kind)), None)
        if picture and self.wants_figures:
            self.figures += 1
            data = forms[picture]
            self.items.append(Output(picture, data if isinstance(data, str) else base64.b64encode(data).decode()))
            return
        text = next((str(forms[kind]) for kind in TEXTS if kind in forms), "")
        self.lost |= not text or bool(NAMES_A_RICH_OBJECT.match(text))
        self.add_text("value", text)


class Stream(io.TextIOBase):
    """Takes the place of sys.stdout or sys.stderr."""

    encoding = "utf-8"

    def __init__(self, kind: str, outputs: Outputs) -> None:
        self.kind = kind
        self.outputs = outputs

    def fileno(self) -> int:
        """Some libraries insist on one. The process's own standard output is /dev/null."""
        return STANDARD_OUTPUT

    def write(self, text: str) -> int:
        self.outputs.add_text(self.kind, text)
        return len(text)


class Publisher(DisplayPublisher):
    """Receives what `display` is given, and figures."""

    shell: Any

    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class LastValue(DisplayHook):
    """Receives the value of a cell's last expression."""

    shell: Any

    def quiet(self) -> bool:
        return bool(self.semicolon_at_end_of_expression(self.shell.request.source))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)

    def log_output(self, format_dict: dict[str, Any]) -> None:
        pass

    def finish_displayhook(self) -> None:
        self._is_active = False
