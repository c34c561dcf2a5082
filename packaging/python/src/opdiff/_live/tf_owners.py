"""The objects that own two functions' variables, and the attribute paths by which they know them."""

from __future__ import annotations

import gc
import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

import tensorflow as tf

from .holders import attributes_of, plain_holders

_TRACKABLE = tf.__internal__.tracking.Trackable
_CONTAINERS = (dict, list, tuple)
# These are trackables too, but a function that copies one model to another does not make them one.
_FUNCTIONS = (tf.types.experimental.GenericFunction, tf.types.experimental.ConcreteFunction)
# Where TensorFlow, Keras and their SavedModels list the parts of a model once more.
_INVENTORY = re.compile(
    r"_self_.*|_functional|keras_api|layer(_with_weights)?-\d+|_(in|out)put_layers"
    r"|_?(layers|metrics|operations(_by_depth)?|seed_generators|(all_|(non_)?trainable_)?(variables|weights))"
)
_NOTEBOOK_OUTPUT = re.compile(r"_+\d*")

_Path = tuple[str, ...]
"""Attributes and keys, such as (".nets", "['online']", ".kernel"). A place in a list is no part of it."""


class Paths(NamedTuple):
    in_one_model: bool
    by_handle: dict[int, str]
    """By `id`. In one model they are whole, as `Agent.nets[0].w`. In two they are equal where they agree."""


def find_paths(before: Sequence[Any], after: Sequence[Any]) -> Paths:
    """Takes the handles of the variables that only one side captures."""
    if not before or not after:
        return Paths(False, {})
    paths = _Ownership([*before, *after]).paths(before, after)
    old, new = ([paths.by_handle.get(id(handle)) for handle in side] for side in (before, after))
    if old == new and not paths.in_one_model:
        return paths
    gc.collect()  # or the verdict would depend on when a dead owner is swept away
    return _Ownership([*before, *after]).paths(before, after)


class _Link(NamedTuple):
    names: _Path
    text: str
    owner: int
    member: int


class _Ownership:
    """Who owns what, by `id`. A variable does not know its owners, so this takes passes over the heap."""

    def __init__(self, handles: Sequence[Any]) -> None:
        self._classes: dict[int, str] = {}
        self._down: dict[int, list[_Link]] = defaultdict(list)
        self._up: dict[int, list[_Link]] = defaultdict(list)
        # isinstance would wake lazy modules and trip over dead proxies.
        trackables = {id(each): each for each in gc.get_objects() if issubclass(type(each), _TRACKABLE)}
        trackables = {key: each for key, each in trackables.items() if not isinstance(each, _CONTAINERS + _FUNCTIONS)}
        self._variables = {key for key, each in trackables.items() if _is_variable(each)}
        self._add(trackables.values(), trackables.keys())
        # A dict that maps one model's variables to another's owns neither.
        tops = (key for key in self._above(map(id, handles)) if key not in self._variables or not self._up[key])
        holders = plain_holders((trackables[key] for key in tops), _TRACKABLE)
        self._add(holders, {*trackables, *(id(each) for each in holders if not isinstance(each, dict))})

    def paths(self, before: Sequence[Any], after: Sequence[Any]) -> Paths:
        above = [self._above(map(id, side)) for side in (before, after)]
        if common := above[0] & above[1]:
            whole = self._paths_from(common)
            return Paths(True, {id(each): whole[id(each)] for each in (*before, *after) if id(each) in whole})
        # All the variables of each side's models, since an unused one may be the other side's true counterpart.
        known = [
            {path for key in {*map(id, side), *self._leaves(owners)} for path in self._paths_to(key)}
            for side, owners in zip((before, after), above)
        ]
        texts = {}
        for side, own, others in zip((before, after), known, reversed(known)):
            for handle in side:
                paths = {_unwrapped(path, own, others) for path in self._paths_to(id(handle))}
                # An alias that only one side has says nothing.
                named = ("".join(path).removeprefix(".") for path in paths & others or paths)
                texts[id(handle)] = ", ".join(sorted(named))
        return Paths(False, texts)

    def _add(self, owners: Iterable[Any], wanted: Set[int]) -> None:
        for owner in owners:
            self._classes[id(owner)] = type(owner).__name__
            for link in _links_of(owner, wanted):
                self._down[link.owner].append(link)
                self._up[link.member].append(link)

    def _above(self, members: Iterable[int]) -> set[int]:
        found: set[int] = set()
        pending = list(members)
        while pending:
            new = {link.owner for link in self._up[pending.pop()]} - found
            found |= new
            pending += new
        return found

    def _leaves(self, owners: Set[int]) -> Iterator[int]:
        return (key for key in self._paths_from(owners) if key not in self._classes)

    def _paths_from(self, owners: Set[int]) -> dict[int, str]:
        """Each starts at the nearest of the owners, and has as few private steps as can be."""
        pending = sorted((0, 0, self._classes[owner], owner) for owner in owners)
        paths: dict[int, str] = {}
        while pending:
            private, steps, path, owner = heapq.heappop(pending)
            if owner not in paths:
                paths[owner] = path
                for _, text, _, member in self._down[owner]:
                    length = steps + 1 + text.count("[")
                    heapq.heappush(pending, (private + text.startswith("._"), length, path + text, member))
        return paths

    def _paths_to(self, handle: int) -> set[_Path]:
        """One from each outermost owner, and one for each alias."""
        found: set[_Path] = {()}
        seen = {handle}
        pending: list[tuple[int, _Path]] = [(handle, ())]
        for member, path in pending:
            links = self._up[member]
            for link in sorted([link for link in links if link.names] or links):
                found.add(link.names + path)
                if link.owner not in seen:
                    seen.add(link.owner)
                    pending.append((link.owner, link.names + path))
        return found - {path[start:] for path in found for start in range(1, len(path) + 1)}


