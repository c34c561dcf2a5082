"""Edits to an HLO module that keep every other instruction's name, so that the true pairs are known.

Each edits the module in place, at a random site, and returns False if the module has no site for it.
"""

from collections.abc import Callable
from random import Random

from hlo_module import Instruction, Module

BLOCK_SIZES = range(6, 40)


def pick(module: Module, random: Random, fits: Callable[[Instruction], bool]) -> str | None:
    """An f32 instruction that fits and is no root."""
    roots = set(module.roots.values())
    names = [name for name, each in module.instructions.items() if each.shape.startswith("f32") and fits(each)]
    names = [name for name in names if name not in roots]
    return random.choice(names) if names else None


def redirect_users(module: Module, old: str, new: str) -> None:
    module.instructions = {name: each.renamed({old: new}) for name, each in module.instructions.items()}


def insert_op(module: Module, random: Random) -> bool:
    """f(x) becomes f(negate(x))."""
    if name := pick(module, random, lambda each: each.opcode in ("add", "dot", "multiply")):
        operand = module.instructions[name]
        redirect_users(module, name, "inserted")
        module.instructions["inserted"] = Instruction(operand.computation, operand.shape, "negate", f"%{name}")
    return name is not None


def remove_op(module: Module, random: Random) -> bool:
    """f(add(x, y)) becomes f(x)."""
    if name := pick(module, random, lambda each: each.opcode in ("add", "multiply")):
        redirect_users(module, name, module.instructions.pop(name).operands()[0])
    return name is not None


def change_op(module: Module, random: Random) -> bool:
    """add(x, y) becomes maximum(x, y)."""
    if name := pick(module, random, lambda each: each.opcode in ("add", "multiply")):
        module.instructions[name].opcode = "maximum"
    return name is not None


def change_constant(module: Module, random: Random) -> bool:
    """constant(1) becomes constant(0.4375)."""
    if name := pick(module, random, lambda each: each.opcode == "constant" and each.shape == "f32[]"):
        module.instructions[name].arguments = "0.4375"
    return name is not None


def swap_operands(module: Module, random: Random) -> bool:
    """subtract(x, y) becomes subtract(y, x)."""
    if name := pick(module, random, lambda each: each.opcode in ("subtract", "divide")):
        first, second = module.instructions[name].operands()
        module.instructions[name].arguments = f"%{second}, %{first}"
    return name is not None


def repeat_block(module: Module, random: Random) -> bool:
    """f(block(x)) becomes f(block(block(x))), as when a model gets one more layer."""
    instructions = module.instructions
    ancestors: dict[str, set[str]] = {}  # each with the instruction itself
    for name in filter(instructions.__contains__, module.order()):
        ancestors[name] = {name}.union(*(ancestors[operand] for operand in instructions[name].operands()))
    sums = [name for name, each in instructions.items() if each.opcode == "add" and name not in module.roots.values()]
    sites = [(x, y) for x in sums for y in sums if x in ancestors[y] and instructions[x].shape == instructions[y].shape]
    random.shuffle(sites)
    for start, end in sites:
        block = sorted(name for name in ancestors[end] if start in ancestors[name] and name != start)
        if len(block) in BLOCK_SIZES:
            names = {name: f"repeated.{name}" for name in block} | {start: end}
            redirect_users(module, end, names[end])
            module.instructions |= {names[name]: instructions[name].renamed(names) for name in block}
            return True
    return False


EDITS = [insert_op, remove_op, change_op, change_constant, swap_operands, repeat_block]
