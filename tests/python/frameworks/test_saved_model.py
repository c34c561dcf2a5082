"""SavedModels as TensorFlow and Keras write them, with their weights."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import opdiff


def recurrent(folder):
    keras.utils.set_random_seed(0)
    layers = keras.layers
    model = keras.Sequential(
        [keras.Input((3, 2), name="x"), layers.LSTM(2), layers.BatchNormalization(), layers.Dense(2), layers.Dense(2)]
    )
    model.export(str(folder), verbose=False)
    return folder


class Scaled(tf.Module):
    def __init__(self, swapped=False, offset=0.0):
        self.weight = tf.Variable(np.arange(32, dtype=np.float32) + offset)
        self.other = tf.Variable(np.arange(32, dtype=np.float32))
        self.counts = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0)
        self.counts.insert(["a"], [1.0 + offset])
        self.swapped = swapped

    @tf.function(input_signature=[tf.TensorSpec([32])])
    def __call__(self, x):
        first, second = (self.other, self.weight) if self.swapped else (self.weight, self.other)
        for _ in tf.range(2):
            x = x * first + second
        return x + self.counts.lookup("a")


def saved(model, folder, **options):
    tf.saved_model.save(model, str(folder), options=tf.saved_model.SaveOptions(**options))
    return folder


def test_one_keras_model_built_twice_under_other_layer_names_is_the_same(tmp_path):
    diff = opdiff.diff(recurrent(tmp_path / "a"), recurrent(tmp_path / "b"))
    assert diff.verdict == "equivalent", str(diff)
    assert "withheld" not in str(diff)


def test_one_module_saved_twice_is_the_same(tmp_path):
    opdiff.assert_same(saved(Scaled(), tmp_path / "a"), saved(Scaled(), tmp_path / "b"))


def test_equal_variables_that_trade_places_in_a_loop_differ(tmp_path):
    diff = opdiff.diff(saved(Scaled(), tmp_path / "a"), saved(Scaled(swapped=True), tmp_path / "b"))
    assert diff.verdict == "different"
    assert "captures weight → other" in str(diff)


@pytest.mark.parametrize("in_slices", [False, True])
def test_variables_and_tables_are_compared_by_value(tmp_path, in_slices):
    options = {"experimental_sharding_callback": tf.train.experimental.MaxShardSizePolicy(100)} if in_slices else {}
    before, after = (saved(Scaled(offset=offset), tmp_path / str(offset), **options) for offset in (0.0, 0.5))
    report = str(opdiff.diff(before, after))
    assert "counts/.ATTRIBUTES/table-values f32[1]: 1 of 1 element changed, by up to 0.5" in report
    assert "weight weight f32[32]: 32 of 32 elements changed, by up to 0.5" in report


def test_nameless_variables_may_be_assigned_in_any_order(tmp_path):
    def model(name, order, values=(1.0, 2.0), used="online"):
        module = tf.Module()
        for key in order:
            setattr(module, key, tf.Variable([values[key == "target"]] * 2))
        module.apply = tf.function(lambda x: x * getattr(module, used), input_signature=[tf.TensorSpec([2])])
        return saved(module, tmp_path / name)

    forwards, backwards = ["online", "target"], ["target", "online"]
    first = model("first", forwards)
    assert opdiff.diff(first, model("twin", backwards)).verdict == "equivalent"
    retrained = opdiff.diff(first, model("retrained", backwards, values=(1.0, 5.0)))
    assert [(tensor.name, tensor.largest_difference) for tensor in retrained.tensors] == [("target", 3.0)]
    other = opdiff.diff(first, model("other", backwards, used="target"))
    assert (other.verdict, list(other.tensors)) == ("different", [])
