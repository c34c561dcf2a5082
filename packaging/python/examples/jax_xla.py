"""A JAX function as it is handed to XLA, beside what XLA makes of it."""

import jax
import jax.numpy as jnp

import opdiff


def gated_layer(x: jax.Array, weights: jax.Array) -> jax.Array:
    hidden = x @ weights
    return jnp.tanh(hidden) * hidden + 1


lowered = jax.jit(gated_layer).lower(jnp.ones((8, 16)), jnp.ones((16, 32)))
result = opdiff.diff(lowered, lowered.compile())
print(f"opdiff: wrote {result.export('jax_xla.png')}")
print(result)
