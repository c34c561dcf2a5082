import shutil
import tempfile

import pytest
import tensorflow as tf
from support import changes, rewrites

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
    found = {node.after.op: node.changes for node in opdiff.diff(short, long).nodes}
    assert found["Sin"] == (opdiff.Change("type", "", "f32[2]", "f32[3]"),)


def traced(function):
    return tf.function(function, autograph=False).get_concrete_function(SPEC)


def variables(*names):
    return [tf.Variable([1.0, 2.0], name=name) for name in names]


def test_captured_variables_that_trade_places_are_a_change():
    a, b = variables("a", "b")
    result = opdiff.diff(traced(lambda x: x * a + b), traced(lambda x: x * b + a))
    assert changes(result) == {("0", "a/resource", "b/resource"), ("0", "b/resource", "a/resource")}


def test_results_that_are_variables_keep_their_order():
    a, b = variables("a", "b")
    assert opdiff.diff(traced(lambda x: (a, b)), traced(lambda x: (b, a))).verdict == "different"


@pytest.mark.parametrize("read", [tf.convert_to_tensor, lambda variable: variable.read_value()])
def test_the_order_of_reading_variables_is_no_change(read):
    a, b = variables("a", "b")

    def scale_first(x):
        scale, shift = read(a), read(b)
        return x * scale + shift

    def shift_first(x):
        shift, scale = read(b), read(a)
        return x * scale + shift

    assert opdiff.diff(traced(scale_first), traced(shift_first)).verdict == "equivalent"


@pytest.mark.parametrize("names", [("c", "d"), ("same", "same")])
def test_variables_under_other_names_are_another_interface(names):
    a, b, c, d = variables("a", "b", *names)
    before, after = traced(lambda x: x * a + b), traced(lambda x: x * c + d)
    assert opdiff.diff(before, after).verdict == "different"
    assert opdiff.diff(before, after, ignore="interface").verdict == "equivalent"


def test_a_label_does_not_part_a_graph_from_its_checkpoint():
    for name, value in (("first", 1.0), ("second", 2.0)):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            weight = tf.Variable(tf.zeros([2]), name="w")
            saver = tf.compat.v1.train.Saver([weight])
            weight.load([value, value], session)
            saver.save(session, f"{name}/model")
    result = opdiff.diff("first/model.meta", "second/model.meta", labels=["old", "new"])
    assert result.verdict == "different"
    shutil.copy("first/model.data-00000-of-00001", "second")
    with pytest.raises(opdiff.OpdiffError, match="second/model.meta: it has changed"):
        result.details()


def save(module):
    folder = tempfile.mkdtemp(dir=".")
    tf.saved_model.save(module, folder, signatures={})
    return folder


def with_methods(**methods):
    module = tf.Module()
    for name, method in methods.items():
        setattr(module, name, tf.function(method, input_signature=[SPEC], autograph=False))
    return module


def test_methods_that_trade_places_are_a_change():
    double, triple = (lambda x: x * 2), (lambda x: x * 3)
    first = save(with_methods(encode=double, decode=triple))
    swapped = save(with_methods(encode=triple, decode=double))
    assert opdiff.diff(first, save(with_methods(encode=double, decode=triple))).verdict == "equivalent"
    assert opdiff.diff(first, swapped).verdict == "different"
    assert opdiff.diff(first, swapped, before_module="encode", after_module="decode").verdict == "equivalent"


def test_a_method_that_captures_another_variable_is_a_change():
    a, b = variables("a", "b")
    modules = with_methods(step=lambda x: x * a + b), with_methods(step=lambda x: x * b + a)
    for module in modules:
        module.a, module.b = a, b
    assert rewrites(opdiff.diff(*map(save, modules))) == {
        "ReadVariableOp captures a → b": 1,
        "ReadVariableOp captures b → a": 1,
    }


def keras_export(epsilon=1e-3, units=2, seed=0):
    tf.keras.utils.set_random_seed(seed)
    layers = tf.keras.layers
    stack = [layers.Dense(5), layers.LayerNormalization(epsilon=epsilon), layers.Dropout(0.5), layers.Dense(units)]
    folder = tempfile.mkdtemp(dir=".")
    tf.keras.Sequential([tf.keras.Input([3], name="features"), *stack]).export(folder, verbose=False)
    return folder


def test_keras_exports_differ_only_by_their_edits():
    first = keras_export()
    assert opdiff.diff(first, keras_export()).verdict == "equivalent"
    assert opdiff.diff(first, keras_export(seed=1)).verdict == "different"
    assert rewrites(opdiff.diff(first, keras_export(epsilon=0.5))) == {"Const value: f32[] 0.001 → f32[] 0.5": 1}
    wider = opdiff.diff(first, keras_export(units=4))
    shapes = {(change.before, change.after) for node in wider.nodes for change in node.changes if change.key == "shape"}
    assert shapes == {("[5,2]", "[5,4]"), ("[2]", "[4]")}


def test_an_untraced_function_says_how_to_trace_it():
    with pytest.raises(TypeError, match=r"tf.function outer .* Choose one with \.get_concrete_function\("):
        opdiff.diff(model(tf.sin), model(tf.cos))
    with pytest.raises(TypeError, match="Dense has no graph until it is traced"):
        opdiff.draw(tf.keras.layers.Dense(2))
