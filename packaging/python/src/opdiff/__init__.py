"""Shows what changed between two TensorFlow, XLA or StableHLO graphs.

    lowered = jax.jit(f).lower(x)
    result = opdiff.diff(lowered, lowered.compile())
    print(result)
    result.export("changes.svg")

The work is done by the `opdiff` program; see `find_program`. Importing this package imports no framework.
"""

from ._diff import Diff, GraphsDiffer, assert_same, diff
from ._drawing import Drawing, draw, show
from ._options import DiffOptions, PictureOptions
from ._program import OpdiffError, OpdiffWarning, ProgramNotFoundError, find_program
from ._records import (
    Change,
    Counts,
    External,
    GraphChange,
    Node,
    NodeDiff,
    Rewrite,
    TensorDiff,
    Total,
    Verdict,
    Withheld,
)

__version__ = "0.1.0"

__all__ = [
    "Change",
    "Counts",
    "Diff",
    "DiffOptions",
    "Drawing",
    "External",
    "GraphChange",
    "GraphsDiffer",
    "Node",
    "NodeDiff",
    "OpdiffError",
    "OpdiffWarning",
    "PictureOptions",
    "ProgramNotFoundError",
    "Rewrite",
    "TensorDiff",
    "Total",
    "Verdict",
    "Withheld",
    "assert_same",
    "diff",
    "draw",
    "find_program",
    "show",
]
