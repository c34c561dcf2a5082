"""Programs as people really compile them: named scopes, shared helpers, scans, remat, Adam and a device mesh.

The process needs eight devices, as from --xla_force_host_platform_device_count=8.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jax_models import Array, Program, f32

WIDTH, HEADS, VOCABULARY, LENGTH, BATCH = 32, 4, 48, 12, 8


def adam_step(loss: Callable[..., Array], weights: Any, *inputs: Any) -> Program:
    def step(weights: Any, mean: Any, variance: Any, *inputs: Array) -> Any:
        value, gradient = jax.value_and_grad(loss)(weights, *inputs)
        with jax.named_scope("optimizer"):
            length = jnp.sqrt(sum(jnp.sum(g * g) for g in jax.tree.leaves(gradient)))
            gradient = jax.tree.map(lambda g: g / jnp.maximum(length, 1.0), gradient)
            mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
            variance = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * g * g, variance, gradient)
            weights = jax.tree.map(lambda w, m, v: w - 0.001 * m / (jnp.sqrt(v) + 1e-8), weights, mean, variance)
        return value, weights, mean, variance

    return step, [weights, weights, weights, *inputs]


def normalised(x: Array, gain: Array) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt(jnp.mean(centred**2, -1, keepdims=True) + 1e-6) * gain


def block(x: Array, weights: dict[str, Array]) -> Array:
    with jax.named_scope("attention"):
        inner = normalised(x, weights["gain1"])
        q, k, v = ((inner @ weights[name]).reshape(BATCH, LENGTH, HEADS, -1) for name in "qkv")
        scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / 3
        scores = jax.nn.softmax(jnp.where(jnp.tri(LENGTH, dtype=bool), scores, -1e9))
        x = x + jnp.einsum("bhqk,bkhd->bqhd", scores, v).reshape(x.shape) @ weights["o"]
    with jax.named_scope("mlp"):
        return x + jax.nn.gelu(normalised(x, weights["gain2"]) @ weights["up"]) @ weights["down"]


def block_weights(*layers: int) -> dict[str, Any]:
    shapes = {name: (WIDTH, WIDTH) for name in "qkvo"} | {"up": (WIDTH, 2 * WIDTH), "down": (2 * WIDTH, WIDTH)}
    gains = {name: f32(*layers, WIDTH) for name in ("gain1", "gain2")}
    return {name: f32(*layers, *shape) for name, shape in shapes.items()} | gains


def language_model(layers: Callable[[Array, Any], Array], weights: Any) -> Program:
    def loss(weights: Any, tokens: Array) -> Array:
        logits = layers(weights["embedding"][tokens], weights["layers"]) @ weights["embedding"].T
        return -jnp.take_along_axis(jax.nn.log_softmax(logits[:, :-1]), tokens[:, 1:, None], -1).mean()

    tokens = jax.ShapeDtypeStruct((BATCH, LENGTH), jnp.int32)
    return adam_step(loss, {"embedding": f32(VOCABULARY, WIDTH), "layers": weights}, tokens)


def unrolled(x: Array, layers: list[Any]) -> Array:
    for number, weights in enumerate(layers):
        with jax.named_scope(f"layer_{number}"):
            x = block(x, weights)
    return x


def scanned(x: Array, layers: Any) -> Array:
    return jax.lax.scan(lambda x, weights: (jax.checkpoint(block)(x, weights), None), x, layers)[0]


def partitioned(program: Program) -> Program:
    """Splits each matrix and the batch over a mesh of four by two devices."""
    mesh = Mesh(np.reshape(jax.devices(), (4, 2)), ("data", "model"))
    sharding = NamedSharding(mesh, PartitionSpec("data", "model"))

    def place(leaf: Any) -> Any:
        return jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=sharding if len(leaf.shape) == 2 else None)

    return program[0], jax.tree.map(place, program[1])


def transformer() -> Program:
    """Three layers, each in a scope of its own."""
    return language_model(unrolled, [block_weights()] * 3)


def scanned_transformer() -> Program:
    """Four layers in a scan, with remat."""
    return language_model(scanned, block_weights(4))


def partitioned_transformer() -> Program:
    """Two layers on eight devices, so that every shape changes and collectives appear."""
    return partitioned(language_model(unrolled, [block_weights()] * 2))


def residual_network() -> Program:
    """Three convolutional blocks in bf16, without scopes, on eight devices."""

    def convolved(x: Array, kernel: Array) -> Array:
        return jax.lax.conv(x.astype(jnp.bfloat16), kernel.astype(jnp.bfloat16), (1, 1), "SAME").astype(x.dtype)

    def loss(weights: Any, images: Array) -> Array:
        x = images.reshape(BATCH, 4, 6, 6)
        for first, second, gain in weights["blocks"]:
            x = jax.nn.relu(x + convolved(jax.nn.relu(normalised(convolved(x, first), gain)), second))
        return jax.nn.logsumexp(x.mean((2, 3)) @ weights["head"], -1).sum()

    weights = {"blocks": [[f32(4, 4, 3, 3), f32(4, 4, 3, 3), f32(6)]] * 3, "head": f32(4, 10)}
    return partitioned(adam_step(loss, weights, f32(BATCH, 144)))


def recurrent_network() -> Program:
    """Two gated recurrent layers in scans, the second backwards in time, on eight devices."""

    def layer(weights: list[Array], inputs: Array, reverse: bool) -> Array:
        def cell(state: Array, x: Array) -> tuple[Array, Array]:
            keep, reset = jnp.split(jax.nn.sigmoid(x @ weights[0] + state @ weights[1]), 2, -1)
            state = keep * state + (1 - keep) * jnp.tanh(x @ weights[2] + (reset * state) @ weights[3])
            return state, state

        return jax.lax.scan(cell, jnp.zeros_like(inputs[0]), inputs, reverse=reverse)[1]

    def loss(weights: list[list[Array]], x: Array) -> Array:
        inputs = x.reshape(BATCH, 5, 8).swapaxes(0, 1)
        return jnp.mean((layer(weights[1], layer(weights[0], inputs, False), True) - inputs) ** 2)

    return partitioned(adam_step(loss, [[f32(8, 16), f32(8, 16), f32(8, 8), f32(8, 8)]] * 2, f32(BATCH, 40)))


def hourglass() -> Program:
    """An image network that pools twice and resizes twice, with skip connections."""

    def loss(kernels: list[Array], image: Array) -> Array:
        x, skipped = image, []
        for kernel in kernels[:2]:
            skipped.append(jax.nn.silu(jax.lax.conv(x, kernel, (1, 1), "SAME")))
            x = jax.lax.reduce_window(skipped[-1], -jnp.inf, jax.lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")
        for kernel in kernels[2:]:
            x = jnp.concatenate([x.repeat(2, 2).repeat(2, 3), skipped.pop()], 1)
            x = jax.nn.silu(jax.nn.standardize(jax.lax.conv(x, kernel, (1, 1), "SAME"), (2, 3)))
        return jnp.abs(x - image).mean()

    return adam_step(loss, [f32(4, 4, 3, 3)] * 2 + [f32(4, 8, 3, 3)] * 2, f32(2, 4, 8, 8))


def contrastive_towers() -> Program:
    """Two towers with dropout and a branch, trained against each other, on eight devices."""

    def tower(weights: list[Array], x: Array, key: Array) -> Array:
        for number, matrix in enumerate(weights):
            x = jax.nn.selu(x @ matrix) * jax.random.bernoulli(jax.random.fold_in(key, number), 0.9, x.shape)
        x = jax.lax.cond(x.sum() > 0, jnp.sin, lambda x: x * x, x)
        return x / jnp.linalg.norm(x, axis=-1, keepdims=True)

    def loss(weights: list[list[Array]], left: Array, right: Array) -> Array:
        logits = tower(weights[0], left, jax.random.key(0)) @ tower(weights[1], right, jax.random.key(1)).T
        return -jnp.trace(jax.nn.log_softmax(logits, 0) + jax.nn.log_softmax(logits, 1))

    return partitioned(adam_step(loss, [[f32(16, 16)] * 2] * 2, f32(BATCH, 16), f32(BATCH, 16)))


LARGE_MODELS = {
    model.__name__: model
    for model in (
        transformer,
        scanned_transformer,
        partitioned_transformer,
        residual_network,
        recurrent_network,
        hourglass,
        contrastive_towers,
    )
}
