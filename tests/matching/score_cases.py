"""Scores how a built opdiff pairs before.hlo with scrambled.hlo, in the cases that make_cases.py wrote.

A true pair is an instruction that before.hlo and after.hlo call by one name. Duplicates, which compute one expression
in one computation or its clones, may stand in for each other: only the pass knows which kept the name. A pair of two
instructions that both lack a true partner is not judged, since a pass may have replaced one by the other.

  precision  right pairs / judged pairs
  recall     right pairs / true pairs
  excess     nodes flagged / nodes flagged with the true pairs, by `opdiff diff before.hlo after.hlo --match names`
"""

import argparse
import json
import subprocess
from collections import Counter
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from hlo_module import Module


@dataclass(frozen=True)
class Score:
    true_pairs: int = 0
    right: int = 0
    wrong: int = 0
    flagged: int = 0
    flagged_by_true_pairs: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def measures(self) -> dict[str, float]:
        return {
            "precision": self.right / max(self.right + self.wrong, 1),
            "recall": self.right / max(self.true_pairs, 1),
            "excess": self.flagged / max(self.flagged_by_true_pairs, 1),
        }


def run_diff(opdiff: str, before: Path, after: Path, *options: str) -> Any:
    done = subprocess.run([opdiff, "diff", before, after, "--json", *options], capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"{opdiff} gave no report for {after}: {done.stderr}")
    return json.loads(done.stdout)


def count_flagged(report: Any) -> int:
    return sum(report["summary"][status] for status in ("changed", "removed", "added"))


def judge(before: Module, after: Module, pairs: list[tuple[str, str]]) -> Score:
    """Each true pair can be claimed once."""
    old, new = before.duplicate_classes(), after.duplicate_classes()
    shared = old.keys() & new.keys()
    true = Counter((old[name], new[name]) for name in shared)
    judged = Counter((old[x], new[y]) for x, y in pairs if x in shared or y in shared)
    unjudged = Counter((old[x], new[y]) for x, y in pairs if x not in shared and y not in shared)
    return Score(len(shared), right=(true & (judged + unjudged)).total(), wrong=(judged - true).total())


def score_case(opdiff: str, case: Path) -> Score:
    before, after = case / "before.hlo", case / "after.hlo"
    true_names = json.loads((case / "true_names.json").read_text())
    report = run_diff(opdiff, before, case / "scrambled.hlo", "--all")
    paired = [node for node in report["nodes"] if node["status"] in ("same", "changed")]
    pairs = [(node["before"]["name"], true_names[node["after"]["name"]]) for node in paired]
    reference = run_diff(opdiff, before, after, "--match", "names")
    flagged = Score(flagged=count_flagged(report), flagged_by_true_pairs=count_flagged(reference))
    return judge(Module.parse(before.read_text()), Module.parse(after.read_text()), pairs) + flagged


def print_row(name: str, score: Score) -> None:
    ratios = "".join(f"{value:11.4f}" for value in score.measures().values())
    print(f"{name:64}{score.true_pairs:11}{score.wrong:11}{score.flagged:11}{ratios}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the cases")
    parser.add_argument("opdiff", help="the program to score")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the totals here")
    arguments = parser.parse_args()
    cases = sorted(file.parent for file in arguments.folder.glob("*/true_names.json"))
    if not cases:
        parser.error(f"{arguments.folder} holds no cases; make_cases.py writes them")

    print(" " * 64 + "".join(f"{title:>11}" for title in ("true pairs", "wrong", "flagged", *Score().measures())))
    by_kind: dict[str, list[Score]] = {}
    for case in cases:
        score = score_case(arguments.opdiff, case)
        by_kind.setdefault(case.name.split("-")[0], []).append(score)
        print_row(case.name, score)
    totals = {}
    for kind, scores in by_kind.items():
        total, worst = sum(scores, Score()), max(score.measures()["excess"] for score in scores)
        totals[kind] = {"cases": len(scores), **total.measures(), "worst_excess": worst}
        print_row(f"all {len(scores)} {kind} cases (worst excess {worst:.2f})", total)
    if arguments.json:
        arguments.json.write_text(json.dumps(totals, indent=2) + "\n")


if __name__ == "__main__":
    main()
