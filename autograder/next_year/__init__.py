"""`lenses init NEW --from OLD`: a course with an old one's teaching material and settings, and nothing of its students.

Both files and settings are taken from lists of what is allowed, so what nobody thought of stays behind.
"""
