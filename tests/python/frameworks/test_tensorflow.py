import tempfile

import pytest
import tensorflow as tf
from support import rewrites

import opdiff

SPEC = tf.TensorSpec([2])


def model(activation, **options):
    inner = tf.function(lambda x: activation(x), autograph=False)

    @tf.function(autograph=False, **options)
    def outer(x):
        return inner(x) * 2

    return outer


def saved_model(activation):
    module = tf.Module()
    module.serve = model(activation, input_signature=[SPEC])
    folder = tempfile.mkdtemp(dir=".")
    tf.saved_model.save(module, folder)
    return folder


FORMS = {
    "concrete function": lambda activation: model(activation).get_concrete_function(SPEC),
    "function with a signature": lambda activation: model(activation, input_signature=[SPEC]),
    "Graph": lambda activation: model(activation).get_concrete_function(SPEC).graph,
    "GraphDef": lambda activation: model(activation).get_concrete_function(SPEC).graph.as_graph_def(),
    "SavedModel": saved_model,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_retrace_is_the_same_and_an_edit_in_a_callee_is_not(form):
    sine, again, cosine = map(FORMS[form], (tf.sin, tf.sin, tf.cos))
    assert opdiff.diff(sine, again).verdict == "equivalent"
    assert rewrites(opdiff.diff(sine, cosine)) == {"Sin → Cos": 1}


def test_shapes_are_compared():
    short, long = (model(tf.sin).get_concrete_function(tf.TensorSpec([size])) for size in (2, 3))
    changes = {node.after.op: node.changes for node in opdiff.diff(short, long).nodes}
    assert changes["Sin"] == (opdiff.Change("type", "", "f32[2]", "f32[3]"),)


def test_an_untraced_function_says_how_to_trace_it():
    with pytest.raises(TypeError, match=r"tf.function outer .* Choose one with \.get_concrete_function\("):
        opdiff.diff(model(tf.sin), model(tf.cos))
    with pytest.raises(TypeError, match="Dense has no graph until it is traced"):
        opdiff.draw(tf.keras.layers.Dense(2))
