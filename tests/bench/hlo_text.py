"""Writes a training step as HLO text, in the way JAX prints one."""

from collections.abc import Iterator
from functools import cache
from itertools import count

from training_step import Op, Shape


@cache
def type_of(shape: Shape) -> str:
    return f"f32[{','.join(map(str, shape))}]" + ("", "{0}", "{1,0}")[len(shape)]


def reducer(number: int) -> str:
    return (
        f"%region.{number} (lhs.{number}: f32[], rhs.{number}: f32[]) -> f32[] {{\n"
        f"  %lhs.{number} = f32[] parameter(0)\n"
        f"  %rhs.{number} = f32[] parameter(1)\n"
        f"  ROOT %sum.{number} = f32[] add(%lhs.{number}, %rhs.{number})\n}}\n\n"
    )


def attributes(ops: list[Op], index: int) -> str:
    match ops[index].kind:
        case "broadcast":
            return ", dimensions={0}" if ops[ops[index].inputs[0]].shape else ", dimensions={}"
        case "dot":
            return ", lhs_contracting_dims={1}, rhs_contracting_dims={0}"
        case "reduce":
            return f", dimensions={{1}}, to_apply=%region.{index}"
        case "transpose":
            return ", dimensions={1,0}"
    return ""


def hlo_text(ops: list[Op]) -> Iterator[bytes]:
    yield b"HloModule train_step\n\n"
    yield from (reducer(index).encode() for index, op in enumerate(ops) if op.kind == "reduce")
    yield b"ENTRY %main {\n"
    # Names are numbered through the module, so an edit renames everything after it.
    names = [f"%{op.kind}.{index}" for index, op in enumerate(ops)]
    parameter_numbers = count()
    for index, op in enumerate(ops):
        root, result, operands = "", type_of(op.shape), ", ".join([names[source] for source in op.inputs])
        if op.kind == "parameter":
            operands = str(next(parameter_numbers))
        elif op.kind == "constant":
            operands = f"{op.value:g}"
        elif op.kind == "tuple":
            root, result = "ROOT ", f"({', '.join(type_of(ops[source].shape) for source in op.inputs)})"
        metadata = f'metadata={{op_name="jit(train_step)/{op.scope}/{op.kind}"}}'
        yield f"  {root}{names[index]} = {result} {op.kind}({operands}){attributes(ops, index)}, {metadata}\n".encode()
    yield b"}\n"
