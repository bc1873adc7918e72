import os

from support import BIN

# The tests run installed commands, and nbgrader itself runs `alembic`, whether or not the environment is activated.
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
