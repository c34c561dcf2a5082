"""Writes ONNX models: a stack of layers with TorchScript's names. The numbers given to `field` are the schema's."""

import random
from pathlib import Path

from graph_def import FLOAT, field

LAYER_OPS = ("MatMul", "Erf", "Mul", "Add")
FLOAT_BYTES = 4
EXTERNAL = 1


def layer(index: int, edited: bool) -> bytes:
    names = [f"/layers/layers.{index}/{op}" for op in LAYER_OPS]
    given = f"/layers/layers.{index - 1}/Add_output_0" if index else "x"
    product, activated, scaled, _ = values = [f"{name}_output_0" for name in names]
    inputs = [(given, f"layers.{index}.weight"), (product,), (product, activated), (given, scaled)]
    return b"".join(
        field(1, b"".join(field(1, each) for each in used) + field(2, value) + field(3, name) + field(4, op))
        for used, value, name, op in zip(
            inputs, values, names, ("MatMul", "Tanh" if edited else "Erf", "Mul", "Add"), strict=True
        )
    )


def weight(index: int, width: int, data: bytes) -> bytes:
    return field(5, field(1, width) * 2 + field(2, FLOAT) + field(8, f"layers.{index}.weight") + data)


def write_model(path: Path, parts: list[bytes], layers: int) -> None:
    ends = field(11, field(1, "x")) + field(12, field(1, f"/layers/layers.{layers - 1}/Add_output_0"))
    path.write_bytes(field(1, 10) + field(7, b"".join(parts) + ends) + field(8, field(2, 18)))


def many_nodes(path: Path, nodes: int, edited: bool) -> None:
    """The edit is to one op in the middle."""
    layers, width = max(1, nodes // len(LAYER_OPS)), 4
    numbers = random.Random(0)
    parts = [layer(i, edited and i == layers // 2) for i in range(layers)]
    parts += (weight(i, width, field(9, numbers.randbytes(width * width * FLOAT_BYTES))) for i in range(layers))
    write_model(path, parts, layers)


def external_weights(path: Path, size: int, edited: bool) -> None:
    """`size` bytes of weights lie in a file beside it. The edit is to one element of the last."""
    layers = 36
    width = int((size / layers / FLOAT_BYTES) ** 0.5)
    block = random.Random(0).randbytes(width * width * FLOAT_BYTES)
    data = path.with_name(f"{path.name}.data")
    parts = [layer(i, edited=False) for i in range(layers)]
    with data.open("wb") as file:
        for i in range(layers):
            place = {"location": data.name, "offset": str(file.tell()), "length": str(len(block))}
            entries = b"".join(field(13, field(1, key) + field(2, value)) for key, value in place.items())
            parts.append(weight(i, width, entries + field(14, EXTERNAL)))
            file.write(bytes([i, 0, 0, edited and i == layers - 1]) + block[FLOAT_BYTES:])
    write_model(path, parts, layers)
