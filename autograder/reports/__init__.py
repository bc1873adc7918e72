"""What people read afterwards, each made from a result: feedback, formgrader's notebook, the report, the summary."""
