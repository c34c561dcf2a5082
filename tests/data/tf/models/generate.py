"""Writes the models in this folder. Needs TensorFlow 2.19 and Keras 3."""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import keras  # type: ignore[import-not-found]
import numpy as np
import tensorflow as tf
from google.protobuf import json_format  # type: ignore[import-untyped]

HERE = Path(__file__).parent


def ramp(*shape: int) -> Any:
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape) / 4


def save_lookup() -> None:
    """A module with variables, a table read from an asset, and a signature with a default."""
    Path("vocabulary.txt").write_text("ant\nbee\ncat\n")
    model = tf.Module()
    model.kernel = tf.Variable(ramp(3, 8))
    model.bias = tf.Variable(ramp(8))
    model.labels = tf.Variable(["yes", "no"], trainable=False)
    whole, number = tf.lookup.TextFileIndex.WHOLE_LINE, tf.lookup.TextFileIndex.LINE_NUMBER
    initializer = tf.lookup.TextFileInitializer("vocabulary.txt", tf.string, whole, tf.int64, number)
    model.table = tf.lookup.StaticHashTable(initializer, 0)

    def embed(word: Any, scale: float = 2.0) -> Any:
        return {"vector": tf.gather(model.kernel, model.table.lookup(word)) * scale + model.bias}

    model.embed = tf.function(embed, input_signature=[tf.TensorSpec([None], tf.string), tf.TensorSpec([])])
    tf.saved_model.save(model, str(HERE / "lookup"), signatures=model.embed)


def save_convolutions(name: str, layers: list[str]) -> None:
    keras.backend.clear_session()
    ones = keras.initializers.Ones()
    convolutions = [keras.layers.Conv2D(2, 1, kernel_initializer=ones, name=layer) for layer in layers]
    keras.Sequential([keras.Input((4, 4, 2), name="image"), *convolutions]).export(str(HERE / name), verbose=False)


def save_checkpoint() -> None:
    """TensorFlow 1's, with a variable in two slices."""
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        weight = v1.get_variable("weight", initializer=ramp(4), use_resource=False)
        values, partitioner = v1.constant_initializer(ramp(2, 2)), v1.fixed_size_partitioner(2)
        table = v1.get_variable("table", [4, 2], initializer=values, partitioner=partitioner)
        tf.multiply(weight, tf.reduce_sum(table, 1), name="out")
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(HERE / "checkpoint/model"), write_state=False)


def save_web_model() -> None:
    """As TensorFlow.js's converter lays it out: one weight plain and one quantised, cut across two shards."""
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [1, 3], name="x")
        tf.add(x @ tf.constant(ramp(3, 8), name="kernel"), tf.constant(ramp(8), name="bias"), name="y")
    graph_def = graph.as_graph_def()
    (HERE / "web").mkdir()
    (HERE / "web/frozen.pb").write_bytes(graph_def.SerializeToString())
    for node in graph_def.node:
        if node.op == "Const":
            node.attr["value"].tensor.ClearField("tensor_content")
    data = ramp(3, 8).tobytes() + bytes(range(8))
    (HERE / "web/shard1.bin").write_bytes(data[:50])
    (HERE / "web/shard2.bin").write_bytes(data[50:])
    quantization = {"dtype": "uint8", "scale": 0.25, "min": 0}
    weights = [
        {"name": "kernel", "shape": [3, 8], "dtype": "float32"},
        {"name": "bias", "shape": [8], "dtype": "float32", "quantization": quantization},
    ]
    model = {
        "format": "graph-model",
        "signature": {"inputs": {"x": {"name": "x:0"}}, "outputs": {"y": {"name": "y:0"}}},
        "modelTopology": json_format.MessageToDict(graph_def),
        "weightsManifest": [{"paths": ["shard1.bin", "shard2.bin"], "weights": weights}],
    }
    (HERE / "web/model.json").write_text(json.dumps(model) + "\n")


def main() -> None:
    for folder in HERE.glob("*/"):
        shutil.rmtree(folder)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        save_lookup()
    save_convolutions("two_layers", ["first", "last"])
    save_convolutions("three_layers", ["first", "middle", "last"])
    save_checkpoint()
    save_web_model()
    for fingerprint in HERE.glob("*/fingerprint.pb"):
        fingerprint.unlink()
    with tarfile.open(HERE / "lookup.tar.gz", "w:gz") as archive:
        archive.add(HERE / "lookup", "lookup")


if __name__ == "__main__":
    main()
