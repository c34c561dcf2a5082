"""The parts of a comparison's result. They mirror the JSON of `opdiff diff`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

Computes = Literal["same", "same-up-to-rounding", "unknown"]
Verdict = Literal["identical", "equivalent", "different", "inconclusive"]


@dataclass(frozen=True)
class Counts:
    """How many nodes have each status. A pair counts once."""

    same: int
    changed: int
    removed: int
    added: int


@dataclass(frozen=True)
class Total:
    before: int
    after: int


@dataclass(frozen=True)
class Rewrite:
    """One kind of edit, such as `Conv2D + BiasAdd + Relu → _FusedConv2D`, made `count` times over `nodes` nodes."""

    title: str
    count: int
    nodes: int
    bytes: Total
    location: str = field(default="", compare=False)


@dataclass(frozen=True)
class Change:
    """One difference within a pair. `kind` is `op`, `type`, `attr` and so on; `key` says which attribute or slot."""

    kind: str
    key: str
    before: str
    after: str


@dataclass(frozen=True)
class GraphChange(Change):
    """A difference between two graphs themselves, such as their roots or schedules."""

    graphs: tuple[str, str]


@dataclass(frozen=True)
class Node:
    graph: str
    name: str
    op: str
    scope: str = field(default="", compare=False)
    location: str = field(default="", compare=False)


@dataclass(frozen=True)
class NodeDiff:
    """A changed pair of nodes, or a node that one side lacks. `synthetic` marks a function's argument or result."""

    status: Literal["changed", "removed", "added"]
    before: Node | None
    after: Node | None
    changes: tuple[Change, ...]
    matched_by: str | None
    merged_into: Node | None
    copy_of: Node | None
    synthetic: bool


@dataclass(frozen=True)
class Withheld:
    """`count` things of one kind that decide the result and that an input does not give, and how to get them."""

    what: str
    count: int
    advice: str
    before: bool
    after: bool


@dataclass(frozen=True)
class External:
    """Something that decides the result and lies outside the graphs, so that it was not compared."""

    kind: Literal["capture", "callback"]
    name: str


@dataclass(frozen=True)
class TensorDiff:
    """A weight, a captured tensor or a large constant whose elements differ. `text` says it all in words."""

    kind: str
    name: str
    type: str
    elements: int
    changed: int
    largest_difference: float | None
    new_nans: int
    new_infinities: int
    text: str


@dataclass(frozen=True)
class Precision:
    """What a layer's weights and its input are, such as `float32` or `int8`."""

    weights: str
    activations: str


@dataclass(frozen=True)
class Layer:
    """A convolution, a product or a lookup with a weight. It has also `changed` if only its scales have."""

    name: str
    changed: bool
    before: Precision
    after: Precision


@dataclass(frozen=True)
class WeightLoss:
    """How far a dequantised weight lies from the original. A figure that is not finite is `None`."""

    layer: str
    weight: str
    elements: int
    relative_error: float | None
    sqnr_db: float | None
    largest_error: float | None


@dataclass(frozen=True)
class Quantisation:
    """What a quantiser did. `losses` has the worst first, and `unmeasured` says why a layer has none."""

    headline: str
    bytes: Total
    layers: tuple[Layer, ...]
    unpaired_layers: Total
    losses: tuple[WeightLoss, ...]
    unmeasured: dict[str, str]


_Record = TypeVar("_Record", Withheld, External, TensorDiff, WeightLoss)


# Keys are taken by name, since later versions of the program may add more.
def parse_counts(data: Any) -> Counts:
    return Counts(data["same"], data["changed"], data["removed"], data["added"])


def parse_records(kind: type[_Record], data: Any) -> tuple[_Record, ...]:
    return tuple(kind(*(each[field.name] for field in fields(kind))) for each in data)


def parse_total(data: Any) -> Total:
    return Total(data["before"], data["after"])


def parse_rewrite(data: Any) -> Rewrite:
    return Rewrite(data["title"], data["count"], data["nodes"], parse_total(data["bytes"]), data["location"])


def parse_quantisation(data: Any) -> Quantisation:
    def layer(each: Any) -> Layer:
        before, after = (Precision(each[side]["weights"], each[side]["activations"]) for side in ("before", "after"))
        return Layer(each["name"], each["changed"], before, after)

    return Quantisation(
        headline=data["headline"],
        bytes=parse_total(data["bytes"]),
        layers=tuple(map(layer, data["layers"])),
        unpaired_layers=parse_total(data["unpaired_layers"]),
        losses=parse_records(WeightLoss, data["losses"]),
        unmeasured={each["layer"]: each["reason"] for each in data["unmeasured"]},
    )


def parse_graph_change(data: Any) -> GraphChange:
    graphs = data["graphs"]
    return GraphChange(data["kind"], data["key"], data["before"], data["after"], (graphs["before"], graphs["after"]))


def parse_node_diff(data: Any) -> NodeDiff:
    def node(key: str) -> Node | None:
        place = data.get(key)
        return Node(place["graph"], place["name"], place["op"], place["scope"], place["location"]) if place else None

    return NodeDiff(
        status=data["status"],
        before=node("before"),
        after=node("after"),
        changes=tuple(Change(each["kind"], each["key"], each["before"], each["after"]) for each in data["changes"]),
        matched_by=data.get("matched_by"),
        merged_into=node("merged_into"),
        copy_of=node("copy_of"),
        synthetic=data.get("synthetic", False),
    )
