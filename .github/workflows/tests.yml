name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

# Markers deselect the tests that make no sense on a system: see tests/by_system.py.
jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 180 # every sandbox loads its libraries anew
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Put Chrome on the PATH
        run: |
          mkdir "$RUNNER_TEMP/bin"
          cat > "$RUNNER_TEMP/bin/google-chrome" <<'END'
          #!/bin/sh
          exec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "$@"
          END
          chmod +x "$RUNNER_TEMP/bin/google-chrome"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: make --keep-going demo test test-slow

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m venv .venv
      - run: .venv/Scripts/python -m pip install --quiet --requirement requirements.txt --editable .
      - run: .venv/Scripts/python -m pytest
