"""Checks the translation of StableHLO against XLA's own exporter.

Each program of translation_programs.py must equal its HLO. Then one word or number is changed at a time, on either
side. A mutant may pass only if XLA exports it to the same HLO. Prints what fails, and exits with 1 if anything does.
"""

import argparse
import collections
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ.update(XLA_FLAGS="--xla_force_host_platform_device_count=4", JAX_PLATFORMS="cpu")

import jax
import translation_programs
from jax._src.lib import xla_client

SWAPS = {
    "add": "subtract",
    "multiply": "divide",
    "maximum": "minimum",
    "LT": "LE",
    "GT": "GE",
    "EQ": "NE",
    "true": "false",
    "false": "true",
    "DEFAULT": "HIGHEST",
    "highest": "high",
    "TOTALORDER": "FLOAT",
    '"x"': '"y"',
}
# A number that is no part of a name or of a type's name, an argument's number, or one of those words.
TARGET = re.compile(rf"(?:(?<![\w.\-])|(?<=%arg)|(?<=[_x]))\d+(?![\w]*[\[(])|(?<!\w)(?:{'|'.join(SWAPS)})(?!\w)")
TYPES = re.compile(r"tensor<[^>]*>|entry_computation_layout=.*->|^ *(?:ROOT )?\S+ = \(.*?\) |\w+\[[\d,]*\]\{[\d,]*\}")


def mutants(text, count, dice):
    """Leaves the types alone, since an edit to one place of a type only makes a module invalid."""
    blanked = "\n".join(TYPES.sub(lambda match: " " * len(match[0]), line) for line in text.split("\n"))
    places = list(TARGET.finditer(blanked))
    for place in dice.sample(places, min(count, len(places))):
        word = SWAPS.get(place[0]) or str(abs(int(place[0]) + dice.choice((-1, 1))))
        line = text[text.rfind("\n", 0, place.start()) + 1 : text.find("\n", place.end())].strip()
        yield f"{place[0]} to {word} in {line[:200]}", text[: place.start()] + word + text[place.end() :]


def exported(stablehlo):
    """None if it is not valid."""
    try:
        computation = xla_client._xla.mlir.mlir_module_to_xla_computation(stablehlo)
    except jax.errors.JaxRuntimeError:
        return None
    return computation.as_hlo_text(print_large_constants=True)


class Checker:
    def __init__(self, opdiff, folder):
        self.opdiff, self.folder = opdiff, folder
        self.tally = collections.Counter()

    def passes(self, before, after, *flags):
        files = [self.folder / "before", self.folder / "after"]
        for file, text in zip(files, (before, after), strict=True):
            file.write_text(text)
        status = subprocess.run([self.opdiff, "diff", *files, *flags], capture_output=True).returncode
        if status not in (0, 1, 2):
            raise RuntimeError(f"opdiff ended with {status} on:\n{before}\n{after}")
        return status == 0

    def failures(self, name, count):
        lowered = translation_programs.lowered(name)
        stablehlo = lowered.as_text()
        hlo = exported(stablehlo)
        self.tally["programs"] += 1
        if not self.passes(stablehlo, hlo) or not self.passes(hlo, lowered.as_text(debug_info=True)):
            yield "differs from its own HLO"
        dice = random.Random(name)
        for edit, mutant in mutants(stablehlo, count, dice):
            own = exported(mutant)
            if own is None or self.passes(hlo, own, "--ignore", "form"):
                continue
            self.tally["mutants of StableHLO"] += 1
            if self.passes(mutant, hlo, "--ignore", "form"):
                yield f"a mutant of the StableHLO passes: {edit}"
        for edit, mutant in mutants(hlo, count, dice):
            if self.passes(hlo, mutant, "--ignore", "form"):
                continue
            self.tally["mutants of HLO"] += 1
            if self.passes(stablehlo, mutant, "--ignore", "form"):
                yield f"a mutant of the HLO passes: {edit}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opdiff", help="the program to check")
    parser.add_argument("--mutants", type=int, default=20, help="how many to try of each side of a program")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checker = Checker(arguments.opdiff, Path(scratch))
        for name in [*translation_programs.PROGRAMS, *translation_programs.WITH_OPTIONS]:
            for failure in checker.failures(name, arguments.mutants):
                checker.tally["failures"] += 1
                print(f"{name}: {failure}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in checker.tally.items()))
    return 1 if checker.tally["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
