PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

# Many containers set this. Every command that a test or a benchmark starts would then compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint book benchmark

demo: .venv/installed
	$(BIN)/lenses demo price

test: .venv/installed
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test-slow: .venv/installed
	$(BIN)/pytest -n 2 --dist loadgroup -m slow

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

book: .venv/installed
	$(BIN)/lenses book --serve

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@
