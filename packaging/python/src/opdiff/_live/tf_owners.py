"""The tf.Module, Keras layer or other trackable that owns variables of two functions, and its paths to them."""

from __future__ import annotations

import gc
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import tensorflow as tf

_TRACKABLE = tf.__internal__.tracking.Trackable
_CONTAINERS = (dict, list, tuple)
# These are trackables too, but a function that copies one model to another does not make them one.
_FUNCTIONS = (tf.types.experimental.GenericFunction, tf.types.experimental.ConcreteFunction)


def paths_in_one_model(before: Sequence[Any], after: Sequence[Any]) -> dict[int, str]:
    """Takes each side's handles. Returns by `id` a path, such as `Agent.online.w`, for those with a common owner."""
    if not before or not after or not _Ownership().paths(before, after):
        return {}
    gc.collect()  # or the verdict would depend on when a dead owner is swept away
    return _Ownership().paths(before, after)


class _Ownership:
    """Who owns what, by `id`. A variable does not know its owners, so this takes a pass over the heap."""

    def __init__(self) -> None:
        self._classes: dict[int, str] = {}
        self._members: dict[int, list[tuple[str, int]]] = defaultdict(list)
        self._owners: dict[int, list[int]] = defaultdict(list)
        # isinstance would wake lazy modules and trip over dead proxies.
        for owner in [each for each in gc.get_objects() if issubclass(type(each), _TRACKABLE)]:
            if isinstance(owner, _CONTAINERS + _FUNCTIONS):
                continue
            self._classes[id(owner)] = type(owner).__name__
            for step, member in _members_of(owner):
                self._members[id(owner)].append((step, id(member)))
                self._owners[id(member)].append(id(owner))

    def paths(self, before: Sequence[Any], after: Sequence[Any]) -> dict[int, str]:
        """Each starts at the nearest common owner, and has as few private steps as can be."""
        pending = sorted((0, 0, self._classes[owner], owner) for owner in self._above(before) & self._above(after))
        paths: dict[int, str] = {}
        while pending:
            private, steps, path, owner = heapq.heappop(pending)
            if owner not in paths:
                paths[owner] = path
                for step, member in self._members[owner]:
                    length = steps + 1 + step.count("[")
                    heapq.heappush(pending, (private + step.startswith("._"), length, path + step, member))
        return {id(handle): paths[id(handle)] for handle in (*before, *after) if id(handle) in paths}

    def _above(self, handles: Iterable[Any]) -> set[int]:
        found: set[int] = set()
        pending = list(map(id, handles))
        while pending:
            new = set(self._owners[pending.pop()]) - found
            found |= new
            pending += new
        return found


def _members_of(owner: Any) -> Iterator[tuple[str, Any]]:
    attributes = dict(getattr(owner, "__dict__", {}))
    # A variable owns its handle or the variables that it wraps, and the path ends at it.
    is_variable = isinstance(owner, tf.Variable) or isinstance(attributes.get("_value"), tf.Variable)
    if is_variable and "_handle" in attributes:
        yield "", attributes["_handle"]
        return
    for name, value in attributes.items():
        # Keras keeps a layer's `kernel` as `_kernel`.
        is_property = isinstance(getattr(type(owner), name.removeprefix("_"), None), property)
        shown = name.removeprefix("_") if is_property and not isinstance(value, _CONTAINERS) else name
        for step, member in _trackables_in(value, f".{shown}"):
            if not is_variable or isinstance(member, tf.Variable):
                yield "" if is_variable else step, member


def _trackables_in(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    seen = set()
    pending = [(path, value)]
    while pending:
        path, value = pending.pop()
        if not issubclass(type(value), (_TRACKABLE, *_CONTAINERS)):
            continue
        if not isinstance(value, _CONTAINERS):
            yield path, value
        elif id(value) not in seen:
            seen.add(id(value))
            entries = value.items() if isinstance(value, Mapping) else enumerate(value)
            pending += [
                (f"{path}[{key!r}]", member)
                for key, member in list(entries)
                if issubclass(type(member), (_TRACKABLE, *_CONTAINERS))
            ]
