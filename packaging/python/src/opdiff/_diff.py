"""Comparing two graphs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _records
from ._cost_records import CostSummary, parse_summary
from ._drawing import Drawing
from ._inputs import Input, gather
from ._options import DiffOptions, Flags, flatten, to_flags
from ._program import parse_report
from ._records import (
    Computes,
    Counts,
    External,
    GraphChange,
    NodeDiff,
    Quantisation,
    Rewrite,
    TensorDiff,
    Total,
    Verdict,
    Withheld,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_LINES_IN_A_FAILURE = 60


class Diff(Drawing):
    """What changed between two graphs; `opdiff.diff` makes one.

    It is false only if they are the same, so an inconclusive one is true. It prints as the text report, and
    shows as a picture in a notebook.
    """

    verdict: Verdict
    """`equivalent` means that the only differences were ignored, and `inconclusive` that none was found but
    something is withheld."""
    computes: Computes
    """Whether both are proved to compute the same, even if their graphs differ. `unknown` does not say that they
    do not."""
    differs_in: tuple[str, ...]
    """If they compute the same and their graphs differ: in what, such as `calls` or `dead-nodes`."""
    counts: Counts
    rewrites: tuple[Rewrite, ...]
    """The edits in words, the most frequent first."""
    nodes: tuple[NodeDiff, ...]
    """Every node that is not the same."""
    graph_changes: tuple[GraphChange, ...]
    totals: dict[str, Total]
    """`nodes`, `fusions`, `copies`, `collectives`, `bytes` and `unsized`."""
    ops: dict[str, Total]
    ignored: dict[str, int]
    """How many pairs differ in each ignored class."""
    uncompared: int
    """How many values were not compared, because a side does not give them."""
    withheld: tuple[Withheld, ...]
    """What an input does not give, although an edit could hide in it."""
    external: tuple[External, ...]
    tensors: tuple[TensorDiff, ...]
    quantisation: Quantisation | None
    """Which layers changed their precision, and what their weights lost, if any did."""
    cost: CostSummary | None
    """The headline, changes and findings of `opdiff.cost`, if the two graphs have costs to compare."""
    text: str
    """The short report."""

    def __init__(self, inputs: Sequence[Input], flags: Flags) -> None:
        super().__init__(inputs, flags)
        data = parse_report(self._report("--json"))
        self.verdict = data["verdict"]
        self.computes = data["computes"]
        self.differs_in = tuple(data["differs_in"])
        self.counts = _records.parse_counts(data["summary"])
        self.rewrites = tuple(map(_records.parse_rewrite, data["rewrites"]))
        self.nodes = tuple(map(_records.parse_node_diff, data["nodes"]))
        self.graph_changes = tuple(map(_records.parse_graph_change, data["changes"]))
        self.ops = {op: _records.parse_total(total) for op, total in data["totals"].pop("ops").items()}
        self.totals = {name: _records.parse_total(total) for name, total in data["totals"].items()}
        self.ignored = data["ignored"]
        self.uncompared = data["uncompared"]
        self.withheld = _records.parse_records(Withheld, data["withheld"])
        self.external = _records.parse_records(External, data["external"])
        self.tensors = _records.parse_records(TensorDiff, data["tensors"])
        self.quantisation = _records.parse_quantisation(data["quantisation"]) if "quantisation" in data else None
        self.cost = parse_summary(data["cost"]) if data.get("cost") else None
        # Taken now, so that printing works when the files are gone.
        self.text = self._report()

    @property
    def same(self) -> bool:
        """Whether the verdict is `identical` or `equivalent`."""
        return self.verdict in ("identical", "equivalent")

    def details(self) -> str:
        """Returns the long report: every rewrite with its nodes and their changes."""
        return self._report("--verbose")

    def markdown(self) -> str:
        """Returns the report as a pull request comment."""
        return self._report("--markdown")

    def __bool__(self) -> bool:
        return not self.same

    def __str__(self) -> str:
        return self.text

    def _headline(self) -> str:
        return self.text.splitlines()[0]

    def _report(self, *form: str) -> str:
        return self._run(["diff", *form, *flatten(self._flags)]).rstrip("\n")

    def _as_text(self) -> str:
        return self.text


class GraphsDiffer(AssertionError):
    """The failure of `assert_same`. Its message is the report, and `diff` is the whole result.

    It is raised for the verdict `inconclusive` too.
    """

    diff: Diff


def diff(before: object, after: object, *, labels: Sequence[str] | None = None, **options: Unpack[DiffOptions]) -> Diff:
    """Compares two graphs of one family, or StableHLO with HLO.

    Each is a path; a graph's text or bytes; a GraphDef or another of TensorFlow's protos, a tf.Graph or a concrete
    tf.function; or a JAX lowered, compiled or exported function. `labels` names the two in pictures and messages.
    The options are `ignore`, `keep`, `strict`, `match`, `identity` and the rest of DiffOptions:

        opdiff.diff("old.hlo", lowered.compile(), ignore=["layout", "schedule"])

    Raises TypeError for an object that has no graph, and OpdiffError for a file that cannot be read or compared.
    """
    flags = to_flags(options, DiffOptions)
    return Diff(gather([before, after], labels, flags), flags)


def assert_same(
    before: object, after: object, *, labels: Sequence[str] | None = None, **options: Unpack[DiffOptions]
) -> None:
    """Raises GraphsDiffer, an AssertionError, unless the graphs are identical or equivalent. Arguments are `diff`'s."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    result = diff(before, after, labels=labels, **options)
    if result.same:
        return
    if result.verdict == "inconclusive":
        message = f"the comparison is {result.text}\nTo pass without what is withheld, give require_constants=False."
    else:
        message = f"the graphs are {_differences(result)}"
    failure = GraphsDiffer(message)
    failure.diff = result
    raise failure


def _differences(result: Diff) -> str:
    # The long report ends with every op's count, of which only those that changed help here.
    nodes, heading, ops = result.details().partition("\nops:")
    kept = "\n".join(line for line in ops.split("\n") if "→" in line or not line.startswith("  "))
    report = nodes + (heading if "→" in kept else "") + kept
    if (lines := report.count("\n") + 1) > _MOST_LINES_IN_A_FAILURE:
        report = f"{result.text}\nopdiff.diff(...).details() lists every node, in {lines:,} lines"
    return report
