"""The graphs that a call was given, as files for the program.

An object is serialised once and held in memory. It is a file only while the program runs, so a result owns nothing on
disk and can be kept, copied or pickled freely.
"""

from __future__ import annotations

import glob
import io
import json
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Union

from . import _frameworks, _program
from ._companions import companion_patterns
from ._frameworks import Serialized
from ._live import CAPTURED_VALUES, INTERFACE
from ._options import Flags, comparing, flatten
from ._program import OpdiffError, Output

_LONGEST_FILE_NAME = 255

_Stamp = tuple[tuple[str, int, int], ...]
"""The name, size and time of a file and its companions, or of each file in a folder."""


@dataclass(frozen=True)
class File:
    path: Path  # absolute, so it is no flag or command and survives a change of directory
    companions: tuple[str, ...]
    stamp: _Stamp | None
    label: str = ""


@dataclass(frozen=True)
class Folder:
    """Files that the program must find side by side."""

    label: str
    files: Mapping[str, bytes | Path]
    """By their paths in it: the content, or what to link to."""
    main: str = ""
    """The one that the program is given in place of the folder."""
    sources: tuple[File, ...] = ()
    """What the links lead into."""


Input = Union[File, Serialized, Folder]


def gather(values: Sequence[object], labels: Sequence[str] | None, flags: Flags) -> tuple[Input, ...]:
    """Takes one or two graphs. A lowered JAX function becomes HLO if the other graph is HLO, and else StableHLO."""
    inputs = _inputs_of(values, vjp_order=0)
    if _frameworks.are_new_exports(values) and _may_differ_only_in_gradient(values, inputs, flags):
        inputs = _inputs_of(values, vjp_order=1)
    if labels is None:
        return tuple(inputs)
    if isinstance(labels, str) or len(labels) != len(inputs):
        raise ValueError(f"labels must be a list with one name for each graph, not {labels!r}")
    return tuple(map(_labelled, inputs, labels))


def _may_differ_only_in_gradient(exports: Sequence[object], inputs: Sequence[Input], flags: Flags) -> bool:
    """Where the functions differ themselves, their gradients would only repeat that."""
    from ._live.jax_gradient import gradient_digest

    report = json.loads(run_on(inputs, ["diff", "--json", *flatten(comparing(flags_for(inputs, flags)))]).text)
    differ = report["verdict"] == "different" and report["computes"] == "unknown"
    regroups = "--ignore=rounding" in flags.get("ignore", ())
    return not differ and len({gradient_digest(each, regroups=regroups) for each in exports}) > 1


def _inputs_of(values: Sequence[object], vjp_order: int) -> Sequence[Input]:
    files = {side: file for side, value in enumerate(values) if (file := take(value))}
    objects = {side: _frameworks.settle(value) for side, value in enumerate(values) if side not in files}
    as_hlo = any(map(_frameworks.is_lowered, objects.values())) and (
        any(map(_frameworks.is_compiled, objects.values()))
        or any(map(_is_hlo, files.values()))
        or any(_is_hlo(_frameworks.serialize(each, False)) for each in objects.values() if _frameworks.is_message(each))
    )
    if not files:
        return _frameworks.serialize_together(list(objects.values()), as_hlo, vjp_order)
    order = max(map(_vjp_order, files.values())) if any(map(_frameworks.is_exported, objects.values())) else 0
    return [files.get(side) or _frameworks.serialize(objects[side], as_hlo, order) for side in range(len(values))]


def flags_for(inputs: Sequence[Input], flags: Flags) -> Flags:
    """Adds what the user's flags imply for the facts that live objects brought along."""
    frameworks = {each.completed for each in inputs if isinstance(each, Serialized)} - {""}
    if not frameworks or len(inputs) == 1 or flags.get("identity"):
        return flags
    ignored = flags.get("ignore", ())
    for what, pattern in (("interface", re.escape(INTERFACE) + ".*"), ("constants", re.escape(CAPTURED_VALUES))):
        if f"--ignore={what}" in ignored:
            ignored += (rf"--ignore=attr=(.*[ .])?{pattern}",)
    # Tracing numbers a function's nodes in the order of its statements, so their names are no evidence.
    match = flags.get("match") or (("--match=structure",) if "tensorflow" in frameworks else ())
    return {**flags, "ignore": ignored, "match": match}


