"""Makes pairs of HLO modules whose true pairs are known, for score_cases.py. Needs JAX.

A case is a folder. before.hlo and after.hlo call an instruction by the same name. scrambled.hlo is after.hlo under
random names and in a random order, and true_names.json undoes that. There are two kinds:

  pass-*  a model before and after one pass of XLA's CPU compiler
  edit-*  a model before and after one of the edits in planted_edits.py
"""

import argparse
import copy
import json
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

import jax
from hlo_module import Module
from jax_models import MODELS
from planted_edits import EDITS

Case = tuple[str, Module, Module]

SITES_PER_EDIT = 3


def compile_model(model: str) -> list[tuple[str, Module]]:
    """The module as XLA dumps it between passes, each time with the pass that has just run."""
    function, arguments = MODELS[model]()
    with tempfile.TemporaryDirectory() as folder:
        jax.jit(function).lower(*arguments).compile({"xla_dump_to": folder, "xla_dump_hlo_pass_re": ".*"})
        # As in module_0000.jit_step.0007.simplification.after_algsimp.before_dce.txt
        files = sorted(Path(folder).glob("*.[0-9][0-9][0-9][0-9].*.after_*.txt"))
        return [(file.name.split(".after_")[-1].split(".")[0], Module.parse(file.read_text())) for file in files]


def keeps_names(before: Module, after: Module) -> bool:
    """False for a pass that rebuilds the module under new names, which leaves no answer to score against."""
    shared = before.instructions.keys() & after.instructions.keys()
    agree = all(before.instructions[name].opcode == after.instructions[name].opcode for name in shared)
    return agree and 10 * len(shared) >= len(before.instructions)


def cases_of(model: str) -> Iterator[Case]:
    steps = compile_model(model)
    for number, ((_, before), (name, after)) in enumerate(pairwise(steps), 1):
        if before != after and keeps_names(before, after):
            yield f"pass-{model}-{number:02}-{name}", before, after
    original = steps[0][1]
    for edit in EDITS:
        for site in range(SITES_PER_EDIT):
            name, edited = f"edit-{model}-{edit.__name__}-{site}", copy.deepcopy(original)
            if edit(edited, Random(name)):
                yield name, original, edited


def write_case(folder: Path, before: Module, after: Module) -> None:
    scrambled, true_names = after.scrambled(Random(folder.name))
    folder.mkdir(parents=True, exist_ok=True)
    for name, module in (("before", before), ("after", after), ("scrambled", scrambled)):
        (folder / f"{name}.hlo").write_text(module.text())
    (folder / "true_names.json").write_text(json.dumps(true_names))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where to write the cases")
    parser.add_argument("--models", nargs="+", choices=list(MODELS), default=list(MODELS), help="default: all")
    arguments = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")
    for model in arguments.models:
        cases = list(cases_of(model))
        for name, before, after in cases:
            write_case(arguments.folder / name, before, after)
        print(f"{model}: {len(cases)} cases")


if __name__ == "__main__":
    main()
