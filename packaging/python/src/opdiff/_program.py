"""Finds and runs the `opdiff` program, and turns what it says into exceptions and warnings."""

from __future__ import annotations

import inspect
import json
import os
import shutil
import subprocess
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_VARIABLE = "OPDIFF_PROGRAM"
_SCHEMA = 1
_PREFIX = "opdiff: "
_HOW_TO_GET = (
    "In a clone of opdiff, packaging/wheel.sh builds a wheel that holds it, packaging/install.sh installs it, and "
    "packaging/deb.sh builds the Debian packages opdiff-cli (text only) and opdiff (also the window and pictures). "
    f"Put it on PATH, or set {_VARIABLE} to its path."
)


class OpdiffError(RuntimeError):
    """The program could not do what was asked. The message says where and why."""


class ProgramNotFoundError(OpdiffError):
    """The `opdiff` program is not installed. The message says how to get it."""


class OpdiffWarning(UserWarning):
    """There is a result, but it may not be what it seems: a file is damaged, say, or an optimiser could not act."""


@dataclass(frozen=True)
class Output:
    text: str
    notes: tuple[str, ...]
    status: int


def _own_program() -> Path:
    """Where the program that came with this package is, if one did."""
    package = Path(__file__).resolve().parent
    if package.match("packaging/python/src/opdiff"):
        return package.parents[3] / "build" / "opdiff"
    # pip puts a wheel's data under the environment's prefix, and with --target beside the package.
    prefix = package.parents[3] if package.match("lib*/*/*-packages/opdiff") else package.parent
    return prefix / "libexec" / "opdiff-wheel" / "opdiff"


def find_program() -> Path:
    """Returns the `opdiff` program: $OPDIFF_PROGRAM, else that of this package's wheel or checkout, else PATH's.

    Raises ProgramNotFoundError if there is none.
    """
    if chosen := os.environ.get(_VARIABLE):
        found = shutil.which(os.path.expanduser(chosen))
        problem = f"{_VARIABLE} is {chosen!r}, which is not a program."
    else:
        found = shutil.which(str(_own_program())) or shutil.which("opdiff")
        problem = "This package needs the opdiff program, which is not on PATH."
    if not found:
        raise ProgramNotFoundError(f"{problem} {_HOW_TO_GET}")
    return Path(found).absolute()


def run(arguments: Sequence[str], scratch: Path, is_gate: bool = False) -> Output:
    """Runs the program to its end. `scratch` is a temporary folder, whose name is kept out of messages.

    A gate's trouble is no error if there is a report.
    """
    program = find_program()
    try:
        done = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise OpdiffError(f"cannot start {program}: {error.strerror}") from error
    text, errors = (
        said.decode(errors="replace").replace(f"{scratch}{os.sep}", "") for said in (done.stdout, done.stderr)
    )
    lines = errors.splitlines()
    # Status 1 means "different", and 2 may mean "inconclusive". Then there is a report.
    is_inconclusive = done.returncode == 2 and "inconclusive" in text.partition("\n")[0].lower()
    if done.returncode == 0 or (done.returncode in ((1, 2) if is_gate else (1,)) and text) or is_inconclusive:
        # Lines without the prefix are the chatter of Qt and fontconfig.
        notes = (line.removeprefix(_PREFIX).removeprefix("warning: ") for line in lines if line.startswith(_PREFIX))
        if is_inconclusive:  # the report says the same
            notes = (note for note in notes if not note.startswith(("inconclusive: ", "withheld: ")))
        return Output(text, tuple(dict.fromkeys(notes)), done.returncode)
    lines = [line.removeprefix(_PREFIX) for line in lines]
    if done.returncode != 2 or not lines:
        how = f"was ended by signal {-done.returncode}" if done.returncode < 0 else f"gave status {done.returncode}"
        lines.insert(0, f"{program} {how}")
    raise OpdiffError("\n".join(lines))


def parse_report(report: str) -> Any:
    """Raises OpdiffError unless it is JSON in the form that this package knows."""
    try:
        data = json.loads(report)
    except ValueError:
        data = None
    if not isinstance(data, dict) or data.get("schema") != _SCHEMA:
        raise OpdiffError(f"{find_program()} does not fit this package; install both from one version of opdiff")
    return data


def start(arguments: Sequence[str], scratch: Path) -> None:
    """Starts the program and returns. It may outlive Python, so a shell removes `scratch` after it."""
    script = '{ "$@"; rm -rf -- "$0"; } &'
    subprocess.run(
        ["/bin/sh", "-c", script, scratch, find_program(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        check=True,
    )


def warn(message: str) -> None:
    """Issues an OpdiffWarning at the user's line, however deep in this distribution the call is."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") in ("opdiff", "opdiff._live", "tf_op_graph_vis"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, OpdiffWarning, stacklevel=level)
