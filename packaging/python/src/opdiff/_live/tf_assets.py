"""The files that a function reads as assets. It captures only their paths, which differ from one save to the next."""

from __future__ import annotations

import gc
import os
import posixpath
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf


def asset_paths(sources: Sequence[Any]) -> dict[int, str]:
    """Returns, by `id`, the path in each of these captured tensors that is an asset's."""
    texts = [each for each in sources if not tf.is_symbolic_tensor(each) and each.dtype == tf.string]
    paths = {id(each): os.fsdecode(each.numpy()) for each in texts if each.shape.rank == 0}
    if not paths:
        return {}
    declared = {id(each.asset_path) for each in gc.get_objects() if issubclass(type(each), tf.saved_model.Asset)}
    return {key: path for key, path in paths.items() if key in declared or _is_in_saved_model(path)}


def read_asset(path: str) -> dict[str, Any] | None:
    """The lines of each file, by its path from the asset on, which for a lone file is empty. None if unreadable."""
    try:
        if not tf.io.gfile.isdir(path):
            return {"": _lines(path)}
        files = [posixpath.join(folder, name) for folder, _, names in tf.io.gfile.walk(path) for name in names]
        return {"/" + posixpath.relpath(file, path): _lines(file) for file in sorted(files)}
    except tf.errors.OpError:
        return None


def _is_in_saved_model(path: str) -> bool:
    """A loaded signature can outlive its model's Asset objects."""
    model, found, _ = path.rpartition("/assets/")
    return bool(found) and any(os.path.isfile(f"{model}/saved_model.{ending}") for ending in ("pb", "pbtxt"))


def _lines(path: str) -> Any:
    with tf.io.gfile.GFile(path, "rb") as file:
        return np.array(file.read().splitlines(keepends=True), object)
