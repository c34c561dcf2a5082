"""Serialises the objects of TensorFlow, JAX and ONNX.

Whoever holds such an object has imported its framework, so the frameworks are looked up and never imported.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _onnx

_ACCEPTED = (
    "Give a path, a graph's text or bytes, a GraphDef, a tf.Graph, a concrete tf.function, "
    "a JAX lowered, compiled or exported function, or an ONNX model."
)
# What people have in hand when they mean a model: the module, the class, and what to give instead.
_NEAR_MISSES = (
    ("onnx", "GraphProto", "lacks its opsets. Give its ModelProto, or onnx.helper.make_model(graph)."),
    (
        "onnxruntime",
        "InferenceSession",
        "does not show its graph. Set SessionOptions.optimized_model_filepath before it is made, and give that path.",
    ),
    ("tensorflow", "lite.Interpreter", "does not show its graph. Give the path or the bytes that it was made from."),
    ("torch.nn", "Module", "has no graph until it is exported. Give torch.onnx.export(model, args, dynamo=True)."),
)
_TRACE_TENSORFLOW = "tf.function(f).get_concrete_function(*example_arguments)"
_TRACE_JAX = "jax.jit(f).lower(*example_arguments)"


@dataclass(frozen=True)
class Serialized:
    label: str
    content: bytes
    completed: Literal["", "tensorflow", "jax"] = ""
    """The framework, if the graph also holds what only its live object shows."""
    beside: Mapping[str, bytes] = field(default_factory=dict, hash=False)
    """The files that hold its weights, by their names."""


def is_lowered(value: object) -> bool:
    """Whether this can be serialised as either StableHLO or HLO."""
    return _is_a(value, "jax.stages", "Lowered") or _is_a(value, "jax.stages", "Traced")


def is_compiled(value: object) -> bool:
    return _is_a(value, "jax.stages", "Compiled")


def is_exported(value: object) -> bool:
    return _is_a(value, "jax.export", "Exported")


def is_message(value: object) -> bool:
    return _is_a(value, "google.protobuf.message", "Message")


def traced(values: Sequence[Any], args: Sequence[object] | None) -> list[Any]:
    """Traces the jitted functions and tf.functions among them with `args`, after a functools.partial's own."""
    if args is not None and not isinstance(args, (tuple, list)):
        raise TypeError("args must be a tuple of the function's arguments, as in args=(x,)")
    results = [_traced(value, args) for value in values]
    if args is not None and all(result is value for result, value in zip(results, values)):
        raise TypeError("args are for a jitted function or a tf.function, and none was given; wrap it in jax.jit(f)")
    return results


def _traced(value: Any, args: Sequence[object] | None) -> Any:
    call: Any = functools.partial(value) if callable(value) else None  # a partial of a partial is flat
    if call is None or (args is None and call.func is value):
        if _is_jitted(value):
            raise TypeError(f"The jitted function {_name_of(value)} needs arguments. Give args=(x, y), as for a call.")
        return value
    arguments = (*call.args, *(args or ()))
    if _is_a(call.func, "tensorflow", "types.experimental.GenericFunction"):
        return call.func.get_concrete_function(*arguments, **call.keywords)
    if not _is_jitted(call.func):
        return value
    from ._live import jax_dump

    return jax_dump.lowered(call.func, arguments, call.keywords)


def settle(value: Any) -> Any:
    """Returns an object that has one graph. Raises TypeError, with what to do, if there is none."""
    if _is_a(value, "tensorflow", "types.experimental.GenericFunction"):
        if value.input_signature is None:
            raise TypeError(
                f"The tf.function {_name_of(value)} has a graph for each kind of arguments. "
                "Choose one with .get_concrete_function(*example_arguments)."
            )
        return value
    if _is_a(value, "jax.stages", "Traced"):
        return value.lower()
    if _is_a(value, "torch.onnx", "ONNXProgram"):
        return value.model
    for module, name, advice in _NEAR_MISSES:
        if _is_a(value, module, name):
            raise TypeError(f"{module}.{name} {advice}")
    if type(value).__name__.startswith("TFLite") and hasattr(value, "convert"):
        raise TypeError("A TFLiteConverter has no model yet. Give the bytes that its convert() returns.")
    if is_message(value) or _tf_graph(value) is not None or _is_jax(value) or _is_a(value, "onnx_ir", "Model"):
        return value
    if type(value).__name__ == "PjitFunction":
        raise TypeError(
            f"The jitted function {_name_of(value)} has a graph for each kind of arguments. "
            "Choose one with .lower(*example_arguments), and add .compile() for the graph after XLA."
        )
    if callable(value):
        raise TypeError(f"{_name_of(value)} has no graph until it is traced. Give {_TRACE_TENSORFLOW} or {_TRACE_JAX}.")
    raise TypeError(f"opdiff cannot read a graph from an object of type {type(value).__name__}. {_ACCEPTED}")


