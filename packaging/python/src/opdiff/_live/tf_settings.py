"""What a TensorFlow function has outside its graph: its arguments' defaults, and attributes such as jit_compile's."""

from __future__ import annotations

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


def add_attributes(facts: tuple[Facts, Facts], before: Any, after: Any) -> None:
    """Adds those in which two concrete functions differ."""
    old, new = before.function_def.attr, after.function_def.attr
    for key in {*old, *new} - _BOOKKEEPING:
        if old.get(key) != new.get(key):
            add_fact(facts, key, [(_attribute_text(old.get(key)), _attribute_text(new.get(key)))])


def add_defaults(facts: tuple[Facts, Facts], before: Any, after: Any) -> None:
    """Adds those in which two tf.functions differ. Arguments go by their order, as in the graphs."""
    clauses = [
        (f"{old_name} has {old}", f"{new_name} has {new}")
        for (old_name, old), (new_name, new) in zip_longest(
            _defaults(before), _defaults(after), fillvalue=("an absent argument", "no default")
        )
        if old != new
    ]
    add_fact(facts, "defaults", clauses)


def _attribute_text(value: Any) -> str:
    if value is None:
        return "unset"
    return str(value.b).lower() if value.HasField("b") else " ".join(str(value).split())


def _defaults(function: Any) -> list[tuple[str, str]]:
    """Each argument that holds tensors, and its default in words. Tracing has put the others into the graph."""
    given = function.function_spec.default_values
    return [
        (name, f"the default {_default_text(given[name], kind)}" if name in given else "no default")
        for name, parameter in function.get_concrete_function().function_type.parameters.items()
        if (kind := parameter.type_constraint) is not None and kind.flatten()
    ]


def _default_text(value: Any, kind: Any) -> str:
    with tf.init_scope():
        try:
            # As a call converts it, so that 1 is 1.0.
            converted = kind.cast(value, trace_type.InternalCastContext())
            leaves = [np.asarray(leaf) for leaf in tf.nest.flatten(converted, expand_composites=True)]
        except (AssertionError, TypeError, ValueError, tf.errors.OpError):  # a call without it fails too
            return stable_repr(value)
    return ", ".join(repr(leaf.tolist()) if leaf.size <= _MOST_ELEMENTS_SHOWN else summary(leaf) for leaf in leaves)
