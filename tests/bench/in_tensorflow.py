"""The part of the benchmark that runs in a Python with TensorFlow.

in_tensorflow.py version
in_tensorflow.py import FILE...     prints the seconds that TensorFlow takes to parse and import all the GraphDefs
"""

import sys
import time
from importlib import import_module
from pathlib import Path


def import_seconds(data: bytes) -> float:
    tf = import_module("tensorflow")
    with tf.Graph().as_default():
        start = time.perf_counter()
        tf.graph_util.import_graph_def(tf.compat.v1.GraphDef.FromString(data), name="")
        return time.perf_counter() - start


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["version"]:
            print(import_module("tensorflow").__version__)
        case ["import", *files]:
            print(sum(import_seconds(Path(file).read_bytes()) for file in files))
        case _:
            sys.exit(__doc__)
