"""The rows on inputs of an unusual shape: how the time grows with them, and the memory that a large constant takes."""

from collections.abc import Callable, Iterator

import shapes
from inputs import Inputs, Pair
from large_constant import FLOAT_BYTES, graph_def_constant, hlo_constant, write_zeros
from measure import Run
from programs import Programs
from table import Line, figure, met_if

MOST_GROWTH = 12


def tenfold(
    inputs: Inputs, work: str, shape: shapes.Shape, size: int, command: Callable[[Pair], Run]
) -> tuple[Line, float]:
    """Runs the command at `size` and at ten times that. `work` has a place for both. Also returns the growth."""
    sizes = [max(2, size // inputs.shrink) * factor for factor in (1, 10)]
    small, large = (command(inputs.shaped(shape, each)) for each in sizes)
    line = Line(
        work.format(" / ".join(f"{each:,}" for each in sizes)) + f" (`{shape.__name__}`)",
        f"{figure(small.seconds)} / {figure(large.seconds)} s",
        f"{small.megabytes:,.0f} / {large.megabytes:,.0f}",
    )
    return line, large.seconds / small.seconds


def held_to_linear(line: Line, growth: float) -> Line:
    return line._replace(ratio=f"{figure(growth)} ×", target=f"≤ {MOST_GROWTH} ×", result=met_if(growth <= MOST_GROWTH))


def passlog(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    work = "`passes`, an MLIR log of {} functions"
    yield held_to_linear(*tenfold(inputs, work, shapes.passlog, 100, lambda pair: programs.passes(pair.before)))


def modulessame(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    work = "`passes A B`, {} modules of one name"
    yield held_to_linear(*tenfold(inputs, work, shapes.modulessame, 300, programs.compare_passes))


def calltree(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    work = "`export` to HTML, a call tree {} deep"
    yield held_to_linear(*tenfold(inputs, work, shapes.calltree, 2000, programs.report))


def layers(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    work = "`diff`, {} nodes in equal layers, a third changed"
    yield held_to_linear(*tenfold(inputs, work, shapes.layers, 100_000, programs.diff))


def third(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    parts = 5
    work = "`export` to HTML, {} nodes wired at random, a third changed"
    line, growth = tenfold(inputs, work, shapes.third, 10_000, programs.report)
    yield line._replace(
        ratio=f"1/{figure(growth)}", target=f"the first ≤ 1/{parts} of the second", result=met_if(growth >= parts)
    )


def constant(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    megabytes = 1100
    size = max(1, 500_000_000 // inputs.shrink // FLOAT_BYTES) * FLOAT_BYTES
    for what, shape in ("HLO protos", hlo_constant), ("GraphDefs", graph_def_constant):
        pair = inputs.shaped(shape, size)
        run = programs.diff(pair)
        for file in pair:
            file.unlink()
        yield Line(
            f"`diff`, two {what} with a constant of {figure(size / 1e6)} MB",
            f"{figure(run.seconds)} s",
            f"{run.megabytes:,.0f}",
            target=f"< {megabytes:,} MB",
            result=met_if(run.megabytes < megabytes),
        )


def oversize(inputs: Inputs, programs: Programs) -> Iterator[Line]:
    size = 3 * 10**9
    file = inputs.folder / "oversize.pb"
    write_zeros(file, size)
    run = programs.refusal(file)
    file.unlink()
    yield Line(
        f"`info` refuses an HLO proto of {size / 1e6:,.0f} MB",
        f"{figure(run.seconds)} s",
        f"{run.megabytes:,.0f}",
        target="unread, so in a tenth of that",
        result=met_if(run.megabytes < size / 1e7),
    )


SHAPE_ROWS = passlog, modulessame, calltree, layers, third, constant, oversize
