from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import rewrites, svg_texts

import opdiff

X = jax.ShapeDtypeStruct((4, 4), jnp.float32)


def jitted(activation):
    def layer(x):
        return activation(x) * 2

    return jax.jit(layer)


STAGES = {
    "traced": lambda f: f.trace(X),
    "lowered": lambda f: f.lower(X),
    "compiled": lambda f: f.lower(X).compile(),
    "exported": lambda f: jax.export.export(f)(X),
}


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_compares_with_its_like(stage):
    tanh, again, sine = (STAGES[stage](jitted(activation)) for activation in (jnp.tanh, jnp.tanh, jnp.sin))
    opdiff.assert_same(tanh, again)
    title = "tanh → sine" if stage == "compiled" else "stablehlo.tanh → stablehlo.sine"
    assert rewrites(opdiff.diff(tanh, sine)) == {title: 1}


@pytest.mark.parametrize("stage", STAGES)
def test_one_value_deep_in_a_large_constant_counts(stage):
    def with_value(value):
        table = np.arange(4096, dtype=np.float32).reshape(256, 4, 4)
        table[100, 1, 1] = value
        return STAGES[stage](jax.jit(lambda x: x + table))

    result = opdiff.diff(with_value(1), with_value(2))
    assert [node.after.op.removeprefix("stablehlo.") for node in result.nodes] == ["constant"]


@pytest.mark.parametrize("dialect", ["hlo", "stablehlo"])
def test_a_lowered_function_takes_the_family_of_a_file(dialect):
    lowered = jitted(jnp.tanh).lower(X)
    Path("expected").write_text(lowered.as_text(dialect))
    opdiff.assert_same("expected", lowered)
    opdiff.assert_same(lowered, "expected")


def test_an_export_equals_its_serialisation():
    exported = STAGES["exported"](jitted(jnp.tanh))
    assert opdiff.diff(exported, exported.serialize()).verdict == "identical"


def test_source_lines_reach_the_report():
    assert "(test_jax.py:" in opdiff.diff(jitted(jnp.tanh).lower(X), jitted(jnp.sin).lower(X)).text


@pytest.mark.pictures
def test_pictures_name_the_function_and_its_stage():
    lowered = jitted(jnp.tanh).lower(X)
    texts = svg_texts(opdiff.diff(lowered, lowered.compile()).export("out.svg"))
    assert {"jit_layer (lowered)", "jit_layer (compiled)", "1 × tanh + multiply → fusion"} <= set(texts)


def test_a_function_that_is_not_lowered_says_how_to_lower_it():
    with pytest.raises(TypeError, match=r"jitted function layer .* Choose one with \.lower\("):
        opdiff.diff(jitted(jnp.tanh), jitted(jnp.sin))
