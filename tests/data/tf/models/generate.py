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


def save_affine(name: str, *, reverse: bool = False, sine_first: bool = False, shard_bytes: int = 0) -> None:
    """One model, whichever way its variables are assigned, its statements ordered and its weights sliced."""
    model = tf.Module()
    values = {"p": ramp(2, 100), "q": ramp(100), "calls": np.int64(7)}
    for key in reversed(values) if reverse else values:
        setattr(model, key, tf.Variable(values[key], name=key))

    def apply(x: Any) -> Any:
        if sine_first:
            model.calls.assign_add(1)
            sine, cosine = tf.sin(x) * model.q, tf.cos(x) * model.p
        else:
            cosine, sine = tf.cos(x) * model.p, tf.sin(x) * model.q
            model.calls.assign_add(1)
        return cosine - sine

    model.apply = tf.function(apply, input_signature=[tf.TensorSpec([100])], autograph=False)
    policy = tf.train.experimental.MaxShardSizePolicy(shard_bytes) if shard_bytes else None
    tf.saved_model.save(
        model, str(HERE / name), options=tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    )


def save_loop(name: str, factor: str) -> None:
    """Its variables have no names of their own."""
    model = tf.Module()
    model.p, model.q = tf.Variable([1.0, 2.0]), tf.Variable([1.0, 3.0])

    def power(x: Any) -> Any:
        return tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * getattr(model, factor)), (0, x))[1]

    model.power = tf.function(power, input_signature=[tf.TensorSpec([2])], autograph=False)
    tf.saved_model.save(model, str(HERE / name))


def save_bundle() -> None:
    """A checkpoint alone: strings whole and by columns, a variant, and slices that leave a row out."""
    words = np.array([["a", "bb", "c"], ["", "e" * 200, "f"]])
    entries = [
        ("words", "", words),
        ("columns", "2 3 -:0,1", words[:, :1]),
        ("columns", "2 3 -:1,2", words[:, 1:]),
        ("list", "", tf.raw_ops.TensorListFromTensor(tensor=ramp(2, 2), element_shape=[2])),
        ("holed", "3 2 0,1:-", ramp(1, 2)),
        ("holed", "3 2 2,1:-", ramp(1, 2)),
    ]
    keys, slices, tensors = map(list, zip(*entries, strict=True))
    tf.raw_ops.SaveV2(prefix=str(HERE / "bundle/all"), tensor_names=keys, shape_and_slices=slices, tensors=tensors)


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
    save_affine("affine")
    save_affine("affine_reversed", reverse=True)
    save_affine("affine_sine_first", sine_first=True)
    save_affine("affine_sliced", shard_bytes=500)
    save_loop("loop_p", "p")
    save_loop("loop_q", "q")
    save_bundle()
    save_checkpoint()
    save_web_model()
    for fingerprint in HERE.glob("*/fingerprint.pb"):
        fingerprint.unlink()
    with tarfile.open(HERE / "lookup.tar.gz", "w:gz") as archive:
        archive.add(HERE / "lookup", "lookup")


if __name__ == "__main__":
    main()
