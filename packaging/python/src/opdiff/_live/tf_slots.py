"""Numbers the slots of two GraphDefs' loops, branches and calls alike.

Tracing numbers what a function captures in the order of first use, so moving a statement renumbers its arguments.
Renumbering a function together with all of its callers never changes what a graph computes, so a poor choice here can
lengthen a report but cannot hide a change.

Slots are told apart by colour refinement. Every node, argument, result and slot of a call is a vertex, whose first
colour says what it is but not its name or number. Each round mixes in the colours of its neighbours. Two functions
whose slots have the same colours in another order are then given one order.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .tf_calls import CONVENTIONS, Group, bodies, data_inputs, find_groups, named_functions, split_input

_MOST_ROUNDS = 64
_COMMUTATIVE = frozenset({"Add", "AddN", "AddV2", "Equal", "LogicalAnd", "LogicalOr", "Mul", "NotEqual"})


@dataclass
class _Slots:
    """A group's inputs or its outputs. A loop's are one."""

    side: int
    group: Group
    are_inputs: bool
    vertices: list[int]


def align_slots(before: Any, after: Any) -> None:
    """Changes both in place."""
    graph_defs = before, after
    groups = [find_groups(graph_def) for graph_def in graph_defs]
    if not all(groups):
        return
    network = _Network()
    pending = [slots for side in (0, 1) for slots in network.add(side, graph_defs[side], groups[side])]
    ports: tuple[dict[tuple[str, str], list[int]], ...] = {}, {}
    # Values tell most, but two instances of a model differ in them.
    for with_values in (True, False):
        colours = network.refine(with_values, pending)
        alike = defaultdict(list)
        for slots in pending:
            alike[tuple(sorted(colours[slots.vertices]))].append((slots, tuple(colours[slots.vertices])))
        pending = []
        for members in alike.values():
            orders = [Counter(order for slots, order in members if slots.side == side) for side in (0, 1)]
            if not all(orders):
                pending += [slots for slots, _ in members]
            elif orders[0] != orders[1]:
                for slots, order in members:
                    _permute(slots, _sources(order, members[0][1]), ports[slots.side])
    for graph_def, moved in zip(graph_defs, ports):
        _renumber_ports(graph_def, moved)


def _returning(group: Group) -> list[Any]:
    """The functions whose results are the call's."""
    return group.functions[:1] if group.convention.passes_through else group.functions


class _Network:
    def __init__(self) -> None:
        self._colours: list[tuple[int, int]] = []  # without values, and with them
        self._edges: list[tuple[int, int, int]] = []

    def add(self, side: int, graph_def: Any, groups: Sequence[Group]) -> list[_Slots]:
        vertices = {}  # by function and name; a call's outputs also by port
        for owner, nodes in bodies(graph_def):
            vertices.update({(owner, node.name): self._node(node) for node in nodes})
        for function in graph_def.library.function:
            for argument in function.signature.input_arg:
                vertices[function.signature.name, argument.name] = self._vertex("argument", argument.type)

        links: list[tuple[str, str, int, object]] = []  # the function, the input as written, its user and a label
        found = []
        for group in groups:
            types = group.calls[0][1].attr["T" if group.convention.passes_through else "Tin"].list.type
            inputs = [self._vertex("input", dtype) for dtype in types]
            outputs = inputs
            found.append(_Slots(side, group, True, inputs))
            if not group.convention.passes_through:
                outputs = [self._vertex("output", result.type) for result in group.functions[0].signature.output_arg]
                found.append(_Slots(side, group, False, outputs))
            for role, function in enumerate(group.functions):
                for slot, argument in zip(inputs, function.signature.input_arg):
                    self._edge(slot, vertices[function.signature.name, argument.name], role)
            for role, function in enumerate(_returning(group)):
                for slot, result in zip(outputs, function.signature.output_arg):
                    links.append((function.signature.name, function.ret[result.name], slot, ("result", role)))
            for owner, call in group.calls:
                operands = data_inputs(call)[group.convention.first_slot :]
                links += [(owner, source, slot, "operand") for source, slot in zip(operands, inputs)]
                for port, slot in enumerate(outputs):
                    vertices[owner, f"{call.name}:{port}"] = self._vertex("port")
                    self._edge(slot, vertices[owner, f"{call.name}:{port}"], "port")

        for owner, nodes in bodies(graph_def):
            for node in nodes:
                first = CONVENTIONS[node.op].first_slot if node.op in CONVENTIONS else None
                for slot, source in enumerate(data_inputs(node)[:first]):
                    links.append((owner, source, vertices[owner, node.name], node.op in _COMMUTATIVE or str(slot)))
        for owner, source, user, label in links:
            name, port = split_input(source)
            if (owner, f"{name}:{port}") in vertices:
                self._edge(vertices[owner, f"{name}:{port}"], user, label)
            elif (owner, name) in vertices:
                self._edge(vertices[owner, name], user, (label, port))
        return found

    def refine(self, with_values: bool, wanted: Sequence[_Slots]) -> Any:
        """Stops once the wanted slots are told apart, so that a distant edit does not tint them."""
        colours = np.array([pair[with_values] for pair in self._colours], np.int64).view(np.uint64)
        sources, users, labels = np.array(self._edges, np.int64).reshape(-1, 3).T
        labels = labels.astype(np.uint64)
        for _ in range(_MOST_ROUNDS):
            if all(len(set(colours[slots.vertices])) == len(slots.vertices) for slots in wanted):
                break
            mixed = _scramble(colours)
            np.add.at(mixed, users, _scramble(colours[sources] + labels))
            np.add.at(mixed, sources, _scramble(colours[users] ^ ~labels))
            colours = mixed
        return colours

    def _node(self, node: Any) -> int:
        # Other attributes are bookkeeping, or follow the slots' order, or hold a counter.
        keys = [] if node.op in CONVENTIONS else sorted(key for key in node.attr if key[:1] != "_" and key != "token")
        texts = {
            key: node.attr[key].SerializeToString(deterministic=True)
            for key in keys
            if not named_functions(node.attr[key])
        }
        value = texts.pop("value", None)
        colour = hash((node.op, *texts.items()))
        self._colours.append((colour, hash((colour, value))))
        return len(self._colours) - 1

    def _vertex(self, *what: object) -> int:
        self._colours.append((hash(what), hash(what)))
        return len(self._colours) - 1

    def _edge(self, source: int, user: int, label: object) -> None:
        self._edges.append((source, user, hash(label)))


