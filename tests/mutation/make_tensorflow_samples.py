"""Writes TensorFlow's samples in tests/data/mutation: python make_tensorflow_samples.py FOLDER."""

import sys
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import json_format, text_format  # type: ignore[import-untyped]


def write_graph_def(folder: Path) -> None:
    scale = tf.Variable([2.0, 3.0])

    @tf.custom_gradient  # type: ignore[untyped-decorator]
    def clipped(x: Any) -> Any:
        return tf.tanh(x), lambda upstream: upstream

    @tf.function  # type: ignore[untyped-decorator]
    def step(x: Any) -> Any:
        return clipped(x) * scale

    @tf.function  # type: ignore[untyped-decorator]
    def model(x: Any, n: Any) -> Any:
        x = tf.matmul(x, [[1.0, 2.0], [3.0, 4.5]], transpose_b=True)
        return tf.cond(n, lambda: step(x), lambda: -x)

    traced = model.get_concrete_function(tf.TensorSpec([None, 2]), tf.TensorSpec([], tf.bool))
    graph = traced.graph.as_graph_def()
    (folder / "graph.pb").write_bytes(graph.SerializeToString(deterministic=True))
    (folder / "graph.pbtxt").write_text(text_format.MessageToString(graph, as_one_line=True) + "\n")
    (folder / "graph.json").write_text(json_format.MessageToJson(graph, indent=None, sort_keys=True) + "\n")


def write_meta_graph(folder: Path) -> None:
    v1 = tf.compat.v1
    v1.disable_control_flow_v2()
    with tf.Graph().as_default(), v1.Session() as session:
        w = v1.get_variable("w", initializer=[0.5, 2.0], use_resource=False)
        x = v1.placeholder(tf.float32, [], name="x")
        v1.add_to_collection("outputs", v1.while_loop(lambda y: y < 9.0, lambda y: y * y, [x]) * w)
        session.run(w.initializer)
        v1.train.Saver().save(session, str(folder / "checkpoint" / "model"), write_state=False)
    v1.enable_control_flow_v2()


def write_saved_model(folder: Path) -> None:
    model = tf.Module()
    model.bias = tf.Variable([0.25, -1.0])
    Path("words.txt").write_text("cat\ndog\n")
    model.words = tf.saved_model.Asset("words.txt")
    model.serve = tf.function(
        lambda x: {"y": x + model.bias, "text": tf.io.read_file(model.words)},
        input_signature=[tf.TensorSpec([2], name="x")],
    )
    tf.saved_model.save(model, str(folder / "saved_model"), signatures=model.serve)
    Path("words.txt").unlink()


def write_events(folder: Path) -> None:
    square = tf.function(lambda x: x * x - 1.0)
    writer = tf.summary.create_file_writer(str(folder / "log"))
    with writer.as_default():
        tf.summary.graph(square.get_concrete_function(tf.TensorSpec([2])).graph)
        tf.summary.write("loss", 0.5, step=1)
        tf.summary.trace_on()
        square(tf.constant(2.0))
        tf.summary.trace_export("trace", step=2)
    writer.close()
    next((folder / "log").iterdir()).rename(folder / "events")
    (folder / "log").rmdir()


if __name__ == "__main__":
    for write in (write_graph_def, write_meta_graph, write_saved_model, write_events):
        write(Path(sys.argv[1]))
