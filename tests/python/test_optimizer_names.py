import pytest

from tf_op_graph_vis import grappler_optimized_graph
from tf_op_graph_vis._optimizers import find_optimizers


def test_every_spelling_gives_one_optimiser():
    found = find_optimizers(["remapper", "remap", "remapping", "constant_folding", "layout", "arithmetic"])
    assert [each.field for each in found] == [
        "remapping",
        "constant_folding",
        "layout_optimizer",
        "arithmetic_optimization",
    ]


def test_an_unknown_name_is_refused_before_the_model_runs():
    with pytest.raises(
        ValueError, match="'Remaper' is not a Grappler optimiser. Did you mean 'remapper'\\? They are arith"
    ):
        grappler_optimized_graph(pytest.fail, (2,), "out.png", ["layout", "Remaper"])


def test_a_switch_that_disables_is_no_name():
    with pytest.raises(ValueError, match="not a Grappler optimiser"):
        find_optimizers(["disable_model_pruning"])
