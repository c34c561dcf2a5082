import json
from pathlib import Path

import pytest
import tensorflow as tf
from support import png_size, rewrites, svg_texts

import opdiff
from tf_op_graph_vis import _optimizers, _session, grappler_optimized_graph

pytestmark = pytest.mark.pictures


def dense(x):
    initialize = tf.keras.initializers.GlorotUniform(seed=0)
    weights, bias = (tf.Variable(lambda shape=shape: initialize(shape)) for shape in ([4, 4], [4]))
    return tf.nn.relu(tf.nn.bias_add(x @ weights, bias))


def run(model, options, **more):
    return grappler_optimized_graph(model, (4, 4), "out.json", options, **more)


def op_changes(result):
    return {op: total.after - total.before for op, total in result.ops.items() if total.after != total.before}


def test_the_picture_is_the_identity_check_of_the_executed_graphs(capsys):
    result = grappler_optimized_graph(dense, (4, 4), "out.svg", ["remapper"])
    assert capsys.readouterr().out == "opdiff: wrote out.svg\n"
    assert rewrites(result) == {"MatMul + BiasAdd + Relu → _FusedMatMul": 1}
    assert {"remapper off", "remapper on", "_FusedMatMul", "_Retval"} <= set(svg_texts("out.svg"))


def test_no_options_draw_one_graph_with_the_default_optimisers():
    grappler_optimized_graph(dense, (4, 4), "out.json")
    (pane,) = json.loads(Path("out.json").read_text())["panes"]
    names = [box["name"] for box in pane["boxes"]]
    assert "Relu" in names and "BiasAdd" not in names


def test_a_name_without_a_suffix_gets_png():
    grappler_optimized_graph(dense, (4, 4), "plain", [])
    assert png_size(Path("plain.png").read_bytes())[0] >= 400


def test_the_model_is_built_once_on_a_variable_so_keras_names_agree():
    seen = []

    def model(x):
        seen.append((isinstance(x, tf.Variable), x.shape, x.dtype))
        return tf.keras.layers.Dense(2, activation="relu")(tf.convert_to_tensor(x))

    assert rewrites(run(model, "remapper")) == {"MatMul + BiasAdd + Relu → _FusedMatMul": 1}
    assert seen == [(True, (4, 4), tf.float32)]


def test_global_state_is_neither_read_nor_changed():
    optimizer = tf.config.optimizer
    optimizer.set_experimental_options({"remapping": False})
    try:
        options, graph = optimizer.get_experimental_options(), tf.compat.v1.get_default_graph()
        assert op_changes(run(dense, ["remapper"]))["_FusedMatMul"] == 1
        with pytest.raises(TypeError, match="model_fn returned None"):
            run(lambda x: None, ["remapper"])
        assert optimizer.get_experimental_options() == options
        assert tf.compat.v1.get_default_graph() is graph
        assert tf.executing_eagerly()
    finally:
        optimizer.set_experimental_options({"remapping": None})


def twice(x):
    x = x.read_value()
    return tf.abs(tf.cumsum(x) - tf.cumsum(x))


def dead_branch(x):
    return tf.abs(tf.cond(tf.constant(True), lambda: tf.cumsum(x), lambda: tf.tan(x)))


def element_count(x):
    return tf.abs(tf.reduce_prod(tf.shape(tf.where(x > 0))))


@pytest.mark.parametrize(
    ("name", "model", "op", "change"),
    [
        ("auto_mixed_precision_cpu", lambda x: tf.abs(x @ x), "Cast", 6),
        ("constfold", lambda x: x * tf.sqrt(tf.constant(4.0)), "Sqrt", -1),
        ("cse", twice, "Cumsum", -1),
        ("debug_stripper", lambda x: tf.abs(tf.debugging.check_numerics(x, "x")), "CheckNumerics", -1),
        ("function", lambda x: tf.abs(tf.function(tf.sin, autograph=False)(x.read_value())), "PartitionedCall", -1),
        ("loop", dead_branch, "Tan", -1),
        ("pruning", lambda x: tf.abs(tf.stop_gradient(x)), "StopGradient", -1),
        ("shape", element_count, "Size", 1),
    ],
)
def test_other_optimisers_act(name, model, op, change):
    assert op_changes(run(model, [name], identity=False))[op] == change


def test_the_memory_optimiser_recomputes_an_activation_for_the_gradient():
    result = run(lambda x: tf.gradients(tf.reduce_sum(tf.sigmoid(x @ x) @ x), [x]), ["memory"], identity=False)
    assert [node.after.name for node in result.nodes] == ["Recomputed/Sigmoid"]


def test_every_switch_of_this_tensorflow_has_an_optimiser():
    fields = tf.compat.v1.ConfigProto().graph_options.rewrite_options.DESCRIPTOR.fields
    toggles = {field.name for field in fields if field.enum_type and field.enum_type.name == "Toggle"}
    others = {"auto_parallel", "disable_model_pruning", "disable_tfg_optimizer", "memory_optimization"}
    assert {optimizer.field for optimizer in _optimizers.OPTIMIZERS} == toggles | others


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("layout", "cannot act: it works only on a GPU, and TensorFlow sees none"),
        ("auto_mixed_precision", "cannot act: it works only on a GPU"),
        ("pin_to_host", "cannot act: it works only on a GPU"),
        ("auto_mixed_precision_mkl", "cannot act: it needs oneDNN"),
        ("auto_mixed_precision_onednn_bfloat16", "cannot act: it needs oneDNN"),
        ("scoped_allocator", "cannot act: it merges CollectiveReduce ops"),
        ("autoparallel", "cannot act: it needs a graph's initialisers"),
        ("conditional_code_motion", "changed nothing"),
        ("implementation_selector", "changed nothing"),
        ("plugins", "changed nothing"),
        ("tfg", "changed nothing"),
    ],
)
def test_an_optimiser_that_does_nothing_says_why(name, message):
    with pytest.warns(opdiff.OpdiffWarning, match=f"^{name} {message}") as caught:
        assert not run(dense, [name], identity=False)
    assert [warning.filename for warning in caught if warning.category is opdiff.OpdiffWarning] == [__file__]
    assert Path("out.json").exists()


def test_one_that_cannot_act_does_not_stop_the_others():
    with pytest.warns(opdiff.OpdiffWarning, match="layout cannot act"):
        assert op_changes(run(dense, ["layout", "remapper"]))["_FusedMatMul"] == 1


def test_changes_that_the_identity_check_misses_are_mentioned():
    with pytest.warns(opdiff.OpdiffWarning, match="^the identity check misses 1 change; identity=False shows them all"):
        run(twice, ["cse"])


def test_every_devices_partition_is_drawn():
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
        with tf.device("CPU:1"):
            noise = tf.random.uniform([2])
        with tf.device("CPU:0"):
            output = tf.sin(noise)
        metadata = v1.RunMetadata()
        session.run(output, options=v1.RunOptions(output_partition_graphs=True), run_metadata=metadata)
    partitions = list(metadata.partition_graphs)
    joined = _session.join(partitions)
    assert sorted(node.op for node in joined.node) == ["Const", "RandomUniform", "Sin", "_Recv", "_Retval", "_Send"]
    assert _session.join(partitions[::-1]) == joined
    assert opdiff.diff(joined, joined).counts.same == 6
