"""Pictures of one graph or two: in a file, in the window or in a notebook."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _notebook, _program
from ._inputs import Input, flags_for, gather, name_of, run_on, write_files
from ._options import AllOptions, Flags, PictureOptions, comparing, flatten, to_flags
from ._program import OpdiffError, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


class Drawing:
    """One graph or two, ready to be drawn; `opdiff.draw` makes one. It shows as a picture in a notebook."""

    warnings: tuple[str, ...]
    """What the program has warned of so far. Each was also issued once, as an OpdiffWarning."""

    def __init__(self, inputs: Sequence[Input], flags: Flags) -> None:
        self._inputs = inputs
        self._flags = flags_for(inputs, flags)
        self.warnings = ()

    def export(
        self, path: str | os.PathLike[str], *, scale: float = 1, title: str = "", **options: Unpack[PictureOptions]
    ) -> Path:
        """Writes a picture, in the format that the suffix names (.png, .svg, .pdf and more), and returns its path."""
        flags = {**self._flags_with(options), "title": (f"--title={title}",) if title else ()}
        self._run(["export", f"--output={Path(path).absolute()}", f"--scale={scale}", *flatten(flags)])
        return Path(path)

    def show(self, *, inline: bool | None = None, wait: bool = True, **options: Unpack[PictureOptions]) -> None:
        """Shows the picture below the cell in a notebook, and elsewhere opens the window.

        `inline=False` opens the window from a notebook too. With `wait=False` the call returns at once, the window
        may outlive Python, and its errors go to standard error. Raises OpdiffError if there is no display.
        """
        flags = self._flags_with(options)
        if not (_notebook.is_active() if inline is None else inline):
            self._open_window(flags, wait)
            return
        if not _notebook.is_active():
            raise OpdiffError("inline=True needs a notebook; elsewhere, write a picture with .export('picture.png')")
        bundle: dict[str, object] = {"text/plain": self._as_text()}
        metadata = {}
        if picture := self._png(flags):
            bundle["image/png"], metadata["image/png"] = picture
        sys.modules["IPython"].display.display(bundle, metadata=metadata, raw=True)

    # A subclass must not override this: IPython would prefer the override to `_repr_pretty_`.
    def __repr__(self) -> str:
        return f"<opdiff.{type(self).__name__} {self._headline()}>"

    # IPython's hooks. Unlike `_repr_mimebundle_`, `_repr_png_` is not called in a terminal.
    def _repr_png_(self) -> _notebook.Png | None:
        return self._png(self._flags)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._as_text())

    def _headline(self) -> str:
        return "of " + " and ".join(map(name_of, self._inputs))

    def _as_text(self) -> str:
        if len(self._inputs) == 1:
            return self._run(["info"]).rstrip("\n")
        return self._run(["diff", *flatten(comparing(self._flags))]).rstrip("\n")

    def _png(self, flags: Flags) -> _notebook.Png | None:
        try:
            return _notebook.fitting_png(self._run, flags, is_diff=len(self._inputs) == 2)
        except OpdiffError as error:
            warn(f"showing text in place of a picture: {error}")
            return None

    def _flags_with(self, options: PictureOptions) -> Flags:
        return {**self._flags, **to_flags(options, PictureOptions)}

    def _run(self, arguments: Sequence[str]) -> str:
        output = run_on(self._inputs, arguments)
        for note in output.notes:
            advice = note.replace("opdiff diff lists them all", "identity=False shows them all")
            if advice not in self.warnings:
                self.warnings += (advice,)
                warn(advice)
        return output.text

    def _open_window(self, flags: Flags, wait: bool) -> None:
        if not any(map(os.environ.get, _DISPLAY_VARIABLES)):
            raise OpdiffError(
                "The window needs a display. Without one, print(opdiff.diff(a, b)), "
                "or write a picture with opdiff.draw(a, b).export('picture.png')."
            )
        if wait:
            self._run(flatten(flags))
            return
        scratch = Path(tempfile.mkdtemp(prefix="opdiff-"))
        try:
            _program.start([*flatten(flags), *write_files(self._inputs, scratch)], scratch)
        except BaseException:
            shutil.rmtree(scratch)
            raise


def draw(
    before: object, after: object = None, *, labels: Sequence[str] | None = None, **options: Unpack[AllOptions]
) -> Drawing:
    """Returns a picture of one graph, or of what changed between two, to export or to show.

    Graphs and labels are as for `diff`, and the options are those of DiffOptions and PictureOptions:

        opdiff.draw("model.hlo", focus="dot.7", radius=3).export("part.svg")
    """
    flags = to_flags(options, AllOptions)
    return Drawing(gather([before] if after is None else [before, after], labels, flags), flags)


def show(
    before: object,
    after: object = None,
    *,
    labels: Sequence[str] | None = None,
    inline: bool | None = None,
    wait: bool = True,
    **options: Unpack[AllOptions],
) -> None:
    """Opens the window on one graph or two and waits until it is closed. In a notebook, shows the picture there.

    It is `draw(...).show(...)`, and those explain the arguments.
    """
    draw(before, after, labels=labels, **options).show(inline=inline, wait=wait)
