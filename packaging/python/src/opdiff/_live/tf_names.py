"""Names nodes after the variable or the Python function that they stand for, so that reports and pictures say which.

TensorFlow names a capture and its reads after the op that uses them, which tells a reader nothing.
"""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow.python.ops import script_ops

from .tf_calls import bodies, data_inputs, find_groups

_CALLBACKS = ("EagerPyFunc", "PyFunc", "PyFuncStateless")


class Namer:
    """Gives out names that one graph or function does not have yet."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._uses: Counter[str] = Counter()

    def new(self, wanted: str) -> str:
        name = wanted = wanted.replace(":", "_").replace("^", "_")  # an input would be misread with these
        while name in self._taken:
            self._uses[wanted] += 1
            name = f"{wanted}_{self._uses[wanted]}"
        self._taken.add(name)
        return name


def name_nodes(graph_def: Any, stems: Mapping[str, str]) -> None:
    """`stems` has a variable's name w for each top-level capture. That becomes w/resource, and its reads w/read."""
    carried = _carried(graph_def, stems)
    library = {function.signature.name: function for function in graph_def.library.function}
    for owner, nodes in bodies(graph_def):
        own = carried.get(owner, {})
        arguments = library[owner].signature.input_arg if owner else ()
        namer = Namer(each.name for each in (*arguments, *nodes))
        names = {old: namer.new(f"{stem}/resource") for old, stem in own.items()}
        for node in nodes:
            if node.op == "ReadVariableOp" and node.input[0] in own:
                names[node.name] = namer.new(f"{own[node.input[0]]}/read")
            elif node.op in _CALLBACKS and (name := _callback_name(node)):
                names[node.name] = namer.new(name)
        for each in (*arguments, *nodes) if names else ():
            each.name = names.get(each.name, each.name)
        for node in nodes if names else ():
            node.input[:] = [_renamed(source, names) for source in node.input]
        for results in (library[owner].ret, library[owner].control_ret) if owner else ():
            results.update({key: _renamed(source, names) for key, source in results.items()})


def _carried(graph_def: Any, stems: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """For each function, the arguments that are one and the same variable in all of its calls."""
    carried = {"": dict(stems)}
    pending = find_groups(graph_def)
    while ready := [group for group in pending if all(owner in carried for owner, _ in group.calls)]:
        pending = [group for group in pending if any(owner not in carried for owner, _ in group.calls)]
        for group in ready:
            first = group.convention.first_slot
            given = [[carried[owner].get(each) for each in data_inputs(call)[first:]] for owner, call in group.calls]
            agreed = [slot[0] if len(set(slot)) == 1 else None for slot in zip(*given)]
            for function in group.functions:
                pairs = zip(function.signature.input_arg, agreed)
                carried[function.signature.name] = {argument.name: stem for argument, stem in pairs if stem}
    return carried


def _callback_name(node: Any) -> str | None:
    # No public function tells.
    callback = getattr(script_ops, "_py_funcs", {}).get(node.attr["token"].s.decode())
    function = getattr(callback, "_func", callback)
    while inspect.isfunction(function) and function.__module__.startswith("tensorflow."):
        wrapped = inspect.getclosurevars(function).nonlocals.get("func")
        if wrapped is None:
            break
        function = wrapped
    return getattr(function, "__name__", None)


def _renamed(source: str, names: Mapping[str, str]) -> str:
    lead = "^" if source.startswith("^") else ""
    node, colon, port = source.removeprefix(lead).partition(":")
    return lead + names.get(node, node) + colon + port
