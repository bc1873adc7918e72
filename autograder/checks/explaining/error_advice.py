"""What Python's and numpy's commonest errors mean, as their own words seldom tell a beginner."""

from ..calls import Error

# By words of the error's message, which grading's censor lets through too.
ADVICE = {
    "The truth value of a": (
        "Something there needs a single True or False, and got one for each entry. `if`, `and`, `or`, `min` and `max` "
        "work on single values. Entry by entry, use `np.where`, `&`, `|`, `np.minimum` and `np.maximum`."
    ),
    "operand type(s) for ^": "In Python a power is written `**`, and not `^`.",
    "bitwise_xor": "In Python a power is written `**`, and not `^`.",
    "Incompatible dimensions": (
        "The matrix needs as many rows as the right-hand side has entries. Print both shapes: it may be transposed."
    ),
    "could not be broadcast together": (
        "Entry-by-entry arithmetic lines two shapes up from their last axis. Print both shapes. `v[:, None]` gives "
        "one number to each row of a matrix, and `@` is the matrix product."
    ),
    "mismatch in its core dimension": (
        "In `A @ B`, A needs as many columns as B has rows. Print both shapes: one of them may be transposed."
    ),
    "with size 0": "That array is empty. If a condition chose its entries, none of them met it.",
}


def with_advice(sentence: str, error: Error) -> str:
    advice = next((advice for words, advice in ADVICE.items() if words in error.message), "")
    return f"{sentence} {advice}".strip()
