"""Serialises ONNX models with their weights, whatever their size, and leaves the objects as they are."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

# protobuf cannot write a message of over 2 GiB.
_MOST_INLINE_BYTES = 1 << 30
_LEAST_EXTERNAL_BYTES = 1024

Files = tuple[bytes, dict[str, bytes]]
"""A model's file, and those that must lie beside it."""


def files_of_proto(model: Any, loaders: Mapping[str, Callable[[], bytes]] | None = None) -> Files:
    """`loaders` read, by name, the initializers whose data is not in the proto."""
    loaders = loaders or {}
    initializers = model.graph.initializer
    if not loaders and sum(len(each.raw_data) for each in initializers) <= _MOST_INLINE_BYTES:
        return bytes(model.SerializeToString(deterministic=True)), {}
    light = _without(model, "graph")
    light.graph.CopyFrom(_without(model.graph, "initializer"))
    beside = {}
    for index, tensor in enumerate(initializers):
        data = loaders[tensor.name]() if tensor.name in loaders else tensor.raw_data
        if tensor.name not in loaders and len(data) < _LEAST_EXTERNAL_BYTES:
            light.graph.initializer.append(tensor)
            continue
        moved = _without(tensor, "raw_data", "external_data")
        moved.data_location = moved.EXTERNAL
        location = f"initializer-{index}.data"
        moved.external_data.add(key="location", value=location)
        beside[location] = data
        light.graph.initializer.append(moved)
    return bytes(light.SerializeToString(deterministic=True)), beside


def files_of_ir(model: Any) -> Files:
    """For an onnx_ir.Model, which unlike its proto knows the folder of its external data."""
    ir = sys.modules["onnx_ir"]
    tensors = {name: value.const_value for name, value in model.graph.initializers.items()}
    external = {name: tensor for name, tensor in tensors.items() if isinstance(tensor, ir.ExternalTensor)}
    loaders = {name: tensor.tobytes for name, tensor in external.items() if _lies_in_folder(tensor)}
    return files_of_proto(ir.to_proto(model), loaders)


def _lies_in_folder(tensor: Any) -> bool:
    """onnx_ir would read any file that a model names. What is not loaded here is withheld."""
    folder = Path(tensor.base_dir).resolve()
    file = (folder / tensor.location).resolve()
    return not Path(tensor.location).is_absolute() and folder in file.parents and file.is_file()


def _without(message: Any, *names: str) -> Any:
    return type(message)(**{field.name: value for field, value in message.ListFields() if field.name not in names})
