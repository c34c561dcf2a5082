"""Names a traced function's captured inputs after their variables.

TensorFlow names a capture after the op that first used it, so the GraphDef alone cannot tell one variable from another.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import Any


def name_captures(graph: Any, graph_def: Any) -> None:
    """Renames nodes in the GraphDef of `graph`: the capture of w to w/resource, its reads to w/read, w/read_1."""
    wanted = _wanted_names(graph, graph_def)
    final_names = {wanted.get(node.name, node.name) for node in graph_def.node}
    if len(final_names) < len(graph_def.node):
        return
    for node in graph_def.node:
        node.name = wanted.get(node.name, node.name)
        node.input[:] = [_renamed(source, wanted) for source in node.input]


def _captured_variables(graph: Any) -> dict[str, str]:
    """The variable's name for each placeholder, unless two variables share it."""
    by_handle = {}
    for variable in getattr(graph, "variables", ()):
        with suppress(AttributeError, ValueError):  # a distributed variable has no single handle
            by_handle[id(variable.handle)] = variable.name.partition(":")[0]
    uses = Counter(by_handle.values())
    return {
        placeholder.op.name: name
        for handle, placeholder in getattr(graph, "captures", ())
        if (name := by_handle.get(id(handle))) and uses[name] == 1
    }


def _wanted_names(graph: Any, graph_def: Any) -> dict[str, str]:
    variables = _captured_variables(graph)
    wanted = {placeholder: f"{name}/resource" for placeholder, name in variables.items()}
    # Only their names tell a function's results apart.
    results = {tensor.op.name for tensor in getattr(graph, "outputs", ())}
    reads: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for node in graph_def.node:
        source = node.input[0] if node.input else ""
        if node.op == "ReadVariableOp" and source in variables:
            name = f"{variables[source]}/read"
        elif node.op == "Identity" and source in reads and node.name not in results:
            name = f"{reads[source]}/value"
        else:
            continue
        wanted[node.name] = f"{name}_{uses[name]}" if uses[name] else name
        uses[name] += 1
        if node.op == "ReadVariableOp":
            reads[node.name] = wanted[node.name]
    return wanted


def _renamed(source: str, names: dict[str, str]) -> str:
    lead = "^" if source.startswith("^") else ""
    node, colon, port = source.removeprefix(lead).partition(":")
    return lead + names.get(node, node) + colon + port
