"""The rows on dump folders: listing one, summing up a timeline, and doing so from an archive."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from inputs import Inputs, Pair, origin
from programs import Programs
from table import Line, figure, met_if

STEP_NODES = 10_000
FEW_STEPS = 10
MANY_STEPS = 100
LISTED_FILES = 5000
FILES_PER_MODULE = 100


def step_name(module: int, step: int) -> str:
    return f"module_{module:04}.jit_f{module}.{step:04}.simplification.after_algsimp.before_dce.txt"


def timeline(inputs: Inputs, pair: Pair, steps: int) -> Path:
    """Each step makes the pair's edit or takes it back, so none can be skipped as a repeat."""
    folder = inputs.folder / f"{steps} steps"
    folder.mkdir()
    for step in range(steps):
        (folder / step_name(1, step)).hardlink_to(pair[step % 2])
    return folder


def listing(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    most = 0.5
    count = max(1, LISTED_FILES // inputs.shrink)
    small = inputs.generated(100, ".hlo").before
    cases: dict[str, Callable[[int], str]] = {
        "XLA's names": lambda index: step_name(*divmod(index, FILES_PER_MODULE)),
        "plain names, told by their first bytes": lambda index: f"graph{index}.txt",
    }
    for what, name_of in cases.items():
        folder = inputs.folder / what
        folder.mkdir()
        for index in range(count):
            shutil.copyfile(small, folder / name_of(index))
        # Asking for a module of one small step leaves little but the listing.
        shutil.copyfile(small, folder / "module_9999.jit_asked.before_optimizations.txt")
        run = programs.passes(folder, "--module", "jit_asked")
        yield Line(
            f"Listing a dump of {count:,} files, {what}",
            f"{figure(run.seconds)} s",
            f"{run.megabytes:,.0f}",
            target=f"< {most} s",
            result=met_if(run.seconds < most),
        )


def summing_up(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    most_growth = 1.5
    pair = inputs.hlo(STEP_NODES)
    what = f"{MANY_STEPS} steps of {origin(pair.before)} HLO"
    folder = timeline(inputs, pair, MANY_STEPS)
    many = programs.passes(folder)

    cores = len(os.sched_getaffinity(0))
    there, back = programs.diff(pair), programs.diff(Pair(pair.after, pair.before))
    pairwise = (MANY_STEPS - 1) * (there.seconds + back.seconds) / 2
    yield Line(
        f"`passes`, {what}",
        f"{figure(many.seconds)} s",
        f"{many.megabytes:,.0f}",
        f"`diff` of each pair {figure(pairwise)} s, {there.megabytes:,.0f} MB",
        f"{figure(many.seconds / pairwise)} ×",
        f"≤ 1/{cores} on {cores} cores",
        met_if(many.seconds <= pairwise / cores),
    )

    archive = inputs.folder / "steps.tar.gz"
    subprocess.run(["tar", "--hard-dereference", "-czf", archive, "-C", folder, "."], check=True)
    packed, unpacking = programs.passes(archive), programs.unpack(archive)
    yield Line(
        f"`passes`, {what} in a .tar.gz",
        f"{figure(packed.seconds)} s",
        f"{packed.megabytes:,.0f}",
        f"the folder {figure(many.seconds)} s, unpacking {figure(unpacking.seconds)} s",
        f"{figure(packed.seconds / (many.seconds + unpacking.seconds))} ×",
        "≤ the folder and one unpacking",
        met_if(packed.seconds <= many.seconds + unpacking.seconds),
    )

    few = programs.passes(timeline(inputs, pair, FEW_STEPS))
    yield Line(
        f"Memory of `passes`, {FEW_STEPS} / {what}",
        memory=f"{few.megabytes:,.0f} / {many.megabytes:,.0f}",
        ratio=f"{figure(many.megabytes / few.megabytes)} ×",
        target=f"≤ {most_growth} ×",
        result=met_if(many.megabytes <= most_growth * few.megabytes),
    )


def dump_lines(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    yield from listing(inputs, programs)
    yield from summing_up(inputs, programs)
