"""The rows on how quickly the window answers: the search, the Source tab and the next pass."""

import statistics
from collections.abc import Iterator

from dump_rows import STEP_NODES, timeline
from inputs import Inputs, origin
from measure import Run
from programs import Programs
from table import Line, figure, met_if

LARGE = 100_000
LARGE_TEXT_BYTES = 100_000_000
PASS_STEPS = 22


def times_of(run: Run) -> list[float]:
    return [float(line) for line in run.output.read_text().split()]


def spread(times: list[float]) -> str:
    return f"median {figure(statistics.median(times))} ms, slowest of {len(times)} {figure(max(times))} ms"


def held_to(work: str, run: Run, most: int) -> Line:
    times = times_of(run)
    return Line(work, spread(times), f"{run.megabytes:,.0f}", target=f"< {most} ms", result=met_if(max(times) < most))


def window_rows(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    pair = inputs.hlo(LARGE)
    yield held_to(f"A keystroke in the search, {origin(pair.before)} HLO pair", programs.inside("search", *pair), 50)

    # Dumps grow this large by their metadata and constants, for which a comment on each line stands.
    lines = pair.before.read_text().splitlines()
    comment = "x" * (LARGE_TEXT_BYTES // inputs.shrink // len(lines))
    padded = inputs.folder / "padded.hlo"
    # Line by line, since a child's peak memory starts from this process's.
    with padded.open("w") as out:
        out.writelines(f"{line} /*{comment}*/\n" for line in lines)
    run = programs.inside("source", padded)
    first, *later = times_of(run)
    yield Line(
        f"The Source tab, {padded.stat().st_size / 1e6:,.0f} MB of HLO",
        f"opens in {figure(first)} ms; a selection: {spread(later)}",
        f"{run.megabytes:,.0f}",
        target="none",
    )

    steps = inputs.hlo(STEP_NODES)
    run = programs.inside("next-pass", timeline(inputs, steps, PASS_STEPS), view="auto")
    yield held_to(f"The next pass in the window, {origin(steps.before)} HLO", run, 200)