def _unwrapped(path: _Path, own: Set[_Path], others: Set[_Path]) -> _Path:
    """Drops the first steps if they lead through a wrapper, such as a checkpoint, that the other side lacks."""
    ends = (path[start:] for start in range(len(path) + 1))
    return next((end for end in ends if end in others and (end == path or end not in own)), path)


def _is_variable(value: Any) -> bool:
    return isinstance(value, tf.Variable) or isinstance(getattr(value, "__dict__", {}).get("_value"), tf.Variable)


def _links_of(owner: Any, wanted: Set[int]) -> Iterator[_Link]:
    if isinstance(owner, dict):
        entries = [(key, value) for key, value in list(owner.items()) if not _NOTEBOOK_OUTPUT.fullmatch(str(key))]
        for names, text, member in _members_in(dict(entries), wanted):
            yield _Link(names, text, id(owner), id(member))
        return
    attributes = attributes_of(owner)
    # A variable owns its handle or the variables that it wraps, and the path ends at it.
    is_variable = isinstance(owner, _TRACKABLE) and _is_variable(owner)
    if is_variable and "_handle" in attributes:
        yield _Link((), "", id(owner), id(attributes["_handle"]))
        return
    for name, value in attributes.items():
        for names, text, member in _members_in(value, wanted):
            if is_variable:
                if isinstance(member, tf.Variable):
                    yield _Link((), "", id(owner), id(member))
                continue
            # Keras keeps a layer's `kernel` as `_kernel`, and a loaded layer lacks the property.
            bare = name.removeprefix("_")
            step = name if bare in attributes else bare
            is_inventory = _is_inventory(name, value)
            shown = step if member is value and isinstance(getattr(type(owner), bare, None), property) else name
            yield _Link(() if is_inventory else (f".{step}", *names), f".{shown}{text}", id(owner), id(member))


def _members_in(value: Any, wanted: Set[int]) -> Iterator[tuple[_Path, str, Any]]:
    seen = set()
    pending: list[tuple[_Path, str, Any]] = [((), "", value)]
    while pending:
        names, text, value = pending.pop()
        if id(value) in wanted:
            yield names, text, value
        elif _is_container(value) and id(value) not in seen:
            seen.add(id(value))
            is_keyed = isinstance(value, Mapping)
            for key, member in list(value.items() if is_keyed else enumerate(value)):
                if id(member) in wanted or _is_container(member):
                    step = f"[{key!r}]"
                    is_name = is_keyed and not _is_counted(key, member)
                    pending.append(((*names, step) if is_name else names, text + step, member))


def _is_inventory(name: str, value: Any) -> bool:
    """A user's own `weights` may be one variable, and their `layers` a dict with names for keys."""
    if not _INVENTORY.fullmatch(name) or _is_variable(value):
        return False
    return name.startswith("_self_") or not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value))


def _is_container(value: Any) -> bool:
    # TensorFlow wraps a module's dicts in proxies.
    return issubclass(type(value), (_TRACKABLE, *_CONTAINERS)) and isinstance(value, _CONTAINERS)


def _is_counted(key: object, member: Any) -> bool:
    """Whether the key is a name that Keras made up for the layer, such as dense_3."""
    if not isinstance(key, str) or not isinstance(member, _TRACKABLE) or getattr(member, "name", None) != key:
        return False
    return re.sub(r"_\d+$|_", "", key) == type(member).__name__.lower()
