import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import PACKAGE, png_size

pytestmark = pytest.mark.pictures

# The verdict and the one rewrite that each prints.
EXPECTED = {
    "add_n": ("different: 1 changed, 2 removed, 0 added, 11 same", "1 × AddV2×3 → AddN"),
    "control_edges": ("different: 1 changed, 1 removed, 0 added, 8 same", "1 × NoOp removed"),
    "conv_bias_relu": (
        "different by the identity check: 2 changed, 4 removed, 0 added, 11 same",
        "2 × Conv2D + BiasAdd + Relu → _FusedConv2D",
    ),
    "jax_xla": ("different: 5 changed, 0 removed, 2 added, 3 same", "1 × tanh + multiply + add → fusion"),
    "matmul_gelu": (
        "different by the identity check: 1 changed, 14 removed, 0 added, 7 same",
        "1 × Mul×5 + AddV2×2 + BiasAdd + Square + … → _MklNativeFusedMatMul",
    ),
}


@pytest.mark.parametrize("script", sorted(PACKAGE.glob("examples/*.py")), ids=lambda script: script.stem)
def test_example(script, capfd):
    if script.stem == "matmul_gelu":
        # It switches oneDNN on, which TensorFlow allows only as it loads.
        environment = {**os.environ, "PYTHONPATH": str(PACKAGE / "src")}
        del environment["TF_ENABLE_ONEDNN_OPTS"]
        subprocess.run([sys.executable, script], env=environment, check=True)
    else:
        runpy.run_path(str(script), run_name="__main__")
    wrote, verdict, *rest = capfd.readouterr().out.splitlines()
    assert wrote == f"opdiff: wrote {script.stem}.png"
    assert (verdict, *(line.split("  ")[1] for line in rest if line.startswith("  "))) == EXPECTED[script.stem]
    assert min(png_size(Path(f"{script.stem}.png").read_bytes())) > 400
