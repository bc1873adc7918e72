"""Keeping hidden tests and graded inputs out of what a student reads.

A process that has run a hidden test, or been called with a graded input, can say anything that it saw. So what it says
afterwards is not passed on as it is:

- `censor` cuts an error down to what the student knows already;
- `disclosure` takes later cells' output from a second run, which is given no hidden test;
- `exposure` spares that second run for a notebook that plainly shows nothing of the hidden tests.
"""
