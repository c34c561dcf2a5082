"""The programs that `cost` was given, laid out as the dump folders that the program reads."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import _frameworks
from ._frameworks import Serialized
from ._inputs import File, Folder, Input, file_at, gather, name_of, run_on, take
from ._program import OpdiffError, parse_report

_PROFILE = "*.xplane.pb*"
# The name by which the program knows step statistics beside a graph.
_RUN_METADATA = "run_metadata.pb"
# What the program looks for beside a lone file.
_MEASUREMENTS = (
    _PROFILE,
    "plugins/profile",
    "*/plugins/profile",
    "*[rR]un*[mM]eta*",
    "*[sS]tep*[sS]tats*",
)


def profiles_of(profile: object, sides: int) -> list[Folder | None]:
    """Returns each side's profile, as files to lay beside its graph."""
    given = profile if isinstance(profile, (tuple, list)) else [profile] * sides
    if len(given) != sides:
        raise ValueError(f"profile must be one profile, or a list with one for each program, not {len(given)} of them")
    return [None if each is None else _profile_of(each) for each in given]


def gather_programs(
    values: Sequence[object], args: Sequence[object] | None, module: str | None, profiles: Sequence[Folder | None]
) -> tuple[list[Input], list[str]]:
    """Returns the inputs, and the flags that choose the program in them."""
    if module == "":
        raise ValueError("module cannot be an empty string")
    flags = [] if module is None else [f"--module={module}"]
    settled = [take(each) or _frameworks.settle(each) for each in _frameworks.traced(values, args)]
    inputs = [_plain_input(each) for each in settled]
    others = [each for each in inputs if each]
    if any(map(_frameworks.is_lowered, settled)) and any(_is_uncompiled(each, flags) for each in others):
        # Against a graph that XLA has not seen, all of its work would read as edits.
        inputs = list(gather(settled, None, {}))
    programs = [each or _dump_of(value) for each, value in zip(inputs, settled)]
    # An object is the program that is meant, whatever else a dump holds and whatever the other is called.
    names = [f"--module={each.label}" for each in programs if isinstance(each, Folder)]
    return list(map(_joined, programs, profiles)), flags or names[-1:]


def _plain_input(value: object) -> Input | None:
    """None for what JAX has compiled, or can compile."""
    if isinstance(value, File):
        return value if value.path.is_dir() else file_at(value.path, (*value.companions, *_MEASUREMENTS))
    if isinstance(value, Serialized):
        return value
    if _frameworks.is_lowered(value) or _frameworks.is_compiled(value):
        return None
    return _frameworks.serialize(value, as_hlo=False)


def _is_uncompiled(graph: Input, flags: Sequence[str]) -> bool:
    try:
        return parse_report(run_on([graph], ["cost", "--json", *flags]).text)["before"]["memory"] is None
    except OpdiffError:  # it may fit with the other side; if not, the comparison will say why
        return False


def _dump_of(stage: object) -> Input:
    from ._live import jax_dump

    compiled = jax_dump.compiled(stage)
    name, files = jax_dump.files_of(stage, compiled)
    return Folder(name, files) if files else _frameworks.serialize(compiled, as_hlo=True)


def _profile_of(value: object) -> Folder:
    taken = _frameworks.serialize(value, as_hlo=False) if _frameworks.is_message(value) else take(value)
    if isinstance(taken, Serialized):
        return Folder("", {"profile.xplane.pb" if taken.label == "XSpace" else _RUN_METADATA: taken.content})
    if not isinstance(taken, File):
        raise TypeError(f"profile must be a path or a RunMetadata, not an object of type {type(value).__name__}")
    path = taken.path
    if not path.exists():
        raise OpdiffError(f"{path}: there is no such profile")
    if not path.is_dir():
        return Folder("", {path.name if path.match(_PROFILE) else _RUN_METADATA: path}, sources=(taken,))
    files: dict[str, bytes | Path] = {}
    for found in sorted(path.rglob(_PROFILE)):
        # The hosts of one run lie in one folder, whose name is the date.
        is_in_run = found.parent.match("plugins/profile/*")
        name = f"plugins/profile/{found.parent.name}/{found.name}" if is_in_run else found.name
        files[f"{len(files)}/{name}" if name in files else name] = found
    if not files:
        raise OpdiffError(f"{path}: it holds no profile (*.xplane.pb); give the folder that the profiler wrote to")
    return Folder("", files, sources=tuple(file_at(each) for each in files.values() if isinstance(each, Path)))


def _joined(program: Input, profile: Folder | None) -> Input:
    """The profile takes the place of any that the program has."""
    if profile is None:
        return program
    folder = _as_folder(program)
    if folder.main in profile.files or Path(folder.main).match(_PROFILE):
        raise ValueError(f"{folder.main} is a profile itself, so give no other with profile=")
    if re.search(r"\.(tar(\.\w+)?|tgz|txz|zip)$", folder.main):
        raise ValueError(f"a profile cannot join the archive {folder.main}; unpack it, and give the folder")
    return replace(folder, files={**folder.files, **profile.files}, sources=folder.sources + profile.sources)


def _as_folder(program: Input) -> Folder:
    if isinstance(program, Folder):
        return program
    if isinstance(program, Serialized):
        return Folder("graph", {**program.beside, name_of(program): program.content}, main=name_of(program))
    if program.stamp is None:
        raise OpdiffError(f"{program.path}: there is no such file, or the folder is empty")
    top = program.path if program.path.is_dir() else program.path.parent
    measurements = [found for each in _MEASUREMENTS for found in glob.glob(os.path.join(glob.escape(str(top)), each))]
    files: dict[str, bytes | Path] = {}
    # Never a link to a folder: what is laid beside it would be written into the user's.
    for path in filter(Path.is_file, (Path(name) for name, _, _ in program.stamp)):
        if path == program.path or not (path.match(_PROFILE) or _is_measurement(path, measurements)):
            files[str(path.relative_to(top))] = path
    return Folder(top.name or "graph", files, "" if top == program.path else program.path.name, (program,))


def _is_measurement(path: Path, measurements: Sequence[str]) -> bool:
    """A dump's file is none, whatever its function is called."""
    return "module_" not in path.name and any(map(path.is_relative_to, measurements))
