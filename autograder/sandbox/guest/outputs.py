"""A cell's output, capped as it arrives."""

import base64
import io
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from ...model.limits import Limits


class Outputs:
    """Pairs of a kind ("stdout", "stderr", "value", "image" or "cut") and its text."""

    def __init__(self) -> None:
        self.limits = Limits()
        self.figures = 0
        self.start(keep=False)

    def start(self, keep: bool) -> None:
        self.items: list[list[str]] = []
        self.keep = keep
        self.chars_left = int(self.limits.output_chars)

    @property
    def wants_figures(self) -> bool:
        return self.keep and self.figures < self.limits.figures

    def add_text(self, kind: str, text: str) -> None:
        if not self.keep or self.chars_left < 0:
            return
        if self.items and self.items[-1][0] == kind != "value":
            self.items[-1][1] += text[: self.chars_left]
        else:
            self.items.append([kind, text[: self.chars_left]])
        self.chars_left -= len(text)
        if self.chars_left < 0:
            self.items.append(["cut", ""])

    def add_display(self, data: dict[str, Any]) -> None:
        # Only text and PNG are kept: HTML, SVG and scripts would run in the marker's browser.
        if (png := data.get("image/png")) and self.wants_figures:
            self.figures += 1
            self.items.append(["image", png if isinstance(png, str) else base64.b64encode(png).decode()])
        elif "text/plain" in data:
            self.add_text("value", str(data["text/plain"]))


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, kind: str, outputs: Outputs) -> None:
        self.kind, self.outputs = kind, outputs

    def fileno(self) -> int:
        return 1  # which leads nowhere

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
        return bool(self.semicolon_at_end_of_expression(self.shell.source))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.add_display(format_dict)

    def log_output(self, format_dict: dict[str, Any]) -> None:
        pass

    def finish_displayhook(self) -> None:
        self._is_active = False
