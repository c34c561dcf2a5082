"""The part of the benchmark that runs in a Python with the onnx package.

in_onnx.py version
in_onnx.py walk RUNS FILE...    prints the median seconds that it takes to load all the models and visit their nodes
"""

import statistics
import sys
import time
from importlib import import_module


def walk_seconds(files: list[str]) -> float:
    onnx = import_module("onnx")
    start = time.perf_counter()
    nodes = [[(n.op_type, list(n.input), list(n.output)) for n in onnx.load(file).graph.node] for file in files]
    seconds = time.perf_counter() - start
    del nodes
    return seconds


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["version"]:
            print(import_module("onnx").__version__)
        case ["walk", runs, *files]:
            print(statistics.median(walk_seconds(files) for _ in range(int(runs))))
        case _:
            sys.exit(__doc__)
