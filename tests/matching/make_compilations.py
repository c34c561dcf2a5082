"""Makes whole compilations whose true pairs are known, for score_compilations.py. Needs JAX and a built opdiff.

A case is a folder. first.hlo and last.hlo are what XLA dumps by default. origins.json gives, for each instruction of
the last, those of the first that it stems from. That comes from a dump of every pass: opdiff pairs each step with the
next, mostly by name, and the pairs, copies and merges are chained. It is shown no metadata for that, so the answers do
not rest on the provenance that they are to judge.
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import jax
from hlo_module import Module
from jax_models import MODELS
from large_models import LARGE_MODELS
from score_cases import run_diff

ALL_MODELS = MODELS | LARGE_MODELS


def dump_steps(model: str, folder: Path) -> list[Path]:
    function, arguments = ALL_MODELS[model]()
    jax.jit(function).lower(*arguments).compile({"xla_dump_to": str(folder), "xla_dump_hlo_pass_re": ".*"})
    patterns = ("*.before_optimizations.txt", "*.[0-9][0-9][0-9][0-9].*.after_*.txt", "*after_optimizations.txt")
    return [file for pattern in patterns for file in sorted(folder.glob(pattern))]


def chain(opdiff: str, steps: list[Path]) -> dict[str, set[str]]:
    modules = [Module.parse(step.read_text()) for step in steps]
    bare = [step.with_suffix(".bare") for step in steps]
    for file, module in zip(bare, modules, strict=True):
        file.write_text(module.text())
    origins = {name: {name} for name in modules[0].instructions}
    for before, after in pairwise(bare):
        found: dict[str, set[str]] = defaultdict(set)
        for node in run_diff(opdiff, before, after, "--all")["nodes"]:
            old, new = node["before"] or node.get("copy_of"), node["after"] or node.get("merged_into")
            if old and new:
                found[new["name"]] |= origins.get(old["name"], set())
        origins = found
    return origins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where to write the cases")
    parser.add_argument("opdiff", help="the program that pairs each step with the next")
    parser.add_argument("--models", nargs="+", choices=list(ALL_MODELS), default=list(ALL_MODELS), help="default: all")
    arguments = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    for model in arguments.models:
        case = arguments.folder / model
        case.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            steps = dump_steps(model, Path(folder))
            origins = chain(arguments.opdiff, steps)
            shutil.copy(steps[0], case / "first.hlo")
            shutil.copy(steps[-1], case / "last.hlo")
        (case / "origins.json").write_text(json.dumps({name: sorted(each) for name, each in origins.items() if each}))
        print(f"{model}: {len(steps)} steps")


if __name__ == "__main__":
    main()
