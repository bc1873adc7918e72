"""Stock nbgrader commands on this engine. A course turns that on with `connect_nbgrader(c)` in nbgrader_config.py.

The classes are named as text, so that reading the configuration imports none of them.
"""

from pathlib import Path
from typing import Any

from ..course.database import database_file, default_address
from ..course.source import PRIVATE_FILES

NBGRADER_IGNORES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


def connect_nbgrader(c: Any) -> None:
    """Call it last, as it adds to the course's own settings."""
    own = c.CourseDirectory.ignore
    if not isinstance(own, list):  # unset, or changed with `append` or `extend`
        own = own.get_value(NBGRADER_IGNORES)
    c.CourseDirectory.ignore = [*own, *PRIVATE_FILES]
    _keep_gradebook_in_course(c.CourseDirectory)

    c.Autograde.exporter_class = "autograder.hooks.converters.AutogradeExporter"
    c.GenerateAssignment.exporter_class = "autograder.hooks.converters.HandoutExporter"
    c.GenerateFeedback.exporter_class = "autograder.hooks.converters.FeedbackExporter"
    c.GenerateFeedback.preprocessors = [
        "autograder.hooks.converters.HideMarkingNotes",
        "nbgrader.preprocessors.GetGrades",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]
    c.ExportApp.plugin_class = "autograder.hooks.csv_plugin.ExportWithoutFalseZeros"


def _keep_gradebook_in_course(settings: Any) -> None:
    """nbgrader misreads its own default address where the course's path holds a character such as "?"."""
    root = Path(settings.get("root") or Path.cwd())
    intended = root.absolute() / "gradebook.db"
    if not settings.get("db_url") and database_file(f"sqlite:///{intended}") != intended:
        settings.db_url = default_address(root)
