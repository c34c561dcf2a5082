"""Writes a training step as StableHLO text with locations, in the way JAX prints one."""

from collections.abc import Iterator
from functools import cache

from training_step import Op, Shape


@cache
def type_of(shape: Shape) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


def statement(ops: list[Op], op: Op) -> str:
    result = type_of(op.shape)
    operands = ", ".join(f"%{source}" for source in op.inputs)
    types = ", ".join(type_of(ops[source].shape) for source in op.inputs)
    signature = f"({types}) -> {result}"
    match op.kind:
        case "constant":
            return f"stablehlo.constant dense<{op.value:e}> : {result}"
        case "broadcast":
            return (
                f"stablehlo.broadcast_in_dim {operands}, dims = {[0] if ops[op.inputs[0]].shape else []} : {signature}"
            )
        case "dot":
            return f"stablehlo.dot_general {operands}, contracting_dims = [1] x [0] : {signature}"
        case "reduce":
            rows, zero = op.inputs
            return (
                f"stablehlo.reduce(%{rows} init: %{zero}) applies stablehlo.add across dimensions = [1] : {signature}"
            )
        case "transpose":
            return f"stablehlo.transpose {operands}, dims = [1, 0] : {signature}"
        case "tuple":
            return f"return {operands} : {types}"
    return f"stablehlo.{op.kind} {operands} : {result}"


def mlir_text(ops: list[Op]) -> Iterator[bytes]:
    arguments = ", ".join(f"%{index}: {type_of(op.shape)}" for index, op in enumerate(ops) if op.kind == "parameter")
    results = ", ".join(type_of(ops[source].shape) for source in ops[-1].inputs)
    yield f"module @train_step {{\n  func.func public @main({arguments}) -> ({results}) {{\n".encode()
    locations: dict[str, int] = {}
    for index, op in enumerate(ops):
        if op.kind != "parameter":
            location = locations.setdefault(f"jit(train_step)/{op.scope}/{op.kind}", len(locations))
            result = "" if op.kind == "tuple" else f"%{index} = "
            yield f"    {result}{statement(ops, op)} loc(#loc{location})\n".encode()
    yield b"  }\n}\n"
    yield from (f'#loc{location} = loc("{name}")\n'.encode() for name, location in locations.items())
