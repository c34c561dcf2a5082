"""Runs the tests that need TensorFlow and JAX. Arguments go to pytest.

$OPDIFF_FRAMEWORKS_PYTHON names an interpreter that must have both. Without it, this one is used if it has them, and
otherwise the status tells ctest that the tests were skipped.
"""

import importlib.util
import os
import sys
from pathlib import Path

SKIPPED = 77

python = os.environ.get("OPDIFF_FRAMEWORKS_PYTHON")
if not python:
    python = sys.executable
    if missing := [name for name in ("tensorflow", "jax") if not importlib.util.find_spec(name)]:
        print(f"{python} lacks {' and '.join(missing)}. Set OPDIFF_FRAMEWORKS_PYTHON to one that has both.")
        sys.exit(SKIPPED)
os.execvp(python, [python, "-m", "pytest", str(Path(__file__).with_name("frameworks")), *sys.argv[1:]])
