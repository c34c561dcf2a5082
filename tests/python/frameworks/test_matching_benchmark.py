"""The scripts of tests/matching, on their smallest model."""

import json
import subprocess
import sys
from pathlib import Path

from support import ROOT

import opdiff

SCRIPTS = ROOT / "tests/matching"


def score(folder):
    command = [sys.executable, SCRIPTS / "score_cases.py", folder, opdiff.find_program(), "--json", "scores.json"]
    subprocess.run(command, check=True)
    return json.loads(Path("scores.json").read_text())


def test_the_matcher_keeps_its_score():
    subprocess.run([sys.executable, SCRIPTS / "make_cases.py", "cases", "--models", "autoencoder"], check=True)
    scores = score("cases")
    assert (scores["pass"]["cases"], scores["edit"]["cases"]) == (9, 18)
    for kind, excess in (("pass", 0.755), ("edit", 0.965)):
        assert scores[kind]["precision"] >= 0.998
        assert scores[kind]["recall"] >= 0.998
        assert scores[kind]["excess"] <= excess
        assert scores[kind]["worst_excess"] <= 1


def test_wrong_pairs_lower_the_score():
    def module(*instructions):
        return "HloModule m\nENTRY %main {\n  %x = f32[] parameter(0)\n  " + "\n  ".join(instructions) + "\n}\n"

    # The answer is that the two sines have changed places, which the graph does not show.
    case = Path("cases/edit-exchanged")
    case.mkdir(parents=True)
    before = module("%a = f32[] sine(%x)", "%b = f32[] sine(%a)", "ROOT %y = f32[] tanh(%b)")
    (case / "before.hlo").write_text(before)
    (case / "after.hlo").write_text(module("%b = f32[] sine(%x)", "%a = f32[] sine(%b)", "ROOT %y = f32[] abs(%a)"))
    (case / "scrambled.hlo").write_text(before.replace("tanh", "abs"))
    (case / "true_names.json").write_text(json.dumps({"x": "x", "a": "b", "b": "a", "y": "y"}))
    assert score("cases") == {
        "edit": {"cases": 1, "precision": 2 / 4, "recall": 2 / 4, "excess": 1 / 3, "worst_excess": 1 / 3}
    }


def test_whole_compilations_keep_their_score():
    program, models = opdiff.find_program(), ["--models", "autoencoder", "residual_network"]
    subprocess.run([sys.executable, SCRIPTS / "make_compilations.py", "cases", program, *models], check=True)

    def scores():
        command = [sys.executable, SCRIPTS / "score_compilations.py", "cases", program, "--json", "scores.json"]
        subprocess.run(command, check=True)
        return json.loads(Path("scores.json").read_text())

    found = scores()
    assert found["true_pairs"] > 400
    assert found["precision"] >= 0.98
    assert found["recall"] >= 0.97

    # With each answer given to the next instruction, the same pairs are wrong.
    for file in Path("cases").glob("*/origins.json"):
        origins = json.loads(file.read_text())
        file.write_text(json.dumps(dict(zip(list(origins)[1:], origins.values(), strict=False))))
    assert scores()["precision"] < 0.2
