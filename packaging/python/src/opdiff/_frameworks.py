"""Serialises TensorFlow's and JAX's objects.

Whoever holds such an object has imported its framework, so the frameworks are looked up and never imported.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

from ._captures import name_captures

_ACCEPTED = (
    "Give a path, a graph's text or bytes, a GraphDef, a tf.Graph, a concrete tf.function, "
    "or a JAX lowered, compiled or exported function."
)
_TRACE_TENSORFLOW = "tf.function(f).get_concrete_function(*example_arguments)"
_TRACE_JAX = "jax.jit(f).lower(*example_arguments)"


@dataclass(frozen=True)
class Serialized:
    label: str
    content: bytes


def is_lowered(value: object) -> bool:
    """Whether this can be serialised as either StableHLO or HLO."""
    return _is_a(value, "jax.stages", "Lowered") or _is_a(value, "jax.stages", "Traced")


def is_compiled(value: object) -> bool:
    return _is_a(value, "jax.stages", "Compiled")


def serialize(value: Any, as_hlo: bool = False) -> Serialized:
    """Returns what a file of this object would hold. Raises TypeError, with what to do, if it has no graph."""
    for attempt in (_from_message, _from_tensorflow):
        if found := attempt(value):
            return found
    if found := _from_jax(value, as_hlo):
        return found
    if callable(value):
        raise TypeError(f"{_name_of(value)} has no graph until it is traced. Give {_TRACE_TENSORFLOW} or {_TRACE_JAX}.")
    raise TypeError(f"opdiff cannot read a graph from an object of type {type(value).__name__}. {_ACCEPTED}")


def _is_a(value: object, module: str, path: str) -> bool:
    kind: Any = sys.modules.get(module)
    for name in path.split("."):
        kind = getattr(kind, name, None)
    return isinstance(kind, type) and isinstance(value, kind)


def _name_of(value: object) -> str:
    return str(getattr(value, "__name__", type(value).__name__))


def _from_message(value: Any) -> Serialized | None:
    if not _is_a(value, "google.protobuf.message", "Message"):
        return None
    return Serialized(value.DESCRIPTOR.name, value.SerializeToString(deterministic=True))


def _from_tensorflow(value: Any) -> Serialized | None:
    if _is_a(value, "tensorflow", "types.experimental.GenericFunction"):
        if value.input_signature is None:
            raise TypeError(
                f"The tf.function {_name_of(value)} has a graph for each kind of arguments. "
                "Choose one with .get_concrete_function(*example_arguments)."
            )
        value = value.get_concrete_function()
    if _is_a(value, "tensorflow", "types.experimental.ConcreteFunction"):
        value = value.graph
    if not _is_a(value, "tensorflow", "Graph"):
        return None
    graph_def = value.as_graph_def(add_shapes=True)
    name_captures(value, graph_def)
    return Serialized(getattr(value, "name", "Graph"), graph_def.SerializeToString(deterministic=True))


# HLO is taken as a proto, because its text leaves out the values of large constants.
def _from_jax(value: Any, as_hlo: bool) -> Serialized | None:
    if _is_a(value, "jax.export", "Exported"):
        return Serialized(f"{value.fun_name} (exported)", value.mlir_module().encode())
    if _is_a(value, "jax.stages", "Traced"):
        value = value.lower()
    if is_lowered(value):
        module = value.compiler_ir("stablehlo").operation
        label = f"{module.attributes['sym_name'].value} (lowered)"
        if as_hlo:
            return Serialized(label, value.compiler_ir("hlo").as_serialized_hlo_module_proto())
        return Serialized(label, module.get_asm(enable_debug_info=True).encode())
    if is_compiled(value):
        executable = value.runtime_executable()  # a backend need not offer one
        modules = executable.hlo_modules() if executable else []
        if len(modules) != 1:
            return Serialized("compiled", value.as_text().encode())
        return Serialized(f"{modules[0].name} (compiled)", modules[0].as_serialized_hlo_module_proto())
    if type(value).__name__ == "PjitFunction":
        raise TypeError(
            f"The jitted function {_name_of(value)} has a graph for each kind of arguments. "
            "Choose one with .lower(*example_arguments), and add .compile() for the graph after XLA."
        )
    return None
