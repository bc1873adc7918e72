"""Finding answers that match each other or the reference, for a person to judge. Start at `matches`.

Nothing here is part of a result or a grade, so none of it can change a score or reach a student.
"""
