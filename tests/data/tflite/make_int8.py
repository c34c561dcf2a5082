"""Usage: make_int8.py FOLDER. Writes conv.float.tflite and conv.int8.tflite, with TensorFlow 2.19."""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

random = np.random.default_rng(0)
kernel, bias, weights = (random.normal(size=shape).astype(np.float32) for shape in ([3, 3, 2, 4], [4], [16, 3]))


def classify(image: tf.Tensor) -> tf.Tensor:
    with tf.name_scope("features"):
        features = tf.nn.max_pool2d(tf.nn.relu6(tf.nn.conv2d(image, kernel, 1, "SAME") + bias), 2, 2, "VALID")
    with tf.name_scope("head"):
        return tf.nn.softmax(tf.reshape(features, [1, 16]) @ weights)


function = tf.function(classify).get_concrete_function(tf.TensorSpec([1, 4, 4, 2], name="image"))
converter = tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module())
Path(sys.argv[1], "conv.float.tflite").write_bytes(converter.convert())
converter.optimizations = [tf.lite.Optimize.DEFAULT]
converter.representative_dataset = lambda: ([random.normal(size=[1, 4, 4, 2]).astype(np.float32)] for _ in range(8))
Path(sys.argv[1], "conv.int8.tflite").write_bytes(converter.convert())
