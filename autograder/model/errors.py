"""The two kinds of trouble that are explained to a person instead of being shown as a traceback."""


class LensesError(Exception):
    """The command cannot go on. The message names the cause and, where there is one, the way out."""


class UngradableError(Exception):
    """One submission holds nothing that can be graded. The rest of the batch goes on."""
