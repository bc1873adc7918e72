"""What a handout's cells say when they are run too early, as they are after a restart.

Python then knows nothing of the self-check, so the sentence has to be in the cell itself. Releasing adds it to the
author's line. Grading and the site take it off again, and so see the cell as the author wrote it.
"""

import re

IMPORT = re.compile(r"^from selfcheck import [\w, ]+$", re.MULTILINE)
GUARDED_IMPORT = """
if "selfcheck" in globals():
    {line}
else:
    print("Run the folded cell above first, then this one again.")"""
IMPORT_WITH_GUARD = re.compile(
    r"""^\n?if ["']selfcheck["'] in globals\(\):\n"""
    r""" +(?P<line>from selfcheck import .*)\n"""
    r"""else:\n +print\(["'].*["']\)$""",
    re.MULTILINE,
)

CALL = re.compile(r"""^(?:check\(["']\w+["']\)|summary\(\))$""", re.MULTILINE)
GUARDED_CALL = '{line} if "{function}" in globals() else print("Run all the cells above first.")'
CALL_WITH_GUARD = re.compile(
    r"""^(?P<line>check\(["']\w+["']\)|summary\(\)) if ["']\w+["'] in globals\(\) else print\(["'].*["']\)$""",
    re.MULTILINE,
)


def with_reminders(code: str) -> str:
    """A cell as it is handed out."""

    def guarded_call(call: re.Match[str]) -> str:
        return GUARDED_CALL.format(line=call[0], function=call[0].partition("(")[0])

    def guarded_import(line: re.Match[str]) -> str:
        guarded = GUARDED_IMPORT.format(line=line[0])
        return guarded if line.start() else guarded.lstrip()  # A blank line parts it from the imports above.

    code = IMPORT.sub(guarded_import, code)
    return CALL.sub(guarded_call, code)


def without_reminders(code: str) -> str:
    """The reverse of `with_reminders`, whatever the words of the release that added them."""
    return CALL_WITH_GUARD.sub(r"\g<line>", IMPORT_WITH_GUARD.sub(r"\g<line>", code))
