"""The self-check for this assignment. Keep this folder beside the notebook; there is no need to open it."""

from .checks.selfcheck import answered, check, summary

__all__ = ["answered", "check", "summary"]
