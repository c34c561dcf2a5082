"""The program behind step.* and run_*: one training step of a small network, in four versions.

python step.py VERSION FILE...                           writes its StableHLO (.mlir) or HLO (.hlo)
opdiff capture -o run_VERSION -- python step.py VERSION  dumps its compilation; the archives omit the kernels' code
"""

import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

Params = dict[str, Array]
SCALE = np.linspace(1, 2, 32, dtype=np.float32)  # long enough for HLO text to leave it out


def relu(params: Params, x: Array, y: Array) -> Array:
    hidden = jnp.maximum(x @ params["w1"], 0)
    return jnp.mean(SCALE * (hidden @ params["w2"] - y) ** 2)


def refactored(params: Params, x: Array, y: Array) -> Array:
    with jax.named_scope("network"):
        prediction = jnp.maximum(x @ params["w1"], 0) @ params["w2"]
    squared_error = (prediction - y) ** 2
    return jnp.mean(SCALE * squared_error)


def mistaken(params: Params, x: Array, y: Array) -> Array:
    prediction = jnp.maximum(x @ params["w1"], 0) @ params["w2"]
    squared_error = (prediction + y) ** 2
    return jnp.mean(SCALE * squared_error)


def gelu(params: Params, x: Array, y: Array) -> Array:
    hidden = jax.nn.gelu(x @ params["w1"])
    return jnp.mean(SCALE * (hidden @ params["w2"] - y) ** 2)


def main(version: str, files: list[Path]) -> None:
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    jax.config.update("jax_traceback_in_locations_limit", 1)
    loss = {function.__name__: function for function in (relu, refactored, mistaken, gelu)}[version]

    def step(params: Params, x: Array, y: Array) -> Params:
        gradients = jax.grad(loss)(params, x, y)
        return {name: params[name] - 0.1 * gradients[name] for name in params}

    w1, w2, x, y = (jax.ShapeDtypeStruct(shape, np.float32) for shape in [(16, 64), (64, 32), (8, 16), (8, 32)])
    lowered = jax.jit(step).lower({"w1": w1, "w2": w2}, x, y)
    for file in files:
        file.write_text(lowered.as_text("hlo") if file.suffix == ".hlo" else lowered.as_text(debug_info=True))
    lowered.compile()


if __name__ == "__main__":
    main(sys.argv[1], [Path(name) for name in sys.argv[2:]])
