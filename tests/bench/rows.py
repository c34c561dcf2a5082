"""What is measured, and the target that each figure is held to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dump_rows import dump_lines
from inputs import Inputs, Pair, origin
from measure import Run, on_cores
from onnx_model import external_weights
from programs import Programs
from shape_rows import MOST_GROWTH, SHAPE_ROWS
from table import Line, Result, figure, met_if
from window_rows import figures_of, soak_rows, window_rows

SAMPLES = Path(__file__).resolve().parents[2] / "resources" / "samples"
LARGE = 100_000


@dataclass(frozen=True)
class Bench:
    inputs: Inputs
    programs: Programs
    # In seconds. None stands for as long as proves the target.
    dot_cap: float | None


def measured(work: str, run: Run, target: str) -> Line:
    return Line(work, f"{figure(run.seconds)} s", f"{run.megabytes:,.0f}", target=target)


def without_peer(line: Line, peer: str) -> Line:
    return line._replace(peer=f"{peer} is not installed", result=Result.NOT_RUN)


class Timing(NamedTuple):
    """Our peers work on one core, so a ratio is given for that too."""

    run: Run
    on_one_core: Run

    def ratios(self, peer: Run) -> str:
        return " ×; on one core ".join(figure(run.seconds / peer.seconds) for run in self) + " ×"


def timing(command: Callable[[], Run]) -> Timing:
    run = command()
    with on_cores(1):
        return Timing(run, command())


def beside(line: Line, ours: Timing, name: str, peer: Run) -> Line:
    return line._replace(peer=f"{name} {figure(peer.seconds)} s, {peer.megabytes:,.0f} MB", ratio=ours.ratios(peer))


def against_xla(
    bench: Bench, work: str, ours: Timing, share: float, megabytes: float = math.inf, both: bool = True
) -> Line:
    """Holds a run to a share of the time that XLA takes to parse the large HLO pair, or its before side."""
    run = ours.run
    line = measured(work, run, f"≤ {share:g} × XLA" + (f", < {megabytes:,} MB" if megabytes < math.inf else ""))
    xla = bench.programs.xla_parse(bench.inputs.hlo(LARGE), both)
    if xla is None:
        return without_peer(line, "jaxlib")
    is_met = run.seconds <= share * xla.seconds and run.megabytes < megabytes
    return beside(line, ours, "XLA", xla)._replace(result=met_if(is_met))


def against_tensorflow(bench: Bench, work: str, ours: Timing, pair: Pair) -> Line:
    line, peer = measured(work, ours.run, "none"), bench.programs.tensorflow_import(pair)
    return beside(line, ours, "TensorFlow's import", peer) if peer else without_peer(line, "TensorFlow")


def info(bench: Bench) -> Iterator[Line]:
    file = bench.inputs.hlo(LARGE).before
    yield against_xla(bench, f"`info`, {origin(file)} HLO", timing(lambda: bench.programs.info(file)), 0.13, both=False)


def diff(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.hlo(LARGE)
    yield against_xla(bench, f"`diff`, {origin(pair.before)} HLO pair", timing(lambda: bench.programs.diff(pair)), 0.18)


def heavy_diff(bench: Bench) -> Iterator[Line]:
    work = "`diff`, a Pax training step before and after its compilation for a GPU (`gpu_pax`)"
    pair = bench.inputs.whole_compilation()
    if pair is None:
        yield Line(work, "it needs --corpus", result=Result.NOT_RUN)
        return
    ours = timing(lambda: bench.programs.diff(pair))
    # Not XLA: jaxlib 0.9 runs out of 24 GB when it loads these protos, which an older release wrote.
    before, after = map(bench.programs.info, pair)
    reading = replace(after, seconds=before.seconds + after.seconds)
    yield beside(measured(work, ours.run, "none"), ours, "`info` of each", reading)


def cost(bench: Bench) -> Iterator[Line]:
    most = 2
    pair = bench.inputs.hlo(LARGE)
    run, peer = bench.programs.cost(*pair), bench.programs.diff(pair)
    yield measured(f"`cost`, {origin(pair.before)} HLO pair", run, f"≤ {most} × `diff`")._replace(
        peer=f"`diff` {figure(peer.seconds)} s, {peer.megabytes:,.0f} MB",
        ratio=f"{figure(run.seconds / peer.seconds)} ×",
        result=met_if(run.seconds <= most * peer.seconds),
    )


def profile(bench: Bench) -> Iterator[Line]:
    megabytes = 300
    file = bench.inputs.profile(10**9)
    work = f"`cost`, a generated profile of {figure(file.stat().st_size / 1e6)} MB"
    ours, walk = timing(lambda: bench.programs.cost(file)), bench.programs.profile_walk(file)
    file.unlink()
    line = measured(work, ours.run, f"< ProfileData, < {megabytes} MB")
    if walk is None:
        yield without_peer(line, "jaxlib")
        return
    is_met = ours.run.seconds < walk.seconds and ours.run.megabytes < megabytes
    yield beside(line, ours, "ProfileData", walk)._replace(result=met_if(is_met))


def export_changes(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.hlo(LARGE)
    ours = timing(lambda: bench.programs.export(*pair, view="changes", suffix=".png"))
    yield against_xla(bench, f"`export` of the changes to PNG, {origin(pair.before)} HLO pair", ours, 0.3, 400)


def first_picture(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.hlo(LARGE)
    ours = timing(lambda: bench.programs.first_picture(pair))
    run = ours.run
    yield against_xla(bench, f"The window's first picture of the changes, {origin(pair.before)} HLO pair", ours, 1, 400)
    summary = bench.programs.first_summary(pair)
    yield Line(
        f"The window's summary, {origin(pair.before)} HLO pair",
        f"{figure(summary.seconds)} s",
        f"{summary.megabytes:,.0f}",
        f"that picture {figure(run.seconds)} s",
        f"{figure(summary.seconds / run.seconds)} ×",
        "≤ 1 × that picture",
        met_if(summary.seconds <= run.seconds),
    )


def export_all(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.hlo(LARGE)
    ours = timing(lambda: bench.programs.export(*pair, view="all"))
    yield against_xla(bench, f"`export --view all` to SVG, {origin(pair.before)} HLO pair", ours, 4, 1000)


def tensorflow(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.tensorflow(LARGE)
    subject = f"{origin(pair.before)} TensorFlow pair"
    ours = timing(lambda: bench.programs.export(*pair, view="all"))
    yield against_xla(bench, f"`export --view all` to SVG, {subject}, against the HLO pair's parsing", ours, 1.5, 1000)
    yield against_tensorflow(bench, f"`export --view all` to SVG, {subject}", ours, pair)
    yield against_tensorflow(bench, f"`diff`, {subject}", timing(lambda: bench.programs.diff(pair)), pair)


def onnx(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.onnx(20_000)
    ours, peer = timing(lambda: bench.programs.diff(pair)), bench.programs.onnx_walk(pair)
    subject = origin(pair.before) if pair.before.suffix == ".onnx" else "generated"
    line = measured(f"`diff`, {subject} ONNX pair", ours.run, "≤ 1 × `onnx.load` and a walk")
    if peer is None:
        yield without_peer(line, "onnx")
        return
    yield beside(line, ours, "`onnx.load` and a walk", peer)._replace(result=met_if(ours.run.seconds <= peer.seconds))


def onnx_weights(bench: Bench) -> Iterator[Line]:
    megabytes = 500
    pair = bench.inputs.shaped(external_weights, 2_400_000_000 // bench.inputs.shrink)
    data = [file.with_name(f"{file.name}.data") for file in pair]
    work = f"`diff`, two generated ONNX models with {figure(data[0].stat().st_size / 1e6)} MB of external data each"
    run = bench.programs.diff(pair)
    for file in *pair, *data:
        file.unlink()
    yield measured(work, run, f"< {megabytes} MB")._replace(result=met_if(run.megabytes < megabytes))


def plain_dot(bench: Bench) -> Iterator[Line]:
    wanted = 600
    file = bench.inputs.hlo(1000).before
    ours = timing(lambda: bench.programs.export(file, view="all"))
    line = measured(f"`export --view all` to SVG, {origin(file)} HLO", ours.run, f"≥ {wanted} × as fast")
    dot = bench.programs.plain_dot(file, bench.dot_cap or wanted * ours.run.seconds)
    if dot is None:
        yield without_peer(line, "dot")
        return
    speedup, on_one_core = (dot.seconds / run.seconds for run in ours)
    time = f"was stopped at a time limit of {figure(dot.seconds)} s" if dot.hit_cap else f"{figure(dot.seconds)} s"
    yield line._replace(
        peer=f"dot {time}, {dot.megabytes:,.0f} MB",
        ratio=f"{'at least ' if dot.hit_cap else ''}{figure(speedup)} × as fast; on one core {figure(on_one_core)} ×",
        result=Result.UNPROVEN if dot.hit_cap and speedup < wanted else met_if(speedup >= wanted),
    )


def scaling(bench: Bench) -> Iterator[Line]:
    pairs = [bench.inputs.generated(nodes, ".hlo") for nodes in (LARGE // 10, LARGE, LARGE * 10)]
    sizes = " / ".join(origin(pair.before).split()[-1] for pair in pairs)
    commands: dict[str, Callable[[Pair], Run]] = {
        "`info`": lambda pair: bench.programs.info(pair.before),
        "`diff`": bench.programs.diff,
        "`export` of the changes": lambda pair: bench.programs.export(*pair, view="changes"),
        "`export --view all`": lambda pair: bench.programs.export(*pair, view="all"),
    }
    for work, command in commands.items():
        runs = [command(pair) for pair in pairs]
        times = [large.seconds / small.seconds for small, large in pairwise(runs)]
        peaks = [large.megabytes / small.megabytes for small, large in pairwise(runs)]
        yield Line(
            f"{work}, generated {sizes} HLO",
            " / ".join(figure(run.seconds) for run in runs) + " s",
            " / ".join(f"{run.megabytes:,.0f}" for run in runs),
            ratio=f"time {' and '.join(map(figure, times))} ×, memory {' and '.join(map(figure, peaks))} ×",
            target=f"≤ {MOST_GROWTH} × a step",
            result=met_if(max(times + peaks) <= MOST_GROWTH),
        )


def frame_line(work: str, run: Run, times: list[float], slowest_at: str = "") -> Line:
    budget = 16
    percentile = sorted(times)[math.ceil(0.95 * len(times)) - 1]
    return Line(
        work,
        f"95th percentile {figure(percentile)} ms; slowest {figure(max(times))} ms{slowest_at}",
        f"{run.megabytes:,.0f}",
        ratio=f"{sum(ms < budget for ms in times) / len(times):.1%} of {len(times)} frames",
        target=f"95% under {budget} ms",
        result=met_if(percentile < budget),
    )


def frames(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.hlo(LARGE)
    subject = f"{origin(pair.before)} HLO pair"
    for view in "all", "map":
        run = bench.programs.inside("frames", *pair, view=view)
        timed = [(float(ms), float(zoom)) for zoom, ms in map(str.split, run.output.read_text().splitlines())]
        work = f"Panning and zooming `--view {view}`, {subject}"
        yield frame_line(work, run, [ms for ms, _ in timed], f", at zoom {max(timed)[1]:.2g}")
    run = bench.programs.inside("summary-frames", *pair, view="summary")
    yield frame_line(f"Resizing the window on the summary, {subject}", run, figures_of(run))


def crossings(bench: Bench) -> Iterator[Line]:
    most = 1.25
    for file in (bench.inputs.hlo(nodes).before for nodes in (1000, 3000)):
        line = Line(f"Edge crossings, {origin(file)} HLO", target=f"≤ {most} × dot")
        if bench.programs.dot_version is None:
            yield without_peer(line, "dot")
            continue
        ours, dots = map(int, bench.programs.inside("crossings", file).output.read_text().split())
        ratio = f"{figure(ours / dots)} ×" if dots else ""
        yield line._replace(opdiff=f"{ours:,}", peer=f"dot {dots:,}", ratio=ratio, result=met_if(ours <= most * dots))


def report_size(bench: Bench) -> Iterator[Line]:
    pair = bench.inputs.hlo(LARGE)
    ours = bench.programs.diff(pair).output.stat().st_size
    line = Line(f"Size of `diff`'s report, {origin(pair.before)} HLO pair", f"{ours:,} bytes", target="none")
    if (gnu := bench.programs.gnu_diff(pair)) is None:
        yield without_peer(line, "diff")
        return
    theirs = gnu.output.stat().st_size
    yield line._replace(peer=f"GNU diff {theirs:,} bytes", ratio=f"{figure(theirs / ours)} × as short")


def small_export(bench: Bench) -> Iterator[Line]:
    most = 0.15
    run = bench.programs.export(
        SAMPLES / "fusion.before.pbtxt", SAMPLES / "fusion.after.pbtxt", view="all", suffix=".png"
    )
    line = measured("`export` to PNG, the bundled `fusion` pair", run, f"≤ {most} s")
    yield line._replace(result=met_if(run.seconds <= most))


def reading_rate(bench: Bench, what: str, file: Path) -> Line:
    least = 40
    run, megabytes = bench.programs.info(file), file.stat().st_size / 1e6
    line = measured(f"`info`, {what}, {figure(megabytes)} MB", run, f"≥ {least} MB/s")
    rate = megabytes / run.seconds
    return line._replace(ratio=f"{figure(rate)} MB/s", result=met_if(rate >= least))


def mlir_text(bench: Bench) -> Iterator[Line]:
    text = bench.inputs.generated(LARGE, ".mlir").before
    yield reading_rate(bench, f"{origin(text)} StableHLO text", text)


def mlir_bytecode(bench: Bench) -> Iterator[Line]:
    text = bench.inputs.generated(LARGE, ".mlir").before
    if file := bench.programs.bytecode_of(text):
        yield reading_rate(bench, f"{origin(text)} StableHLO as bytecode written by jaxlib", file)
    elif file := bench.inputs.largest_corpus_bytecode():
        yield reading_rate(bench, f"the corpus's largest bytecode ({file.name})", file)
    else:
        yield without_peer(Line("`info`, StableHLO bytecode"), "jaxlib")


def dumps(bench: Bench) -> Iterator[Line]:
    return dump_lines(bench.inputs, bench.programs)


def window(bench: Bench) -> Iterator[Line]:
    return window_rows(bench.inputs, bench.programs)


def soak(bench: Bench) -> Iterator[Line]:
    return soak_rows(bench.inputs, bench.programs)


def of_shape(row: Callable[[Inputs, Programs], Iterator[Line]]) -> Callable[[Bench], Iterator[Line]]:
    return lambda bench: row(bench.inputs, bench.programs)


ROWS: dict[str, Callable[[Bench], Iterator[Line]]] = {
    row.__name__.replace("_", "-"): row
    for row in (
        info,
        diff,
        heavy_diff,
        cost,
        profile,
        export_changes,
        first_picture,
        export_all,
        tensorflow,
        onnx,
        onnx_weights,
        plain_dot,
        scaling,
        frames,
        crossings,
        report_size,
        small_export,
        mlir_text,
        mlir_bytecode,
        dumps,
        window,
        soak,
    )
} | {row.__name__: of_shape(row) for row in SHAPE_ROWS}
