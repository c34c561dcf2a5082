"""Inputs whose shape once made the time grow faster than their size. Each writes one side of a pair to a path."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from textwrap import indent

# The path, the size, and whether it is the side after the edit.
Shape = Callable[[Path, int, bool], None]

ARRAY = "f32[16,4]{1,0}"
TENSOR = "tensor<4xf32>"
UNARY = ("abs", "cosine", "exponential", "log", "negate", "rsqrt", "sine", "tanh")
BINARY = ("add", "divide", "minimum", "multiply", "subtract")
EDITED_SHARE = 1 / 3
# Most second operands lie within this many lines.
USUAL_REACH = 50


def computation(header: str, instructions: Iterable[str]) -> Iterator[str]:
    """The last instruction is the root."""
    yield f"{header} {{\n"
    yield from (f"  {instruction}\n" for instruction in instructions)
    yield "}\n\n"


def write_module(path: Path, entry: Iterable[str], callees: Iterable[str] = (), name: str = "shape") -> None:
    with path.open("w") as file:
        file.write(f"HloModule {name}\n\n")
        file.writelines(callees)
        file.writelines(computation("ENTRY main", entry))


def elementwise(operands: Iterable[tuple[int, tuple[int, ...]]], edited: bool, array: str = ARRAY) -> Iterator[str]:
    """From each op's choice and operands. An edit renames every op, and gives a third of them the next choice."""
    stem = "new" if edited else "old"
    edits = random.Random(0)
    yield f"{stem}0 = {array} parameter(0)"
    for index, (choice, sources) in enumerate(operands, 1):
        opcodes = UNARY if len(sources) == 1 else BINARY
        opcode = opcodes[(choice + (edited and edits.random() < EDITED_SHARE)) % len(opcodes)]
        yield f"{stem}{index} = {array} {opcode}({', '.join(f'{stem}{source}' for source in sources)})"


def random_wiring(nodes: int, seed: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    chance = random.Random(seed)
    for index in range(1, nodes):
        distances = [chance.randint(1, 3), 1 + int(chance.expovariate(1 / USUAL_REACH))][: chance.randint(1, 2)]
        yield chance.randrange(len(UNARY) * len(BINARY)), tuple(max(0, index - distance) for distance in distances)


def third(path: Path, nodes: int, edited: bool) -> None:
    """No two stretches are alike, and many edges are long."""
    write_module(path, elementwise(random_wiring(nodes, seed=1), edited))


def layers(path: Path, nodes: int, edited: bool) -> None:
    """One short layer with a residual edge, over and over, so that nothing tells a node's place."""
    wiring = ((i % 7, (i - 1,) if i % 3 else (i - 1, max(0, i - 5))) for i in range(1, nodes))
    write_module(path, elementwise(wiring, edited))


def calltree(path: Path, depth: int, edited: bool) -> None:
    """Each function calls the one below it twice, and the edit is in the lowest."""

    def twice(callee: int) -> list[str]:
        calls = [f"{result} = {ARRAY} call({operand}), to_apply=level{callee}" for result, operand in ("yx", "zy")]
        return [f"x = {ARRAY} parameter(0)", *calls]

    def callees() -> Iterator[str]:
        yield from computation("level0", [f"x = {ARRAY} parameter(0)", f"y = {ARRAY} {UNARY[edited]}(x)"])
        for level in range(1, depth):
            yield from computation(f"level{level}", twice(level - 1))

    write_module(path, twice(depth - 1), callees())


def modulessame(path: Path, modules: int, edited: bool) -> None:
    """A dump as eager execution leaves it: small modules that share a name. The edit replaces the middle one."""
    path.mkdir()
    for number in range(modules):
        seed = modules if edited and number == modules // 2 else number
        entry = list(elementwise(random_wiring(40, seed), False, f"f32[{number + 1}]{{0}}"))
        for stage in "before_optimizations", "cpu_after_optimizations":
            write_module(path / f"module_{number:04}.jit_step.{stage}.txt", entry, name="jit_step")


def passlog(path: Path, functions: int, edited: bool) -> None:
    """MLIR prints the module after one pass, and then each function alone after each of two more."""

    def function(number: int, op: str) -> str:
        body = f"  %1 = stablehlo.{op} %arg0 : {TENSOR}\n  return %1 : {TENSOR}\n"
        return f"func.func @part{number}(%arg0: {TENSOR}) -> {TENSOR} {{\n{body}}}\n"

    def header(name: str) -> str:
        return f"// -----// IR Dump After {name} ({name.lower()}) //----- //\n"

    with path.open("w") as file:
        file.write(header("Inliner") + "module {\n")
        file.writelines(indent(function(number, UNARY[edited]), "  ") for number in range(functions))
        file.write("}\n\n")
        for number in range(functions):
            file.writelines(
                f"{header(name)}{function(number, op)}\n" for name, op in (("SCCP", "log"), ("CSE", "tanh"))
            )
