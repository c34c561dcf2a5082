"""Runs a command, and takes its wall time and peak memory."""

import os
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

Command = Sequence[str | Path]
# A command is not run again once its runs have taken this long. A first run can pay much more for its memory than later
# ones, so there is more patience until there are enough for a median to pass over it.
ENOUGH_SECONDS = 3
RUNS_FOR_MEDIAN = 3
MOST_SECONDS = 40


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    # Holds its standard output until the next command runs.
    output: Path
    hit_cap: bool = False


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keeps the commands that are started inside to at most this many cores."""
    usable = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(usable)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, usable)


def run_once(command: Command, output: Path, status: int = 0, cap: float | None = None) -> Run:
    """Fails unless the command exits with `status`, or is stopped after `cap` seconds."""
    with output.open("wb") as out, tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
        timer = threading.Timer(cap or 0, os.kill, (process.pid, signal.SIGKILL))
        if cap is not None:
            timer.start()
        try:
            _, wait_status, usage = os.wait4(process.pid, 0)
        finally:
            timer.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        hit_cap = cap is not None and seconds >= cap and process.returncode == -signal.SIGKILL
        if process.returncode != status and not hit_cap:
            errors.seek(0)
            last_words = errors.read().strip().rpartition("\n")[2]
            raise CommandFailed(f"{Path(command[0]).name} ended with status {process.returncode}: {last_words}")
    return Run(seconds, usage.ru_maxrss * 1024 / 1e6, output, hit_cap)


def run_repeatedly(command: Command, output: Path, most_runs: int, status: int = 0) -> Run:
    """The median time and the highest peak."""
    runs: list[Run] = []
    while len(runs) < most_runs:
        runs.append(run_once(command, output, status))
        if sum(run.seconds for run in runs) > (MOST_SECONDS if len(runs) < RUNS_FOR_MEDIAN else ENOUGH_SECONDS):
            break
    seconds = statistics.median(run.seconds for run in runs)
    return replace(runs[-1], seconds=seconds, megabytes=max(run.megabytes for run in runs))
