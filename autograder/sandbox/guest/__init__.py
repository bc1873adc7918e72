"""The code that runs beside a student's. It never sees a check, a solution or the seed, and nothing trusts it."""
