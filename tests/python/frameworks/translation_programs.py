"""JAX programs that between them use most StableHLO ops. Model-written.

Each is a function and its arguments. They need four devices: --xla_force_host_platform_device_count=4.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import io_callback
from jax.experimental.xla_metadata import set_xla_metadata
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

V = np.ones(8, np.float32)
M = np.ones((4, 8), np.float32)
S = np.eye(4, dtype=np.float32)
N = np.arange(8, dtype=np.int32)
IMAGE = np.ones((2, 8, 8, 4), np.float32)
KERNEL = np.ones((3, 3, 4, 4), np.float32)
NHWC = ("NHWC", "HWIO", "NHWC")
KEY = np.zeros(2, np.uint32)


def mesh():
    return Mesh(np.array(jax.devices()[:4]).reshape(2, 2), ("x", "y"))


def named(*axes):
    return NamedSharding(mesh(), P(*axes))


def mapped(body, out=("x",)):
    return lambda x: jax.shard_map(body, mesh=mesh(), in_specs=P("x", "y"), out_specs=P(*out), check_vma=False)(x)


def mlp_loss(p, x):
    return jnp.mean(jax.nn.log_softmax(jax.nn.gelu(x @ p["w"]) @ p["w"].T) ** 2)


def conv(x, k):
    return lax.conv_general_dilated(x, k, (2, 1), "SAME", dimension_numbers=NHWC)


def pool(x):
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")


def scanned(w, xs):
    return lax.scan(lambda h, x: (jnp.tanh(h * w + x), h.sum()), w, xs)


def with_metadata(x):
    with set_xla_metadata(tag="a"):
        return jnp.sin(x) + 1


def square(x):
    return x * x


PROGRAMS = {
    "unary": (lambda x: [f(x) for f in (jnp.abs, jnp.cbrt, jnp.ceil, jnp.cos, jnp.exp, jnp.expm1, jnp.floor)], V),
    "unary_2": (lambda x: [f(x) for f in (jnp.log, jnp.log1p, lax.rsqrt, jnp.sign, jnp.tan, jnp.isfinite)], V),
    "rounding": (lambda x: (jnp.round(x), lax.round(x), lax.reduce_precision(x, 5, 10), jnp.clip(x, 0, 1)), V),
    "binary": (lambda x, y: (x / y, x % y, x**y, jnp.arctan2(x, y), lax.clamp(0.0, x, y), x - y), V, V),
    "bits": (
        lambda a: (a << 1, a >> 2, lax.shift_right_logical(a, a), ~a ^ a | a, lax.clz(a), jnp.bitwise_count(a)),
        N,
    ),
    "casts": (lambda x: (x.astype(jnp.bfloat16), x.view(jnp.int8), x.astype(jnp.float8_e4m3fn), x > 0, x != x), V),
    "complex": (lambda x: (jnp.abs(lax.complex(x, x) * 1j), jnp.conj(x + 2j)), V),
    "hyperbolic": (lambda x: [f(x) for f in (lax.sinh, lax.cosh, lax.asinh, lax.acosh, lax.atanh)], V),
    "inverse": (lambda x: (lax.asin(x), lax.acos(x), lax.erf(x)), V),
    "atan": (lambda x: (lax.atan(x), lax.square(x)), V),
    "special": (lambda x: (lax.lgamma(x), lax.erfc(x)), V),
    "shapes": (lambda x: (x.T.reshape(2, 16)[:, 1:9:2], x[::-1], jnp.concatenate([x, x], 1), jnp.arange(5)), M),
    "pad": (lambda x: (lax.pad(x, 0.0, ((1, -1, 0), (0, 2, 1))), jnp.pad(x, 1)), M),
    "dynamic_slices": (lambda x, i: lax.dynamic_update_slice(x, lax.dynamic_slice(x, (i, i), (2, 2)), (0, i)), M, 1),
    "constants": (lambda x: (x + np.arange(8), np.full((3, 9), 2.5), np.array([True, False]), jnp.nan * x), V),
    "large_constant": (lambda x: x @ np.arange(800, dtype=np.float32).reshape(8, 100), V),
    "identity": (lambda x: x, V),
    "no_results": (lambda x: None, V),
    "dot": (lambda a, b: (a @ b.T, jnp.einsum("ij,ij->i", a, b), jnp.dot(a[0], b[0], precision="highest")), M, M),
    "dot_algorithm": (lambda a: jnp.dot(a, a, precision="F32_F32_F32"), S),
    "ragged_dot": (lambda a, b, g: lax.ragged_dot(a, b, g), M, np.ones((2, 8, 3), np.float32), N[:2]),
    "convolution": (conv, IMAGE, KERNEL),
    "convolution_gradient": (jax.grad(lambda x, k: conv(x, k).sum(), (0, 1)), IMAGE, KERNEL),
    "grouped": (
        lambda x, k: lax.conv_general_dilated(x, k, (1,), [(1, 2)], (2,), (3,), None, 2),
        M[None],
        M.reshape(4, 2, 4),
    ),
    "pooling": (jax.value_and_grad(lambda x: pool(x).sum()), IMAGE),
    "cumulative": (lambda x: (jnp.cumsum(x), lax.cummax(x, reverse=True)), V),
    "reductions": (lambda x: (x.sum(0), x.max(), x.prod(1), (x > 0).any(), jnp.argmax(x, 1)), M),
    "sort": (lambda x: (jnp.sort(x), jnp.argsort(x, 0, stable=False)), M),
    "top_k": (lambda x: lax.top_k(x, 3), M),
    "approximate_top_k": (lambda x: lax.approx_max_k(x, 2), M),
    "gather": (lambda x, i: (x[i], jnp.take_along_axis(x, i[None], 1), jax.vmap(lambda r, j: r[j])(x, i[:4])), M, N),
    "scatter": (
        lambda x, i: (x.at[i].add(1.0), x.at[:, i].set(2.0, unique_indices=True, indices_are_sorted=True)),
        M,
        N,
    ),
    "fft": (lambda x: (jnp.fft.irfft(jnp.fft.rfft(x)), jnp.fft.fft2(x)), M),
    "cholesky": (lambda a: jax.scipy.linalg.solve_triangular(jnp.linalg.cholesky(a), a, lower=True), S),
    "decompositions": (lambda a: (jnp.linalg.qr(a), jnp.linalg.eigh(a), jnp.linalg.inv(a)), S),
    "random": (lambda k: (jax.random.uniform(k, (4,)), jax.random.split(k)), KEY),
    "normal": (lambda k: jax.random.normal(k, (4,)), KEY),
    "bit_generator": (lambda k: lax.rng_bit_generator(k, (4,)), np.zeros(4, np.uint32)),
    "stateful_random": (lambda a: lax.rng_uniform(a, a + 1, (3,)), 1.0),
    "while": (lambda x, n: lax.while_loop(lambda c: c[0] < n, lambda c: (c[0] + 1, c[1] * x), (0, x)), V, 3),
    "while_of_one": (lambda x: lax.while_loop(lambda c: c < 9, lambda c: c * 2, x), 1.0),
    "scan": (scanned, V, M),
    "scan_gradient": (jax.grad(lambda w, xs: scanned(w, xs)[1].sum()), V, M),
    "cond": (lambda p, x, y: lax.cond(p, lambda: (x + y, x), lambda: (-y, y * 2)), True, V, V),
    "switch": (lambda i, x: lax.switch(i, [jnp.sin, lambda v: jnp.zeros(8), lambda v: v], x), 1, V),
    "nested": (lambda x, p: lax.fori_loop(0, 3, lambda i, c: lax.cond(p, lambda: c + x, lambda: c * i), x), V, True),
    "calls": (lambda x: jax.jit(lambda v: (jax.jit(square)(v), v + 1))(jax.jit(square)(x)), V),
    "checkpoint": (jax.grad(lambda x, y: jax.checkpoint(lambda a: jnp.sin(a * y))(x).sum()), V, V),
    "barrier": (lambda x: lax.optimization_barrier(x) + 1, V),
    "composite": (lambda x: lax.composite(lambda v, k: v * k, "my.scale", version=2)(x, k=3), V),
    "training_step": (jax.value_and_grad(mlp_loss), {"w": M.T}, M),
    "attention": (lambda q: jax.nn.dot_product_attention(q, q, q, is_causal=True), IMAGE),
    "callback": (lambda x: jax.pure_callback(np.sin, jax.ShapeDtypeStruct(x.shape, x.dtype), x), V),
    "ordered_callback": (
        lambda x: io_callback(lambda v: v, jax.ShapeDtypeStruct(x.shape, x.dtype), x, ordered=True),
        V,
    ),
    "print": (lambda x: (jax.debug.print("{}", x), x + 1)[1], V),
    "frontend_attributes": (with_metadata, V),
    "accuracy": (lambda x: lax.exp(x, accuracy=lax.AccuracyMode.HIGHEST), V),
    "constraint": (lambda x: lax.with_sharding_constraint(x * 2, named("x", None)), M),
    "all_reduce": (mapped(lambda x: lax.psum(x, "y")), M),
    "all_gather": (mapped(lambda x: lax.all_gather(x, "y", axis=1, tiled=True)), M),
    "exchanges": (mapped(lambda x: lax.ppermute(lax.all_to_all(x, "y", 0, 1, tiled=True), "x", [(0, 1), (1, 0)])), M),
    "reduce_scatter": (mapped(lambda x: lax.psum_scatter(x, "y", tiled=True) + lax.axis_index("x")), M),
}

# The same, with what jax.jit is given.
WITH_OPTIONS = {
    "donation": (lambda: {"donate_argnums": (0, 1)}, lambda x, y: (y + 1, x * 2), V, M),
    "donation_of_one": (lambda: {"donate_argnums": 0}, lambda x: x + 1, V),
    "shardings": (
        lambda: {"in_shardings": (named("x", "y"), named(None, "y")), "out_shardings": (named("y"), named())},
        lambda a, b: (a @ b.T, a.sum()),
        M,
        M,
    ),
    "sharded_donation": (lambda: {"in_shardings": named(("y", "x")), "donate_argnums": 0}, lambda a: a + 1, M),
}


def lowered(name):
    if name in WITH_OPTIONS:
        options, function, *arguments = WITH_OPTIONS[name]
        return jax.jit(function, **options()).lower(*arguments)
    function, *arguments = PROGRAMS[name]
    return jax.jit(function).lower(*arguments)
