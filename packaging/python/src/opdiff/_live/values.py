"""The values that a function captures, and which of them fit in a graph."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

# A protobuf holds 2 GiB, and the graph needs room too.
_MOST_BYTES = 1536 << 20


def summary(array: Any) -> str:
    """Stands for a NumPy array that cannot be written. It is equal for equal arrays only."""
    content = repr(array.tolist()).encode() if array.dtype.hasobject else array.tobytes()
    return f"{array.dtype}{list(array.shape)} with SHA-256 {hashlib.sha256(content).hexdigest()}"


def too_large(sides: Sequence[Sequence[Any]]) -> dict[int, str]:
    """Returns, by `id`, a summary for each array to leave out. Those on both sides go first, then the largest."""
    totals = [sum(map(_size, side)) for side in sides]
    if max(totals) <= _MOST_BYTES:
        return {}
    # Arrays are left out by content, so that two equal ones are never written in two ways.
    holders: dict[str, list[tuple[int, Any]]] = {}
    for side, arrays in enumerate(sides):
        for array in arrays:
            holders.setdefault(summary(array), []).append((side, array))
    left_out = {}
    for text in sorted(holders, key=lambda text: (-len(dict(holders[text])), -_size(holders[text][0][1]))):
        if max(totals) <= _MOST_BYTES:
            break
        for side, array in holders[text]:
            left_out[id(array)] = text
            totals[side] -= _size(array)
    return left_out


def _size(array: Any) -> int:
    return int(array.nbytes) + (sum(map(len, array.flat)) if array.dtype.hasobject else 0)
