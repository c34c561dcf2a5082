"""What holds a live object. Only that tells two nameless variables of one model from those of two models."""

from __future__ import annotations

import gc
import inspect
from collections.abc import Iterator, Mapping

_PACKAGE = __name__.partition(".")[0]


def are_siblings(first: object, second: object) -> bool:
    """Whether one object, dict, list or calling scope holds both, and no name is common to the two.

    So `p["online"]` and `p["target"]` are siblings. `old.w` and `new.w` are not, even after a loop that copied one to
    the other has left both in the caller's scope.
    """
    found = list(_holders_of(first)), list(_holders_of(second))
    holders = [{holder for holder, _ in side} for side in found]
    names = [{key for _, key in side if isinstance(key, str)} for side in found]
    return not holders[0].isdisjoint(holders[1]) and names[0].isdisjoint(names[1])


def _holders_of(value: object) -> Iterator[tuple[int, object]]:
    """The id of each holder, and the key under which it has `value`."""
    for holder in gc.get_referrers(value):
        if isinstance(holder, (list, tuple)):
            yield id(holder), None
        elif isinstance(members := holder if isinstance(holder, dict) else getattr(holder, "__dict__", None), dict):
            yield from _entries(holder, members, value)
    # The collector does not see the locals of a function that is running.
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__", "").partition(".")[0] != _PACKAGE:
            yield from _entries(frame, frame.f_locals, value)


def _entries(holder: object, members: Mapping[str, object], value: object) -> Iterator[tuple[int, object]]:
    return ((id(holder), key) for key, member in list(members.items()) if member is value)
