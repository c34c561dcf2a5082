"""Runs the tests of a folder that needs frameworks: `frameworks` or `newest`. Further arguments go to pytest.

The folder's variable names an interpreter that must have them. Without it, this one runs `frameworks` if it has them,
and otherwise the status tells ctest that the tests were skipped.
"""

import importlib.util
import os
import sys
from pathlib import Path

SKIPPED = 77
VARIABLES = {"frameworks": "OPDIFF_FRAMEWORKS_PYTHON", "newest": "OPDIFF_NEWEST_JAX_PYTHON"}

folder, *options = sys.argv[1:]
python = os.environ.get(VARIABLES[folder])
if not python and folder == "newest":
    print(f"Set {VARIABLES[folder]} to an interpreter with the packages of packaging/python/newest_jax.yml.")
    sys.exit(SKIPPED)
if not python:
    python = sys.executable
    if missing := [name for name in ("tensorflow", "jax", "onnx", "onnx_ir") if not importlib.util.find_spec(name)]:
        print(f"{python} lacks {' and '.join(missing)}. Set {VARIABLES[folder]} to one that has them all.")
        sys.exit(SKIPPED)
os.execvp(python, [python, "-m", "pytest", str(Path(__file__).with_name(folder)), *options])
