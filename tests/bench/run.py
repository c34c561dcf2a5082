#!/usr/bin/env python3
"""Runs opdiff and its peers on the same inputs, and prints a Markdown table. docs/performance.md has the method.

Exits with 1 if a program failed. A missed target is a result, not a failure.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from inputs import Inputs
from measure import CommandFailed, on_cores
from programs import Programs
from rows import ROWS, Bench
from table import HEADER, Line, Result, markdown_row

ROOT = Path(__file__).resolve().parents[2]
# What the targets were set for.
CORES = 2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="a build with the GUI and the tests")
    add("--corpus", type=Path, metavar="DIR", help="real graphs to use in place of generated ones")
    add(
        "--python",
        type=Path,
        default=Path(sys.executable),
        help="a Python with jaxlib, TensorFlow and onnx (default: this one)",
    )
    add("--only", action="extend", nargs="+", choices=ROWS, metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    add("--runs", type=int, default=5, metavar="N", help="the most runs of one command (default: 5)")
    add("--dot-cap", type=float, metavar="SECONDS", help="when to stop plain dot (default: once the target is proved)")
    add("--shrink", type=int, default=1, metavar="N", help="make generated graphs N times smaller")
    args = parser.parse_args()
    if args.runs < 1 or args.shrink < 1 or (args.dot_cap is not None and args.dot_cap <= 0):
        parser.error("--runs, --shrink and --dot-cap must be positive")
    if args.corpus and not args.corpus.is_dir():
        parser.error(f"{args.corpus} is not a folder")
    for program in args.build / "opdiff", args.build / "opdiff-bench":
        if not program.exists():
            parser.error(f"{program} is missing; build with -DOPDIFF_GUI=ON -DOPDIFF_TESTS=ON")
    return args


def print_row(name: str, bench: Bench) -> bool:
    """Returns whether its programs ran."""
    try:
        for line in ROWS[name](bench):
            print(markdown_row(line), flush=True)
    except CommandFailed as failure:
        print(markdown_row(Line(name, str(failure), result=Result.FAILED)), flush=True)
        return False
    return True


def main() -> int:
    args = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="opdiff-bench-") as scratch, on_cores(CORES):
        programs = Programs(args.build.resolve(), args.python, Path(scratch), args.runs)
        bench = Bench(Inputs(Path(scratch), args.corpus, args.shrink), programs, args.dot_cap)
        print(HEADER, flush=True)
        ran = [print_row(name, bench) for name in args.only or ROWS]
    jaxlib = programs.jaxlib_version and f"jaxlib {programs.jaxlib_version}"
    tensorflow = programs.tensorflow_version and f"TensorFlow {programs.tensorflow_version}"
    onnx = programs.onnx_version and f"onnx {programs.onnx_version}"
    peers = filter(None, [jaxlib, tensorflow, onnx, programs.dot_version, programs.diff_version])
    print(f"\nPeers: {'; '.join(peers) or 'none'}.")
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