def _scramble(colours: Any) -> Any:
    for odd in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        colours = (colours ^ (colours >> np.uint64(31))) * np.uint64(odd)
    return colours


def _sources(order: Sequence[int], wanted: Sequence[int]) -> list[int]:
    """For each new slot, the old one. Slots of one colour keep their order."""
    places = defaultdict(list)
    for slot in reversed(range(len(order))):
        places[order[slot]].append(slot)
    return [places[colour].pop() for colour in wanted]


def _permute(slots: _Slots, sources: Sequence[int], ports: dict[tuple[str, str], list[int]]) -> None:
    group = slots.group
    targets = sorted(range(len(sources)), key=sources.__getitem__)
    if slots.are_inputs:
        first = group.convention.first_slot
        for function in group.functions:
            _permute_arguments(function, sources, targets)
        for _, call in group.calls:
            call.input[first : first + len(sources)] = [call.input[first + slot] for slot in sources]
            _permute_lists(call, ["T", "Tin"], sources)
            if "_read_only_resource_inputs" in call.attr:
                read = call.attr["_read_only_resource_inputs"].list.i
                read[:] = sorted(slot if slot < first else first + targets[slot - first] for slot in read)
    if not slots.are_inputs or group.convention.passes_through:
        for function in _returning(group):
            _reorder(function.signature.output_arg, sources)
        for owner, call in group.calls:
            _permute_lists(call, ["Tout", "output_shapes", "_output_shapes"], sources)
            ports[owner, call.name] = targets


def _permute_arguments(function: Any, sources: Sequence[int], targets: Sequence[int]) -> None:
    _reorder(function.signature.input_arg, sources)
    _permute_lists(function, ["_input_shapes"], sources)
    attributes = {targets[slot]: value.SerializeToString() for slot, value in function.arg_attr.items()}
    function.arg_attr.clear()
    for slot, value in attributes.items():
        function.arg_attr[slot].ParseFromString(value)
    resources = {targets[slot]: number for slot, number in function.resource_arg_unique_id.items()}
    function.resource_arg_unique_id.clear()
    function.resource_arg_unique_id.update(resources)


def _permute_lists(holder: Any, keys: Sequence[str], sources: Sequence[int]) -> None:
    for key in keys:
        if key in holder.attr:
            _reorder(holder.attr[key].list.type, sources)
            _reorder(holder.attr[key].list.shape, sources)


def _reorder(repeated: Any, sources: Sequence[int]) -> None:
    if len(repeated) == len(sources):
        repeated.extend([repeated[slot] for slot in sources])
        del repeated[: len(sources)]


def _renumber_ports(graph_def: Any, ports: dict[tuple[str, str], list[int]]) -> None:
    def renumbered(owner: str, source: str) -> str:
        name, port = split_input(source)
        if (owner, name) not in ports:
            return source
        return f"{source.rpartition(':')[0] or name}:{ports[owner, name][port]}"

    if not ports:
        return
    for owner, nodes in bodies(graph_def):
        for node in nodes:
            node.input[:] = [renumbered(owner, source) for source in node.input]
    for function in graph_def.library.function:
        for result in list(function.ret):
            function.ret[result] = renumbered(function.signature.name, function.ret[result])
