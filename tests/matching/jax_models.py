"""The programs that the matcher is scored on. Each gives a function and the shapes of its arguments."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

Array = Any
Program = tuple[Callable[..., Any], list[Any]]


def f32(*dimensions: int) -> Any:
    return jax.ShapeDtypeStruct(dimensions, jnp.float32)


def training_step(loss: Callable[..., Array], weights: Any, *inputs: Any) -> Program:
    """One step of gradient descent with momentum."""

    def step(weights: Any, velocity: Any, *inputs: Array) -> Any:
        value, gradient = jax.value_and_grad(loss)(weights, *inputs)
        velocity = jax.tree.map(lambda v, g: 0.9 * v + g, velocity, gradient)
        return value, jax.tree.map(lambda w, v: w - 0.01 * v, weights, velocity), velocity

    return step, [weights, weights, *inputs]


def autoencoder() -> Program:
    """A variational autoencoder."""

    def loss(weights: list[Array], x: Array, noise: Array) -> Array:
        encode, to_mean, to_variance, decode, to_logits = weights
        hidden = jax.nn.elu(x @ encode)
        mean, log_variance = hidden @ to_mean, hidden @ to_variance
        logits = jax.nn.elu((mean + noise * jnp.exp(log_variance / 2)) @ decode) @ to_logits
        divergence = jnp.sum(mean**2 + jnp.exp(log_variance) - log_variance - 1) / 2
        return jnp.sum(jax.nn.softplus(logits) - x * logits) + divergence

    return training_step(loss, [f32(20, 12), f32(12, 3), f32(12, 3), f32(3, 12), f32(12, 20)], f32(6, 20), f32(6, 3))


def experts() -> Program:
    """Two mixture-of-experts layers that route each token to one expert."""

    def loss(layers: list[list[Array]], x: Array) -> Array:
        imbalance = 0.0
        for router, up, down in layers:
            gates = jax.nn.softmax(x @ router)
            chosen = gates * jax.nn.one_hot(gates.argmax(-1), 4)
            hidden = jax.nn.leaky_relu(jnp.einsum("td,edh->teh", x, up))
            x = x + jnp.einsum("te,teh,ehd->td", chosen, hidden, down)
            imbalance += gates.mean(0).var()
        return jnp.mean(x**2) + imbalance

    return training_step(loss, [[f32(10, 4), f32(4, 10, 14), f32(4, 14, 10)]] * 2, f32(7, 10))


def graph_network() -> Program:
    """Three rounds of message passing, by gather and scatter."""

    def loss(layers: list[list[Array]], nodes: Array, edges: Array) -> Array:
        for send, update in layers:
            messages = jnp.tanh((nodes[edges[0]] - nodes[edges[1]]) @ send)
            nodes = nodes + jax.nn.sigmoid(jax.ops.segment_sum(messages, edges[1], len(nodes)) @ update)
        return jax.nn.logsumexp(nodes)

    return training_step(loss, [[f32(6, 6), f32(6, 6)]] * 3, f32(9, 6), jax.ShapeDtypeStruct((2, 15), jnp.int32))


def mixer() -> Program:
    """An MLP-Mixer of three equal blocks."""

    def loss(blocks: list[list[Array]], x: Array) -> Array:
        for tokens, channels in blocks:
            x = x + jax.nn.hard_swish(jax.nn.standardize(x).T @ tokens).T
            x = x + jax.nn.hard_swish(jax.nn.standardize(x) @ channels)
        return -jax.nn.log_softmax(x.mean(0))[0]

    return training_step(loss, [[f32(9, 9), f32(12, 12)]] * 3, f32(9, 12))


def orbits() -> Program:
    """Gravitating bodies, integrated by Runge-Kutta in a loop."""

    def slope(state: Array) -> Array:
        offsets = state[0][None] - state[0][:, None]
        distances = jnp.sqrt(jnp.sum(offsets**2, -1, keepdims=True) + 0.01)
        return jnp.stack([state[1], jnp.sum(offsets / distances**3, 1)])

    def advance(_: Array, state: Array) -> Array:
        k1 = slope(state)
        k2 = slope(state + 0.05 * k1)
        k3 = slope(state + 0.05 * k2)
        return state + (k1 + 2 * k2 + 2 * k3 + slope(state + 0.1 * k3)) / 60

    return lambda state: jax.lax.fori_loop(0, 50, advance, state), [f32(2, 5, 3)]


def state_space() -> Program:
    """A gated linear recurrence, by a parallel scan."""

    def combine(early: tuple[Array, Array], late: tuple[Array, Array]) -> tuple[Array, Array]:
        return early[0] * late[0], early[1] * late[0] + late[1]

    def loss(weights: list[Array], x: Array) -> Array:
        decay = jax.nn.sigmoid(x @ weights[0])
        _, states = jax.lax.associative_scan(combine, (decay, (1 - decay) * (x @ weights[1])))
        return jnp.mean(jnp.abs(states[:-1] @ weights[2] - x[1:]))

    return training_step(loss, [f32(5, 7), f32(5, 7), f32(7, 5)], f32(8, 5))


MODELS = {model.__name__: model for model in (autoencoder, experts, graph_network, mixer, orbits, state_space)}
