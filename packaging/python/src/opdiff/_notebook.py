"""A picture that suits a notebook's cell.

It is a PNG because that looks the same in every front end and on GitHub, whatever fonts they have.
"""

from __future__ import annotations

import json
import struct
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ._options import Flags, flatten
from ._program import OpdiffError

Png = tuple[bytes, dict[str, int]]
"""The image, and IPython's metadata for it."""

# In points. A notebook shrinks a picture to its cell's width, and past the first limit the text is unreadable.
_COMFORTABLE = (2400, 4000)
# Past this it would bloat the notebook's file, and browsers fail to decode it.
_LARGEST = (8000, 16000)


def is_active() -> bool:
    """Whether this runs in an IPython that can show pictures, which the one in a terminal cannot."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell is not None and "image/png" in shell.display_formatter.active_types


def fitting_png(run: Callable[[Sequence[str]], str], flags: Flags, is_diff: bool) -> Png:
    """Draws with `run`, which is given the program's arguments. A large picture is folded, unless a view was chosen."""
    with tempfile.TemporaryDirectory(prefix="opdiff-") as folder:

        def export(name: str, chosen: Flags, scale: int = 1) -> bytes:
            path = Path(folder, name)
            run(["export", f"--output={path}", f"--scale={scale}", *flatten(chosen)])
            return path.read_bytes()

        def measure(chosen: Flags) -> tuple[float, float]:
            panes = json.loads(export("plan.json", chosen))["panes"]
            return sum(pane["width"] for pane in panes), max(pane["height"] for pane in panes)

        size = measure(flags)
        # Folding keeps a diff's changes in sight, but leaves nothing of a lone graph.
        if not _fits(size, _COMFORTABLE if is_diff else _LARGEST) and not flags.get("view") and not flags.get("focus"):
            flags = {**flags, "view": ("--view=changes",)}
            size = measure(flags)
        if not _fits(size, _LARGEST):
            raise OpdiffError(
                f"at {size[0]:,.0f} × {size[1]:,.0f} points it is too large for a notebook; "
                "use .show(focus=NODE) for a part, .show(inline=False) for the window, or .export(PATH)"
            )
        scale = 2 if _fits(size, _COMFORTABLE) else 1  # sharp on a dense screen
        png = export("picture.png", flags, scale)
    (width,) = struct.unpack_from(">I", png, 16)
    # An unconfined picture scrolls, where another would shrink.
    return png, {"width": width // scale, "unconfined": size[0] > _COMFORTABLE[0]}


def _fits(size: tuple[float, float], limit: tuple[int, int]) -> bool:
    return size[0] <= limit[0] and size[1] <= limit[1]
