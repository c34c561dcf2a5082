"""Shows what changed between two TensorFlow, XLA, StableHLO, ONNX or TensorFlow Lite graphs, and what that costs.

    lowered = jax.jit(f).lower(x)
    result = opdiff.diff(lowered, lowered.compile())
    print(result)
    result.export("changes.svg")
    print(opdiff.cost(old_step, new_step, args=(params, batch)))

The work is done by the `opdiff` program; see `find_program`. Importing this package imports no framework.
"""

from ._cost import Cost, CostGrew, cost
from ._cost_records import (
    Buffer,
    CostSummary,
    Figure,
    Finding,
    Landing,
    Memory,
    Metric,
    MetricChange,
    Metrics,
    Peak,
    Quality,
    Spread,
    Time,
    Work,
)
from ._diff import Diff, GraphsDiffer, assert_same, diff
from ._drawing import Drawing, draw, show
from ._options import DiffOptions, GrowthLimits, PictureOptions
from ._program import OpdiffError, OpdiffWarning, ProgramNotFoundError, find_program
from ._records import (
    Change,
    Counts,
    External,
    GraphChange,
    Layer,
    Node,
    NodeDiff,
    Precision,
    Quantisation,
    Rewrite,
    TensorDiff,
    Total,
    Verdict,
    WeightLoss,
    Withheld,
)

__version__ = "0.1.0"

__all__ = [
    "Buffer",
    "Change",
    "Cost",
    "CostGrew",
    "CostSummary",
    "Counts",
    "Diff",
    "DiffOptions",
    "Drawing",
    "External",
    "Figure",
    "Finding",
    "GraphChange",
    "GraphsDiffer",
    "GrowthLimits",
    "Landing",
    "Layer",
    "Memory",
    "Metric",
    "MetricChange",
    "Metrics",
    "Node",
    "NodeDiff",
    "OpdiffError",
    "OpdiffWarning",
    "Peak",
    "PictureOptions",
    "Precision",
    "ProgramNotFoundError",
    "Quality",
    "Quantisation",
    "Rewrite",
    "Spread",
    "TensorDiff",
    "Time",
    "Total",
    "Verdict",
    "WeightLoss",
    "Withheld",
    "Work",
    "assert_same",
    "cost",
    "diff",
    "draw",
    "find_program",
    "show",
]
