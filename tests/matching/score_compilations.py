"""Scores how a built opdiff pairs first.hlo with last.hlo, in the cases that make_compilations.py wrote.

Only the ops that compute count: not those that hold, hand on or rearrange values, nor the bodies of reducers. A pair is
right if the later instruction stems from the earlier one or from a duplicate of it. It is not judged if neither has a
true partner, since a pass may have replaced the one by the other.

  precision  right pairs / judged pairs
  recall     right pairs / the most right pairs that can be made, one to one
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from hlo_module import Module
from score_cases import Score, run_diff

HOLDING = {"parameter", "constant", "iota", "tuple", "get-tuple-element", "call", "fusion"}
REARRANGING = {"copy", "bitcast", "reshape", "broadcast", "transpose"}


def computing(module: Module) -> set[str]:
    reducers = {
        name
        for instruction in module.instructions.values()
        if instruction.opcode != "call"
        for name in re.findall(r"(?:to_apply|select|scatter)=%([\w.-]+)", instruction.attributes)
    }
    return {
        name
        for name, instruction in module.instructions.items()
        if instruction.opcode not in HOLDING | REARRANGING and instruction.computation not in reducers
    }


def true_partners(first: Module, last: Module, origins: dict[str, list[str]]) -> dict[str, set[str]]:
    """By the name in the last module."""
    old, new, classes = computing(first), computing(last), first.duplicate_classes()
    duplicates = defaultdict(set)
    for name in old:
        duplicates[classes[name]].add(name)
    found = {
        name: {x for each in origins.get(name, []) if each in old for x in duplicates[classes[each]]} for name in new
    }
    return {name: partners for name, partners in found.items() if partners}


def most_pairs(partners: dict[str, set[str]]) -> int:
    """The size of a maximum matching, by augmenting paths."""
    taken: dict[str, str] = {}

    def place(name: str, seen: set[str]) -> bool:
        for other in partners[name] - seen:
            seen.add(other)
            if other not in taken or place(taken[other], seen):
                taken[other] = name
                return True
        return False

    return sum(place(name, set()) for name in partners)


def score_compilation(opdiff: str, case: Path, bare: bool, verbose: bool) -> Score:
    files = [case / "first.hlo", case / "last.hlo"]
    first, last = (Module.parse(file.read_text()) for file in files)
    with tempfile.TemporaryDirectory() as folder:
        if bare:
            files = [Path(folder, file.name) for file in files]
            for file, module in zip(files, (first, last), strict=True):
                file.write_text(module.text())
        nodes = run_diff(opdiff, files[0], files[1], "--all")["nodes"]
    pairs = {(n["before"]["name"], n["after"]["name"]): n["matched_by"] for n in nodes if n["before"] and n["after"]}
    partners = true_partners(first, last, json.loads((case / "origins.json").read_text()))
    survivors = set().union(*partners.values())
    right = {(old, new) for old, new in pairs if old in partners.get(new, ())}
    wrong = [(old, new) for old, new in pairs if (old in survivors or new in partners) and (old, new) not in right]
    for old, new in wrong if verbose else []:
        print(f"  {old} → {new} by {pairs[old, new]}, which stems from {sorted(partners.get(new, []))[:4]}")
    return Score(most_pairs(partners), len(right), len(wrong))


def print_row(name: str, score: Score) -> None:
    measures = score.measures()
    print(f"{name:32}{score.true_pairs:11}{score.wrong:11}{measures['precision']:11.4f}{measures['recall']:11.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the cases")
    parser.add_argument("opdiff", help="the program to score")
    parser.add_argument("--no-metadata", action="store_true", help="hide the provenance from it")
    parser.add_argument("--verbose", action="store_true", help="list the wrong pairs")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the totals here")
    arguments = parser.parse_args()
    cases = sorted(file.parent for file in arguments.folder.glob("*/origins.json"))
    if not cases:
        parser.error(f"{arguments.folder} holds no cases; make_compilations.py writes them")

    print(" " * 32 + "".join(f"{title:>11}" for title in ("true pairs", "wrong", "precision", "recall")))
    total = Score()
    for case in cases:
        score = score_compilation(arguments.opdiff, case, arguments.no_metadata, arguments.verbose)
        print_row(case.name, score)
        total += score
    print_row(f"all {len(cases)}", total)
    if arguments.json:
        measures = total.measures()
        totals = {"true_pairs": total.true_pairs, "precision": measures["precision"], "recall": measures["recall"]}
        arguments.json.write_text(json.dumps(totals, indent=2) + "\n")


if __name__ == "__main__":
    main()
