"""What an assignment's checks import. This package is also copied into each handout's self-check."""

from .comparing.compare import expect, expect_close, expect_inputs_unchanged, expect_plot, numbers, parts
from .comparing.multiple_choice import choices, expect_choice
from .explaining.hints import expect_example
from .markers import mistake, right_answer

__all__ = [
    "choices",
    "expect",
    "expect_choice",
    "expect_close",
    "expect_example",
    "expect_inputs_unchanged",
    "expect_plot",
    "mistake",
    "numbers",
    "parts",
    "right_answer",
]
