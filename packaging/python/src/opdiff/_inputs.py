"""The graphs that a call was given, as files for the program.

An object is serialised once and held in memory. It is a file only while the program runs, so a result owns nothing on
disk and can be kept, copied or pickled freely.
"""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Union

from . import _frameworks, _program
from ._frameworks import Serialized
from ._program import OpdiffError, Output

_LONGEST_FILE_NAME = 255


@dataclass(frozen=True)
class File:
    path: Path  # absolute, so it is no flag or command and survives a change of directory
    stamp: tuple[int, int] | None
    label: str = ""


Input = Union[File, Serialized]


def gather(values: Sequence[object], labels: Sequence[str] | None) -> tuple[Input, ...]:
    """Takes one or two graphs. A lowered JAX function becomes HLO if the other graph is HLO, and else StableHLO."""
    fixed = {side: _take(value) for side, value in enumerate(values) if not _frameworks.is_lowered(value)}
    as_hlo = len(fixed) < len(values) and any(
        _frameworks.is_compiled(values[side]) or _is_hlo(other) for side, other in fixed.items()
    )
    inputs = [fixed.get(side) or _frameworks.serialize(value, as_hlo) for side, value in enumerate(values)]
    if labels is None:
        return tuple(inputs)
    if isinstance(labels, str) or len(labels) != len(inputs):
        raise ValueError(f"labels must be a list with one name for each graph, not {labels!r}")
    return tuple(replace(each, label=label) for each, label in zip(inputs, labels))


def run_on(inputs: Sequence[Input], arguments: Sequence[str]) -> Output:
    """Runs the program with these arguments, and then the inputs' files."""
    with tempfile.TemporaryDirectory(prefix="opdiff-") as scratch:
        return _program.run([*arguments, *write_files(inputs, Path(scratch))], Path(scratch))


def write_files(inputs: Sequence[Input], scratch: Path) -> list[str]:
    """Returns a path for each input. The program captions a graph with its file's name, so labels become names."""
    names = [name_of(each) for each in inputs]
    paths = []
    for each, name, side in zip(inputs, names, ("before", "after")):
        path = scratch / side / name if names.count(name) > 1 else scratch / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(each, Serialized):
            path.write_bytes(each.content)
        elif _stamp(each.path) != each.stamp:
            raise OpdiffError(f"{each.path}: it has changed or gone since it was given to opdiff; give it again")
        elif each.label and each.stamp:
            path.symlink_to(each.path)
        else:
            path = each.path
        paths.append(str(path))
    return paths


def name_of(graph: Input) -> str:
    return graph.path.name if isinstance(graph, File) and not graph.label else _file_name(graph.label)


def _take(value: object) -> Input:
    if isinstance(value, (bytes, bytearray, memoryview)):
        return Serialized("bytes", bytes(value))
    if isinstance(value, str) and "\n" in value:
        return Serialized("text", value.encode(errors="surrogateescape"))
    if not isinstance(value, (str, os.PathLike)):
        return _frameworks.serialize(value)
    if value == "":
        raise ValueError("an empty string is neither a path nor a graph")
    path = Path(os.fsdecode(value)).absolute()
    stamp = _stamp(path)
    # A pipe can be read only once.
    return Serialized(path.name, path.read_bytes()) if stamp and path.is_fifo() else File(path, stamp)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # the program will say what is wrong
    return status.st_size, status.st_mtime_ns


def _is_hlo(graph: Input) -> bool:
    return str(json.loads(run_on([graph], ["info", "--json"]).text)["format"]).startswith("hlo")


def _file_name(label: str) -> str:
    name = re.sub(r"[\0-\x1f]", " ", label).replace("/", "\N{DIVISION SLASH}")
    name = name.encode(errors="replace")[:_LONGEST_FILE_NAME].decode(errors="ignore")
    return name if name.strip(".") else "graph"
