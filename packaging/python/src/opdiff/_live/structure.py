"""The nesting of a function's arguments and results, and how two nestings differ, in words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from . import INTERFACE

ARGUMENTS = INTERFACE + "arguments"
RESULTS = INTERFACE + "results"

_MOST_CLAUSES = 8

Facts = dict[str, str]
"""Attributes for one side's graph. Each is written only if the other side's has another value."""


@dataclass(frozen=True)
class Tree:
    kind: str
    """Such as "a dict" or "None"."""
    children: dict[str, Tree] = field(default_factory=dict)
    """By the step that leads to each, such as "['loss']", in the order of flattening."""
    is_array: bool = False

    def array_paths(self, path: str) -> Iterator[str]:
        if self.is_array:
            yield path
        for step, child in self.children.items():
            yield from child.array_paths(path + step)


@dataclass(frozen=True)
class Signature:
    args: Tree
    kwargs: Tree
    result: Tree

    def argument_paths(self) -> list[str]:
        return [*self.args.array_paths("args"), *self.kwargs.array_paths("kwargs")]


def stable_repr(value: object) -> str:
    """A repr without the addresses that tell two equal objects apart."""
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def signature_facts(before: Signature, after: Signature) -> tuple[Facts, Facts]:
    arguments = [*_differences(before.args, after.args, "args"), *_differences(before.kwargs, after.kwargs, "kwargs")]
    results = list(_differences(before.result, after.result, "result"))
    facts: tuple[Facts, Facts] = {}, {}
    add_fact(facts, ARGUMENTS, arguments)
    add_fact(facts, RESULTS, results)
    return facts


def add_fact(facts: tuple[Facts, Facts], key: str, clauses: Sequence[tuple[str, str]]) -> None:
    """Each of `clauses` says one difference, as each side has it."""
    if not clauses:
        return
    more = f"; and {len(clauses) - _MOST_CLAUSES:,} more" if len(clauses) > _MOST_CLAUSES else ""
    for side, said in zip(facts, zip(*clauses[:_MOST_CLAUSES])):
        side[key] = "; ".join(said) + more


def _differences(before: Tree, after: Tree, path: str) -> Iterator[tuple[str, str]]:
    if before.kind != after.kind:
        yield f"{path} is {before.kind}", f"{path} is {after.kind}"
        return
    # A key that went is set against one that came, since it was most likely renamed.
    gone = [step for step in before.children if step not in after.children]
    come = [step for step in after.children if step not in before.children]
    for old, new in zip_longest(gone, come):
        yield _entry(before, path, old or new), _entry(after, path, new or old)
    for step, child in before.children.items():
        if step in after.children:
            yield from _differences(child, after.children[step], path + step)


def _entry(tree: Tree, path: str, step: str) -> str:
    return f"{path}{step} is {tree.children[step].kind if step in tree.children else 'absent'}"
