"""The rows on the window: how quickly the search, the Source tab and the next pass answer, and a soak."""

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
SOAK_STEPS = 12


def figures_of(run: Run) -> list[float]:
    return [float(line) for line in run.output.read_text().split()]


def spread(times: list[float]) -> str:
    return f"median {figure(statistics.median(times))} ms, slowest of {len(times)} {figure(max(times))} ms"


def held_to(work: str, run: Run, most: int) -> Line:
    times = figures_of(run)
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
    first, *later = figures_of(run)
    yield Line(
        f"The Source tab, {padded.stat().st_size / 1e6:,.0f} MB of HLO",
        f"opens in {figure(first)} ms; a selection: {spread(later)}",
        f"{run.megabytes:,.0f}",
        target="none",
    )

    steps = inputs.hlo(STEP_NODES)
    run = programs.inside("next-pass", timeline(inputs, steps, PASS_STEPS), view="changes")
    yield held_to(f"The next pass in the window, {origin(steps.before)} HLO", run, 200)


def soak_rows(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    most_growth = 1.1
    steps = inputs.hlo(STEP_NODES)
    run = programs.inside("soak", timeline(inputs, steps, SOAK_STEPS), view="changes")
    megabytes = figures_of(run)
    early, late = max(megabytes[:4]), max(megabytes[-4:])
    yield Line(
        f"200 opens and pass steps in one window, {origin(steps.before)} HLO",
        f"{early:,.0f} MB resident in the first 40, {late:,.0f} MB in the last 40",
        f"{run.megabytes:,.0f}",
        ratio=f"{figure(late / early)} ×",
        target=f"≤ {most_growth} ×",
        result=met_if(late <= most_growth * early),
    )
