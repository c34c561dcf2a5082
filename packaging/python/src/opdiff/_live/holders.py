"""What holds a live object. Without an owner, only that tells two nameless variables of one model from those of two."""

from __future__ import annotations

import gc
import inspect
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

_PACKAGE = __name__.partition(".")[0]


class _Place(NamedTuple):
    holder: int
    kind: str
    key: object
    members: dict[object, int]
    """The `id` of all that the holder has, by key."""


def sibling_names(first: object, second: object, with_second: Set[int]) -> tuple[str, str] | None:
    """Says where each is, if one object, dict, list or calling scope holds both and the first has no namesake.

    So `p["online"]` and `p["target"]` are siblings. `old.w` and `new.w` are not, even after a loop that copied one to
    the other has left both in the caller's scope. Nor are `old.w` and `new.b`, if `new.w` is among `with_second`, the
    `id`s of the second's side.
    """
    firsts, seconds = list(_places_of(first)), list(_places_of(second))
    names = [place.key for place in firsts if isinstance(place.key, str)]
    if any(place.members.get(name) in with_second for place in seconds for name in names):
        return None
    for one in firsts:
        for other in seconds:
            if one.holder == other.holder:
                return _beside(one, other), _beside(other, one)
    return None


def _beside(place: _Place, other: _Place) -> str:
    own, others = (each.key if isinstance(each.key, str) else f"item {each.key!r}" for each in (place, other))
    return f"{own} (in one {place.kind} with {others})"


def _places_of(value: object) -> Iterator[_Place]:
    # The collector does not see the locals of a function that is running.
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__", "").partition(".")[0] != _PACKAGE:
            yield from _entries(frame, "scope", frame.f_locals.items(), value)
    for holder in gc.get_referrers(value):
        if isinstance(holder, (list, tuple)):
            yield from _entries(holder, type(holder).__name__, enumerate(holder), value)
        elif isinstance(members := holder if isinstance(holder, dict) else getattr(holder, "__dict__", None), dict):
            yield from _entries(holder, type(holder).__name__, members.items(), value)


def _entries(holder: object, kind: str, members: Iterable[tuple[object, object]], value: object) -> list[_Place]:
    ids = {key: id(member) for key, member in list(members)}
    return [_Place(id(holder), kind, key, ids) for key, member in ids.items() if member == id(value)]
