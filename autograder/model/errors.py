"""The kinds of trouble that are explained to a person instead of being shown as a traceback."""


class LensesError(Exception):
    """The command cannot go on. The message names the cause and, where there is one, the way out."""


class LaterFormatError(LensesError):
    """The gradebook was written by a later version. Going on might lose part of it."""

    def __init__(self, contents: str, found: int, latest_known: int) -> None:
        super().__init__(
            f"The gradebook holds {contents} in format {found}, which a later version of lenses wrote. "
            f"This version reads formats up to {latest_known}. Upgrade the package three-lenses."
        )


class UngradableError(Exception):
    """One submission holds nothing that can be graded. The rest of the batch goes on."""
