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


_Record = TypeVar("_Record", Withheld, External, TensorDiff)


# Keys are taken by name, since later versions of the program may add more.
def parse_counts(data: Any) -> Counts:
    return Counts(data["same"], data["changed"], data["removed"], data["added"])


def parse_records(kind: type[_Record], data: Any) -> tuple[_Record, ...]:
    return tuple(kind(*(each[field.name] for field in fields(kind))) for each in data)


def parse_total(data: Any) -> Total:
    return Total(data["before"], data["after"])


def parse_rewrite(data: Any) -> Rewrite:
    return Rewrite(data["title"], data["count"], data["nodes"], parse_total(data["bytes"]), data["location"])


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