def run_on(inputs: Sequence[Input], arguments: Sequence[str], is_gate: bool = False) -> Output:
    """Runs the program with these arguments, and then the inputs' files."""
    with tempfile.TemporaryDirectory(prefix="opdiff-") as scratch:
        return _program.run([*arguments, *write_files(inputs, Path(scratch))], Path(scratch), is_gate)


def write_files(inputs: Sequence[Input], scratch: Path) -> list[str]:
    """Returns a path for each input. The program captions a graph with its file's name, so labels become names."""
    names = [name_of(each) for each in inputs]
    paths = []
    for each, name, side in zip(inputs, names, ("before", "after")):
        beside = each.beside if isinstance(each, Serialized) else {}
        path = scratch / side / name if names.count(name) > 1 or beside else scratch / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(each, Serialized):
            for file_name, content in {**beside, name: each.content}.items():
                path.with_name(file_name).write_bytes(content)
        elif isinstance(each, Folder):
            _write_folder(each, path)
            path /= each.main
        elif each.label:
            path.symlink_to(_unchanged(each))
        else:
            path = _unchanged(each)
        paths.append(str(path))
    return paths


def _write_folder(folder: Folder, top: Path) -> None:
    for source in folder.sources:
        _unchanged(source)
    for name, content in folder.files.items():
        path = top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content)


def _unchanged(file: File) -> Path:
    if _stamp(file.path, file.companions) != file.stamp:
        raise OpdiffError(f"{file.path}: it has changed or gone since it was given to opdiff; give it again")
    return file.path


def name_of(graph: Input) -> str:
    return graph.path.name if isinstance(graph, File) and not graph.label else _file_name(graph.label)


def take(value: object) -> Input | None:
    """None unless it is a path or a file's content."""
    if isinstance(value, (File, Serialized)):
        return value
    if isinstance(value, (bytes, bytearray, memoryview)):
        return Serialized("bytes", bytes(value))
    if isinstance(value, io.BytesIO):
        return Serialized("bytes", value.getvalue())
    if isinstance(value, str) and "\n" in value:
        return Serialized("text", value.encode(errors="surrogateescape"))
    if not isinstance(value, (str, os.PathLike)):
        return None
    if value == "":
        raise ValueError("an empty string is neither a path nor a graph")
    path = Path(os.fsdecode(value)).absolute()
    file = file_at(path, companion_patterns(path))
    # A pipe can be read only once.
    return Serialized(path.name, path.read_bytes()) if file.stamp and path.is_fifo() else file


def file_at(path: Path, companions: tuple[str, ...] = ()) -> File:
    return File(path, companions, _stamp(path, companions))


def _stamp(path: Path, companions: Sequence[str]) -> _Stamp | None:
    """None if it is missing. The program will say what is wrong."""
    folder = glob.escape(str(path.parent))
    tops = [path, *(Path(found) for pattern in companions for found in glob.glob(os.path.join(folder, pattern)))]
    stamps = []
    for each in [*tops, *(Path(inner, name) for top in tops for inner, _, names in os.walk(top) for name in names)]:
        with suppress(OSError):
            status = each.stat()
            stamps.append((str(each), status.st_size, status.st_mtime_ns))
    return tuple(sorted(stamps)) or None


def _labelled(graph: Input, label: str) -> Input:
    """A file bears its label as a link, beside which is nothing. So one that may have companions keeps its name."""
    if isinstance(graph, File) and not graph.path.is_dir():
        is_alone = {name for name, _, _ in graph.stamp or ()} == {str(graph.path)}
        if not is_alone or re.match(r"saved_model\.|module\.mlir|(\d+\.)?module_\d", graph.path.name):
            return graph
    return replace(graph, label=label)


def _vjp_order(graph: Input) -> int:
    """How many VJPs the file of an export holds. Their graphs are named vjp/main, vjp 2/main and so on."""
    graphs = json.loads(run_on([graph], ["info", "--json"]).text)["graphs"]
    return sum(1 for each in graphs if re.fullmatch(r"vjp( \d+)?/main", each["name"]))


def _is_hlo(graph: Input) -> bool:
    return str(json.loads(run_on([graph], ["info", "--json"]).text)["format"]).startswith("hlo")


def _file_name(label: str) -> str:
    name = re.sub(r"[\0-\x1f]", " ", label).replace("/", "\N{DIVISION SLASH}")
    name = name.encode(errors="replace")[:_LONGEST_FILE_NAME].decode(errors="ignore")
    return name if name.strip(".") else "graph"
