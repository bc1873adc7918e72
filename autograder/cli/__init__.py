"""The `lenses` command: `commands` declares each one, and the other modules run the longer ones from end to end."""

from .commands import main

__all__ = ["main"]
