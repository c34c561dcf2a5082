"""What a TensorFlow function has outside its graph: its arguments' defaults, and attributes such as jit_compile's."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.function import trace_type

from .structure import Facts, add_fact, stable_repr
from .values import summary

_BOOKKEEPING = {
    "_construction_context",
    "_input_shapes",
    "_original_func_name",
    "backward_function_name",
    "forward_function_name",
}
_MOST_ELEMENTS_SHOWN = 16


@dataclass
class Default:
    argument: str
    position: int
    """Of the argument's first tensor among the graph's inputs."""
    text: str = "no default"
    large: dict[int, Any] = field(default_factory=dict)
    """The NumPy arrays that the text only mentions, by their positions."""


def add_attributes(facts: tuple[Facts, Facts], before: Any, after: Any) -> None:
    """Adds those in which two concrete functions differ."""
    old, new = before.function_def.attr, after.function_def.attr
    for key in {*old, *new} - _BOOKKEEPING:
        if old.get(key) != new.get(key):
            add_fact(facts, key, [(_attribute_text(old.get(key)), _attribute_text(new.get(key)))])


def changed_defaults(before: Any, after: Any) -> tuple[list[Default], list[Default]]:
    """Those in which two tf.functions differ. Arguments go by their order, as in the graphs."""
    changed: tuple[list[Default], list[Default]] = [], []
    for old, new in zip_longest(_defaults(before), _defaults(after), fillvalue=Default("", 0)):
        if old.text != new.text or [*map(summary, old.large.values())] != [*map(summary, new.large.values())]:
            for side, default in zip(changed, (old, new)):
                side += [default] if default.argument else []
    return changed


def _attribute_text(value: Any) -> str:
    if value is None:
        return "unset"
    return str(value.b).lower() if value.HasField("b") else " ".join(str(value).split())


def _defaults(function: Any) -> list[Default]:
    """One for each argument that holds tensors. Tracing has put the others into the graph."""
    given = function.function_spec.default_values
    defaults = []
    position = 0
    for name, parameter in function.get_concrete_function().function_type.parameters.items():
        if (kind := parameter.type_constraint) is not None and kind.flatten():
            defaults.append(_default(name, position, given[name], kind) if name in given else Default(name, position))
            position += len(kind.flatten())
    return defaults


def _default(name: str, position: int, value: Any, kind: Any) -> Default:
    with tf.init_scope():
        try:
            # As a call converts it, so that 1 is 1.0.
            converted = kind.cast(value, trace_type.InternalCastContext())
            leaves = [np.asarray(leaf) for leaf in tf.nest.flatten(converted, expand_composites=True)]
        except (AssertionError, TypeError, ValueError, tf.errors.OpError):  # a call without it fails too
            return Default(name, position, f"the default {stable_repr(value)}")
    large = {place: leaf for place, leaf in enumerate(leaves, position) if leaf.size > _MOST_ELEMENTS_SHOWN}
    texts = (
        f"{leaf.dtype}{list(leaf.shape)}" if place in large else repr(leaf.tolist())
        for place, leaf in enumerate(leaves, position)
    )
    return Default(name, position, f"the default {', '.join(texts)}", large)
