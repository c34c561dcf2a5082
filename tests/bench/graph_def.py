"""Writes a training step as a binary TensorFlow GraphDef. The numbers given to `field` are those of its schema."""

import struct
from collections import Counter
from collections.abc import Iterator
from functools import cache

from training_step import Op, Shape

FLOAT, INT32 = 1, 3
# The rest are their HLO names, capitalised.
OP_NAMES = {
    "add": "AddV2",
    "broadcast": "BroadcastTo",
    "constant": "Const",
    "divide": "RealDiv",
    "dot": "MatMul",
    "exponential": "Exp",
    "logistic": "Sigmoid",
    "multiply": "Mul",
    "negate": "Neg",
    "parameter": "Placeholder",
    "reduce": "Sum",
    "subtract": "Sub",
    "tuple": "NoOp",
}


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def attribute(name: str, value: bytes) -> bytes:
    return field(5, field(1, name) + field(2, value))


def shape_proto(shape: Shape) -> bytes:
    return b"".join(field(2, field(1, size)) for size in shape)


def as_column(shape: Shape) -> Shape:
    """TensorFlow spreads a vector along the last axis, and the step's vectors go along the first."""
    return (*shape, 1) if len(shape) == 1 else shape


@cache
def constant_attributes(dtype: int, shape: Shape, content: bytes) -> bytes:
    tensor = field(1, dtype) + field(2, shape_proto(shape)) + field(4, content)
    return attribute("dtype", field(6, dtype)) + attribute("value", field(8, tensor))


@cache
def attributes(kind: str, shape: Shape, value: float) -> bytes:
    shape = as_column(shape)
    match kind:
        case "constant":
            return constant_attributes(FLOAT, (), struct.pack("<f", value))
        case "parameter":
            return attribute("dtype", field(6, FLOAT)) + attribute("shape", field(7, shape_proto(shape)))
        case "tuple":
            return b""
    keeps_dims = attribute("keep_dims", field(5, 1)) if kind == "reduce" else b""
    shapes = attribute("_output_shapes", field(1, field(7, shape_proto(shape))))
    return attribute("T", field(6, FLOAT)) + keeps_dims + shapes


def node(name: str, op_name: str, inputs: list[str], encoded_attributes: bytes) -> bytes:
    return field(1, field(1, name) + field(2, op_name) + b"".join(field(3, i) for i in inputs) + encoded_attributes)


def graph_def(ops: list[Op]) -> Iterator[bytes]:
    names: list[str] = []
    uses: Counter[str] = Counter()
    for op in ops:
        op_name = OP_NAMES.get(op.kind, op.kind.capitalize())
        stem = f"{op.scope}/{op_name}"
        name = f"{stem}_{uses[stem]}" if uses[stem] else stem
        uses[stem] += 1
        names.append(name)
        inputs = [("^" if op.kind == "tuple" else "") + names[source] for source in op.inputs]
        # What HLO holds in an attribute is a second, constant input here.
        if indices := {"broadcast": as_column(op.shape), "reduce": (1,), "transpose": (1, 0)}.get(op.kind):
            inputs[1:] = [f"{name}/indices"]
            content = struct.pack(f"<{len(indices)}i", *indices)
            yield node(inputs[1], "Const", [], constant_attributes(INT32, (len(indices),), content))
        yield node(name, op_name, inputs, attributes(op.kind, op.shape, op.value))
