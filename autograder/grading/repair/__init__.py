"""From the files that a student handed in to the cells that are run.

`parse` reads a file, `evidence` says which notebook it is, `choose` picks among files, `match` says which cell is
which, and `rebuild` makes the repairs.
"""
