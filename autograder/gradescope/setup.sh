#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
umask 022 # notebooks run as other users, who have to read the libraries
cd "$(dirname "$0")/.."

if ! python3 -m pip --version; then
    apt-get update
    apt-get install -y python3-pip
fi

# Ubuntu 22.04 has Python 3.10. Where the course's version is missing, uv fetches it, and not into root's closed home.
python3 -m pip install --quiet --upgrade --target runtime/tools "uv>=0.8,<1"
export UV_PYTHON_INSTALL_DIR="$PWD/runtime/python" UV_LINK_MODE=copy
rm -rf runtime/venv
# The system's own Python comes first, as other users can read it.
PATH="/usr/local/bin:/usr/bin:$PATH" runtime/tools/bin/uv venv --python "$(cat source/python-version)" runtime/venv
runtime/tools/bin/uv pip install --python runtime/venv/bin/python --requirements source/requirements.txt

# The engine holds no secret. The assignment stays behind in source/, which is closed to student code.
cp -r source/autograder runtime/venv/lib/python*/site-packages/
runtime/venv/bin/python -P -m autograder.gradescope.container try
