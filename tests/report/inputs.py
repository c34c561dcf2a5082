"""The graphs that the tests export."""

import json
import random
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "resources" / "samples"
FUSION = (SAMPLES / "fusion.before.pbtxt", SAMPLES / "fusion.after.pbtxt")


def chain(names, ops=None):
    """A GraphDef in which each node uses the one before it. `ops` holds those that are not Sin, by name."""
    lines = []
    for index, name in enumerate(names):
        source = f"input: {json.dumps(names[index - 1])}" if index else ""
        lines.append(f'node {{ name: {json.dumps(name)} op: "{(ops or {}).get(name, "Sin")}" {source} }}\n')
    return "".join(lines)


def long_chain(length, ops=None):
    return chain([f"block{index // 10}/n{index}" for index in range(length)], ops)


def tangle(length: int, ops: dict[str, str] | None = None) -> str:
    """A chain in which each node also uses one of the sixty before it. `ops` holds those that are not Add, by name."""
    chance = random.Random(0)
    lines = ['node { name: "n0" op: "Placeholder" }\n']
    for index in range(1, length):
        inputs = f'input: "n{index - 1}" input: "n{max(0, index - chance.randint(2, 60))}"'
        lines.append(f'node {{ name: "n{index}" op: "{(ops or {}).get(f"n{index}", "Add")}" {inputs} }}\n')
    return "".join(lines)


def calls(bodies, header=""):
    """An HLO module that calls one computation after another. `bodies` holds each one's op, by name."""
    text = f"HloModule m{header}\n"
    entry = "ENTRY main {\n  x = f32[8] parameter(0)\n"
    last = "x"
    for name, op in bodies.items():
        text += f"{name} {{\n  {name}_in = f32[8] parameter(0)\n"
        text += f'  ROOT {name}_out = f32[8] {op}({name}_in), metadata={{source_file="model.py" source_line=7}}\n}}\n'
        entry += f"  call_{name} = f32[8] call({last}), to_apply={name}\n"
        last = f"call_{name}"
    return f"{text}{entry}  ROOT y = f32[8] negate({last})\n}}\n"