def serialize(value: Any, as_hlo: bool, vjp_order: int = 0) -> Serialized:
    """Returns what a file of this settled object would hold. `vjp_order` is that of the other side."""
    if _is_a(value, "onnx", "ModelProto") or _is_a(value, "onnx_ir", "Model"):
        model, beside = _onnx.files_of_proto(value) if is_message(value) else _onnx.files_of_ir(value)
        return Serialized(value.graph.name or "model", model, beside=beside)
    if is_message(value):
        return Serialized(value.DESCRIPTOR.name, _bytes_of(value))
    if (graph := _tf_graph(value)) is not None:
        return Serialized(getattr(graph, "name", "Graph"), _bytes_of(graph.as_graph_def(add_shapes=True)))
    label, module = _jax_module(value, as_hlo)
    if is_exported(value):
        from ._live import jax_export

        if content := jax_export.serialize(value, vjp_order):
            return Serialized(label, content)
    if module is None:
        return Serialized(label, _compiled_text(value).encode())
    if is_compiled(value):
        from ._live import jax_dump

        return Serialized(label, jax_dump.with_assignment(module, value))
    text = module if isinstance(module, (str, bytes)) else module.get_asm(enable_debug_info=True)
    return Serialized(label, text.encode() if isinstance(text, str) else text)


def serialize_together(values: Sequence[Any], as_hlo: bool, vjp_order: int) -> list[Serialized]:
    """Serialises all of a call's graphs. Functions of one framework also get what only the objects show."""
    graphs = list(map(_tf_graph, values))
    if all(_is_a(graph, "tensorflow", "__internal__.FuncGraph") for graph in graphs):
        from ._live import tf_function

        graph_defs = tf_function.complete(values)
        return [Serialized(graph.name, _bytes_of(each), "tensorflow") for graph, each in zip(graphs, graph_defs)]
    if len(values) == 2 and all(map(_is_jax, values)):
        from ._live import jax_function

        labels, modules = zip(*(_jax_module(value, as_hlo) for value in values))
        if all(module is not None for module in modules):
            files = jax_function.complete(values, modules, vjp_order)
            return [Serialized(label, content, "jax") for label, content in zip(labels, files)]
    return [serialize(value, as_hlo) for value in values]


def are_new_exports(values: Sequence[Any]) -> bool:
    """Whether they are two exports that were not deserialised, and so can make their VJPs."""
    if len(values) != 2 or not all(map(is_exported, values)):
        return False
    from ._live import jax_export

    return all(jax_export.stored_vjp_order(value) is None for value in values)


def _is_a(value: object, module: str, path: str) -> bool:
    kind: Any = sys.modules.get(module)
    for name in path.split("."):
        kind = getattr(kind, name, None)
    return isinstance(kind, type) and isinstance(value, kind)


def _is_jitted(value: object) -> bool:
    return "jax" in sys.modules and callable(value) and hasattr(value, "lower") and not is_lowered(value)


def _is_jax(value: object) -> bool:
    return is_lowered(value) or is_compiled(value) or is_exported(value)


def _name_of(value: object) -> str:
    return str(getattr(value, "__name__", type(value).__name__))


def _bytes_of(message: Any) -> bytes:
    return bytes(message.SerializeToString(deterministic=True))


def _tf_graph(value: Any) -> Any:
    if _is_a(value, "tensorflow", "types.experimental.GenericFunction"):
        return value.get_concrete_function().graph
    if _is_a(value, "tensorflow", "types.experimental.ConcreteFunction"):
        return value.graph
    return value if _is_a(value, "tensorflow", "Graph") else None


def hlo_modules(compiled: Any) -> Any:
    executable = compiled.runtime_executable()  # a backend need not offer one
    return executable.hlo_modules() if executable else []


def _jax_module(value: Any, as_hlo: bool) -> tuple[str, Any]:
    """A label, and an MLIR operation or text, or an HLO proto's bytes; None for an executable without one module."""
    if is_exported(value):
        return f"{value.fun_name} (exported)", value.mlir_module()
    # HLO is taken as a proto, because its text leaves out the values of large constants.
    if is_lowered(value):
        module = value.compiler_ir("stablehlo").operation
        label = f"{module.attributes['sym_name'].value} (lowered)"
        return label, value.compiler_ir("hlo").as_serialized_hlo_module_proto() if as_hlo else module
    modules = hlo_modules(value)
    if len(modules) != 1:
        return "compiled", None
    return f"{modules[0].name} (compiled)", modules[0].as_serialized_hlo_module_proto()


def _compiled_text(compiled: Any) -> str:
    options = sys.modules["jax._src.lib"].xla_client._xla.HloPrintOptions()
    options.print_large_constants = True
    return "\n".join(module.to_string(options) for module in hlo_modules(compiled)) or str(compiled.as_text())
