"""Keyword arguments, and the program's flags that they stand for. The program checks their values."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict


class DiffOptions(TypedDict, total=False):
    """How to compare. Each is the flag of `opdiff diff` with the same name."""

    ignore: str | Iterable[str]
    keep: str | Iterable[str]
    strict: bool
    match: Literal["auto", "names", "structure"]
    identity: bool
    require_constants: bool
    """False lets a comparison pass although an input withholds something. The default is True."""
    pair: Mapping[str, str]
    unpair: Mapping[str, str]
    before_module: str
    after_module: str


class PictureOptions(TypedDict, total=False):
    """What to draw. Each is the flag of `opdiff export` with the same name."""

    graph: str
    view: Literal["auto", "all", "changes", "map", "summary"]
    focus: str
    radius: int
    reach: Literal["both", "inputs", "users"]
    path_to: str
    select: str
    hide: str | Iterable[str]
    layout: Literal["auto", "side", "stacked", "overlay"]
    tint: Literal["memory", "flops", "collectives", "time", "bytes_accessed", "transcendentals", "results"]
    palette: Literal["classic", "git", "colorblind"]
    color_by: Literal["kind", "device", "none"]
    edge_shapes: bool
    no_control_edges: bool
    no_ports: bool


class AllOptions(DiffOptions, PictureOptions, total=False):
    pass


class GrowthLimits(TypedDict, total=False):
    """How much each metric may grow, as in "10%". Each is a `--max-growth` of `opdiff cost`."""

    memory: str
    flops: str
    collectives: str
    time: str
    bytes_accessed: str
    transcendentals: str


_ON_BY_DEFAULT = ("require_constants",)

Flags = dict[str, tuple[str, ...]]
"""The program's arguments for each keyword, so that a later value can replace an earlier one."""


def to_flags(options: Mapping[str, object], kind: type) -> Flags:
    """Translates keywords, which must be those of the TypedDict `kind`. None stands for the default."""
    check_names(options, kind)
    return {name: _arguments(name, value) for name, value in options.items()}


def check_names(options: Mapping[str, object], kind: type) -> None:
    known = list(kind.__annotations__)
    for name in options:
        if name not in known:
            guess = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"{name!r} is not an option here.{guess} The options are {', '.join(known)}.")


def comparing(flags: Flags) -> Flags:
    """Those that `opdiff diff` takes."""
    return {name: flag for name, flag in flags.items() if name not in PictureOptions.__annotations__}


def flatten(flags: Flags) -> list[str]:
    return [argument for arguments in flags.values() for argument in arguments]


def _arguments(name: str, value: object) -> tuple[str, ...]:
    flag = "--" + name.replace("_", "-")
    if name in _ON_BY_DEFAULT:
        return () if value is None or value else ("--no-" + flag.removeprefix("--"),)
    if value is None or isinstance(value, bool):
        return (flag,) if value else ()
    if isinstance(value, Mapping):
        values = [f"{old}={new}" for old, new in value.items()]
    elif isinstance(value, Iterable) and not isinstance(value, str):
        values = [str(item) for item in value]
    else:
        values = [str(value)]
    # After a bare `--flag=`, the program would take the next argument for the value.
    if "" in values:
        raise ValueError(f"{name} cannot be an empty string")
    return tuple(f"{flag}={item}" for item in values)
