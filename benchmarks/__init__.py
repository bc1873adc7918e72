"""Timings of the real commands on generated classes. Run `python -m benchmarks --help`."""
