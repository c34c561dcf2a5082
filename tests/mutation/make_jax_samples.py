"""Writes JAX's samples in tests/data/mutation: python make_jax_samples.py FOLDER."""

import io
import sys
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp


def step(p: Any, x: Any) -> Any:
    y = jnp.tanh(x @ p["w"]) - jnp.array([0.5, 2.0, 3.0])
    y = jax.lax.while_loop(lambda y: y[0, 0] < 9.0, jnp.exp, y)
    return {"loss": y.sum(), "y": y}


def main(folder: Path) -> None:
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    jax.config.update("jax_traceback_in_locations_limit", 1)
    arguments = {"w": jnp.zeros((4, 3))}, jnp.zeros((2, 4))
    jitted = jax.jit(step)
    lowered = jitted.lower(*arguments)
    (folder / "step.mlir").write_text(lowered.as_text(debug_info=True))
    bytecode = io.BytesIO()
    lowered.compiler_ir().operation.write_bytecode(bytecode)
    (folder / "step.mlirbc").write_bytes(bytecode.getvalue())
    compiled = lowered.compile().runtime_executable().hlo_modules()[0]
    (folder / "step.hlo").write_text(compiled.to_string())
    (folder / "step.hlo.pb").write_bytes(compiled.as_serialized_hlo_module_proto())
    checks = [jax.export.DisabledSafetyCheck.custom_call("kernel")]
    (folder / "step.jaxexport").write_bytes(jax.export.export(jitted, disabled_checks=checks)(*arguments).serialize())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
